"""What `replace` deletes: `replace_by`, `max_shrink`, and rows that others refer to."""

import random
import re

import pytest

pytestmark = pytest.mark.servers


def numbers(count, start=0):
    return "k\n" + "".join(f"{k}\n" for k in range(start, start + count))


@pytest.mark.parametrize("columns, settings", [
    ("region text, day int, v int", ""),
    ("region text, day int, v int CHECK (v >= 0)", "max_rejects = 1;"),
    ("region text, day oid, v int", ""),
    ("region text, day int, v int", 'columns = ({ name = "day"; sql = "value::int + 0"; });'),
    ("region text, day int, v int", 'where = "v >= 0";'),
    ("region text, day int, v int PRIMARY KEY); CREATE TABLE c (v int REFERENCES t", ""),
])
def test_replace_by_agrees_with_a_list(site, columns, settings):
    site.sql(f"CREATE TABLE t ({columns})")
    site.configure(f'mode = "replace"; replace_by = ["region", "Day"]; {settings}')
    chance, values, model = random.Random(columns + settings), iter(range(999)), []
    for _ in range(6):
        rows = [(chance.choice(["EU", "US", None]), chance.choice([1, 2, None]), next(values))
                for _ in range(chance.randint(1, 8))]
        kept = [row for row in model if row[:2] not in {new[:2] for new in rows}]
        left_out = [(*rows[0][:2], -1)] if "max_rejects" in settings else []
        left_out += [("EU", 1, -1)] if "where" in settings else []
        status = site.load("region,day,v\n" + "".join(
            f"{region or ''},{day or ''},{v}\n" for region, day, v in rows + left_out))
        assert (status.rows_loaded, status.rows_deleted) == (len(rows), len(model) - len(kept))
        model = kept + rows
        assert site.sql("SELECT region, day::int, v FROM t ORDER BY v") == model


def test_each_clients_folder_replaces_that_clients_rows(site):
    site.sql("CREATE TABLE t (client text, k int)")
    site.configure('mode = "replace"; replace_by = ["client"]; recursive = true;'
                   'dedupe = "content"; columns = ({ name = "client"; from_name = "^(.*)/"; });')
    site.load("k\n1\n2\n", "acme/stock.csv")
    site.load("k\n1\n2\n", "bolt/stock.csv")
    site.load("k\n3\n", "acme/stock.csv")
    assert site.load("k\n", "bolt/stock.csv").failure_code == "no_rows"
    assert sorted(site.rows()) == [("acme", 3), ("bolt", 1), ("bolt", 2)]


def test_a_file_must_have_the_columns_of_replace_by(site):
    site.sql("CREATE TABLE t (region text DEFAULT 'EU', k int); INSERT INTO t VALUES ('EU', 1)")
    site.configure('mode = "replace"; replace_by = ["region"]; missing_columns = "null";')
    assert "replace_by" in site.load("k\n2\n").reason
    assert site.rows() == [("EU", 1)]


@pytest.mark.parametrize("first, second, allowed", [
    ('mode = "replace";', 'mode = "replace";', False),
    ('mode = "replace";', 'mode = "replace"; replace_by = ["a"];', False),
    ('mode = "replace"; replace_by = ["b"];', 'mode = "replace"; replace_by = ["a"];', False),
    ('mode = "replace"; replace_by = ["a", "b"];', 'mode = "replace"; replace_by = ["a"];', True),
    ('mode = "replace";', 'mode = "upsert";', True),
])
def test_two_feeds_may_not_wipe_each_others_rows(site, first, second, allowed):
    site.sql("CREATE TABLE t (a int PRIMARY KEY, b int)")
    site.configure(feeds=[site.feed("f", "t", first), site.feed("g", "public.T", second)])
    result = site.run_once()
    assert (result.returncode, "replace_by" in result.stderr) == ((0, False) if allowed
                                                                  else (2, True))


@pytest.mark.parametrize("setting, old, new, loads", [
    ("", 100, 50, True), ("", 100, 49, False), ("", 99, 1, True),
    ('max_shrink = "0%";', 100, 99, False), ('max_shrink = "100%";', 1000, 1, True)])
def test_a_snapshot_may_shrink_only_so_far(site, setting, old, new, loads):
    site.sql(f"CREATE TABLE t (k int); INSERT INTO t SELECT generate_series(1, {old})")
    site.configure(f'mode = "replace"; {setting}')
    assert site.load(numbers(new)).failure_code == (None if loads else "shrink")
    assert len(site.rows()) == (new if loads else old)


