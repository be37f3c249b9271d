"""Tables, privileges and disks go wrong: a feed says why, fails no file, and resumes by itself."""

import contextlib
import errno
import os
import signal

import pytest

from harness import wait_for
from harness.disks import full_disk
from harness.inject import ALWAYS, Injection
from harness.invariant import COLUMNS, Ledger
from harness.roles import make_role

MISHAPS = {
    "dropped": ("ALTER TABLE t RENAME TO kept; CREATE TABLE t (); DROP TABLE t", "does not exist",
                f"CREATE TABLE t ({COLUMNS}); INSERT INTO t TABLE kept; "
                "GRANT INSERT ON t TO PUBLIC"),
    "revoked": ("REVOKE INSERT ON t FROM PUBLIC", "GRANT INSERT ON public.t",
                "GRANT INSERT ON t TO PUBLIC"),
    "unlogged": ("ALTER TABLE t SET UNLOGGED", "SET LOGGED", "ALTER TABLE t SET LOGGED"),
    "status-gone": ("ALTER TABLE pgchute.file_load_status RENAME TO kept", "file_load_status",
                    "ALTER TABLE pgchute.kept RENAME TO file_load_status"),
    "newer-schema": ("UPDATE pgchute.schema_version SET version = version + 1", "upgrade pgchute",
                     "UPDATE pgchute.schema_version SET version = version - 1"),
    "out-of-ids": ("""ALTER TABLE t ADD id smallint GENERATED ALWAYS AS IDENTITY;
                      ALTER TABLE t ALTER id RESTART 32767""", "reached maximum value",
                   "ALTER TABLE t ALTER id TYPE bigint"),
    "broken-trigger": ("""CREATE FUNCTION broken() RETURNS trigger LANGUAGE plpgsql AS
                              'BEGIN INSERT INTO audit DEFAULT VALUES; RETURN NEW; END';
                          CREATE TRIGGER b BEFORE INSERT ON t EXECUTE FUNCTION broken()""",
                       '"audit" does not exist', "DROP TRIGGER b ON t"),
}


@pytest.mark.servers
@pytest.mark.threads
@pytest.mark.parametrize("mishap", MISHAPS)
def test_a_feed_pauses_and_resumes_by_itself(site, mishap):
    breaking, message, mending = MISHAPS[mishap]
    ledger = Ledger(site)
    site.sql("GRANT INSERT ON t TO PUBLIC")
    site.configure(database=f"{site.conninfo} user={make_role(site)}")
    daemon = site.start()
    ledger.good()
    ledger.wait()
    site.sql(breaking)
    ledger.good()
    ledger.good()
    daemon.wait_for_log(message)
    site.sql(mending)
    ledger.wait()


@pytest.mark.servers
def test_a_column_altered_while_running_gets_values_of_its_new_type(site):
    """In binary COPY an int has the size of a real, and the server would take one for the other."""
    ledger = Ledger(site)
    site.configure(top="workers = 1;")
    site.start()
    for _ in range(7):
        ledger.good()
        ledger.wait()
    site.sql("ALTER TABLE t ALTER line TYPE real")
    ledger.good()
    ledger.wait()


@pytest.mark.servers
def test_a_column_altered_as_a_load_begins_gets_values_of_its_new_type(site):
    ledger = Ledger(site)
    site.start()
    ledger.good()
    ledger.wait()
    with contextlib.closing(site.postgres.connect(site.database)) as other:
        other.cursor().execute("BEGIN; ALTER TABLE t ALTER line TYPE real")
        ledger.good()
        wait_for(lambda: site.sql("SELECT 1 FROM pg_locks WHERE NOT granted"), "the load to wait")
        other.cursor().execute("COMMIT")
    ledger.wait()


PARTITIONED = f"CREATE TABLE t ({COLUMNS}) PARTITION BY LIST (file);"
FRAGILE = {
    "unlogged": (f"CREATE UNLOGGED TABLE t ({COLUMNS})", "t is unlogged"),
    "foreign": (f"CREATE FOREIGN TABLE t ({COLUMNS}) SERVER s", "t is a foreign table"),
    "unlogged-partition": (f"""{PARTITIONED}
                               CREATE TABLE middle PARTITION OF t DEFAULT PARTITION BY LIST (line);
                               CREATE UNLOGGED TABLE p PARTITION OF middle DEFAULT""",
                           "p is unlogged"),
    "foreign-partition": (f"{PARTITIONED} CREATE FOREIGN TABLE p PARTITION OF t DEFAULT SERVER s",
                          "p is a foreign table"),
    "unlogged-under-view": (f"CREATE UNLOGGED TABLE p ({COLUMNS}); CREATE VIEW t AS TABLE p",
                            "p is unlogged"),
}


