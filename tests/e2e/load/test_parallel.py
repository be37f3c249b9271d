"""One large file over several connections."""

import gzip
import json
import signal

import pytest

from harness import wait_for
from harness.inject import Injection
from harness.proxy import COMMIT, COPY_DATA, Link, Proxy
from harness.roles import make_role
from harness.workbook import workbook

pytestmark = pytest.mark.servers

ROWS = 8000
TEXT = "x" * 500
SETTINGS = 'parallel = 3; match = "*"; columns = ({ name = "file_id"; meta = "file_id"; });'


def csv(first=0, **changes):
    """`at_7000="y"` puts another key on that row."""
    return "k,v\n" + "".join(f"{changes.get(f'at_{k}', k)},{TEXT}\n"
                             for k in range(first, first + ROWS))


@pytest.fixture(autouse=True)
def table(site):
    site.sql("CREATE TABLE t (k int, v text, file_id bigint)")
    site.configure(SETTINGS, top="workers = 1;")
    site.run_once()


def transactions(site):
    return site.value("SELECT count(DISTINCT xmin::text) FROM t")


def assert_loaded_once(site, count=ROWS):
    [row] = [row for row in site.statuses() if row.status == "loaded"]
    assert site.sql("SELECT count(*), count(DISTINCT k), min(file_id), max(file_id) FROM t") == [
        (count, count, row.id, row.id)]
    assert row.rows_loaded == count == row.rows_read - row.rows_rejected - row.rows_skipped
    assert not site.rows("pgchute.file_load_part")
    return row


def die_between_commits(site, content=None):
    """The commits are those of the parts' empty rows and of part 1."""
    site.drop("a.csv", content or csv())
    assert site.run_once(env=Injection(site, "committed", 2).env).returncode == -signal.SIGKILL
    assert 0 < site.value("SELECT count(*) FROM t") < ROWS / 2 and not site.statuses()


@pytest.mark.threads
@pytest.mark.parametrize("name", ["a.csv", "a.csv.gz", "a.json", "a.xml", "a.xlsx"])
def test_a_large_file_of_any_format_loads_in_parts(site, name):
    content = {"a.csv": csv(), "a.csv.gz": gzip.compress(csv().encode()),
               "a.json": json.dumps([{"k": k, "v": TEXT} for k in range(ROWS)]),
               "a.xlsx": workbook([["k", "v"], *([k, TEXT] for k in range(ROWS))]),
               "a.xml": "<a>%s</a>" % "".join(f'<r k="{k}" v="{TEXT}"/>' for k in range(ROWS))}
    assert site.load(content[name], name).notes == "loaded over 3 connections"
    assert_loaded_once(site)
    assert transactions(site) == 3
    assert site.load(content[name], f"copy-{name}").status == "duplicate"


def test_a_small_file_uses_one_connection(site):
    assert site.load("k,v\n1,a\n2,b\n").notes is None


