"""Distributed and reference tables. These run only if PGCHUTE_CITUS_BIN is set."""

import os
import random

import pytest

from harness import wait_for
from harness.citus import Cluster

pytestmark = pytest.mark.skipif(not os.environ.get("PGCHUTE_CITUS_BIN"),
                                reason="PGCHUTE_CITUS_BIN is not set")

KINDS = {"distributed": "SELECT create_distributed_table('t', 'k')",
         "reference": "SELECT create_reference_table('t')"}
PAUSE = 'after_sql = "SELECT pg_sleep(2)";'
FILE_ID = 'columns = ({ name = "file_id"; meta = "file_id"; });'


@pytest.fixture(scope="module")
def cluster():
    with Cluster() as started:
        yield started


@pytest.fixture
def site(cluster):
    with cluster.site() as made:
        yield made


@pytest.fixture(params=KINDS)
def create(site, request):
    def create_table(columns):
        site.sql(f"CREATE TABLE t ({columns})")
        site.sql(KINDS[request.param])
    return create_table


def csv(pairs):
    return "k,v\n" + "".join(f"{key},{value}\n" for key, value in pairs)


@pytest.mark.parametrize("columns", ["k int PRIMARY KEY, v int", "k numeric PRIMARY KEY, v int",
                                     "k int, v int"])
@pytest.mark.parametrize("mode", ["unique", "upsert"])
def test_merging_agrees_with_a_dictionary(site, create, mode, columns):
    create(columns + " CHECK (v >= 0)")
    site.configure(f'mode = "{mode}"; key = ["k"]; max_rejects = 1;')
    chance, model = random.Random(mode + columns), {}
    for size, refused in [(5, 0), (3000, 0), (3000, 1), (20, 0)]:
        pairs = [(chance.randrange(3000), chance.randrange(3)) for _ in range(size)]
        keys = {key for key, _ in pairs}
        taken = len(keys - set(model) if mode == "unique" else keys)
        model = {**model, **dict(pairs)} if mode == "upsert" else {**dict(pairs[::-1]), **model}
        status = site.load(csv(pairs + [(-1, -1)] * refused))
        assert (status.rows_loaded, status.rows_duplicate, status.rows_rejected) == (
            taken, size - taken, refused), status.reason
    assert site.rows() == sorted(model.items())


@pytest.mark.parametrize("mode", ["append", "replace"])
def test_rows_that_a_worker_refuses_are_bad_rows(site, create, mode):
    site.sql("CREATE TABLE p (v int PRIMARY KEY); SELECT create_reference_table('p');"
             "INSERT INTO p VALUES (-1), (1)")
    create("k int PRIMARY KEY, v int CHECK (v > 0)")
    site.sql("ALTER TABLE t ADD FOREIGN KEY (v) REFERENCES p")
    site.configure(f'mode = "{mode}"; max_rejects = 4;')
    status = site.load(csv([(1, 1), (2, -1), (3, 1), (3, 1), (4, 7), ("", 1), (5, 1)]))
    assert [row.line for row in site.rejects()] == [3, 5, 6, 7], status.reason
    assert site.rows() == [(1, 1), (3, 1), (5, 1)]
    assert site.load(csv([(k, -1) for k in range(10, 20)])).status == "failed"


@pytest.mark.parametrize("settings, rows", [
    ('mode = "replace";', [(2, 0), (3, 5)]),
    ('mode = "replace"; replace_by = ["k"];', [(1, 1), (2, 0), (3, 5)]),
    ('mode = "replace"; replace_by = ["v"];', [(1, 1), (2, 0), (2, 2), (3, 5)]),
    ('mode = "upsert"; key = ["k"]; delete_when = "v = 0";', [(1, 1), (3, 5)]),
    ('where = "v > 0";', [(1, 1), (2, 2), (3, 5)]),
    ('columns = ({ name = "v"; sql = "value::int + 1"; });',
     [(1, 1), (2, 1), (2, 2), (3, 6)]),
])
def test_conditions_and_snapshots(site, create, settings, rows):
    create("k int, v int")
    site.sql("INSERT INTO t VALUES (1, 1), (2, 2)")
    site.configure(settings)
    assert site.load(csv([(2, 0), (3, 5)])).status == "loaded"
    assert sorted(site.rows()) == rows


