"""Bad rows, whether we find them or the server does."""

import random

import pytest

pytestmark = pytest.mark.servers

TRIGGER = """
CREATE FUNCTION picky() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
    IF NEW.v = 13 THEN RAISE 'unlucky' USING ERRCODE = 'ZZ013'; END IF;
    RETURN NEW;
END $$;
CREATE TABLE t (k int, v int, note text);
CREATE TRIGGER picky {} INSERT ON t FOR EACH ROW EXECUTE FUNCTION picky()"""
PARENT = "CREATE TABLE p (v int PRIMARY KEY); INSERT INTO p SELECT generate_series(100, 20000);"

# The table, the bad value of v, the column to blame, and a word of the reason.
REFUSALS = {
    "our own": ("CREATE TABLE t (k int, v int, note text)", "1x", "v", '"1x"'),
    "field count": ("CREATE TABLE t (k int, v int, note text)", "1,2", None, "fields"),
    "not null": ("CREATE TABLE t (k int, v int NOT NULL, note text)", "", "v", "NOT NULL"),
    "not null beside a trigger": (PARENT + "CREATE TABLE t (k int, v int NOT NULL REFERENCES p,"
                                  " note text)", "", "v", "not-null"),
    "check": ("CREATE TABLE t (k int, v int CHECK (v > 13), note text)", "13", "v", "check"),
    "unique": ("CREATE TABLE t (k int, v int UNIQUE, note text)", "100", "v", "unique"),
    "unique index": ("CREATE TABLE t (k int, v int, note text); CREATE UNIQUE INDEX ON t (v)",
                     "100", "v", "unique"),
    "foreign key": (PARENT + "CREATE TABLE t (k int, v int REFERENCES p, note text)",
                    "13", "v", "foreign key"),
    "deferred": (PARENT + "CREATE TABLE t (k int, v int REFERENCES p INITIALLY DEFERRED,"
                 " note text)", "13", "v", "foreign key"),
    "domain": ("CREATE DOMAIN big AS int CHECK (VALUE > 13);"
               "CREATE TABLE t (k int, v big, note text)", "13", "v", "domain"),
    "json": ("CREATE TABLE t (k int, v jsonb, note text)", "{", "v", "json"),
    "before trigger": (TRIGGER.format("BEFORE"), "13", None, "unlucky"),
    "after trigger": (TRIGGER.format("AFTER"), "13", None, "unlucky"),
    "other partition": ("CREATE TABLE p (k int, v int, note text) PARTITION BY RANGE (v);"
                        "CREATE TABLE t PARTITION OF p FOR VALUES FROM (100) TO (99999)",
                        "13", None, "partition"),
    "staged type": ("CREATE TABLE t (k int, v oid, note text)", "1x", "v", '"1x"'),
    "staged domain": ("CREATE DOMAIN big AS oid CHECK (VALUE > 13);"
                      "CREATE TABLE t (k int, v big, note text)", "13", "v", "domain"),
    "view": ("CREATE TABLE b (k int, v int, note text);"
             "CREATE VIEW t AS SELECT * FROM b WHERE v > 13 WITH CHECK OPTION",
             "13", None, "check option"),
}


def damaged_file(rows, bad_rows, bad_value):
    """Every record takes two lines, so that record N begins on line 2N + 2."""
    records = [f'{k},{bad_value if k in bad_rows else 100 + k},"two\nlines"' for k in range(rows)]
    return "k,v,note\n" + "\n".join(records) + "\n", records


@pytest.mark.parametrize("kind", REFUSALS)
def test_good_rows_load_and_each_bad_one_is_kept(site, kind):
    table, bad_value, column, word = REFUSALS[kind]
    site.sql(table)
    site.configure("max_rejects = 20;")
    bad_rows = sorted({1, 2, 2999, *random.Random(kind).sample(range(1, 3000), 8)})
    content, records = damaged_file(3000, bad_rows, bad_value)

    status = site.load(content, name="a.csv")
    assert (status.status, status.rows_read) == ("loaded", 3000)
    assert (status.rows_loaded, status.rows_rejected) == (3000 - len(bad_rows), len(bad_rows))
    assert [row[0] for row in site.rows()] == [k for k in range(3000) if k not in bad_rows]
    assert [(row.file_id, row.line, row.column_name, row.raw) for row in site.rejects()] == [
        (status.id, 2 * k + 2, column, records[k]) for k in bad_rows]
    assert all(word in row.reason for row in site.rejects())

    [beside] = [path for path in site.files("processed") if path.name != "a.csv"]
    assert beside.read_text() == "k,v,note\n" + "".join(records[k] + "\n" for k in bad_rows)


