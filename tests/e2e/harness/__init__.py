"""What the end-to-end tests and the benchmark share: a real server, real folders, the binary."""

from .daemon import BINARY, PROJECT, Daemon
from .postgres import Postgres
from .site import Site
from .waiting import wait_for

__all__ = ["BINARY", "PROJECT", "Daemon", "Postgres", "Site", "wait_for"]