def test_large_and_small_change_files_share_a_table(site, create):
    create("k int PRIMARY KEY, v int")
    site.sql("INSERT INTO t SELECT generate_series(0, 23999, 2), 9")
    site.configure('mode = "upsert"; delete_when = "v = 0";')
    site.drop("a.csv", csv((k, k % 3) for k in range(24_000)))
    site.drop("b.csv", csv([(1, 0)]))
    site.drop("c.csv", csv([(2, 0)]))
    assert site.run_once().returncode == 0
    assert site.rows() == [(k, k % 3) for k in range(3, 24_000) if k % 3]


def test_a_bad_row_spares_the_rows_that_refer_to_later_ones(site, create):
    create("k int, n int, boss int, PRIMARY KEY (k, n)")
    site.sql("ALTER TABLE t ADD FOREIGN KEY (k, boss) REFERENCES t")
    site.configure("max_rejects = 2;")
    site.load("k,n,boss\n1,1,2\n1,1,\n1,4,9\n1,2,3\n1,3,\n")
    assert site.rows("(SELECT n, boss FROM t) AS t") == [(1, 2), (2, 3), (3, None)]


def test_replace_keeps_the_children_of_keys_that_stay(site, create):
    create("k int PRIMARY KEY, v int")
    site.sql("CREATE TABLE child (k int); SELECT create_distributed_table('child', 'k')")
    site.sql("ALTER TABLE child ADD FOREIGN KEY (k) REFERENCES t ON DELETE CASCADE")
    site.sql("INSERT INTO t VALUES (1, 1), (2, 2); INSERT INTO child VALUES (1), (2)")
    site.configure('mode = "replace";')
    site.load(csv([(2, 7), (3, 3)]))
    assert (site.rows(), site.rows("child")) == ([(2, 7), (3, 3)], [(2,)])


@pytest.mark.parametrize("settings", [
    'mode = "replace";',
    'mode = "upsert"; fields = ({ name = "op"; }); delete_when = "op = \'D\'";'])
def test_one_delivery_fills_a_table_and_one_that_refers_to_it(site, create, settings):
    create("k int PRIMARY KEY, v int")
    site.sql("CREATE TABLE child (k int PRIMARY KEY);"
             "SELECT create_distributed_table('child', 'k')")
    site.sql("ALTER TABLE child ADD FOREIGN KEY (k) REFERENCES t")
    site.sql("INSERT INTO t VALUES (1, 1); INSERT INTO child VALUES (1)")
    site.configure(settings + 'tables = ({ table = "t"; }, { table = "child"; });')
    site.load("op,k,v\nI,2,2\n" + "D,1,\n" * ("upsert" in settings))
    assert (site.rows(), site.rows("child")) == ([(2, 2)], [(2,)])


def test_check_undo_retry_and_resend(site, create):
    create("k int, v int, file_id bigint")
    site.configure(f'resend = "replace"; {FILE_ID}')
    first = site.load(csv([(1, 1), (2, 2)]), "a.csv")
    assert site.command("check", site.drop("b.csv", csv([(9, 9)]), site.root)).returncode == 0
    assert site.command("undo", first.id).returncode == 0 and site.rows() == []
    assert site.command("retry", first.id).returncode == 0 and len(site.rows()) == 2
    site.load(csv([(3, 3)]), "a.csv")
    assert [row[0] for row in site.rows()] == [3]


