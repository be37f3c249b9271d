"""`fields`, `where` and `delete_when`."""

import random

import pytest

pytestmark = pytest.mark.servers

CHANGES = 'mode = "upsert"; fields = ({ name = "op"; }); delete_when = "op = \'D\'";'


def counts(status):
    assert status.status == "loaded", status.reason
    return (status.rows_loaded, status.rows_duplicate, status.rows_rejected, status.rows_skipped,
            status.rows_deleted)


def test_a_column_is_computed_from_fields_that_are_not_stored(site):
    site.sql("CREATE TABLE t (name text, total numeric, due date)")
    site.configure("""extra_columns = "fail";
        columns = ({ name = "name"; sql = "initial || '. ' || last"; },
                   { name = "total"; sql = "qty * price"; },
                   { name = "due"; sql = "sent + 30"; });
        fields = ({ name = "initial"; from = "First"; sql = "left(value, 1)"; }, { name = "last"; },
                  { name = "qty"; type = "int"; }, { name = "price"; type = "numeric"; },
                  { name = "sent"; type = "date"; from_name = "^(.*)\\\\."; });""")
    status = site.load("First;Last;Qty;Price\nAnn;Lee;2;1.234,5\n", "2024-01-02.csv")
    assert status.notes is None and site.psql("TABLE t") == "A. Lee|2469.0|2024-02-01"
    assert site.load("First;Last;Qty;Price\nAnn;Lee;x;1\n", "2024-01-03.csv").status == "failed"
    assert site.rejects()[0].column_name == "qty"


@pytest.mark.parametrize("settings, complaint", [
    ('fields = ({ name = "k"; });', "which is a column"),
    ('where = "nothing > 1";', '"nothing" does not exist'),
    ('mode = "upsert"; delete_when = "k";', "must be type boolean"),
    ('mode = "replace"; replace_by = ["nothing"];', "no such column"),
    ('delete_when = "k < 0";', "means nothing without"),
    ('replace_by = ["k"];', "means nothing without"),
])
def test_check_finds_a_mistake_without_a_file(site, settings, complaint):
    site.sql("CREATE TABLE t (k int PRIMARY KEY)")
    site.configure(settings)
    result = site.command("check")
    assert result.returncode != 0 and complaint in result.stdout + result.stderr


@pytest.mark.parametrize("settings", [
    'where = "v > 0 -- no refunds";',
    'where = "v > (SELECT 0)";',
    'where = "v > 0"; timezone = "Asia/Tokyo";',
    'where = "v > 0"; mode = "unique";',
    'where = "v > 0"; mode = "upsert";',
    'where = "v > 0"; mode = "replace";',
    'where = "v > 0"; columns = ({ name = "k"; sql = "value::int * v / v"; });',
    'where = "sign = 1"; fields = ({ name = "sign"; sql = "sign(v)"; });',
])
@pytest.mark.parametrize("refused", [0, 1])
def test_rows_for_which_where_is_not_true_are_skipped(site, settings, refused):
    site.sql("CREATE TABLE t (k int PRIMARY KEY, v int NOT NULL CHECK (v < 99))")
    site.configure(settings + "max_rejects = 1;")
    status = site.load("k,v\n1,0\n1,5\n,-1\n2,6\n2,\n" + "3,99\n" * refused)
    assert counts(status) == (2, 0, refused, 3, 0)
    assert site.rows() == [(1, 5), (2, 6)]


def test_each_file_of_a_batch_counts_its_own_skipped_rows(site):
    site.sql("CREATE TABLE t (k int)")
    site.configure('where = "k > 0";', top="workers = 1;")
    for skipped in range(4):
        site.drop(f"{skipped}.csv", "k\n1\n" + "0\n" * skipped)
    site.run_once()
    assert all(counts(row) == (1, 0, 0, int(row.file_name[0]), 0) for row in site.statuses())
    assert len(site.rows()) == 4


def test_skipped_rows_are_told_from_those_that_a_trigger_drops(site):
    site.sql("""CREATE TABLE t (k int); CREATE FUNCTION odd() RETURNS trigger LANGUAGE plpgsql AS
            'BEGIN RETURN CASE WHEN mod(NEW.k, 2) = 1 THEN NEW END; END';
        CREATE TRIGGER odd BEFORE INSERT ON t FOR EACH ROW EXECUTE FUNCTION odd()""")
    site.configure('where = "k > 0";')
    assert counts(site.load("k\n1\n2\n-1\n-2\n")) == (1, 1, 0, 2, 0)


