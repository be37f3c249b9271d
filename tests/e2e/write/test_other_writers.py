"""Loading beside other sessions and other feeds."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from harness import wait_for

pytestmark = pytest.mark.servers

TABLES = {
    "index": "CREATE TABLE t (k int PRIMARY KEY, v text)",
    "index, staged": "CREATE TABLE t (k numeric PRIMARY KEY, v text)",
    "index and trigger": "CREATE TABLE t (k int PRIMARY KEY, v text);"
                         "CREATE TRIGGER same BEFORE UPDATE ON t FOR EACH ROW"
                         " EXECUTE FUNCTION suppress_redundant_updates_trigger()",
    "deferrable index": "CREATE TABLE t (k int PRIMARY KEY DEFERRABLE, v text)",
    "no index": "CREATE TABLE t (k int, v text)",
    "view": "CREATE TABLE b (k int PRIMARY KEY, v text); CREATE VIEW t AS TABLE b",
}


def session(site, sql):
    cursor = site.postgres.connect(site.database).cursor()
    cursor.execute(f"BEGIN; {sql}")
    return cursor


def load_beside(site, content, statements):
    """Each statement has a transaction of its own, which commits once the load waits for it."""
    others = {other.connection.get_backend_pid(): other
              for other in (session(site, sql) for sql in statements)}
    with ThreadPoolExecutor() as pool:
        site.drop("a.csv", content)
        run = pool.submit(site.run_once)
        while others and not run.done():
            blockers = wait_for(lambda: run.done() or [pid for pid, in site.sql(
                "SELECT unnest(pg_blocking_pids(pid)) FROM pg_stat_activity") if pid in others],
                "the load to wait")
            if blockers is not True:
                others.pop(blockers[0]).execute("COMMIT")
        for other in others.values():
            other.execute("COMMIT")
    [status] = site.statuses()
    assert (status.status, status.rows_rejected) == ("loaded", 0), status.reason
    return status


@pytest.mark.parametrize("other", [
    "UPDATE t SET v = 'theirs'; INSERT INTO t VALUES (2, 'theirs')",
    "DELETE FROM t",
    "DELETE FROM t; INSERT INTO t VALUES (1, 'theirs')"])
@pytest.mark.parametrize("table", TABLES)
def test_upsert_writes_every_row_whatever_another_session_does(site, table, other):
    site.sql(TABLES[table] + "; INSERT INTO t VALUES (1, 'old')")
    site.configure('mode = "upsert"; key = ["k"];')
    status = load_beside(site, "k,v\n1,ours\n2,ours\n", [other])
    assert (status.rows_loaded, status.notes) == (2, None)
    assert site.rows() == [(1, "ours"), (2, "ours")]


@pytest.mark.parametrize("table", ["index", "index, staged", "no index"])
@pytest.mark.parametrize("mode, loaded, winner", [("upsert", 6, "ours"), ("unique", 1, "theirs")])
def test_open_inserts_of_a_files_keys_do_not_fail_it(site, table, mode, loaded, winner):
    site.sql(TABLES[table])
    site.configure(f'mode = "{mode}"; key = ["k"];')
    status = load_beside(site, "k,v\n" + "".join(f"{k},ours\n" for k in range(6)),
                         [f"INSERT INTO t VALUES ({k}, 'theirs')" for k in range(5)])
    assert status.rows_loaded == loaded
    assert site.rows() == [*((k, winner) for k in range(5)), (5, "ours")]


@pytest.mark.parametrize("table, written", [
    (TABLES["index"], "t"), (TABLES["no index"], "t"), (TABLES["view"], "b"),
    ("CREATE TABLE t (k int, v text) PARTITION BY LIST (k); CREATE TABLE u PARTITION OF t DEFAULT",
     "u")], ids=["index", "no index", "view", "partition"])
@pytest.mark.parametrize("scope", ["", 'replace_by = "k";'])
def test_replace_deletes_what_another_session_had_yet_to_commit(site, table, written, scope):
    site.sql(table)
    site.configure('mode = "replace";' + scope)
    load_beside(site, "k,v\n1,ours\n", [f"INSERT INTO {written} VALUES (1, 'theirs')"])
    assert site.rows() == [(1, "ours")]


def test_replace_does_not_wait_for_a_vacuum(site):
    site.sql(TABLES["index"])
    site.configure('mode = "replace";')
    other = session(site, "LOCK TABLE t IN SHARE UPDATE EXCLUSIVE MODE")
    assert site.load("k,v\n1,a\n").status == "loaded"
    other.connection.close()


def test_with_an_index_a_load_does_not_wait_for_writers_of_other_keys(site):
    site.sql(TABLES["index"])
    site.configure('mode = "upsert";')
    other = session(site, "INSERT INTO t VALUES (9, 'theirs')")
    assert site.load("k,v\n1,a\n").status == "loaded"
    other.connection.close()


@pytest.mark.threads
@pytest.mark.parametrize("other_name", [
    "CREATE TABLE t (k int, v text); CREATE VIEW u AS TABLE t",
    "CREATE TABLE t (k int, v text) PARTITION BY LIST (k); CREATE TABLE u PARTITION OF t DEFAULT"])
def test_two_names_for_one_table_do_not_double_keys(site, other_name):
    """The role may not lock the table, so only pgchute's own lock can part the two."""
    role = f"{site.database}_loader"
    site.sql(f"{other_name}; CREATE ROLE {role} LOGIN; CREATE SCHEMA pgchute AUTHORIZATION {role};"
             f"GRANT SELECT, INSERT ON t, u TO {role}")
    settings = 'mode = "unique"; key = ["k"]; after_sql = "SELECT pg_sleep(0.3)";'
    site.configure(feeds=[site.feed("f", "t", settings), site.feed("g", "u", settings)],
                   database=site.postgres.conninfo(site.database, role), top="workers = 2;")
    for name in "fg":
        site.drop("a.csv", f"k,v\n1,{name}\n", incoming=site.root / name / "incoming")
    assert site.run_once().returncode == 0
    assert len(site.statuses()) == 2 and len(site.rows()) == 1


def test_a_load_does_not_wait_for_a_partition_that_it_does_not_fill(site):
    site.sql("CREATE TABLE t (k int) PARTITION BY LIST (k);"
             "CREATE TABLE t1 PARTITION OF t FOR VALUES IN (1);"
             "CREATE TABLE t2 PARTITION OF t FOR VALUES IN (2)")
    other = session(site, "LOCK TABLE t2")
    assert site.load("k\n1\n").status == "loaded"
    other.connection.close()