def test_a_worker_gives_up_waiting_for_a_lock(site, create):
    create("k int PRIMARY KEY, v int")
    site.sql("INSERT INTO t VALUES (1, 1)")
    # Without after_sql, so small a load would give way at once, and in silence.
    site.configure('mode = "upsert"; after_sql = "SELECT 1";')
    other = site.postgres.connect(site.database)
    other.cursor().execute("BEGIN; UPDATE t SET v = 2 WHERE k = 1")
    site.drop("a.csv", csv([(1, 3)]))
    daemon = site.start()
    wait_for(lambda: "lock timeout" in daemon.log(), "the load to give up")
    other.close()
    site.wait_for_files(1)
    assert site.rows() == [(1, 3)]


def test_a_long_statement_on_a_worker_is_not_taken_for_a_hung_one(site):
    site.sql("CREATE TABLE t (k int PRIMARY KEY, v int CHECK (pg_sleep(v) IS NOT NULL))")
    site.sql(KINDS["distributed"] + "; INSERT INTO t VALUES (1, 0)")
    site.configure('mode = "upsert";')
    assert site.load(csv([(1, 17)])).status == "loaded"


def load_while_workers_die(site, cluster, content):
    """They are killed once the load calls pg_sleep. Returns its status row."""
    earlier = len(site.statuses())
    site.drop("a.csv", content)
    site.start()
    wait_for(lambda: site.value("SELECT count(*) FROM citus_stat_activity"
                                " WHERE wait_event = 'PgSleep'"), "the load to be under way")
    for worker in cluster.workers:
        worker.crash()
    for worker in cluster.workers:
        worker.start()
    status = site.wait_for_files(earlier + 1)[-1]
    site.disconnect()
    return status


@pytest.mark.parametrize("columns, settings", [
    ("k int, v int CHECK (k <> 500 OR pg_sleep(2) IS NOT NULL)", ""),
    ("k int, v int", PAUSE),
    ("k int, v int", f'{PAUSE} before_sql = "SELECT count(*) FROM t";'),
    ("k int PRIMARY KEY, v int", f'{PAUSE} mode = "upsert";'),
    ("k numeric, v int, id bigint GENERATED ALWAYS AS IDENTITY, n bigserial",
     f'{PAUSE} mode = "unique"; key = ["k"];'),
])
def test_every_row_loads_once_though_the_workers_are_killed(site, cluster, create, columns,
                                                            settings):
    create(columns)
    site.configure(settings)
    status = load_while_workers_die(site, cluster, csv((k, 0) for k in range(1000)))
    assert (status.status, status.rows_loaded) == ("loaded", 1000), status.reason
    assert site.sql("SELECT count(*), count(DISTINCT k) FROM t") == [(1000, 1000)]
    assert "tried again" in site.daemons[0].log()


@pytest.mark.parametrize("kind, action", [
    ("distributed", "CASCADE"), ("reference", "CASCADE"), ("reference", "SET NULL"),
    ("reference", "SET DEFAULT")])
def test_resend_and_undo_see_what_a_foreign_key_does_on_the_workers(site, kind, action):
    site.sql("CREATE TABLE t (k int PRIMARY KEY, v int, file_id bigint); INSERT INTO t VALUES (0);"
             "CREATE TABLE child (n int, k int DEFAULT 0)")
    site.sql(KINDS[kind])
    site.sql("SELECT create_distributed_table('child', %s)", "k" if kind == "distributed" else "n")
    site.sql(f"ALTER TABLE child ADD FOREIGN KEY (k) REFERENCES t ON DELETE {action}")
    site.sql("INSERT INTO child VALUES (0, 0)")
    site.configure('resend = "replace";' + FILE_ID)
    site.load(csv([(1, 1)]), "a.csv")
    second = site.load(csv([(1, 2), (2, 2)]), "a.csv")
    assert second.status == "loaded", second.reason
    site.sql("INSERT INTO child VALUES (7, 1)")
    assert site.load(csv([(1, 3), (2, 3)]), "a.csv").failure_code == "cascade"
    assert "1 row of child" in site.command("undo", second.id).stderr
    assert site.rows("child") == [(0, 0), (7, 1)]


