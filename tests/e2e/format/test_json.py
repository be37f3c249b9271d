"""JSON files, from the drop folder to the table. tests/unit/format has the syntax."""

import bz2
import gzip
import io
import json
import zipfile
from decimal import Decimal

import pytest

from harness.process import under_cap

MATCH = 'match = ["*.json", "*.jsonl"];'
ORDERS = """records = "orders/lines"; max_rejects = 5;
columns = ({ name = "order_id"; from = "../id"; }, { name = "day"; from = "../../day"; });"""


def lines(*records):
    return "".join((each if isinstance(each, str) else json.dumps(each)) + "\n" for each in records)


def test_values_convert_by_the_type_of_their_column(site):
    site.sql("""CREATE TABLE t (id int, big numeric, amount numeric, code text, ok boolean,
                                ratio float8, day date, address_city text)""")
    site.configure(MATCH + 'decimal_mark = ",";')
    status = site.load("""[
        {"id": 1, "big": 123456789012345678901234567890.123456789, "amount": 1.500, "code": "007",
         "ok": true, "ratio": -Infinity, "day": "2024-01-31", "address": {"city": "NULL"}},
        {"amount": "1.500,25", "id": 2e0, "code": 1.50, "ok": null, "day": "", "big": NaN,
         "address": {"city": ""}},
        {"id": "3", "address": null}]""", "a.json")

    assert status.status == "loaded", status.reason
    assert site.psql("SELECT id, big, amount, code, ok, ratio, day, quote_nullable(address_city) "
                     "FROM t ORDER BY id").splitlines() == [
        "1|123456789012345678901234567890.123456789|1.500|007|t|-Infinity|2024-01-31|'NULL'",
        "2|NaN|1500.25|1.50||||''",
        "3|||||||NULL"]


def test_nested_values_go_to_json_and_array_columns(site):
    site.sql("CREATE TABLE t (id int, doc jsonb, exact json, tags text[], sizes numeric[])")
    site.configure(MATCH + 'decimal_mark = ",";')
    status = site.load(lines(
        r'{"id": 1, "doc": {"a": [1.10, "\u00e9"]}, "exact": {"b" : 1.0, "b": "\u0000"}, '
        r'"tags": ["a,b", "\"\\", null, "NULL", "", 7], "sizes": [[1.500, 2], [3, 4e1]]}',
        {"id": 2, "doc": "text", "exact": "", "tags": [], "sizes": 5},
        {"id": 3, "doc": None, "exact": 5, "tags": "one"}), "a.jsonl")

    assert status.status == "loaded", status.reason
    assert site.sql("SELECT doc::text, exact::text, tags, sizes::text FROM t ORDER BY id") == [
        ('{"a": [1.10, "é"]}', r'{"b" : 1.0, "b": "\u0000"}',
         ["a,b", '"\\', None, "NULL", "", "7"], "{{1.500,2},{3,40}}"),
        ('"text"', '""', [], "{5}"),
        (None, "5", ["one"], None)]


def test_a_value_that_no_column_could_hold_costs_its_row_only_if_one_takes_it(site):
    site.sql("CREATE TABLE t (id int, name text, doc jsonb, tags text[], at timestamptz)")
    site.configure(MATCH + 'max_rejects = 20; timezone = "UTC";')
    reasons = {
        r'{"id": 1, "name": "a\u0000"}': r"\u0000",
        r'{"id": 2, "name": "\ud83d"}': "surrogate",
        r'{"id": 3, "doc": ["\u0000"]}': "Unicode",
        '{"id": 4, "name": "a", "name": "b"}': "more than once",
        '{"id": 5, "name": {"first": "a"}}': "jsonb",
        '{"id": 6, "tags": [{"a": 1}]}': "scalars",
        '{"id": 7, "at": 1517966773}': "1517966773",
        '{"id": 8, "at": 1517966773840}': "1517966773840",
        '{"id": 9, "at": "/Date(1517966773840)/"}': "Date",
        '{"id": true}': "true",
        '{"id": 11, "name": "cut': "not valid JSON",
    }
    status = site.load(lines(*reasons, r'{"id": 12, "x": "\u0000", "x": 1}'), "a.jsonl")

    assert (status.status, status.rows_loaded) == ("loaded", 1), status.reason
    rejects = site.rejects()
    assert [(row.line, row.raw) for row in rejects] == list(enumerate(reasons, 1))
    for row in rejects:
        assert reasons[row.raw] in row.reason


def test_a_format_says_what_a_number_counts(site):
    site.sql("CREATE TABLE t (at timestamptz)")
    site.configure(MATCH + 'columns = ({ name = "at"; format = "%Q"; });')
    site.load('[{"at": 1517966773840}]', "a.json")
    assert site.value("SELECT extract(epoch FROM at) FROM t") == Decimal("1517966773.840")