def test_a_condition_that_reads_the_table_sees_it_as_it_was(site):
    site.sql("CREATE TABLE t (k int PRIMARY KEY, v int); INSERT INTO t VALUES (1, 5)")
    site.configure('mode = "upsert"; where = "v > (SELECT max(v) FROM t)";')
    assert counts(site.load("k,v\n1,9\n2,7\n3,4\n")) == (2, 0, 0, 1, 0)
    assert site.rows() == [(1, 9), (2, 7)]


def test_a_row_for_which_where_fails_is_a_bad_row(site):
    site.sql("CREATE TABLE t (k int)")
    site.configure('where = "10 / k > 1"; max_rejects = 1;')
    assert counts(site.load("k\n1\n0\n20\n")) == (1, 0, 1, 1, 0)


def test_check_undo_and_retry_count_skipped_rows(site):
    site.sql("CREATE TABLE t (k int, file_id bigint)")
    site.configure('where = "k > 0"; columns = ({ name = "file_id"; meta = "file_id"; });')
    site.run_once()
    result = site.command("check", "--feed", "f", site.drop("a.csv", "k\n1\n0\n0\n", site.root))
    assert "2 skipped" in result.stdout and site.rows() == []
    status = site.load("k\n1\n0\n0\n")
    assert site.command("undo", status.id).returncode == 0 and site.rows() == []
    assert site.command("retry", status.id).returncode == 0
    assert counts(site.statuses()[0]) == (1, 0, 0, 2, 0)


@pytest.mark.parametrize("columns, settings", [
    ("k int PRIMARY KEY, v int NOT NULL", ""),
    ("k int, v int", 'key = ["k"];'),
    ("k numeric PRIMARY KEY, v int", ""),
    ("k int PRIMARY KEY, v int", 'columns = ({ name = "v"; sql = "1 / num_nonnulls(value) * '
                                 'value::int"; });'),
    ("k int PRIMARY KEY, v int CHECK (v >= 0)", "max_rejects = 1;"),
])
def test_a_change_file_agrees_with_a_dictionary(site, columns, settings):
    site.sql(f"CREATE TABLE t ({columns})")
    site.configure(CHANGES + settings)
    chance, model = random.Random(columns), {}
    for size in [1, 300, 300, 30]:
        changes = [(chance.randrange(100), chance.choice([None, 1, 2])) for _ in range(size)]
        last = dict(changes)
        written = sum(v is not None for v in last.values())
        deleted = sum(v is None and k in model for k, v in last.items())
        model = {k: v for k, v in {**model, **last}.items() if v is not None}
        refused = int("max_rejects" in settings)
        status = site.load("op,k,v\n" + "".join(f"{'U' if v else 'D'},{k},{v or ''}\n"
                                                for k, v in changes) + "U,777,-1\n" * refused)
        assert counts(status) == (written, size - written - deleted, refused, 0, deleted)
        assert site.sql("SELECT k::int, v FROM t ORDER BY 1") == sorted(model.items())


def test_a_large_change_file_writes_its_new_keys_by_themselves(site):
    site.sql("CREATE TABLE t (n serial, k int PRIMARY KEY, v int);"
             "INSERT INTO t (k, v) SELECT generate_series(0, 23999, 2), 0")
    site.configure(CHANGES)
    status = site.load("op,k,v\n" + "".join(f"{'U' if k % 3 else 'D'},{k},1\n"
                                            for k in reversed(range(24_000))))
    assert counts(status) == (16_000, 4000, 0, 0, 4000)
    assert site.sql("SELECT k, v FROM t ORDER BY n") == [
        (k, 1) for first in (0, 1) for k in range(first, 24_000, 2) if k % 3]


def test_a_file_of_deletions_needs_only_the_key_and_the_condition(site):
    site.sql("CREATE TABLE t (k int PRIMARY KEY, v text NOT NULL);"
             "INSERT INTO t VALUES (1, 'a'), (2, 'b')")
    site.configure(CHANGES)
    assert counts(site.load("op,k\nD,1\n")) == (0, 0, 0, 0, 1)
    assert site.load("k,v\n2,c\n").failure_code == "missing_columns"
    assert site.rows() == [(2, "b")]


