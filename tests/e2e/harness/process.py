"""What a running process holds."""

import functools
import os
import re
import subprocess
import unittest
from pathlib import Path

from .daemon import BINARY


def status_kb(pid, field):
    return int(re.search(rf"{field}:\s*(\d+)", Path(f"/proc/{pid}/status").read_text())[1])


@functools.cache
def is_sanitized():
    return b"san.so" in subprocess.check_output(["ldd", BINARY])


def under_cap(megabytes):
    """A prefix that limits the binary's memory, unless a sanitizer needs terabytes of addresses."""
    return [] if is_sanitized() else ["prlimit", f"--data={megabytes << 20}"]


def peak_kb(pid):
    if is_sanitized():
        raise unittest.SkipTest("a sanitizer's memory is not the program's")
    return status_kb(pid, "VmHWM")


def descriptors(pid):
    return len(os.listdir(f"/proc/{pid}/fd"))
