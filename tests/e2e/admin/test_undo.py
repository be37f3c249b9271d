"""`pgchute undo`."""

import json
import subprocess

import pytest

from harness import BINARY, wait_for

FILE_ID = 'columns = ({ name = "file_id"; meta = "file_id"; });'


@pytest.fixture(autouse=True)
def table(site):
    site.sql("CREATE TABLE t (a int PRIMARY KEY, file_id bigint)")
    site.configure(FILE_ID)


def values(site):
    return [row[0] for row in site.rows()]


def assert_refused(site, file_id, reason):
    before = site.rows(), site.statuses()
    result = site.command("undo", file_id)
    assert result.returncode == 1 and reason in result.stderr
    assert (site.rows(), site.statuses()) == before


def test_only_that_files_rows_go_and_it_is_announced(site):
    first = site.load("a\n1\n2\n")
    site.load("a\n3\n")
    site.sql("LISTEN pgchute")
    result = site.command("undo", first.id)
    assert result.returncode == 0 and "2 rows deleted" in result.stdout
    assert values(site) == [3]
    assert [row.status for row in site.statuses()] == ["undone", "loaded"]
    wait_for(lambda: site.sql("SELECT 1") and site.connection.notifies)
    assert [json.loads(note.payload) for note in site.connection.notifies] == [
        {"feed": "f", "id": first.id, "status": "undone"}]


def test_an_undone_file_stays_out_until_it_is_retried(site):
    first = site.load("a\n1\n")
    site.command("undo", first.id)
    copy = site.load("a\n1\n")
    assert copy.status == "duplicate"
    assert_refused(site, first.id, "its status is undone")
    assert_refused(site, copy.id, "its status is duplicate")
    assert_refused(site, 99, "there is no file 99")
    assert site.command("retry", first.id).returncode == 0
    assert site.rows() == [(1, first.id)]


def test_without_a_file_id_column_it_refuses_and_says_how_to_add_one(site):
    site.configure('missing_columns = "null";')
    row = site.load("a\n1\n")
    assert_refused(site, row.id, 'meta = "file_id"')
    site.configure(FILE_ID)
    assert_refused(site, row.id, "carry its id is 0, but it loaded 1")
    assert site.command("undo", "--force", row.id).returncode == 0


def test_rows_that_it_cannot_have_loaded_are_not_deleted(site):
    row = site.load("a\n1\n")
    site.sql("INSERT INTO t VALUES (2, %s)", row.id)
    assert_refused(site, row.id, "carry its id is 2, but it loaded 1")


@pytest.mark.parametrize("mode", ["upsert", "replace"])
def test_a_file_that_overwrote_rows_is_refused(site, mode):
    site.configure(f'mode = "{mode}"; {FILE_ID}')
    assert_refused(site, site.load("a\n1\n").id, f'mode = "{mode}"')


def test_the_advice_for_going_back_to_an_earlier_snapshot_works(site):
    site.configure('mode = "replace";' + FILE_ID)
    site.load("a\n1\n", "1.csv")
    assert_refused(site, site.load("a\n2\n", "2.csv").id, "a copy of it under a new name")
    site.load("a\n1\n", "1 again.csv")
    assert values(site) == [1]


def test_in_unique_rows_that_a_later_file_also_had_are_not_lost(site):
    site.configure(f'mode = "unique"; {FILE_ID}')
    first, second = site.load("a\n1\n2\n"), site.load("a\n2\n3\n")
    assert_refused(site, first.id, f"later file {second.id}")
    for command, row in [("undo", second), ("undo", first), ("retry", second)]:
        assert site.command(command, row.id).returncode == 0
    assert values(site) == [2, 3]


def test_a_file_that_another_tool_loaded_is_refused(site):
    site.command("mark-loaded", "--feed", "f", "--names", "-", input="a.csv\n")
    assert_refused(site, site.statuses()[0].id, "mark-loaded")


def test_if_the_database_refuses_nothing_is_half_done(site):
    row = site.load("a\n1\n2\n")
    site.sql("""CREATE TABLE child (a int REFERENCES t DEFERRABLE INITIALLY DEFERRED);
                INSERT INTO child VALUES (2)""")
    assert_refused(site, row.id, "foreign key")


def test_it_waits_for_a_load_of_the_same_name(site):
    site.configure(FILE_ID + 'resend = "replace"; after_sql = "LOCK gate";')
    site.sql("CREATE TABLE gate ()")
    first = site.load("a\n1\n", "a.csv")
    site.sql("BEGIN; LOCK gate")
    site.drop("a.csv", "a\n2\n")
    site.start()
    wait_for(lambda: site.value("SELECT count(*) FROM pg_locks WHERE NOT granted"))
    with subprocess.Popen([BINARY, "undo", "-c", site.config, str(first.id)], text=True,
                          stderr=subprocess.PIPE) as undo:
        waiting = undo.stderr.readline()
        site.sql("COMMIT")
        assert "waiting" in waiting and "its status is replaced" in undo.stderr.read()
    assert values(site) == [2]