def test_a_deletion_that_a_foreign_key_forbids_is_a_bad_row(site):
    site.sql("CREATE TABLE t (k int PRIMARY KEY); INSERT INTO t VALUES (1), (2), (3);"
             "CREATE TABLE child (k int REFERENCES t); INSERT INTO child VALUES (2)")
    site.configure(CHANGES + "max_rejects = 1;")
    assert counts(site.load("op,k\nD,1\nD,2\nD,3\nI,4\n")) == (1, 0, 1, 0, 2)
    assert [row.line for row in site.rejects()] == [3] and site.rows() == [(2,), (4,)]


def test_children_are_deleted_before_their_parents_and_inserted_after_them(site):
    site.sql("CREATE TABLE parent (p int PRIMARY KEY); INSERT INTO parent VALUES (1);"
             "CREATE TABLE child (c int PRIMARY KEY, p int REFERENCES parent);"
             "INSERT INTO child VALUES (10, 1)")
    site.configure(CHANGES + 'tables = ({ table = "parent"; }, { table = "child"; });')
    assert counts(site.load("op,p,c\nD,1,10\nI,2,20\n")) == (2, 0, 0, 0, 2)
    assert (site.rows("parent"), site.rows("child")) == ([(2,)], [(20, 2)])


def split(site, tables, settings=""):
    groups = ", ".join(f'{{ table = "{name}"; where = "k % 3 = {number}"; {own} }}'
                       for number, (name, own) in enumerate(tables.items()))
    site.configure(f"tables = ({groups}); {settings}")


@pytest.mark.parametrize("mode", ["append", "upsert", "replace"])
@pytest.mark.parametrize("bad", ["", "x,1/1/2024,1/1/2024\n"])
def test_conditions_split_a_file_among_tables(site, mode, bad):
    for name in "abc":
        site.sql(f"CREATE TABLE {name} (k int PRIMARY KEY, day date, later date)")
    split(site, dict.fromkeys("abc", ""), f'mode = "{mode}"; max_rejects = 3;'
          'columns = ({ name = "later"; sql = "trim(value)::date"; });')
    rows = "".join(f"{k},13/1/2024,{k}/2/2024\n" for k in (1, 2, 3))
    status = site.load("k,day,later\n" + bad + rows)
    assert (status.rows_read, *counts(status)[:4]) == (9 + 3 * bool(bad), 3, 0, 3 * bool(bad), 6)
    assert [site.psql(f"SELECT later FROM {name}") for name in "abc"] == [
        "2024-02-03", "2024-02-01", "2024-02-02"]


@pytest.mark.parametrize("own, readings", [("", 1), ('null_values = ["-"];', 2)])
def test_tables_that_read_a_file_alike_share_one_reading(site, own, readings):
    for name in "abc":
        site.sql(f"CREATE TABLE {name} (k int, v text)")
    site.sql("""CREATE TABLE log (n int);
        CREATE FUNCTION note() RETURNS event_trigger LANGUAGE plpgsql AS
        $$ BEGIN INSERT INTO log SELECT 1 FROM pg_event_trigger_ddl_commands()
                 WHERE object_identity = 'pg_temp.pgchute_stage'; END $$;
        CREATE EVENT TRIGGER note ON ddl_command_end EXECUTE FUNCTION note()""")
    split(site, {"a": "", "b": "", "c": own}, 'fields = ({ name = "w"; });')
    site.start()
    site.drop("a.csv", "k,v,w\n0,-,\n1,-,\n2,-,\n")
    site.wait_for_files(1)
    assert len(site.rows("log")) == readings
    assert site.rows("c") == [(2, None if own else "-")]


def test_a_field_that_only_tells_names_apart_needs_no_stage(site):
    site.sql("""CREATE TABLE t (k int);
        CREATE FUNCTION refuse() RETURNS event_trigger LANGUAGE plpgsql AS
        $$ BEGIN ASSERT NOT EXISTS (SELECT FROM pg_event_trigger_ddl_commands()
                                    WHERE object_identity = 'pg_temp.pgchute_stage'); END $$;
        CREATE EVENT TRIGGER refuse ON ddl_command_end EXECUTE FUNCTION refuse()""")
    site.configure('dedupe = "content"; fields = ({ name = "delivery"; from_name = "(.*)"; });')
    assert [site.load("k\n1\n", name).status for name in ["a.csv", "b.csv", "a.csv"]] == [
        "loaded", "loaded", "duplicate"]
