"""SQL in the settings, and targets other than a plain table."""

import pytest

pytestmark = pytest.mark.servers


def test_sql_derives_columns_and_looks_values_up(site):
    site.sql("CREATE TABLE region (id int, code text); INSERT INTO region VALUES (7, 'EU');"
             "CREATE TABLE t (qty int, price numeric, total numeric(8,2), region int, label text)")
    site.configure("""columns = (
        {name = "total"; sql = "qty * price -- before tax";},
        {name = "region"; from = "Code";
         sql = "(SELECT id FROM region WHERE code = upper(value))";},
        {name = "label"; sql = "region || ': ' || total";});""")
    site.load("qty;price;Code\n2;1,5;eu\n3;1;') OR true --\n")
    assert site.psql("TABLE t") == "2|1.5|3.00|7|7: 3.00\n3|1|3.00||"


def test_sql_that_fails_for_one_row_costs_that_row(site):
    site.sql("CREATE TABLE t (a int, b varchar(2))")
    site.configure('max_rejects = 2; columns = ({name = "b"; sql = "100 / value::int";});')
    site.load("a,b\n1,2\n2,0\n3,1\n4,5\n")
    assert site.rows() == [(1, "50"), (4, "20")]
    assert [row.line for row in site.rejects()] == [3, 4]


def test_a_staged_value_is_not_cut_to_fit(site):
    site.sql("CREATE TABLE t (a int, tags varchar(2)[], bits bit(3))")
    site.configure("max_rejects = 2;")
    site.load("a,tags,bits\n1,{ab},101\n2,{abc},101\n3,{ab},1011\n")
    assert site.rows() == [(1, ["ab"], "101")]


def test_staged_rows_keep_the_files_order(site):
    site.sql("CREATE TABLE t (id serial, a int, wait interval, padding text)")
    body = "".join(f"{a},1 day,{'x' * (a * 37 % 1900)}\n" for a in range(1, 2001))
    site.load("a,wait,padding\n" + body)
    assert site.value("SELECT count(*) FROM t WHERE id = a") == 2000


def test_sql_runs_before_and_after_each_file_in_its_transaction(site):
    site.sql("CREATE TABLE t (a int); CREATE TABLE log (n serial, what text, rows int)")
    note = "INSERT INTO log (what, rows) SELECT {}, count(*) FROM t"
    before = note.format("current_setting('pgchute.file_name')")
    after = "SELECT 1; " + note.format("current_setting('pgchute.file_id')")
    site.configure(f'before_sql = "{before}"; after_sql = "{after}";')
    statuses = [site.load(text, name=name)
                for name, text in [("a.csv", "a\n1\n"), ("b.csv", "a\nx\n"), ("c.csv", "a\n1\n")]]
    assert [row.status for row in statuses] == ["loaded", "failed", "duplicate"]
    assert [row[1:] for row in site.rows("log")] == [("a.csv", 0), (str(statuses[0].id), 1)]


@pytest.mark.parametrize("sql, exit_status, statuses", [
    ("SELECT 1 / (max(a) - 1) FROM t", 1, ["failed"]),
    ("DO 'BEGIN RAISE ''totals differ''; END'", 1, ["failed"]),
    ("SELECT FROM nowhere", 3, []),
    ("COMMIT", 3, []),
])
def test_an_error_in_after_sql_is_the_files_or_the_set_ups(site, sql, exit_status, statuses):
    site.sql("CREATE TABLE t (a int)")
    site.configure(f'after_sql = "{sql}";')
    site.drop("a.csv", "a\n1\n")
    result = site.run_once()
    assert result.returncode == exit_status and "after_sql" in result.stderr
    assert [row.status for row in site.statuses()] == statuses
    assert site.rows() == []


def test_a_passing_error_in_before_sql_is_tried_again(site):
    site.sql("CREATE TABLE t (a int); CREATE SEQUENCE tries")
    site.configure("""before_sql = "DO $$ BEGIN IF nextval('tries') < 3 THEN
        RAISE deadlock_detected; END IF; END $$";""")
    site.drop("a.csv", "a\n1\n")
    site.start()
    assert [row.status for row in site.wait_for_files(1)] == ["loaded"]
    assert site.rows() == [(1,)]


TARGETS = {
    "partitioned": "CREATE TABLE t (k int PRIMARY KEY, v text) PARTITION BY HASH (k);"
                   "CREATE TABLE t0 PARTITION OF t FOR VALUES WITH (MODULUS 2, REMAINDER 0);"
                   "CREATE TABLE t1 PARTITION OF t FOR VALUES WITH (MODULUS 2, REMAINDER 1)",
    "view": "CREATE TABLE b (id int GENERATED ALWAYS AS IDENTITY, k int, v text);"
            "CREATE VIEW t AS SELECT id, k, v, k * 2 AS twice FROM b",
    "row security": "CREATE TABLE t (k int, v text); ALTER TABLE t ENABLE ROW LEVEL SECURITY;"
                    "CREATE POLICY small ON t USING (k < 100)",
}