@pytest.mark.parametrize("settings", ['mode = "replace";', 'resend = "replace";'])
def test_a_shrunken_file_loads_by_force(site, settings):
    site.sql("CREATE TABLE t (k int, file_id bigint)")
    site.configure(settings + 'columns = ({ name = "file_id"; meta = "file_id"; });')
    site.load(numbers(200), "a.csv")
    status = site.load(numbers(3, start=7), "a.csv")
    assert "200 rows with 3" in status.reason and "max_shrink" in status.reason
    assert site.command("retry", status.id).returncode == 1 and len(site.rows()) == 200
    assert site.command("retry", "--force", status.id).returncode == 0
    assert [row[0] for row in site.rows()] == [7, 8, 9]
    assert site.statuses()[-1].rows_deleted == 200


PARENTS = {
    "table": "CREATE TABLE t (k int PRIMARY KEY, v text UNIQUE, note text DEFAULT 'fresh');"
             "CREATE TABLE child (k int REFERENCES t {})",
    "partitioned": "CREATE TABLE t (k int PRIMARY KEY, v text, note text DEFAULT 'fresh')"
                   " PARTITION BY LIST (k); CREATE TABLE t1 PARTITION OF t DEFAULT;"
                   "CREATE TABLE child (k int REFERENCES t {})",
    "one partition": "CREATE TABLE t (k int PRIMARY KEY, v text, note text DEFAULT 'fresh')"
                     " PARTITION BY LIST (k); CREATE TABLE t1 PARTITION OF t DEFAULT;"
                     "CREATE TABLE child (k int REFERENCES t1 {})",
    "surrogate key": "CREATE TABLE t (k serial PRIMARY KEY, v text UNIQUE, note text DEFAULT"
                     " 'fresh'); ALTER SEQUENCE t_k_seq RESTART 3;"
                     "CREATE TABLE child (k int REFERENCES t {})",
}


@pytest.mark.parametrize("action, children", [("ON DELETE CASCADE", [(1,)]),
                                              ("ON DELETE SET NULL", [(1,), (None,)])])
@pytest.mark.parametrize("parent", PARENTS)
def test_only_keys_that_are_gone_take_their_children_with_them(site, parent, action, children):
    site.sql(PARENTS[parent].format(action))
    site.sql("INSERT INTO t VALUES (1, 'a', 'stale'), (2, 'b', 'stale');"
             "INSERT INTO child VALUES (1), (2)")
    site.configure('mode = "replace"; missing_columns = "null";')
    status = site.load("v\na\nc\n" if parent == "surrogate key" else "k,v\n1,a\n3,c\n")
    assert (status.rows_loaded, status.rows_deleted) == (2, 2), status.reason
    assert site.rows() == [(1, "a", "fresh"), (3, "c", "fresh")]
    assert site.rows("child") == children


@pytest.mark.parametrize("parent", [
    "CREATE TABLE t (id serial PRIMARY KEY, k int); CREATE TABLE child (id int REFERENCES t {})",
    "CREATE TABLE b (id int PRIMARY KEY); CREATE VIEW t AS SELECT id AS k FROM b;"
    "CREATE TABLE child (id int REFERENCES b {})",
    "CREATE TABLE t (k int) PARTITION BY LIST (k);"
    "CREATE TABLE t1 PARTITION OF t (PRIMARY KEY (k)) DEFAULT;"
    "CREATE TABLE child (id int REFERENCES t1 {})"], ids=["no key", "renamed", "partition's key"])
@pytest.mark.parametrize("action", ["ON DELETE CASCADE", "ON DELETE SET NULL"])
def test_a_file_without_a_key_does_not_take_every_child_with_it(site, parent, action):
    site.sql(parent.format(action) + "; INSERT INTO t (k) VALUES (1); INSERT INTO child VALUES (1)")
    site.configure('mode = "replace";')
    status = site.load("k\n1\n")
    assert (status.failure_code, site.rows("child")) == ("cascade", [(1,)])
    assert site.command("retry", "--force", status.id).returncode == 0
    assert site.load("k\n2\n").status == "loaded"