def test_rejected_and_filtered_rows_are_counted_across_the_parts(site):
    site.configure(SETTINGS + 'max_rejects = 1; where = "k % 10 <> 0";')
    site.load(csv(at_7001="y"))
    row = assert_loaded_once(site, ROWS * 9 // 10 - 1)
    assert (row.rows_rejected, row.rows_skipped, transactions(site)) == (1, ROWS // 10, 3)


@pytest.mark.parametrize("change, content", [
    ("", csv(at_7999="y")), ("", gzip.compress(csv().encode())[:-6]),
    ("ADD CHECK (k <> 7000)", csv()),
    ("ADD FOREIGN KEY (k) REFERENCES known DEFERRABLE INITIALLY DEFERRED", csv())],
    ids=["value", "cut short", "check", "deferred"])
def test_a_file_that_fails_leaves_no_part(site, change, content):
    site.sql(f"CREATE TABLE known (k int PRIMARY KEY); INSERT INTO known SELECT generate_series(0, "
             f"{ROWS}) EXCEPT SELECT 7000; {'ALTER TABLE t ' + change if change else ''}")
    assert site.load(content).status == "failed"
    assert not site.rows() and not site.rows("pgchute.file_load_part")


@pytest.mark.parametrize("deferred", ["", "DEFERRABLE INITIALLY DEFERRED"])
def test_parts_that_wait_for_each_others_keys_give_way_to_one_connection(site, deferred):
    site.sql(f"ALTER TABLE t ADD UNIQUE (k) {deferred}")
    site.configure(SETTINGS + "max_rejects = 3;")
    site.load(csv(at_7000=1, at_7200=2, at_7400=3))
    row = assert_loaded_once(site, ROWS - 3)
    assert row.rows_rejected == 3 and "on one connection" in row.notes


def test_when_connections_are_short_it_loads_on_one(site):
    site.sql("DROP SCHEMA pgchute CASCADE")
    role = make_role(site)
    site.sql(f"GRANT INSERT ON t TO {role}; ALTER ROLE {role} CONNECTION LIMIT 2")
    site.configure(SETTINGS, top="workers = 1;",
                   database=site.postgres.conninfo(site.database, role))
    assert "too many connections" in site.load(csv()).notes
    assert_loaded_once(site)


@pytest.mark.parametrize("change, settings, obstacle", [
    ("", "", None), ("ALTER TABLE t ADD PRIMARY KEY (k)", 'mode = "unique";', "`mode`"),
    ("", 'after_sql = "SELECT 1";', "`after_sql`"),
    ("ALTER TABLE t ENABLE ROW LEVEL SECURITY; CREATE RULE r AS ON INSERT TO t DO ALSO NOTHING", "",
     "temporary table"),
    ("ALTER TABLE t ADD UNIQUE (k), ADD boss int DEFAULT 7999 REFERENCES t (k)", "", "to itself"),
    ("ALTER TABLE t ADD FOREIGN KEY (file_id) REFERENCES pgchute.file_load_status", "", "status"),
    ("CREATE FUNCTION f() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN RETURN NEW; END';"
     "CREATE TRIGGER f BEFORE INSERT ON t FOR EACH ROW EXECUTE FUNCTION f()", "", "trigger")])
def test_check_says_what_rules_it_out(site, change, settings, obstacle):
    site.sql(change or "SELECT")
    site.configure(SETTINGS + settings)
    output = site.command("check").stdout
    assert ("`parallel` has no effect" in output) == bool(obstacle) and (obstacle or "") in output
    site.load(csv())
    assert_loaded_once(site)
    assert transactions(site) == (1 if obstacle else 3)


@pytest.mark.parametrize("parallel", [1, 5])
def test_after_a_crash_only_the_missing_parts_load_whatever_parallel_has_become(site, parallel):
    site.configure(SETTINGS + "max_rejects = 9;", top="workers = 1;")
    die_between_commits(site, csv(**{f"at_{k}": "y" for k in range(6000, 6900, 100)}))
    assert "a.csv is partly loaded" in site.command("status").stdout
    site.configure(SETTINGS.replace("3", str(parallel)) + "max_rejects = 9;")
    assert site.run_once().returncode == 0
    assert "interruption" in assert_loaded_once(site, ROWS - 9).notes
    assert len(site.rejects()) == 9 and "partly" not in site.command("status").stdout


def test_a_copy_waits_for_a_partly_loaded_file_even_if_that_was_taken_away(site):
    die_between_commits(site)
    for claim in site.folder.glob("work/f/*a.csv"):
        claim.unlink()
    site.drop("copy.csv", csv())
    result = site.run_once()
    assert result.returncode == 3 and "partly loaded" in result.stderr and not site.statuses()
    site.drop("a.csv", csv())
    site.run_once()
    site.run_once()
    assert_loaded_once(site)
    assert {row.file_name: row.status for row in site.statuses()} == {
        "a.csv": "loaded", "copy.csv": "duplicate"}


@pytest.mark.parametrize("change, settings", [
    ("ADD CONSTRAINT new CHECK (k <> 1) NOT VALID", ""), ("", 'mode = "replace";'),
    ("", 'skip_lines = "^7";'), ("", 'max_file = "1MB";')])
def test_a_partly_loaded_file_that_cannot_be_finished_pauses_its_feed(site, change, settings):
    die_between_commits(site)
    site.sql(f"ALTER TABLE t {change}" if change else "SELECT")
    site.configure(SETTINGS + settings)
    result = site.run_once()
    assert result.returncode == 3 and "partly loaded" in result.stderr and not site.statuses()
    site.sql("ALTER TABLE t DROP CONSTRAINT IF EXISTS new")
    site.configure(SETTINGS)
    site.run_once()
    assert_loaded_once(site)


def test_parts_in_a_table_that_has_been_dropped_are_not_counted_on(site):
    die_between_commits(site)
    site.sql("DROP TABLE t; CREATE TABLE t (k int, v text, file_id bigint)")
    result = site.run_once()
    assert result.returncode == 3 and "file_load_part" in result.stderr and not site.rows()
    site.sql("DELETE FROM pgchute.file_load_part")
    site.run_once()
    assert_loaded_once(site)


@pytest.mark.threads
@pytest.mark.parametrize("how", [Link.cut, Link.drop_client, Link.abandon_server])
@pytest.mark.parametrize("trigger, after", [
    (COMMIT, b"INSERT INTO \"pgchute\".file_load_part"), (COMMIT, b"SET sha256"),
    (COMMIT, b"/incoming/"), (COPY_DATA, b"INSERT INTO \"pgchute\".file_load_part")],
    ids=["empty rows", "a part", "the last part", "a part's rows"])
def test_a_lost_commit_or_its_reply_loads_each_row_once(site, trigger, after, how):
    with Proxy(site) as proxy:
        site.configure(SETTINGS, database=proxy.conninfo)
        proxy.spoil(trigger, how, after)
        site.drop("a.csv", csv())
        site.start()
        site.wait_for_files(1)
        assert proxy.sprung.is_set()
    assert_loaded_once(site)


def test_a_commit_that_arrives_after_the_restart_is_waited_for(site):
    late = []
    with Proxy(site) as proxy:
        site.configure(SETTINGS, database=proxy.conninfo)
        proxy.spoil(COMMIT, lambda link, data: late.append((link, data)), b"SET sha256")
        site.drop("a.csv", csv())
        daemon = site.start()
        [(link, commit)] = wait_for(lambda: late, "a part's COMMIT")
        daemon.kill()
        site.start()
        wait_for(lambda: site.sql("SELECT 1 FROM pg_locks WHERE NOT granted"), "a wait for it")
        link.server.sendall(commit)
        site.wait_for_files(1)
    assert "interruption" in assert_loaded_once(site).notes
