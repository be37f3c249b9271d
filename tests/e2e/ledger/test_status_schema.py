"""The status tables have a version, and come into being whole or not at all."""

import contextlib

import pytest

from harness import wait_for
from harness.invariant import Ledger

pytestmark = pytest.mark.servers


def test_an_older_binary_refuses_a_newer_schema(site):
    ledger = Ledger(site)
    site.run_once()
    site.sql("INSERT INTO pgchute.schema_version SELECT max(version) + 1 "
             "FROM pgchute.schema_version")
    ledger.good()
    result = site.run_once()
    assert result.returncode == 3 and "upgrade pgchute" in result.stderr
    assert site.names("incoming") == ["0.csv"] and not site.rows()


def test_a_migration_that_fails_halfway_leaves_nothing(site):
    ledger = Ledger(site)
    ledger.good()
    site.sql("CREATE SCHEMA pgchute; CREATE TABLE pgchute.rejected_row ()")
    result = site.run_once()
    assert result.returncode == 3 and "cannot create the status tables" in result.stderr
    assert site.sql("SELECT relname FROM pg_class WHERE relnamespace = 'pgchute'::regnamespace"
                    ) == [("rejected_row",)]
    site.sql("DROP TABLE pgchute.rejected_row")
    assert site.run_once().returncode == 0
    ledger.check()


@pytest.mark.threads
def test_two_daemons_create_the_schema_at_once(site):
    ledgers = [Ledger(site, name, name) for name in "ab"]
    waiting = "SELECT count(*) FROM pg_locks WHERE NOT granted"
    with contextlib.closing(site.postgres.connect(site.database)) as holder:
        holder.cursor().execute("BEGIN; CREATE SCHEMA pgchute")
        for ledger in ledgers:
            ledger.good()
            site.configure(feeds=[site.feed(ledger.feed, ledger.table)], top="workers = 1;")
            site.start(site.config.rename(site.root / f"{ledger.feed}.conf"))
        wait_for(lambda: site.value(waiting) == 2, "both daemons to wait")
    for ledger in ledgers:
        ledger.wait()
    assert site.rows("pgchute.schema_version") == [(2,)]
    assert not any("status tables" in daemon.log() for daemon in site.daemons)


def test_another_roles_status_tables_are_refused_with_their_owner(site):
    site.sql(f"CREATE TABLE t (a int); CREATE ROLE {site.database}_other LOGIN")
    site.load("a\n1\n")
    site.configure(database=site.postgres.conninfo(site.database, f"{site.database}_other"))
    result = site.run_once()
    assert result.returncode == 3 and "of the role postgres" in result.stderr
