"""What a running process holds."""

import os
import re
from pathlib import Path


def status_kb(pid, field):
    return int(re.search(rf"{field}:\s*(\d+)", Path(f"/proc/{pid}/status").read_text())[1])


def peak_kb(pid):
    return status_kb(pid, "VmHWM")


def descriptors(pid):
    return len(os.listdir(f"/proc/{pid}/fd"))
