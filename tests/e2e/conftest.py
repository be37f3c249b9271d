"""Fixtures: one private PostgreSQL per test process, and a fresh database and folder per test."""

import itertools
import os
from collections import defaultdict
from pathlib import Path

import pytest

from harness import Postgres, Site


@pytest.hookimpl(trylast=True)
def pytest_collection_modifyitems(items):
    """PGCHUTE_ONE_IN=N keeps every Nth test of each file, starting with its first."""
    share = int(os.environ.get("PGCHUTE_ONE_IN", 1))
    places = defaultdict(itertools.count)
    items[:] = [item for item in items if next(places[item.path]) % share == 0]


@pytest.fixture(scope="session")
def postgres():
    with Postgres() as server:
        yield server


@pytest.fixture
def site(postgres):
    with Site(postgres) as made:
        yield made


@pytest.fixture
def own_site():
    """A site with a server of its own, for tests that stop, crash or reconfigure it."""
    with Postgres() as server, Site(server) as made:
        yield made


@pytest.fixture(scope="session")
def corpus():
    if not os.environ.get("PGCHUTE_CORPUS"):
        pytest.skip("PGCHUTE_CORPUS is not set")
    return Path(os.environ["PGCHUTE_CORPUS"])
