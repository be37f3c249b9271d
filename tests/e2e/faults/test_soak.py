"""Random kills and server crashes while files keep arriving. PGCHUTE_SOAK=full makes it long, and
PGCHUTE_SEED picks other choices."""

import os
import random
import signal
import time
from collections import Counter

import pytest

from harness import wait_for
from harness.daemon import assert_no_sanitizer_report
from harness.disks import other_filesystem
from harness.invariant import Ledger
from harness.process import descriptors, status_kb

FULL = os.environ.get("PGCHUTE_SOAK") == "full"
SEED = int(os.environ.get("PGCHUTE_SEED", 1))
KILLS, CRASHES, ROUNDS = (1000, 50, 100) if FULL else (56, 3, 12)

FEEDS = {
    "plain": "",
    "across": "",
    "marked": 'done_file = ".sha256";',
    "keyed": 'mode = "unique"; key = ["file", "line"];',
    "parallel": "parallel = 3;",
}

# Too large to share a batch, so that it loads in parts. The table stores the text compressed.
LARGE = {"count": 220, "note": "long" * 5000}

# The parts of a file commit too close together for a random kill to fall between them. While a
# test has lock 1, this keeps the last part from following the others.
HOLD_LAST_PART = """
CREATE FUNCTION hold() RETURNS trigger LANGUAGE plpgsql AS
    'BEGIN PERFORM pg_advisory_xact_lock_shared(1); RETURN OLD; END';
CREATE TRIGGER hold BEFORE DELETE ON pgchute.file_load_part FOR EACH ROW
    WHEN (old.sha256 IS NOT NULL) EXECUTE FUNCTION hold()"""


@pytest.fixture
def ledgers(own_site):
    site = own_site
    with other_filesystem() as elsewhere:
        made = {name: Ledger(site, name, name, elsewhere if name == "across" else None)
                for name in FEEDS}
        made["marked"].marker = ".sha256"
        for name in FEEDS:
            site.sql(f"ALTER TABLE {name} ADD CHECK (line >= 0)")
        site.sql("CREATE INDEX ON keyed (file)")
        site.configure(top="workers = 3;", feeds=[
            site.feed(name, name, f"{FEEDS[name]} {made[name].settings()} max_rejects = 1;")
            for name in FEEDS])
        yield list(made.values())


def deliver_one(ledger, chance):
    count = chance.choice([1, 5, 50, 50, 200]) if chance.random() < 0.99 else 5000
    kind = chance.random()
    if ledger.feed == "parallel" and chance.random() < 0.05:
        chance.choice([ledger.good, ledger.good, ledger.blemished])(**LARGE)
    elif kind < 0.1:
        ledger.bad(count)
    elif kind < 0.2:
        ledger.blemished(count, chance.choice(["0,one,text\n", "0,-1,text\n"]))
    elif kind < 0.35:
        original = chance.choice([ledger.good(count), *ledger.deliveries[-20:]])
        if original.status == "loaded":
            ledger.copy(original)
    else:
        ledger.good(count)


def unfinished(ledgers):
    return [path for ledger in ledgers for path in ledger.unfinished()]


def restart_server(site):
    site.postgres.crash()
    site.disconnect()
    site.postgres.start()


def test_kills_and_crashes_lose_and_double_nothing(own_site, ledgers):
    site, chance = own_site, random.Random(SEED)
    in_parts_at = range(8, KILLS, 16)
    crash_at = {in_parts_at[0], *chance.sample(range(9, KILLS), CRASHES - 1)}
    [parallel] = [ledger for ledger in ledgers if ledger.feed == "parallel"]
    parallel.good()
    site.run_once()
    site.sql(HOLD_LAST_PART)
    interrupted = 0
    for kill in range(KILLS):
        if kill in in_parts_at:
            site.sql("SELECT pg_advisory_lock(1)")
            chance.choice([parallel.good, parallel.blemished])(**LARGE)
        for _ in range(chance.randint(1, 8)):
            deliver_one(chance.choice(ledgers), chance)
        before = unfinished(ledgers)
        daemon = site.start()
        wait_for(lambda: unfinished(ledgers) != before, "the daemon to set to work")
        if kill % 8 == 7:  # or else a slow machine would only pile up claims
            wait_for(lambda: not unfinished(ledgers), "the daemon to catch up")
        if kill in in_parts_at:
            wait_for(lambda: site.sql("SELECT 1 FROM pgchute.file_load_part WHERE sha256 > ''"),
                     "a part to commit")
        for _ in range(chance.randint(0, 6)):
            deliver_one(chance.choice(ledgers), chance)
            time.sleep(chance.expovariate(200))
        if kill in crash_at:
            restart_server(site)
            time.sleep(chance.random() / 4)
        daemon.kill()
        site.sql("SELECT pg_advisory_unlock_all()")
        assert daemon.process.returncode == -signal.SIGKILL, daemon.log()
        assert_no_sanitizer_report(site.daemons.pop().log())
        interrupted += any(path.parts[-3] == "work" for path in unfinished(ledgers))
    site.start()
    for ledger in ledgers:
        ledger.wait()
    outcomes = Counter(file.status for ledger in ledgers for file in ledger.deliveries)
    rows = sum(len(file.rows) for ledger in ledgers for file in ledger.deliveries)
    notes = Counter(word for row in site.statuses() for word in ("connections", "interruption")
                    if word in (row.notes or ""))
    print(f"\nseed {SEED}: {KILLS} kills, {interrupted} with files claimed, "
          f"{len(crash_at)} crashes; {outcomes.total()} files {dict(outcomes)}, {rows} rows; "
          f"{notes['connections']} in parallel, {notes['interruption']} partly loaded at a death")
    assert notes["interruption"] >= len(in_parts_at)
    assert interrupted > KILLS / 4


def test_a_long_lived_daemon_keeps_its_size(own_site, ledgers):
    site, chance = own_site, random.Random(SEED)
    daemon = site.start()
    sizes = []
    for number in range(ROUNDS):
        for _ in range(100 if FULL else 40):
            deliver_one(chance.choice(ledgers), chance)
        if number % 4 == 1:
            daemon.reload()
        if number % 8 == 2:
            restart_server(site)
        wait_for(lambda: not unfinished(ledgers), "an idle daemon")
        sizes.append((status_kb(daemon.pid, "RssAnon"), descriptors(daemon.pid)))
    for ledger in ledgers:
        ledger.wait()
    # The least of several, since a batch may still be closing its files.
    third = ROUNDS // 3
    early, late = ([min(column) for column in zip(*part)]
                   for part in (sizes[third:2 * third], sizes[-third:]))
    files = sum(len(ledger.deliveries) for ledger in ledgers)
    print(f"\n{files} files; kB and descriptors: {early} in the middle third, {late} in the last")
    assert late[0] < early[0] + 2048 and late[1] <= early[1] + 3
