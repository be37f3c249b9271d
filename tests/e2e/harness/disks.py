"""Filesystems other than the site's."""

import contextlib
import fcntl
import os
import shutil
import struct
import subprocess
import tempfile
from pathlib import Path

import pytest

EXT4_IOC_SHUTDOWN = 0x8004587d
EXT4_GOING_FLAGS_NOLOGFLUSH = 2


@contextlib.contextmanager
def other_filesystem():
    with tempfile.TemporaryDirectory(prefix="pgchute-", dir="/dev/shm") as folder:
        if Path(folder).stat().st_dev == Path(tempfile.gettempdir()).stat().st_dev:
            pytest.skip("/dev/shm is not another filesystem")
        yield Path(folder)


@contextlib.contextmanager
def mounted(folder, *arguments):
    folder.mkdir()
    if subprocess.run(["mount", *arguments, folder]).returncode:
        pytest.skip("mounting is not allowed")
    try:
        yield
    finally:
        subprocess.run(["umount", "--lazy", folder], check=True)


@contextlib.contextmanager
def full_disk(folder):
    """Mounts a small tmpfs. Yields a function that fills it, and returns the file to remove."""
    def fill():
        with contextlib.suppress(OSError):
            (folder / "filler").write_bytes(bytes(2 << 20))
        return folder / "filler"

    with mounted(folder, "-t", "tmpfs", "-o", "size=2m", "tmpfs"):
        yield fill


@contextlib.contextmanager
def mortal_disk(folder):
    """Mounts a small ext4. Yields a function that makes it lose all that was not synced."""
    options = ["-o", "loop,commit=600,noauto_da_alloc"]

    def cut_power():
        descriptor = os.open(folder, os.O_RDONLY)
        fcntl.ioctl(descriptor, EXT4_IOC_SHUTDOWN, struct.pack("I", EXT4_GOING_FLAGS_NOLOGFLUSH))
        os.close(descriptor)
        # A new file, since another mount namespace may keep the dead filesystem on the old one.
        shutil.copyfile(image, image.with_name("copy")).replace(image)
        subprocess.run(["umount", "--lazy", folder], check=True)
        subprocess.run(["mount", *options, image, folder], check=True)

    with tempfile.TemporaryDirectory(dir="/dev/shm") as images:
        image = Path(images) / "image"
        subprocess.run(["/sbin/mkfs.ext4", "-q", "-N", "2000", image, "6M"], check=True)
        with mounted(folder, *options, image):
            yield cut_power
