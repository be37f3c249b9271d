"""A QEMU guest with no network, in which root's shell scripts can be run."""

import base64
import select
import subprocess
import time

from image import make_disk

PATIENCE = 240


class Machine:
    def __init__(self, package, folder):
        self.disk = folder / "disk"
        self.console = folder / "console"
        self.kernel, self.initrd = make_disk(package, self.disk)
        self.process = None

    def boot(self):
        self.process = subprocess.Popen(
            ["qemu-system-x86_64", "-accel", "tcg", "-m", "1G", "-nic", "none", "-display", "none",
             "-monitor", "none", "-kernel", self.kernel, "-initrd", self.initrd,
             "-append", "root=/dev/vda rw console=ttyS0 quiet no_timer_check",
             "-drive", f"file={self.disk},format=raw,if=virtio,cache=unsafe",
             "-serial", f"file:{self.console}", "-serial", "stdio"],
            stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        assert self.answer().endswith(b"ready")

    def cut_power(self):
        """Whatever the guest has not written to its disk is lost."""
        self.process.kill()
        self.process.communicate()

    def answer(self):
        answered = select.select([self.process.stdout], [], [], PATIENCE)[0]
        assert answered, self.console.read_text(errors="replace")
        return self.process.stdout.readline().strip()

    def attempt(self, script):
        """Returns the exit status and the output. The script ends at its first failure."""
        self.process.stdin.write(base64.b64encode(script.encode()) + b"\n")
        self.process.stdin.flush()
        status, _, output = self.answer().partition(b" ")
        return int(status), base64.b64decode(output).decode(errors="replace").rstrip()

    def journal(self):
        return self.attempt("journalctl -b -n 20 -u 'pgchute*' -u ssh")[1]

    def run(self, script):
        status, output = self.attempt(script)
        assert status == 0, f"{script}\n{output}\n{self.journal()}"
        return output

    def sql(self, statement):
        return self.run(f"runuser -u postgres -- psql -XAtq pgchute -v ON_ERROR_STOP=1 <<'END'\n"
                        f"{statement}\nEND")

    def wait_for(self, script):
        """Runs the script until it succeeds."""
        deadline = time.monotonic() + PATIENCE / 2
        while (result := self.attempt(script))[0] != 0:
            assert time.monotonic() < deadline, f"{script}\n{result[1]}\n{self.journal()}"
            time.sleep(0.2)
        return result[1]
