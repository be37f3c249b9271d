"""The status tables have a version, and come into being whole or not at all."""

import contextlib
import re
from pathlib import Path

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


def test_the_grants_in_the_manual_need_no_superuser(site):
    owner, role = f"owner_{site.database}", f"loader_{site.database}"
    site.sql(f"""CREATE ROLE {owner} LOGIN; CREATE ROLE {role} LOGIN; CREATE TABLE sales (a int);
                 ALTER DATABASE {site.database} OWNER TO {owner};
                 ALTER TABLE sales OWNER TO {owner}""")
    manual = (Path(__file__).parents[3] / "docs/database.md").read_text()
    grants = re.search(r"```sql\n(CREATE SCHEMA.*?)```", manual, re.DOTALL)[1]
    site.sql(f"SET SESSION AUTHORIZATION {owner}; {grants.replace('TO pgchute', f'TO {role}')}"
             "RESET SESSION AUTHORIZATION")
    site.configure(feeds=[site.feed(table="sales")],
                   database=site.postgres.conninfo(site.database, role))
    assert site.load("a\n1\n").status == "loaded"


def test_a_failed_file_has_a_code_until_it_loads(site):
    site.sql("CREATE TABLE t (a int CONSTRAINT small CHECK (a < 9))")
    rows = [site.load(content) for content in ("a\n9\n", "b\n1\n", b"\x1f\x8b\x08 cut", "a\n1\n")]
    assert [bool(row.failure_code) for row in rows] == [True, True, True, False]
    assert (rows[0].failure_code, rows[2].failure_code) == ("bad_rows", "corrupt")
    site.sql("ALTER TABLE t DROP CONSTRAINT small")
    site.command("retry", rows[0].id)
    assert site.statuses()[0].failure_code is None


def test_one_line_may_hold_several_rejected_rows(site):
    site.sql("CREATE TABLE t (a int)")
    site.configure('match = "*.json"; max_rejects = 2;')
    site.load('[{"a": "x"}, {"a": 1}, {"a": "y"}]', "a.json")
    assert sorted((row.ordinal, row.raw) for row in site.rejects()) == [
        (1, '{"a": "x"}'), (3, '{"a": "y"}')]
