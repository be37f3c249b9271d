"""What pgchute 0.1.0 stored opens whole. version_1/record.py says what that is."""

import contextlib
import gzip
import json
import shutil
from pathlib import Path

import pytest

pytestmark = pytest.mark.servers

STORED = Path(__file__).with_name("version_1")
SETTINGS = 'max_rejects = 1; columns = ({ name = "file_id"; meta = "file_id"; });'


@pytest.fixture(autouse=True)
def version_1(site):
    dump = (STORED / "status.sql").read_text(encoding="utf-8")
    site.sql(dump.replace("@ROOT@", str(site.root)))
    shutil.copytree(STORED / "f", site.folder)
    # A checkout's modes follow its umask, and a work folder must be its owner's alone.
    for path in site.folder.rglob("*"):
        path.chmod(path.stat().st_mode & ~0o022)
    site.incoming.mkdir(exist_ok=True)
    site.configure(SETTINGS)


def keys(site):
    return [row[0] for row in site.rows()]


def id_of(site, name):
    return next(row.id for row in site.statuses() if row.file_name == name)


def printed(site, *arguments):
    result = site.command(*arguments, "--json")
    assert result.returncode == 0
    return json.loads(result.stdout)


def test_the_commands_that_read_work_before_the_first_run_and_say_the_same_after_it(site):
    history, shown = printed(site, "history"), printed(site, "show", id_of(site, "bad.csv"))
    assert {row["file_name"]: row["failure_code"] for row in history if row["failure_code"]} == {
        "bad.csv": "unrecorded", "cut.csv": "checksum"}
    assert [(row["place"], row["raw"]) for row in shown["rejected_rows"]] == [
        ("line 3", "y"), ("line 4", "z")]
    assert printed(site, "status")[0]["last_load"]
    assert site.command("check").returncode == 0
    assert site.command("check", site.drop("new.csv", "k\n50\n", site.root)).returncode == 0
    assert site.rows("pgchute.schema_version") == [(1,)]

    site.run_once()
    assert site.rows("pgchute.schema_version") == [(2,)]
    assert printed(site, "history")[1:] == history
    assert printed(site, "show", shown["id"]) == shown


def test_claims_from_before_and_after_commit_load_once(site):
    assert site.run_once().returncode == 0
    assert keys(site) == [1, 2, 5, 6, 8, 9]
    assert (site.folder / "processed/old/after.csv.rejected.csv").read_text() == "k\nx\n"
    assert set(site.names("work")) <= {"lock", "state.json"}


def test_its_files_are_still_known(site):
    site.run_once()
    deliveries = [
        ("MÄRZ.csv", "k\n20\n", "conflict"), ("again.csv", "k\n1\n", "duplicate"),
        ("packed.csv", "k\n6\n", "duplicate"),
        ("packed.csv.gz", gzip.compress(b"k\n6\n21\n"), "loaded"),
        ("log.csv", "k\n4\n5\n22\n", "conflict"),  # its first part was undone
        ("blemished.csv.rejected.csv", "k\n23\n", "loaded")]
    for name, content, status in deliveries:
        assert site.load(content, name).status == status, name
    assert site.command("undo", id_of(site, "blemished.csv")).returncode == 0
    assert keys(site) == [1, 5, 6, 8, 9, 21]


@pytest.mark.parametrize("command, name, status, expected", [
    ("undo", "März.csv", 0, [2, 5, 6, 8]), ("retry", "log.csv", 0, [1, 2, 4, 5, 6, 8]),
    ("retry", "cut.csv", 1, [1, 2, 5, 6, 8])])
def test_undo_and_retry_work_before_the_first_run(site, command, name, status, expected):
    assert site.command(command, id_of(site, name)).returncode == status
    assert keys(site) == expected


def test_the_migration_does_not_rewrite_the_status_table(site):
    storage = "SELECT pg_relation_filenode('pgchute.file_load_status')"
    before = site.value(storage)
    site.run_once()
    assert (site.rows("pgchute.schema_version"), site.value(storage)) == ([(2,)], before)


def test_check_neither_waits_for_an_older_daemon_nor_needs_the_tables_owner(site):
    role = f"checker_{site.database}"
    site.sql(f"""CREATE ROLE {role} LOGIN; GRANT USAGE ON SCHEMA pgchute TO {role};
                 GRANT ALL ON ALL TABLES IN SCHEMA pgchute, public TO {role};
                 GRANT USAGE ON pgchute.file_id TO {role}""")
    loaded = next(row for row in site.statuses() if row.status == "loaded" and row.archive_path)
    with contextlib.closing(site.postgres.connect(site.database)) as daemon:
        daemon.cursor().execute("BEGIN; LOCK pgchute.file_load_status, pgchute.rejected_row "
                                "IN ROW EXCLUSIVE MODE")
        for user in "postgres", role:
            site.configure(SETTINGS, database=site.postgres.conninfo(site.database, user))
            result = site.command("check")
            assert result.returncode == 0 and ("cannot migrate" in result.stdout) == (user == role)
            assert f"as file {loaded.id}" in site.command("check", loaded.archive_path).stdout
            assert site.command("check", site.drop("n.csv", "k\n50\n", site.root)).returncode == 0


def test_a_role_that_was_granted_the_tables_keeps_working_once_their_owner_has_migrated(site):
    role = f"granted_{site.database}"
    site.sql(f"""CREATE ROLE {role} LOGIN; GRANT USAGE ON SCHEMA pgchute TO {role};
                 GRANT ALL ON ALL TABLES IN SCHEMA pgchute, public TO {role};
                 GRANT USAGE ON pgchute.file_id TO {role}""")
    as_role = site.postgres.conninfo(site.database, role)
    site.configure(SETTINGS, database=as_role)
    result = site.run_once()
    assert result.returncode == 3 and "as the role that owns them" in result.stderr
    site.configure(SETTINGS)
    site.run_once()
    site.configure(SETTINGS, database=as_role)
    assert site.command("check").returncode == 0
    assert site.load("k\n30\nx\n").status == "loaded"
