"""Filesystems other than the site's."""

import contextlib
import subprocess
import tempfile
from pathlib import Path

import pytest


@contextlib.contextmanager
def other_filesystem():
    with tempfile.TemporaryDirectory(prefix="pgchute-", dir="/dev/shm") as folder:
        if Path(folder).stat().st_dev == Path(tempfile.gettempdir()).stat().st_dev:
            pytest.skip("/dev/shm is not another filesystem")
        yield Path(folder)


@contextlib.contextmanager
def full_disk(folder):
    """Mounts a small tmpfs. Yields a function that fills it, and returns the file to remove."""
    folder.mkdir()
    if subprocess.run(["mount", "-t", "tmpfs", "-o", "size=2m", "tmpfs", folder]).returncode:
        pytest.skip("mounting is not allowed")

    def fill():
        with contextlib.suppress(OSError):
            (folder / "filler").write_bytes(bytes(2 << 20))
        return folder / "filler"
    try:
        yield fill
    finally:
        subprocess.run(["umount", "--lazy", folder], check=True)
