"""A sender's new column: added to the table, or kept as JSON."""

import pytest

ADD = 'extra_columns = "add"; match = ["*.csv", "*.json", "*.xml"];'
KEEP = 'columns = ({ name = "other"; meta = "extra"; }); match = ["*.csv", "*.jsonl", "*.xml"];'


def columns(site):
    return site.value("SELECT string_agg(attname || ' ' || atttypid::regtype, ', ' ORDER BY attnum)"
                      " FROM pg_attribute WHERE attrelid = 't'::regclass AND attnum > 0")


@pytest.mark.parametrize("mode, expected", [
    ("append", ["1||", "2||", "2|b|x", "3|007|"]), ("unique", ["1||", "2||", "3|007|"]),
    ("upsert", ["1||", "2|b|x", "3|007|"]), ("replace", ["2|b|x", "3|007|"])])
def test_new_headers_become_text_columns_in_every_mode(site, mode, expected):
    site.sql(f"CREATE TABLE t (k int {'PRIMARY KEY' if mode in ('unique', 'upsert') else ''})")
    site.configure(f'{ADD} mode = "{mode}";')
    site.drop("1.csv", "k\n1\n2\n")
    site.drop("2.csv", 'k,Größe (cm),"xmin"\n2,b,x\n3,007,\n')
    assert site.run_once().returncode == 0

    assert columns(site) == "k integer, grosse_cm text, xmin_ text"
    assert site.psql("SELECT * FROM t ORDER BY 1, 2 NULLS FIRST").splitlines() == expected
    assert 'added columns to public.t: "grosse_cm", "xmin_"' in site.statuses()[1].notes


def test_paths_become_columns_however_late_they_come(site):
    site.sql("CREATE TABLE t (k int)")
    site.configure(ADD + 'missing_columns = "null";')
    site.load("[" + '{"k": 0},\n' * 150000 + '{"k": 1, "a": {"b": 5}, "tags": [1]}]', "a.json")
    site.load('<r><i k="2" note="n"/></r>', "b.xml")
    assert columns(site) == "k integer, a_b text, tags text, note text"
    assert site.sql("SELECT * FROM t WHERE k > 0 ORDER BY k") == [(1, "5", "[1]", None),
                                                                  (2, None, None, "n")]


def test_a_file_that_fails_or_is_only_checked_adds_nothing(site):
    site.sql("CREATE TABLE t (k int, v text, file_id bigint)")
    site.configure(ADD + 'columns = ({ name = "file_id"; meta = "file_id"; });')
    many = ",".join(f"c{number}" for number in range(21))
    for content, reason in {
        "k,v,new\none,a,b\n": '"one"',
        "k,value\n1,a\n": 'lacks "v"',
        "k,v,%\n1,a,b\n": '"%" gives no column name',
        "k,v,File Id\n1,a,b\n": '"File Id" gives no column name',
        "k,v,a b,a-b\n1,a,b,c\n": '"a-b" gives no column name',
        "k,v,,new\n1,a,b,c\n": "no header",
        f"k,v,{many}\n1,a{',x' * 21}\n": "more than 20",
    }.items():
        status = site.load(content)
        assert status.status == "failed" and reason in status.reason
    sample = site.drop("sample.csv", "k,v,new\n1,a,b\n", site.root)
    assert 'would add columns to public.t: "new"' in site.command("check", sample).stdout
    assert columns(site) == "k integer, v text, file_id bigint"


def test_a_header_stays_text_in_the_statement(site):
    site.sql("CREATE TABLE t (k int)")
    site.configure(ADD)
    site.load(f'k,"x"" int; DROP TABLE t --",select,{"long " * 20}\n1,a,b,c\n')
    assert site.rows() == [(1, "a", "b", "c")]
    assert columns(site).startswith("k integer, x_int_drop_table_t text, select text, long_long")


def test_a_table_that_cannot_be_altered_pauses_the_feed(site):
    site.sql("CREATE TABLE b (k int); CREATE VIEW t AS SELECT * FROM b")
    site.configure(ADD)
    site.drop("a.csv", "k,new\n1,a\n")
    assert "cannot alter public.t" in site.run_once().stderr
    assert site.statuses() == []


def test_extra_fields_are_kept_as_json(site):
    site.sql("CREATE TABLE t (k int, other jsonb)")
    site.configure(KEEP + 'extra_columns = "fail"; max_rejects = 1;')
    site.load('k,Note,Note,,n\n1,"a ""b""\n\\",c,d,007\n2,,"",,\n')
    site.load("k\n3\n")
    site.load('{"k": 4, "a": {"b": 1.10, "c": [true]}, "n": null, "f": NaN}\n{"k": 5}\n'
              '{"k": 9, "n": "\\u0000"}\n', "a.jsonl")
    site.load('<r><i k="6" u="x"><t>a</t><t>b</t></i><i k="7"/></r>', "a.xml")

    assert site.rows() == [
        (1, {"Note": 'a "b"\n\\', "Note (field 3)": "c", "field 4": "d", "n": "007"}),
        (2, {"Note": None, "Note (field 3)": "", "n": None}),
        (3, {}),
        (4, {"a/b": 1.1, "a/c": [True], "n": None, "f": "NaN"}),
        (5, {}),
        (6, {"@u": "x", "t": ["a", "b"]}),
        (7, {})]
    assert [row.reason[:4] for row in site.rejects()] == ['"n":']
    assert not any("ignored" in (row.notes or "") for row in site.statuses())


def test_extra_fields_without_a_header(site):
    site.sql("CREATE TABLE t (k int, other jsonb)")
    site.configure("""header = false; columns = ({ name = "k"; position = 2; },
                                                 { name = "other"; meta = "extra"; });""")
    site.drop("a.csv", "a,1\n")
    site.drop("b.csv", "b,2,c\n")
    site.run_once()
    assert site.rows() == [(1, {"field 1": "a"}), (2, {"field 1": "b", "field 3": "c"})]


def test_a_change_in_an_extra_field_updates_the_row(site):
    site.sql("CREATE TABLE t (k int PRIMARY KEY, other jsonb)")
    site.configure(KEEP + 'mode = "upsert";')
    site.load("k,a\n1,x\n2,y\n")
    site.load("k,a\n1,x\n2,z\n")
    assert site.rows() == [(1, {"a": "x"}), (2, {"a": "z"})]


def test_the_column_for_extra_fields_must_hold_json(site):
    site.sql("CREATE TABLE t (k int, other int)")
    site.configure(KEEP)
    assert "make it jsonb" in site.command("check").stderr
