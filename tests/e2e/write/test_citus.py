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
    site.drop("a.csv", csv((k, 0) for k in range(1000)))
    daemon = site.start()
    wait_for(lambda: site.value("SELECT count(*) FROM citus_stat_activity"
                                " WHERE wait_event = 'PgSleep'"), "the load to be under way")
    for worker in cluster.workers:
        worker.crash()
    for worker in cluster.workers:
        worker.start()
    [status] = site.wait_for_files(1)
    site.disconnect()
    assert (status.status, status.rows_loaded) == ("loaded", 1000), status.reason
    assert site.sql("SELECT count(*), count(DISTINCT k) FROM t") == [(1000, 1000)]
    assert "tried again" in daemon.log()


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
