"""What waits, for a lock or for a marker, costs the others little."""

import contextlib
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from harness import wait_for
from running import csv, keys, prepare, start_watching, wait_for_feed, wait_until_held_up

LOCKED = [f"t{number}" for number in range(6)]


@contextlib.contextmanager
def locked(site, *tables, by="LOCK TABLE {}"):
    with contextlib.closing(site.postgres.connect(site.database)) as other:
        other.cursor().execute("BEGIN;" + ";".join(map(by.format, tables)))
        yield


def wait_for_a_lock_waiter(site):
    wait_for(lambda: site.sql("SELECT 1 FROM pg_locks WHERE NOT granted"), "a load to wait")


@pytest.mark.parametrize("lock", ["LOCK TABLE {}", "INSERT INTO {} (k) VALUES (1)"])
def test_locked_tables_hold_up_no_other_feed_and_load_once_they_are_free(site, lock):
    prepare(site, top="workers = 2;",
            feeds=[*(site.feed(name, name) for name in LOCKED), site.feed()])
    site.sql("".join(f"CREATE TABLE {name} (LIKE t, UNIQUE (k));" for name in LOCKED))
    daemon = start_watching(site)
    with locked(site, *LOCKED, by=lock):
        for name in LOCKED:
            site.drop("a.csv", csv(1), site.root / name / "incoming")
        wait_for_a_lock_waiter(site)
        start = time.monotonic()
        site.drop("a.csv", csv(1))
        site.wait_for_files(1)
        assert time.monotonic() - start < 3
    site.wait_for_files(7)
    assert [keys(site, name) for name in LOCKED] == [[1]] * 6
    assert "paused" not in daemon.log()


def test_a_load_gets_its_lock_among_writers_whose_transactions_overlap(site):
    prepare(site, 'mode = "replace";')
    start_watching(site)
    done = threading.Event()

    def write(delay):
        time.sleep(delay)
        with contextlib.closing(site.postgres.connect(site.database)) as other:
            while not done.is_set():
                other.cursor().execute("DELETE FROM t WHERE k < 0; SELECT pg_sleep(0.6)")

    with ThreadPoolExecutor() as pool:
        pool.map(write, [0, 0.2, 0.4])
        try:
            wait_for(lambda: site.value("SELECT count(*) = 3 FROM pg_stat_activity "
                                        "WHERE wait_event = 'PgSleep'"), "the writers")
            site.drop("a.csv", csv(1))
            wait_for(site.statuses, "the file to load", 12)
        finally:
            done.set()
    assert keys(site) == [1]


@pytest.mark.slow
def test_a_table_that_stays_locked_pauses_its_feed(site):
    prepare(site)
    start_watching(site)
    with locked(site, "t"):
        site.drop("a.csv", csv(1))
        assert "another session holds a lock" in wait_for_feed(site, state="paused")["reason"]
    wait_for_feed(site, state="idle")
    assert keys(site) == [1]


@pytest.mark.slow
def test_run_once_gives_up_on_a_lock_that_only_its_load_meets(site):
    prepare(site)
    site.load(csv(1))
    site.drop("b.csv", csv(2))
    with locked(site, "pgchute.feed_layout"):
        result = site.run_once()
    assert result.returncode == 3 and result.stderr.count("another session holds a lock") == 1
    assert site.run_once().returncode == 0 and keys(site) == [1, 2]


@pytest.mark.parametrize("marker", ["a.csv.done", "a.done"])
def test_a_marker_wakes_its_file_without_the_regular_scan(site, marker):
    prepare(site, 'done_file = ".done";')
    start_watching(site)
    site.drop("a.csv", csv(1))
    wait_until_held_up(site, "a.csv", "done_file")
    start = time.monotonic()
    site.drop(marker, "")
    site.wait_for_files(1)
    assert time.monotonic() - start < 3