TWO_KEYS = """CREATE TABLE t (k int UNIQUE, v text UNIQUE, region text);
    CREATE TABLE by_k (k int REFERENCES t (k) ON DELETE CASCADE);
    CREATE TABLE by_v (v text REFERENCES t (v) ON DELETE {});
    INSERT INTO t VALUES (1, 'a'), (2, 'b'), (3, 'c'), (NULL, 'd');
    INSERT INTO by_k VALUES (1), (2), (3); INSERT INTO by_v VALUES ('a'), ('b'), ('d')"""


@pytest.mark.parametrize("settings", ["", 'replace_by = ["region"];'])
@pytest.mark.parametrize("action", ["CASCADE", "SET NULL"])
@pytest.mark.parametrize("kept", ["b", "d"])
def test_a_value_of_a_second_key_that_stays_does_not_lose_its_children(site, settings, action,
                                                                       kept):
    site.sql(TWO_KEYS.format(action))
    site.configure(f'mode = "replace"; {settings}')
    status = site.load(f"k,v,region\n1,a,\n9,{kept},\n")
    assert status.failure_code == "cascade" and "by_v" in status.reason
    assert site.rows("by_v") == [("a",), ("b",), ("d",)]
    assert site.command("retry", "--force", status.id).returncode == 0
    assert site.rows() == [(1, "a", None), (9, kept, None)]


def test_with_two_keys_rows_may_go_and_a_value_without_children_may_move(site):
    site.sql(TWO_KEYS.format("CASCADE"))
    site.configure('mode = "replace";')
    status = site.load("k,v,region\n1,a,\n9,c,\n")
    assert (status.rows_loaded, status.rows_deleted) == (2, 4)
    assert (site.rows("by_k"), site.rows("by_v")) == ([(1,)], [("a",)])


RESEND = 'resend = "replace"; columns = ({ name = "file_id"; meta = "file_id"; });'


@pytest.mark.parametrize("action", ["CASCADE", "SET NULL"])
@pytest.mark.parametrize("child", ["child", "t"])
@pytest.mark.parametrize("undo", [False, True])
def test_resend_and_undo_take_other_rows_along_only_by_force(site, action, child, undo):
    columns = f"(k int PRIMARY KEY, parent int REFERENCES t ON DELETE {action}, file_id bigint)"
    site.sql(f"CREATE TABLE t {columns}; CREATE TABLE child {columns}")
    site.configure(RESEND)
    site.load("k,parent\n1,\n2,1\n", "a.csv")
    first = site.load("k,parent\n1,\n3,1\n", "a.csv")
    site.sql(f"INSERT INTO {child} VALUES (7, 1)")
    before = site.rows(), site.rows("child")
    if undo:
        refusal, command = site.command("undo", first.id).stderr, ("undo", "--force", first.id)
    else:
        status = site.load("k,parent\n1,\n4,1\n", "a.csv")
        refusal, command = status.reason, ("retry", "--force", status.id)
    assert re.search(rf"1 row of (public\.)?{child}\b", refusal or "")
    assert (site.rows(), site.rows("child")) == before
    forced = site.command(*command)
    assert forced.returncode == 0 and "foreign key" in forced.stdout + forced.stderr


def test_a_cascade_is_seen_though_the_server_keeps_no_counts(site):
    site.sql(f"""ALTER DATABASE {site.database} SET track_counts = off;
                 CREATE TABLE t (k int PRIMARY KEY, file_id bigint);
                 CREATE TABLE child (k int REFERENCES t ON DELETE CASCADE)""")
    site.configure(RESEND)
    files = [site.load(f"k\n{k}\n") for k in (1, 2)]
    site.sql("INSERT INTO child VALUES (1)")
    assert [site.command("undo", file.id).returncode for file in files] == [1, 0]
    assert site.rows("child") == [(1,)]


def test_resend_and_undo_take_a_deliverys_own_children(site):
    site.sql("""CREATE TABLE t (k int PRIMARY KEY, file_id bigint);
                CREATE TABLE child (k int REFERENCES t ON DELETE CASCADE, file_id bigint)""")
    site.configure(RESEND + 'tables = ({ table = "t"; }, { table = "child"; });')
    site.load("k\n1\n", "a.csv")
    correction = site.load("k\n2\n", "a.csv")
    assert site.rows("child") == [(2, correction.id)]
    assert site.command("undo", correction.id).returncode == 0