@pytest.mark.servers
@pytest.mark.parametrize("target", FRAGILE)
def test_a_target_that_cannot_keep_the_promise_is_refused(site, target):
    definition, message = FRAGILE[target]
    site.sql(f"CREATE FOREIGN DATA WRAPPER w; CREATE SERVER s FOREIGN DATA WRAPPER w; {definition}")
    Ledger(site, create=False).good()
    result = site.run_once()
    assert result.returncode == 3 and message in result.stderr
    assert site.names("incoming") == ["0.csv"] and not site.statuses()


def test_files_stay_claimed_while_the_archive_is_full(site):
    with full_disk(site.root / "small") as fill:
        ledger = Ledger(site, archive=site.root / "small")
        site.configure(ledger.settings() + "max_rejects = 1;")
        filler = fill()
        ledger.copy(ledger.good(2000))
        ledger.bad()
        ledger.blemished()
        site.start().wait_for_log("No space left on device")
        filler.unlink()
        ledger.wait()


def test_a_committed_file_follows_an_archive_that_is_moved_off_a_full_disk(site):
    with full_disk(site.root / "small") as fill:
        ledger = Ledger(site, archive=site.root / "small")
        site.configure(ledger.settings())
        fill()
        ledger.good(2000)
        daemon = site.start()
        daemon.wait_for_log("No space left on device")
        ledger.archive = site.root / "large"
        site.configure(ledger.settings())
        daemon.reload()
        ledger.wait(15)


@pytest.mark.parametrize("step", ["mkdir", "create", "write", "rename"])
def test_a_disk_that_stays_full_fails_no_file(site, step):
    ledger = Ledger(site)
    site.configure("max_rejects = 1;")
    site.run_once()
    ledger.copy(ledger.good())
    ledger.blemished()
    result = site.run_once(env=Injection(site, step, ALWAYS, errno.ENOSPC).env)
    assert result.returncode == 3 and "No space left on device" in result.stderr
    site.run_once()
    ledger.check()


@pytest.mark.servers
def test_a_load_waits_while_the_servers_disk_is_full(own_site):
    site = own_site
    space = site.root / "space"
    with full_disk(space) as fill:
        owner = site.postgres.data.stat()
        os.chown(space, owner.st_uid, owner.st_gid)
        site.sql(f"CREATE TABLESPACE small LOCATION '{space}'")
        ledger = Ledger(site)
        site.sql("ALTER TABLE t SET TABLESPACE small")
        filler = fill()
        ledger.good(2000)
        site.start().wait_for_log("No space left on device")
        filler.unlink()
        ledger.wait()
        site.postgres.crash()


def test_a_file_whose_load_keeps_dying_holds_up_no_other_and_is_never_failed(site):
    ledger = Ledger(site)
    ledger.good(name="poison.csv")
    for _ in range(5):
        ledger.good()
    poison = Injection(site, "read", ALWAYS, under="-f-poison.csv")
    for _ in range(6):
        result = site.run_once(env=poison.env)
        assert result.returncode == -signal.SIGKILL
    assert "poison.csv" in result.stderr
    assert [row.status for row in ledger.statuses()] == ["loaded"] * 5
    assert len(site.files("processed")) == 5
    site.run_once()
    ledger.check()


@pytest.mark.parametrize("trouble", ["unreadable", "server"])
def test_a_file_whose_load_keeps_erring_holds_up_no_other_and_is_never_failed(site, trouble):
    ledger = Ledger(site)
    ledger.good(name="poison.csv", note="poison")
    site.sql("""CREATE FUNCTION choke() RETURNS trigger LANGUAGE plpgsql AS
                    'BEGIN PERFORM pg_terminate_backend(pg_backend_pid()); RETURN NEW; END'""")
    if trouble == "server":
        site.sql("""CREATE TRIGGER choke BEFORE INSERT ON t FOR EACH ROW
                    WHEN (NEW.note = 'poison') EXECUTE FUNCTION choke()""")
    sick = Injection(site, "read", ALWAYS, errno.EIO, under="-f-poison.csv")
    for _ in range(5):
        ledger.good()
    daemon = site.start(env=sick.env if trouble == "unreadable" else None)
    site.wait_for_files(5)
    ledger.good()
    site.wait_for_files(6)
    daemon.wait_for_log("poison.csv")
    daemon.kill()
    site.sql("DROP FUNCTION choke CASCADE")
    site.run_once()
    ledger.check()