@pytest.mark.parametrize("rows_before", [1, 60000])
def test_keys_are_judged_over_the_whole_file(site, rows_before):
    site.sql("CREATE TABLE t (id int, note text DEFAULT 'none')")
    head = lines(*({"id": number, "pad": "x" * 20} for number in range(rows_before)))
    site.configure(MATCH + 'extra_columns = ["pad"];')
    assert '"late"' in site.load(head + lines({"id": -1, "note": "", "late": 1}), "a.jsonl").reason

    status = site.load(head + lines({"id": -1, "note": "late"}), "b.jsonl")
    assert (status.status, status.rows_read) == ("loaded", rows_before + 1)
    assert site.psql("SELECT count(*), count(note), max(note) FROM t") == \
        f"{rows_before + 1}|1|late"

    renamed = site.load(head + lines({"id": -1, "remark": "late"}), "c.jsonl")
    assert renamed.status == "failed" and "remark" in renamed.reason


def test_an_enclosing_value_is_never_taken_from_the_record(site):
    site.sql("CREATE TABLE t (id int, order_id int)")
    site.configure(MATCH + 'records = "lines"; columns = ({ name = "order_id"; from = "../id"; });')
    assert '"../id"' in site.load('{"lines": [{"id": 1}]}', "a.json").reason
    assert '"id"' in site.load('{"id": 7, "lines": [{}]}', "b.json").reason
    site.load('{"lines": [{"id": 1}], "id": 7}', "c.json")
    assert site.rows() == [(1, 7)]


def test_a_rejects_file_is_mended_and_dropped_again(site):
    site.sql("CREATE TABLE t (sku text, qty int CHECK (qty > 0), note text, order_id int,"
             " day date)")
    site.configure(MATCH + ORDERS)
    status = site.load(json.dumps({"orders": [
        {"id": 1, "lines": [{"sku": "a", "qty": 1, "note": "n"}, {"sku": "b", "qty": "two"}]},
        {"lines": [{"sku": "c", "qty": -3}, {"sku": "d", "qty": 4}], "id": 2}],
        "day": "2024-01-31"}, indent=1), "a.json")
    assert (status.rows_loaded, status.rows_rejected) == (2, 2)
    assert [row.place for row in site.rejects()] == ["record 2 (line 11)", "record 3 (line 19)"]

    rejects, = (path for path in site.files("processed") if ".rejected" in path.name)
    assert json.loads(rejects.read_text()) == {"day": "2024-01-31", "orders": [
        {"id": 1, "lines": [{"sku": "b", "qty": "two"}]},
        {"id": 2, "lines": [{"sku": "c", "qty": -3}]}]}
    mended = site.load(rejects.read_text().replace('"two"', "2").replace(" -3", " 3"),
                       rejects.name)
    assert (mended.status, mended.rows_loaded) == ("loaded", 2), mended
    assert site.psql("SELECT string_agg(sku || qty || order_id, ' ' ORDER BY sku), count(day) "
                     "FROM t") == "a11 b21 c32 d42|4"


@pytest.mark.parametrize("mode, expected", [
    ("append", "1a 1b 1c 2x 3y"), ("unique", "1a 2x 3y"), ("upsert", "1c 2x 3y"),
    ("replace", "1b 1c 3y")])
def test_every_mode_keeps_the_order_of_records_on_one_line(site, mode, expected):
    keyed = mode in ("unique", "upsert")
    site.sql(f"CREATE TABLE t (k int {'PRIMARY KEY' if keyed else ''}, v text)")
    site.configure(MATCH + f'mode = "{mode}";')
    site.load('[{"k": 1, "v": "a"}, {"k": 2, "v": "x"}]', "a.json")
    site.load('{"v": "b", "k": 1}{"k": 3, "v": "y"}{"k": 1, "v": "c"}', "b.jsonl")
    assert site.value("SELECT string_agg(k || v, ' ' ORDER BY k, v) FROM t") == expected


def test_compressed_files_and_other_names(site):
    site.sql("CREATE TABLE t (k int)")
    site.configure(MATCH)
    archive = io.BytesIO()
    with zipfile.ZipFile(archive, "w") as out:
        out.writestr("c.json", '[{"k": 3}]')
    site.load(gzip.compress(b'{"k": 1}\n'), "a.jsonl.gz")
    site.load(bz2.compress(b'[{"k": 2}]'), "b.JSON.bz2")
    site.load(archive.getvalue(), "c.json.zip")
    assert site.load(gzip.compress(b'{"k": 9}\n' * 99)[:-8], "cut.jsonl.gz").status == "failed"
    site.configure('file_type = "json";')
    site.load('[{"k": 4}]', "d.txt")
    site.configure(MATCH + 'file_type = "text";')
    site.load("k\n5\n", "e.json")
    assert site.rows() == [(1,), (2,), (3,), (4,), (5,)]