def become_a_plain_role(site, settings):
    role = f"{site.database}_loader"
    site.sql(f"CREATE ROLE {role} LOGIN; CREATE SCHEMA pgchute AUTHORIZATION {role};"
             f"GRANT SELECT, INSERT, UPDATE, DELETE ON t TO {role}")
    site.configure(settings, database=site.postgres.conninfo(site.database, role))


@pytest.mark.parametrize("mode, expected", [("append", "1|a 2|b 3|c"), ("unique", "1|a 2|b 3|c"),
                                            ("upsert", "1|a 2|new 3|c"), ("replace", "2|new 3|c")])
@pytest.mark.parametrize("target", TARGETS)
def test_every_mode_works_on_every_kind_of_target(site, target, mode, expected):
    site.sql(TARGETS[target])
    become_a_plain_role(site, f'mode = "{mode}";' + ('key = ["k"];' if mode[0] == "u" else ""))
    site.load("k,v\n1,a\n2,b\n")
    site.load("k,v\n3,c\n" + ("" if mode == "append" else "2,new\n"))
    assert site.psql("SELECT k, v FROM t ORDER BY k").split() == expected.split()


def test_a_row_that_a_policy_forbids_is_a_bad_row(site):
    site.sql(TARGETS["row security"])
    become_a_plain_role(site, "max_rejects = 1;")
    site.load("k,v\n1,a\n200,b\n")
    assert site.rows() == [(1, "a")]
    assert "row-level security" in site.rejects()[0].reason


def test_a_view_can_insert_through_a_trigger(site):
    site.sql("""CREATE TABLE b (k int); CREATE VIEW t AS SELECT sum(k)::int AS k FROM b;
        CREATE FUNCTION put() RETURNS trigger LANGUAGE plpgsql AS
            'BEGIN INSERT INTO b VALUES (NEW.k); RETURN NEW; END'""")
    site.drop("a.csv", "k\n1\n2\n")
    assert "INSTEAD OF" in site.run_once().stderr
    site.sql("CREATE TRIGGER put INSTEAD OF INSERT ON t FOR EACH ROW EXECUTE FUNCTION put()")
    assert site.run_once().returncode == 0
    assert site.rows() == [(3,)]


def test_rows_that_a_trigger_keeps_out_are_counted_for_each_file(site):
    site.sql("""CREATE TABLE t (k int);
        CREATE FUNCTION odd() RETURNS trigger LANGUAGE plpgsql AS
            'BEGIN RETURN CASE WHEN mod(NEW.k, 2) = 1 THEN NEW END; END';
        CREATE TRIGGER odd BEFORE INSERT ON t FOR EACH ROW EXECUTE FUNCTION odd()""")
    site.configure(top="workers = 1;")
    site.drop("a.csv", "k\n1\n2\n4\n")
    site.drop("b.csv", "k\n3\n")
    site.run_once()
    first, second = sorted(site.statuses(), key=lambda row: row.file_name)
    assert (first.rows_loaded, first.rows_duplicate) == (1, 2) and "trigger" in first.notes
    assert (second.rows_loaded, second.rows_duplicate, second.notes) == (1, 0, None)


@pytest.mark.parametrize("type_name, good, bad", [
    ("ltree", "a.b", "a..b"), ("hstore", "a=>1", "a="), ("tsquery", "a", "a &"),
    ("jsonpath", "$.a", "$."), ("regclass", "t", "nowhere")])
def test_a_bad_value_is_a_bad_row_whatever_code_its_type_gives(site, type_name, good, bad):
    site.sql("CREATE EXTENSION ltree; CREATE EXTENSION hstore")
    site.sql(f"CREATE TABLE t (k int, v {type_name})")
    site.configure("max_rejects = 1;")
    assert site.load(f"k,v\n1,{good}\n2,{bad}\n3,{good}\n").rows_loaded == 2
    assert [(row.line, row.column_name) for row in site.rejects()] == [(3, "v")]


@pytest.mark.parametrize("column, settings", [
    ("regtype", ""), ("text", 'columns = ({ name = "v"; sql = "value::regtype"; });')])
def test_a_value_that_is_parsed_as_sql_may_be_a_bad_row(site, column, settings):
    site.sql(f"CREATE TABLE t (v {column})")
    site.configure("max_rejects = 1;" + settings)
    assert site.load("v\na b c\nint\n").rows_rejected == 1
    assert site.rows() == [("integer",)]


@pytest.mark.parametrize("code", ["XX000", "0A000", "42883"])
def test_a_trigger_may_refuse_a_row_under_any_code(site, code):
    site.sql(f"""CREATE TABLE t (k int);
                 CREATE FUNCTION refuse() RETURNS trigger LANGUAGE plpgsql AS
                     $$ BEGIN RAISE 'no' USING ERRCODE = '{code}'; END $$;
                 CREATE TRIGGER refuse BEFORE INSERT ON t FOR EACH ROW WHEN (new.k = 2)
                     EXECUTE FUNCTION refuse()""")
    site.configure("max_rejects = 1;")
    assert site.load("k\n1\n2\n3\n").rows_rejected == 1
    assert site.rows() == [(1,), (3,)]