def test_a_view_keeps_the_children_of_the_table_beneath(site):
    site.sql("CREATE TABLE b (k int PRIMARY KEY, v text); CREATE VIEW t AS TABLE b;"
             "CREATE TABLE child (k int REFERENCES b ON DELETE CASCADE);"
             "INSERT INTO b VALUES (1, 'a'), (2, 'b'); INSERT INTO child VALUES (1), (2)")
    site.configure('mode = "replace";')
    site.load("k,v\n1,x\n3,b\n")
    assert (site.rows(), site.rows("child")) == ([(1, "x"), (3, "b")], [(1,)])


def test_a_key_that_is_still_referred_to_must_stay(site):
    site.sql(PARENTS["table"].format(""))
    site.sql("INSERT INTO t VALUES (1, 'a'), (2, 'b'); INSERT INTO child VALUES (1)")
    site.configure('mode = "replace";')
    assert site.load("k,v\n1,x\n3,b\n").status == "loaded"
    assert "foreign key" in site.load("k,v\n3,c\n").reason
    assert [row[:2] for row in site.rows()] == [(1, "x"), (3, "b")]


def test_a_repeated_key_is_a_bad_row_though_rows_are_updated_in_place(site):
    site.sql(PARENTS["table"].format("ON DELETE CASCADE"))
    site.sql("INSERT INTO t VALUES (1, 'a'); INSERT INTO child VALUES (1)")
    site.configure('mode = "replace"; max_rejects = 1;')
    site.load("k,v\n1,x\n1,y\n")
    assert [(row.line, "unique" in row.reason) for row in site.rejects()] == [(3, True)]
    assert (site.rows(), site.rows("child")) == ([(1, "x", "fresh")], [(1,)])


def test_a_bad_row_does_not_cost_its_key_its_children(site):
    site.sql("CREATE TABLE t (k int PRIMARY KEY, v int); INSERT INTO t VALUES (1, 1), (2, 2);"
             "CREATE TABLE child (k int REFERENCES t ON DELETE CASCADE);"
             "INSERT INTO child VALUES (1), (2)")
    site.configure('mode = "replace"; max_rejects = 1;')
    assert site.load("k,v\n1,5\n2,x\n").status == "failed"
    assert site.rows("child") == [(1,), (2,)]


def test_a_snapshot_does_not_take_over_a_key_outside_its_scope(site):
    site.sql("CREATE TABLE t (k int UNIQUE, region text);"
             "INSERT INTO t VALUES (1, 'EU'), (2, 'US'), (NULL, 'EU'), (NULL, 'US');"
             "CREATE TABLE child (k int REFERENCES t (k) ON DELETE CASCADE);"
             "INSERT INTO child VALUES (1), (2)")
    site.configure('mode = "replace"; replace_by = ["region"];')
    assert "unique" in site.load("k,region\n1,EU\n2,EU\n").reason
    site.load("k,region\n1,EU\n")
    assert (site.rows(), site.rows("child")) == ([(1, "EU"), (2, "US"), (None, "US")], [(1,), (2,)])


def test_only_a_later_file_with_the_same_values_stops_a_retry_or_a_mended_file(site):
    site.sql("CREATE TABLE t (n int, region text)")
    settings = 'mode = "replace"; replace_by = ["region"];'
    site.configure(settings)
    failed = [site.load(f"region,n\n{region},x\n{region},1\n") for region in ("east", "west")]
    site.configure(settings + "max_rejects = 1;")
    site.load("region,n\nnorth,x\nnorth,2\n", "north.csv")
    site.load("region,n\nsouth,x\nsouth,3\n", "south.csv")
    later = site.load("region,n\nwest,4\nsouth,5\n")

    assert site.command("retry", failed[0].id).returncode == 0
    assert f"newer data, from file {later.id}" in site.command("retry", failed[1].id).stderr
    assert site.load("region,n\nnorth,6\n", "north.csv.rejected.csv").status == "loaded"
    stale = site.load("region,n\nsouth,7\n", "south.csv.rejected.csv")
    assert f"file {later.id} has since replaced" in stale.reason
    assert site.rows() == [(1, "east"), (2, "north"), (4, "west"), (5, "south"), (6, "north")]

    site.configure('mode = "replace"; replace_by = ["n"]; max_rejects = 1;')
    assert "newer data" in site.command("retry", failed[1].id).stderr
