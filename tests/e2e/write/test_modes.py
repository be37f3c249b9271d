"""unique, upsert and replace."""

import random
import threading

import pytest

pytestmark = pytest.mark.servers

# Each takes another way through the merge: key and value types, an index or none, other settings.
SHAPES = {
    "integer key": ("k int PRIMARY KEY, v text", ""),
    "no index": ("k bigint, v text", 'key = ["k"];'),
    "text key": ("k text PRIMARY KEY, v text", ""),
    "key compared by the server": ("k numeric PRIMARY KEY, v text", ""),
    "value compared by the server": ("k int PRIMARY KEY, v jsonb", ""),
    "staged value": ("k int PRIMARY KEY, v oid", ""),
    "computed key": ("k int PRIMARY KEY, v text", 'columns = ({name = "k"; sql = "value::int";});'),
    "after a refusal": ("k int PRIMARY KEY, v text CHECK (v <> '-1')", "max_rejects = 1;"),
}


def counts(status):
    assert status.status == "loaded", status.reason
    assert status.rows_read == status.rows_loaded + status.rows_duplicate + status.rows_rejected
    return status.rows_loaded, status.rows_duplicate


def csv(pairs):
    return "k,v\n" + "".join(f"{key},{value}\n" for key, value in pairs)


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("mode", ["unique", "upsert"])
def test_merging_agrees_with_a_dictionary(site, mode, shape):
    columns, settings = SHAPES[shape]
    site.sql(f"CREATE TABLE t ({columns})")
    site.configure(f'mode = "{mode}"; {settings}')
    generator = random.Random(f"{mode} {shape}")
    model = {}
    # The last file is so small that the table's rows in its range are too many to read back.
    for size in [5, 9000, 9000, 20]:
        pairs = [(generator.randrange(-3000, 3000), generator.randrange(3)) for _ in range(size)]
        keys = {key for key, _ in pairs}
        taken = len(keys - set(model) if mode == "unique" else keys)
        for key, value in pairs:
            if mode == "upsert" or key not in model:
                model[key] = value
        if shape == "after a refusal":
            pairs.insert(size // 2, (10**6, -1))
        assert counts(site.load(csv(pairs))) == (taken, size - taken)
    assert site.sql("SELECT k::int, v::text::int FROM t ORDER BY 1") == sorted(model.items())


@pytest.mark.parametrize("shape", SHAPES)
def test_dropped_rows_that_differ_are_counted(site, shape):
    columns, settings = SHAPES[shape]
    site.sql(f"CREATE TABLE t ({columns})")
    site.configure(f'mode = "unique"; {settings}')
    assert site.load(csv([(1, 1), (2, 2), (1, 1), (3, "")])).notes is None
    refused = [(9, -1)] if shape == "after a refusal" else []
    status = site.load(csv([(1, 1), (3, ""), (2, 7), (4, 4), (4, 5), (4, 4), *refused]))
    assert counts(status) == (1, 5)
    assert status.notes.startswith("2 dropped rows differ") and "line 4" in status.notes


@pytest.mark.parametrize("column, first, second", [
    ("numeric", "1.0", "1.00"),
    ("numeric(5,1)", "1.04", "1"),
    ("double precision", "0", "-0"),
    ("char(3)", "a", '"a "'),
    ("timestamptz", "2024-01-01 12:00+01", "2024-01-01 11:00Z"),
    ("interval", "1 day", "24 hours"),
    ("jsonb", "[1]", "[ 1.0 ]"),
    ("text COLLATE blind", "abc", "ABC"),
])
def test_keys_are_equal_when_the_server_says_so(site, column, first, second):
    site.sql("CREATE COLLATION blind"
             " (provider = icu, locale = 'und-u-ks-level2', deterministic = false)")
    site.sql(f"CREATE TABLE t (k {column}, v int)")
    site.configure('mode = "unique"; key = ["k"];')
    assert counts(site.load(csv([(first, 1), (second, 2)]))) == (1, 1)
    assert counts(site.load(csv([(second, 3)]))) == (0, 1)
    assert site.sql("SELECT v FROM t") == [(1,)]


@pytest.mark.parametrize("index", ["", ", PRIMARY KEY (shop, k)"])
def test_a_key_can_span_columns_and_the_files_name(site, index):
    site.sql(f"CREATE TABLE t (shop text, k int, v text {index})")
    site.configure('mode = "upsert"; key = ["Shop", "k"];'
                   'columns = ({name = "shop"; from_name = "^(.)";});')
    site.load(csv([(1, "a"), (2, "b")]), name="x1.csv")
    site.load(csv([(1, "c")]), name="y1.csv")
    site.load(csv([(2, "d")]), name="x2.csv")
    assert sorted(site.rows()) == [("x", 1, "a"), ("x", 2, "d"), ("y", 1, "c")]


@pytest.mark.parametrize("shape", ["no index", "computed key"])
@pytest.mark.parametrize("mode", ["unique", "upsert"])
def test_a_null_key_is_a_bad_row(site, mode, shape):
    site.sql("CREATE TABLE t (k int, v text)")
    site.configure(f'mode = "{mode}"; key = ["k"]; max_rejects = 1;'
                   + ('columns = ({name = "k"; sql = "value";});' if shape != "no index" else ""))
    assert counts(site.load(csv([(1, "a"), ("", "b"), (2, "c")]))) == (2, 0)
    [reject] = site.rejects()
    assert reject.line == 3 and "key cannot be NULL" in reject.reason


@pytest.mark.parametrize("mode", ["unique", "upsert"])
def test_small_files_in_one_transaction_each_merge_their_own_rows(site, mode):
    site.sql("CREATE TABLE t (k int PRIMARY KEY, v int);"
             "INSERT INTO t SELECT generate_series(0, 9999, 2), -1")
    site.configure(f'mode = "{mode}";', top="workers = 1;")
    for number in range(30):
        site.drop(f"{number:02}.csv", csv((k, number) for k in range(number, 10_000, 100)))
    site.run_once()
    assert [counts(status) for status in site.statuses()] == [
        (100, 0) if mode == "upsert" or number % 2 else (0, 100) for number in range(30)]
    assert site.value("SELECT count(*) FROM t WHERE v = mod(k, 100)") == (
        3000 if mode == "upsert" else 1500)


def test_upsert_leaves_the_columns_that_the_file_lacks(site):
    site.sql("CREATE TABLE t (k int PRIMARY KEY, v text, name text NOT NULL, n int DEFAULT 0);"
             "INSERT INTO t VALUES (1, 'old', 'Ann', 5)")
    site.configure('mode = "upsert";')
    assert counts(site.load(csv([(1, "new")]))) == (1, 0)
    assert site.rows() == [(1, "new", "Ann", 5)]


def test_upsert_adds_no_row_with_a_column_missing_unless_told_to(site):
    site.sql("CREATE TABLE t (k int PRIMARY KEY, v text, w text);"
             "INSERT INTO t VALUES (1, '', 'w')")
    site.configure('mode = "upsert";')
    assert "missing_columns" in site.load(csv([(1, "a"), (2, "b")])).reason
    assert "missing_columns" in site.load("k,v,ww\n1,a,b\n").reason
    site.configure('mode = "upsert"; missing_columns = "null";')
    site.load(csv([(1, "a"), (2, "b")]))
    assert site.rows() == [(1, "a", "w"), (2, "b", None)]


def test_upsert_into_a_table_of_keys_alone(site):
    site.sql("CREATE TABLE t (k int PRIMARY KEY); INSERT INTO t VALUES (1)")
    site.configure('mode = "upsert";')
    assert counts(site.load("k\n1\n2\n2\n")) == (2, 1)
    assert site.rows() == [(1,), (2,)]


@pytest.mark.parametrize("mode, winner", [("upsert", "last"), ("unique", "first")])
def test_a_file_too_large_for_memory_merges_in_runs(site, mode, winner):
    rows = 2400
    site.sql("CREATE TABLE t (k int PRIMARY KEY, v text, padding text)")
    site.configure(f'mode = "{mode}";')
    padding = "x" * 100_000
    body = "".join(f"{key},first,{padding}\n" for key in range(rows))
    assert counts(site.load(f"k,v,padding\n{body}0,last,x\n")) == (rows, 1)
    assert site.value("SELECT v FROM t WHERE k = 0") == winner


def test_replace_makes_the_file_the_table(site):
    site.sql("CREATE TABLE t (k int PRIMARY KEY, v text)")
    site.configure('mode = "replace";')
    site.load(csv([(1, "a"), (2, "b")]))
    site.load(csv([(2, "c"), (3, "d")]))
    assert site.rows() == [(2, "c"), (3, "d")]


@pytest.mark.parametrize("content", ["", "k,v\n", "k,v\nx,a\n", "k,v\n2,a\n2,b\n2,c\n"])
def test_replace_never_empties_the_table(site, content):
    site.sql("CREATE TABLE t (k int PRIMARY KEY, v text); INSERT INTO t VALUES (1, 'kept')")
    site.configure('mode = "replace"; max_rejects = 1;')
    assert site.load(content).status == "failed"
    assert site.rows() == [(1, "kept")]


def test_readers_see_the_old_rows_or_the_new_during_replace(site):
    site.sql("CREATE TABLE t (k int, v text); INSERT INTO t VALUES (0, 'old')")
    site.configure('mode = "replace";')
    snapshot = site.postgres.connect(site.database).cursor()
    snapshot.execute("BEGIN ISOLATION LEVEL REPEATABLE READ; SELECT")
    site.drop("a.csv", csv((key, "new") for key in range(100_000)))
    load = threading.Thread(target=site.run_once)
    load.start()
    seen = set()
    while load.is_alive():
        seen.add(site.value("SELECT count(*) FROM t"))
    assert seen | {site.value("SELECT count(*) FROM t")} == {1, 100_000}
    snapshot.execute("TABLE t")
    assert snapshot.fetchall() == [(0, "old")]
    snapshot.connection.close()


@pytest.mark.threads
def test_two_feeds_merge_into_one_table_without_an_index(site):
    site.sql("CREATE TABLE t (k int, v text)")
    settings = 'mode = "unique"; key = ["k"];'
    site.configure(feeds=[site.feed(name, settings=settings) for name in "fg"])
    for name in "fg":
        site.drop("a.csv", csv((key, name) for key in range(50_000)),
                  incoming=site.root / name / "incoming")
    assert site.run_once().returncode == 0
    assert site.sql("SELECT count(*), count(DISTINCT k) FROM t") == [(50_000, 50_000)]