@pytest.mark.parametrize("kind", REFUSALS)
def test_by_default_a_bad_row_fails_the_file_and_all_are_listed(site, kind):
    table, bad_value, _, word = REFUSALS[kind]
    site.sql(table)
    site.drop("bad.csv", damaged_file(50, [7, 30, 49], bad_value)[0])
    site.drop("good.csv", "k,v,note\n-1,9999,x\n")
    result = site.run_once()

    assert result.returncode == 1
    assert [row[0] for row in site.rows()] == [-1]
    assert site.names("failed") == ["bad.csv", "bad.csv.reason.txt"]
    assert "f: bad.csv failed: line 16" in result.stderr and "and 2 more" in result.stderr
    reason = (site.folder / "failed" / "bad.csv.reason.txt").read_text()
    assert all(text in reason for text in ["line 16", "line 62", "line 100", word, "max_rejects"])


def test_our_rejects_and_the_servers_are_listed_in_order(site):
    site.sql("CREATE TABLE t (k int CHECK (k > 0))")
    site.load("k\n1\nx\n-1\n2\ny\n")
    assert [(row.line, row.raw) for row in site.rejects()] == [(3, "x"), (4, "-1"), (6, "y")]


def test_a_row_that_only_clashed_with_a_rejected_one_loads(site):
    site.sql(PARENT + "CREATE TABLE t (k int PRIMARY KEY, v int REFERENCES p)")
    site.configure("max_rejects = 1;")
    site.load("k,v\n1,13\n1,100\n")
    assert site.rows() == [(1, 100)]


@pytest.mark.parametrize("limit, bad, status", [("2", 2, "loaded"), ("2", 3, "failed"),
                                                ('"1%"', 200, "loaded"), ('"1%"', 201, "failed")])
@pytest.mark.parametrize("value", ["x", "-1"])
def test_past_the_limit_nothing_loads(site, limit, bad, status, value):
    site.sql("CREATE TABLE t (k int CHECK (k > 0))")
    site.configure(f"max_rejects = {limit};")
    row = site.load("k\n" + f"{value}\n" * bad + "1\n" * (20_000 - bad))
    assert row.status == status
    assert site.value("SELECT count(*) FROM t") == (20_000 - bad if status == "loaded" else 0)
    if status == "failed":
        assert "max_rejects" in row.reason and site.names("processed") == []


def test_a_hopeless_file_is_given_up_after_a_hundred_problems(site):
    site.sql("CREATE TABLE t (k int)")
    status = site.load("k\n" + "x\n" * 5000, name="a.csv")
    assert (status.rows_rejected, status.notes) == (101, "reading stopped at line 102")
    lines = (site.folder / "failed" / "a.csv.reason.txt").read_text().splitlines()
    assert sum(line.startswith("line ") for line in lines) == 100


def test_very_many_rejects_are_all_kept(site):
    site.sql("CREATE TABLE t (k int)")
    site.configure('max_rejects = "50%";')
    assert site.load("k\n" + "1\nx\n" * 20_000).rows_loaded == 20_000
    assert site.value("SELECT count(*) FROM pgchute.rejected_row") == 20_000


def test_the_rejected_lines_can_be_mended_and_dropped_again(site):
    site.sql("CREATE TABLE t (k int, v text)")
    site.configure('max_rejects = 1; encoding = "WINDOWS-1252";')
    site.load("k;v\r\n1;é\r\nx;€\r\n".encode("cp1252"), name="a.csv")
    [beside] = [path for path in site.files("processed") if path.name != "a.csv"]
    assert site.load(beside.read_bytes().replace(b"x", b"2"), name=beside.name).status == "loaded"
    assert site.rows() == [(1, "é"), (2, "€")]


def test_a_reason_never_shows_what_the_table_holds(site):
    site.sql("CREATE TABLE t (k int PRIMARY KEY, v int CHECK (v > 0), secret text DEFAULT '');"
             "INSERT INTO t VALUES (1, 1, 'hunter2')")
    site.configure('mode = "upsert";')
    status = site.load("k,v\n1,0\n", name="a.csv")
    assert status.status == "failed"
    assert "hunter2" not in (site.folder / "failed" / "a.csv.reason.txt").read_text()