def test_an_error_reply_does_not_empty_a_table(site):
    site.sql("CREATE TABLE t (k int); INSERT INTO t VALUES (1)")
    for number, setting in enumerate(['records = "data";', ""]):
        site.configure(MATCH + setting + 'mode = "replace";')
        status = site.load(f'{{"error": "denied", "code": {number}}}', f"{number}.json")
        assert status.failure_code == "not_found" and "`records`" in status.reason
    assert site.rows() == [(1,)]


def test_check_retry_and_undo(site):
    site.sql("CREATE TABLE t (k smallint, a_b text, file_id bigint)")
    site.configure(MATCH + 'columns = ({ name = "file_id"; meta = "file_id"; });')
    status = site.load('{"data": [\n{"k": 1, "a": {"b": "x"}},\n{"k": 40000}]}', "a.json")
    assert "record 2 (line 3)" in status.reason

    report = site.command("check", status.archive_path).stdout
    for words in ('records: "data"', '"a/b" -> a_b', "record 2 (line 3)"):
        assert words in report
    site.sql("ALTER TABLE t ALTER k TYPE int")
    assert site.command("retry", status.id).returncode == 0
    assert site.rows() == [(1, "x", status.id), (40000, None, status.id)]
    assert site.command("undo", status.id).returncode == 0
    assert site.rows() == []


def test_memory_does_not_grow_with_the_rows_of_one_line(site):
    site.sql("CREATE TABLE t (k int, day int)")
    site.configure(MATCH + 'columns = ({ name = "day"; from = "../day"; });')
    record = json.dumps({"k": 1, "pad": "x" * 1000})
    site.drop("a.json.gz", gzip.compress(
        f'{{"rows": [{",".join([record] * 150000)}], "day": 2}}'.encode(), 1))
    assert site.run_once(prefix=under_cap(100)).returncode == 0
    assert site.psql("SELECT sum(k), sum(day) FROM t") == "150000|300000"


def test_another_tables_records_are_no_extra_field(site):
    site.sql("CREATE TABLE t (id int); CREATE TABLE u (sku text)")
    site.configure("""match = ["*.json", "*.xml", "*.csv"]; extra_columns = "fail"; tables = (
        { table = "t"; records = "orders"; }, { table = "u"; records = "orders/lines"; });""")
    site.load('{"orders": [{"id": 1, "lines": [{"sku": "a"}]}]}', "a.json")
    site.load('{"orders": [{"id": 2, "lines": []}]}', "b.json")
    site.load('<r><orders id="3"><lines><sku>c</sku></lines></orders></r>', "c.xml")

    assert (site.rows(), site.rows("u")) == ([(1,), (2,), (3,)], [("a",), ("c",)])
    assert '"tax"' in site.load('{"orders": [{"id": 4, "tax": [], "lines": []}]}', "d.json").reason
    assert "not JSON or XML" in site.load("id\n5\n", "e.csv").reason


def test_json_lines_are_picked_and_skipped_as_lines_of_text_are(site):
    site.sql("CREATE TABLE t (id int); CREATE TABLE u (sku text)")
    site.configure(MATCH + """skip_lines = "^#"; tables = (
        { table = "t"; only_lines = "order"; },
        { table = "u"; only_lines = "item"; optional = true; });""")
    site.load(lines("# today", {"is": "order", "id": 1}, {"is": "item", "sku": "a"}), "a.jsonl")
    site.load(lines({"is": "order", "id": 2, "sku": "b"}), "b.jsonl")
    site.load(lines({"is": "order", "id": 3}), "c.jsonl")

    assert (site.rows(), site.rows("u")) == ([(1,), (2,), (3,)], [("a",)])
    untaken = site.load(lines({"is": "order", "id": 4}, {"is": "refund"}), "d.jsonl")
    assert "line 2" in untaken.reason and "matches no `only_lines`" in untaken.reason
    assert "use `records` or `where`" in site.load('[{"id": 5, "sku": "c"}]', "e.json").reason


def test_a_footer_that_cannot_be_checked_fails_the_file(site):
    site.sql("CREATE TABLE t (id int)")
    site.configure(MATCH + 'footer = "^T,(.*)";')
    assert site.load('[{"id": 1}]', "a.json").failure_code == "footer"
    site.configure(MATCH + 'footer = "";')
    assert site.load('[{"id": 1}]', "a.json").rows_loaded == 1
    assert 'may be "data"' in site.load('{"count": 0, "data": []}', "b.json").reason
