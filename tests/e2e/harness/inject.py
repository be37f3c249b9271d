"""Builds inject.c, and says through the environment which of the binary's steps it spoils."""

import atexit
import errno
import functools
import shutil
import subprocess
import tempfile
from collections import Counter, namedtuple
from pathlib import Path

# Each step, and how it fails in real life.
STEPS = {
    "mkdir": errno.ENOSPC, "create": errno.ENOSPC, "write": errno.ENOSPC, "read": errno.EIO,
    "fsync": errno.EIO, "syncfs": errno.EIO, "rename": errno.ENOSPC, "unlink": errno.EIO,
    "copy": errno.ECONNRESET, "commit": errno.ECONNRESET, "committed": errno.ECONNRESET,
}
KILL = 0
ALWAYS = 0

Call = namedtuple("Call", "step path target")


@functools.cache
def library():
    folder = Path(tempfile.mkdtemp(prefix="inject-"))
    atexit.register(shutil.rmtree, folder)
    subprocess.run(["cc", "-shared", "-fPIC", "-D_GNU_SOURCE", "-Wall", "-Werror", "-o",
                    folder / "inject.so", Path(__file__).with_suffix(".c"), "-ldl"], check=True)
    return folder / "inject.so"


class Injection:
    """Give `env` to one run. With no step it only traces."""

    def __init__(self, site, step="", at=1, error=KILL, under="/pgchute-"):
        self.trace, self.tried = site.root / "trace", site.root / "tries"
        self.trace.write_text("")
        self.tried.write_text("")
        self.env = {"LD_PRELOAD": str(library()), "ASAN_OPTIONS": "verify_asan_link_order=0",
                    "INJECT_TRACE": str(self.trace), "INJECT_TRIES": str(self.tried),
                    "INJECT_STEP": step, "INJECT_AT": str(at),
                    "INJECT_ERRNO": str(error), "INJECT_UNDER": under}

    def calls(self):
        lines = (line.split("\t") for line in self.trace.read_text().splitlines())
        return [Call(step, Path(path), Path(target)) for step, path, target in lines]

    def tries(self):
        """How often each step could have been spoilt."""
        return Counter(line.split("\t")[0] for line in self.tried.read_text().splitlines())

    def spoilt(self):
        """The call that was spoilt, if the run got that far."""
        return next((call for call in self.calls() if call.step == "spoilt"), None)
