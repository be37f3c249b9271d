"""A running `pgchute run`. PGCHUTE_BIN picks the binary."""

import os
import signal
import subprocess
from pathlib import Path

from .waiting import wait_for

PROJECT = Path(__file__).resolve().parents[3]
BINARY = Path(os.environ.get("PGCHUTE_BIN", PROJECT / "build" / "pgchute")).resolve()


def assert_no_sanitizer_report(output):
    assert "Sanitizer" not in output and "runtime error:" not in output, output
    assert "-CRITICAL **" not in output, output


class Daemon:
    """`env` is added to the environment; other keyword arguments go to subprocess.Popen."""

    def __init__(self, config, log_path, env=None, prefix=(), **popen):
        self.log_path = log_path
        with open(log_path, "wb") as log:
            self.process = subprocess.Popen([*prefix, BINARY, "run", "-c", config], stdout=log,
                                            stderr=log, env={**os.environ, **(env or {})}, **popen)
        self.pid = self.process.pid

    def log(self):
        return self.log_path.read_text(errors="replace")

    def alive(self):
        return self.process.poll() is None

    def wait_for_log(self, text, count=1):
        def logged():
            alive = self.alive()
            found = self.log().count(text) >= count
            assert found or alive, f"the daemon ended:\n{self.log()}"
            return found
        wait_for(logged, f"{text!r} in the log")

    def reload(self):
        self.process.send_signal(signal.SIGHUP)

    def stop(self):
        """Returns the exit status."""
        self.process.terminate()
        return self.process.wait(timeout=30)

    def kill(self):
        self.process.kill()
        self.process.wait()