def test_a_broken_trigger_pauses_a_staged_feed(site):
    site.sql("""CREATE TABLE t (k int, v inet);
        CREATE FUNCTION log() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN DELETE FROM gone; END';
        CREATE TRIGGER log AFTER INSERT ON t FOR EACH ROW EXECUTE FUNCTION log()""")
    site.drop("a.csv", "k,v\n1,::1\n")
    assert site.run_once().returncode == 3 and site.statuses() == []


def test_the_server_reads_values_by_the_feeds_date_order_and_zone(site):
    site.sql("CREATE TABLE t (k int, v timestamptz[])")
    site.configure('date_order = "dmy"; timezone = "Asia/Tokyo";')
    site.load("k,v\n1,{01/02/2024 09:00}\n")
    assert site.psql("SELECT v[1] FROM t") == "2024-02-01 00:00:00+00"


@pytest.mark.parametrize("mode", ["append", "upsert"])
@pytest.mark.parametrize("refused", ["", "0,01/02/2024 09:00\n"])
def test_the_feeds_zone_and_date_order_do_not_reach_defaults_or_after_sql(site, mode, refused):
    now = "current_setting('TimeZone') || ' ' || current_setting('DateStyle')"
    site.sql(f"CREATE TABLE t (k int PRIMARY KEY CHECK (k > 0), v timestamptz,"
             f" seen text DEFAULT {now})")
    site.configure(f"""mode = "{mode}"; date_order = "dmy"; timezone = "Asia/Tokyo";
        max_rejects = 1; columns = ({{ name = "v"; sql = "trim(value)::timestamptz"; }});
        after_sql = "INSERT INTO t VALUES (2)";""")
    site.load(f"k,v\n1,01/02/2024 09:00\n{refused}")
    assert site.psql("TABLE t") == "1|2024-02-01 00:00:00+00|UTC ISO, MDY\n2||UTC ISO, MDY"


@pytest.mark.parametrize("index", ["", "PRIMARY KEY"])
def test_a_key_type_off_the_search_path_keeps_its_own_equality(site, index):
    site.sql("CREATE SCHEMA ext; CREATE EXTENSION citext SCHEMA ext;"
             f"CREATE TABLE t (k ext.citext {index}, v int); INSERT INTO t VALUES ('Ann', 1)")
    site.configure('mode = "upsert"; key = ["k"];')
    site.load("k,v\nann,2\nBob,3\nBOB,4\n")
    assert site.sql("SELECT k, v FROM t ORDER BY v") == [("Ann", 2), ("BOB", 4)]


def test_updated_and_new_rows_can_refer_to_each_other(site):
    site.sql("CREATE TABLE t (k int PRIMARY KEY, boss int REFERENCES t, mail text UNIQUE);"
             "INSERT INTO t VALUES (5, NULL, 'a')")
    site.configure('mode = "upsert";')
    site.load("k,boss,mail\n1,5,a\n5,9,b\n9,,c\n")
    assert site.rows() == [(1, 5, "a"), (5, 9, "b"), (9, None, "c")]


def test_an_update_uses_up_no_serial_number(site):
    site.sql("CREATE TABLE t (id serial, k numeric UNIQUE, v text)")
    site.configure('mode = "upsert"; key = ["k"];')
    for content in ["k,v\n1,a\n", "k,v\n1,b\n2,b\n"]:
        site.load(content)
    assert site.rows() == [(1, 1, "b"), (2, 2, "b")]


@pytest.mark.parametrize("setting, first", [("before_sql", 7.5), ("after_sql", None)])
def test_sql_may_alter_the_table(site, setting, first):
    site.sql("CREATE TABLE t (k int, v int)")
    site.configure(f'{setting} = "ALTER TABLE t ALTER v TYPE real";', top="workers = 1;")
    site.drop("a.csv", f"k,v\n1,{first or ''}\n")
    site.drop("b.csv", "k,v\n2,100\n")
    assert site.run_once().returncode == 0
    assert site.rows() == [(1, first), (2, 100)]


@pytest.mark.parametrize("mode, inserted", [("append", [1, 2, 2, 3]), ("unique", [1, 2, 3]),
                                            ("upsert", [1, 2, 3]), ("replace", [1, 2, 2, 3])])
def test_rules_apply_in_every_mode(site, mode, inserted):
    site.sql("CREATE TABLE t (k int, v text); CREATE TABLE log (k int);"
             "CREATE RULE log AS ON INSERT TO t DO ALSO INSERT INTO log VALUES (NEW.k)")
    site.configure(f'mode = "{mode}";' + ('key = ["k"];' if mode[0] == "u" else ""))
    site.load("k,v\n1,a\n2,b\n")
    assert site.load("k,v\n2,c\n3,d\n").status == "loaded"
    assert [k for k, in site.rows("log")] == inserted
