"""Each file of tests has a guest of its own."""

import sys
from pathlib import Path

import pytest

from machine import Machine

PROJECT = Path(__file__).resolve().parents[2]
sys.path.append(str(PROJECT / "tests/e2e"))


@pytest.fixture(scope="module")
def guest(tmp_path_factory):
    machine = Machine(next(PROJECT.glob("build-package/*.deb")), tmp_path_factory.mktemp("guest"))
    try:
        machine.boot()
        yield machine
    finally:
        machine.cut_power()
        machine.disk.unlink()
