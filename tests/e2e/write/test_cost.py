"""What a load costs the server, by its own counters and not by the clock."""

import pytest

from harness import wait_for

pytestmark = pytest.mark.servers


def scans(site):
    """Sequential scans of the table, and the rows that they read."""
    wait_for(lambda: not site.value("SELECT count(*) FROM pg_stat_activity WHERE datname ="
                                    " current_database() AND application_name = 'pgchute'"),
             "the load's sessions to end")
    return site.sql("SELECT seq_scan, seq_tup_read FROM pg_stat_user_tables WHERE relname = 't'")[0]


@pytest.mark.parametrize("bad", ["-1", "0", "x", ""])
@pytest.mark.parametrize("mode", ["unique", "upsert"])
def test_bad_rows_do_not_each_cost_a_scan_of_the_table(site, mode, bad):
    site.sql("CREATE TABLE p (v int PRIMARY KEY); INSERT INTO p VALUES (1), (-1);"
             "CREATE TABLE t (k int, v int NOT NULL CHECK (v >= 0) REFERENCES p)")
    site.configure(f'mode = "{mode}"; key = ["k"]; max_rejects = 50;')
    rows = "".join(f"{k},{1 if k % 50 else bad}\n" for k in range(2000))
    assert site.load(f"k,v\n{rows}9999,-1\n").rows_rejected == 41
    assert scans(site)[0] <= 6


@pytest.mark.parametrize("change", [
    "ALTER TABLE t ADD UNIQUE (v)", "ALTER TABLE t ADD EXCLUDE (v WITH =)",
    "CREATE UNIQUE INDEX ON t (v); CREATE TRIGGER same BEFORE UPDATE ON t FOR EACH ROW"
    " EXECUTE FUNCTION suppress_redundant_updates_trigger()"],
    ids=["unique", "exclusion", "trigger"])
@pytest.mark.parametrize("mode", ["unique", "upsert"])
def test_rows_that_clash_do_not_each_cost_a_failed_statement(site, mode, change):
    site.sql(f"CREATE TABLE t (k int PRIMARY KEY, v int); {change}")
    site.configure(f'mode = "{mode}"; max_rejects = 50;')
    errors = site.postgres.log.read_bytes().count(b"ERROR:")
    rows = "".join(f"{k},{k - (k % 50 == 5)}\n" for k in range(2000))
    assert site.load(f"k,v\n{rows}").rows_rejected == 40
    assert site.postgres.log.read_bytes().count(b"ERROR:") - errors < 5


@pytest.mark.parametrize("mode, winner", [("unique", 1), ("upsert", 2)])
def test_a_row_that_loses_its_key_is_a_duplicate_and_not_a_bad_row(site, mode, winner):
    site.sql("CREATE TABLE t (k int PRIMARY KEY, v int CHECK (v > 0))")
    site.configure(f'mode = "{mode}"; max_rejects = 1;')
    status = site.load("k,v\n1,1\n1,-1\n1,2\n2,-1\n")
    assert (status.rows_duplicate, [row.line for row in site.rejects()]) == (2, [5])
    assert site.rows() == [(1, winner)]


def test_a_small_upsert_looks_its_keys_up(site):
    site.sql("CREATE TABLE t (k int PRIMARY KEY, v text);"
             "INSERT INTO t SELECT generate_series(1, 50000), 'old'; ANALYZE t")
    site.configure('mode = "upsert";')
    site.load("k,v\n" + "".join(f"{k},new\n" for k in range(1, 60000, 600)))
    assert scans(site)[1] < 5000


@pytest.mark.parametrize("constraint", ["UNIQUE (k)", "EXCLUDE (k WITH =)"])
def test_many_bad_rows_leave_few_subtransactions(site, constraint):
    site.sql(f"CREATE TABLE t (k int, {constraint})")
    site.configure("max_rejects = 500;")
    status = site.load("k\n" + "".join(f"{k - (k % 10 == 5)}\n" for k in range(3000)))
    assert (status.rows_loaded, status.rows_rejected) == (2700, 300)
    assert site.value("SELECT count(DISTINCT xmin::text) FROM t") < 64


@pytest.mark.parametrize("index, settings", [
    (", PRIMARY KEY (a, b)", ""),
    ("", 'where = "v = 1 AND v + 1 = 2 AND v + 2 = 3";'),
    ("", 'delete_when = "v = 1 AND v + 1 = 2 AND v + 2 = 3";')])
def test_no_join_is_quadratic_though_the_planner_expects_one_row(site, index, settings):
    """The two key columns are alike, and each condition holds for all rows. No counter shows the
    cost, but it would be minutes."""
    site.sql(f"CREATE TABLE t (a numeric, b numeric, v int {index});"
             "INSERT INTO t SELECT k, k, 0 FROM generate_series(1, 60000) AS k; ANALYZE t")
    site.configure(f'mode = "upsert"; key = ["a", "b"]; {settings}')
    site.drop("a.csv", "a,b,v\n" + "".join(f"{k},{k},1\n" for k in range(60000)))
    assert site.run_once(timeout=20).returncode == 0
    assert site.value("SELECT count(*) FROM t WHERE v = 0") == 1