@pytest.mark.parametrize("grant", ["INSERT", "INSERT, SELECT (k)"])
def test_a_role_that_may_not_read_the_table_loses_no_rows(site, cluster, create, grant):
    """To read one table is to read the shards of all that are distributed alike."""
    create("k int, v int")
    role = f"{site.database}_loader"
    site.sql("ALTER TABLE t RENAME TO other")
    create("k int, v int")
    site.sql(f"CREATE ROLE {role} LOGIN")
    site.sql(f"CREATE SCHEMA pgchute AUTHORIZATION {role};"
             f"GRANT {grant} ON t TO {role}; GRANT SELECT ON other TO {role}")
    site.configure(f'{PAUSE} before_sql = "SELECT count(*) FROM other";',
                   database=site.postgres.conninfo(site.database, role))
    status = load_while_workers_die(site, cluster, csv((k, 0) for k in range(1000)))
    assert status.rows_loaded == site.value("SELECT count(*) FROM t") == 1000


ROWS = 8000
PARALLEL = "parallel = 2; max_rejects = 1;"


def large_csv(**changes):
    """`at_7000=1` puts another key on that row."""
    return csv((changes.get(f"at_{k}", k), "x" * 600) for k in range(ROWS))


def assert_loaded_once(site, status, count=ROWS):
    assert (status.status, status.rows_loaded) == ("loaded", count), status.reason
    assert site.sql("SELECT count(*), count(DISTINCT k) FROM t") == [(count, count)]
    assert not site.rows("pgchute.file_load_part")


@pytest.mark.parametrize("at, key, notes", [
    (7000, 7000, "loaded over 2 connections"), (7000, "x", "loaded over 2 connections"),
    # Of these two rows, one goes over each connection.
    *((at, key, "loaded on one connection") for at in (7000, 7160) for key in (-1, 1))])
def test_a_large_file_loads_in_parts_unless_a_worker_refuses_a_row(site, create, at, key, notes):
    create("k int PRIMARY KEY CHECK (k >= 0), v text, n bigserial")
    site.configure(PARALLEL)
    status = site.load(large_csv(**{f"at_{at}": key}))
    assert_loaded_once(site, status, ROWS - (key != at))
    assert status.notes.startswith(notes)
    assert [row.line for row in site.rejects()] == [at + 2] * (key != at)


def test_the_parts_load_once_though_the_workers_are_killed(site, cluster, create):
    create("k int, v text CHECK (k <> 7000 OR pg_sleep(2) IS NOT NULL)")
    site.configure(PARALLEL)
    assert_loaded_once(site, load_while_workers_die(site, cluster, large_csv()))


def test_a_default_that_may_read_a_shard_rules_parts_out(site, create):
    site.sql("CREATE FUNCTION one() RETURNS int LANGUAGE sql AS 'SELECT 1'")
    create("k int, v text, n int DEFAULT one()")
    site.configure(PARALLEL)
    assert "a default calls a function" in site.command("check").stdout
    assert site.load(large_csv()).notes is None


@pytest.mark.parametrize("event", ["UPDATE", "DELETE"], ids=["before any commit", "between them"])
def test_the_workers_may_be_killed_while_the_parts_commit(site, cluster, create, event):
    create("k int, v text")
    site.configure(PARALLEL)
    site.load("k,v\n")
    site.sql(f"""CREATE FUNCTION pause() RETURNS trigger LANGUAGE plpgsql AS
                     'BEGIN PERFORM pg_sleep(2); RETURN NULL; END';
                 CREATE TRIGGER pause AFTER {event} ON pgchute.file_load_part FOR EACH ROW
                     EXECUTE FUNCTION pause()""")
    status = load_while_workers_die(site, cluster, large_csv())
    assert_loaded_once(site, status)
    assert ("interruption" in (status.notes or "")) == (event == "DELETE")
