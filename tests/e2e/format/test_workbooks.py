"""Which of a workbook's sheets and rows load, and that commands and settings work as for text."""

import gzip
import os
import subprocess
from datetime import date, datetime, timedelta
from decimal import Decimal

import pytest

from harness import BINARY
from harness.workbook import Cell, Sheet, pack, parts, workbook

HEADER = ["Shop", "Qty"]
NORTH, SOUTH = [HEADER, ["a", 1], ["b", 5]], [["qty", "Remark", "SHOP"], [7, "x", "c"]]
NOTES = [["Read me"], ["Figures are net"]]
BY_SHEET = 'columns = ({name = "sheet"; meta = "sheet";}, {name = "line"; meta = "line";});'


@pytest.fixture
def load(site):
    """Loads a workbook into the emptied table, and returns its rows or the reason why not."""
    site.sql("CREATE TABLE t (shop text, qty int)")

    def run(sheets, settings=""):
        site.sql("TRUNCATE t")
        site.configure('match = "*.xlsx";' + settings)
        unique = os.urandom(8).hex()
        status = site.load(workbook(sheets, f"<!--{unique}-->"), f"{unique}.xlsx")
        return status.reason or site.rows()
    return run


def test_the_one_visible_sheet_that_fits_the_table_loads(load):
    rows = [("a", 1), ("b", 5)]
    assert load({"Notes": NOTES, "Old": Sheet(SOUTH, state="veryHidden"), "Empty": [],
                 "Shops": [["shop", "city"]], "Now": NORTH}) == rows
    assert load({"Empty": [], "Also": []}) == []
    assert '"N", "S": set `sheet`' in load({"N": NORTH, "Notes": NOTES, "S": SOUTH})
    assert '"Old" (hidden)' in load({"Old": Sheet(NORTH, state="hidden"), "Empty": []})
    assert 'lacks "qty"' in load({"Notes": NOTES, "Shops": [["shop", "city"]]})
    assert "no header names" in load(NOTES)


def test_sheet_picks_by_name_or_glob_in_any_case_and_rows_know_theirs(site, load):
    sheets = {"Région N": NORTH, "Notes": NOTES, "Région S": Sheet(SOUTH, state="hidden")}
    assert load(sheets, 'sheet = "RÉGION s";') == [("c", 7)]
    assert 'no sheet matches `sheet` ("East")' in load(sheets, 'sheet = "East";')
    assert 'sheet "Notes": no header' in load(sheets, 'sheet = "*";')
    assert "other columns" in load({"N": NORTH, "S": [["shop"], ["c"]]}, 'sheet = "*";')
    assert load({"N": NORTH, "S": SOUTH + [["x"]]}, 'sheet = "?";').startswith('S!A3, column "qty"')
    site.sql("ALTER TABLE t ADD sheet text, ADD line int")
    assert load(sheets, 'sheet = "région *";' + BY_SHEET) == [
        ("a", 1, "Région N", 2), ("b", 5, "Région N", 3), ("c", 7, "Région S", 2)]


def test_titles_margins_gaps_and_repeated_headers_are_passed_over(site, load):
    rows = [["Sales"], [], [None, *HEADER], [None, "a", 1], [], [None, *HEADER], [None, "b"],
            [None, "c", 2]]
    assert load(rows) == [("a", 1), ("b", None), ("c", 2)]
    assert load([["x", 9], *NORTH], "skip_rows = 1;") == [("a", 1), ("b", 5)]
    assert load([["Title"], ["a", 1], ["b"]], "header = false; skip_rows = 1;") == [
        ("a", 1), ("b", None)]
    assert "column C has a value" in load([["a", 1, 2]], "header = false;")
    assert load([["x", 1, "a", "y"]], 'header = false; columns = ({name = "shop"; position = 3;},'
                '{name = "qty"; position = 2;});') == [("a", 1)]
    far = [HEADER, *[["a", 1]] * 200, ["a", 1, None, "call them"]]
    assert len(load(far)) == 201 and "no header" in site.statuses()[-1].notes
    assert "no header" in load(far, 'extra_columns = "fail";')


def test_totals_and_footers_work_as_in_text(load):
    rows = [HEADER, ["a", 1], ["b", 5], ["c", 3]]
    loaded = [("a", 1), ("b", 5), ("c", 3)]
    total = rows + [[None, Cell(9, inner="<f>SUM(B2:B4)</f>")]]
    assert load(total).startswith("Sheet1!5:5: the last row is a total")
    assert load(Sheet(total, table="A1:B5")) == loaded
    assert len(load(Sheet(total, table="A1:B5"), 'footer = "";')) == 4
    assert "a note" in load(Sheet(rows + [[], ["Not audited"]], merged=["A6:B6"]))
    assert load(rows + [["Total", 9], ["Draft"]], 'footer = "^Total,(?<qty>.*)";') == loaded
    assert "8.5, but the rows add up to 9" in load(
        rows + [["Total", 8.5]], 'footer = "^Total,(?<qty>.*)"; decimal_mark = ",";')
    assert "counts 2 rows" in load(rows + [["END", 2]], r'footer = "^END,(\\d+)";')
    assert "no line matches" in load(rows, 'footer = "^END";')
    assert "no line matches" in load([], 'footer = "^END";')
    assert load([*rows[:3], ["Sum", 6], rows[3]], 'skip_lines = "^Sum,";') == loaded


def test_merged_cells_are_filled_downwards_and_never_null(site, load):
    down = [["Title"], HEADER, ["a", 1], [None, 5], [Cell(shown=14), 2], ["b"], [None, 7]]
    assert sorted(load(Sheet(down, merged=["A1:B1", "A3:A5"])), key=str) == [
        ("a", 1), ("a", 2), ("a", 5), ("b", None), (None, 7)]
    assert load(Sheet([["Shop", None, "Qty"], ["a", None, 1], ["b"]],
                      merged=["A1:B1", "A2:B2"])) == [("a", 1), ("b", None)]
    across = load(Sheet([HEADER, ["closed"], ["b", 1]], merged=["A2:B2"]))
    assert across.startswith("Sheet1!B2") and "merged" in across

    picture = {"xl/media/a.png": os.urandom(3 << 20)}
    large = site.load(pack({**parts(Sheet(down, merged=["A3:A5"])), **picture}), "large.xlsx")
    assert large.reason.startswith("Sheet1!A3:A5: these cells are merged")
    titled = site.load(pack({**parts(Sheet(down, merged=["A1:B1"])), **picture}), "titled.xlsx")
    assert titled.rows_loaded == 5


def test_a_sheet_of_several_record_types_fills_several_tables(site):
    site.sql("CREATE TABLE t (kind text, batch int);"
             "CREATE TABLE u (kind text, qty int, batch int)")
    site.configure(r'''match = "*.xlsx"; header = false; footer = "^T,(\\d+)"; tables = (
        {table = "t"; only_lines = "^H";},
        {table = "u"; only_lines = "^D";
         columns = ({name = "batch"; from_line = "^H,(.*)";});});''')
    rows = [["H", 7], ["D", 1], ["H", 8], ["D", 5]]
    assert site.load(workbook(rows + [["T", 4]]), "a.xlsx").status == "loaded"
    assert site.rows() == [("H", 7), ("H", 8)] and site.rows("u") == [("D", 1, 7), ("D", 5, 8)]
    assert "Sheet1!5:5" in site.load(workbook(rows + [["X"], ["T", 4]]), "b.xlsx").reason


def test_a_compressed_workbook_loads_and_so_do_those_in_a_zip(site):
    site.sql("CREATE TABLE t (shop text, qty int)")
    site.configure('match = "*"; member = "*.xlsx";')
    assert site.load(gzip.compress(workbook(NORTH)), "a.xlsx.gz").rows_loaded == 2
    both = pack({"n.xlsx": workbook(NORTH), "s.xlsx": workbook(SOUTH)})
    assert site.load(both, "b.zip").rows_loaded == 3


def rejects_file(site):
    path, = [path for path in site.files("") if ".rejected" in path.name]
    return path


def test_rejected_rows_come_back_as_a_workbook_that_loads_with_the_same_values(site):
    site.sql("CREATE TABLE t (id int CHECK (id < 3), amount numeric, day date, at timestamp, "
             "span interval, code text, ok boolean, note text, client text, sheet text, line int)")
    site.configure(r'''match = "*.xlsx"; sheet = "*"; max_rejects = 9; skip_rows = 1;
        decimal_mark = ","; footer = "^Rows: (\\d+)"; skip_lines = "^Client";
        columns = ({name = "client"; from_line = "^Client,(.*)";},
                   {name = "sheet"; meta = "sheet";}, {name = "line"; meta = "line";});''')
    values = [1.234, date(2024, 2, 3), datetime(2024, 2, 3, 11, 30), Cell(1.5, 46), Cell(7, "000"),
              True, "a<&_x005F_x0041_\n_x0001_"]

    def sheet(*ids):
        return [["Client", "Ann"], ["id", "amount", "day", "at", "span", "code", "ok", "note"],
                [ids[0], *values], ["Client", "Bo"], [ids[1], *values], ["Rows: 2"]]
    sheets = {"A": sheet(1, 3), "B": sheet(1, 2), "C & D": sheet(4, 2)}
    status = site.load(workbook(sheets), "a.xlsx")
    assert (status.rows_loaded, status.rows_rejected) == (4, 2)
    site.sql("TRUNCATE t; ALTER TABLE t DROP CONSTRAINT t_id_check")
    path = rejects_file(site)
    assert path.suffix == ".xlsx" and site.load(path.read_bytes(), path.name).status == "loaded"
    same = (Decimal("1.234"), date(2024, 2, 3), datetime(2024, 2, 3, 11, 30), timedelta(hours=36),
            "007", True, "a<&_x0041_\n\x01")
    assert site.rows() == [(3, *same, "Bo", "A", 4), (4, *same, "Ann", "C & D", 3)]


def test_init_proposes_what_loads_the_sample_and_check_names_its_cells(site):
    sample = site.root / "sales.xlsx"
    rows = [["Sales"], [None, "Shop", "Day", "Net", "Zip", "Paid"],
            [None, "a", date(2024, 2, 3), 1.234, Cell(123, "00000"), True]]
    sample.write_bytes(workbook({"Q1": rows, "North": NORTH}))

    def init(*options):
        return subprocess.run([BINARY, "init", "--name", "t", *options, sample],
                              capture_output=True, text=True)
    assert "set `sheet`" in init().stderr
    site.sql(init("--sql", "--set", 'sheet = "q1"').stdout)
    assert 'match = "*.xlsx"' in init("--conf", "--set", 'sheet = "q1"').stdout
    site.configure('match = "*.xlsx"; missing_columns = "null"; sheet = "q?";')
    assert site.load(sample.read_bytes(), "a.xlsx").status == "loaded"
    assert site.rows()[0][:5] == ("a", date(2024, 2, 3), Decimal("1.234"), "00123", True)

    sample.write_bytes(workbook({"Q2": [*rows, [None, "b", "soon"]]}))
    shown = site.command("check", sample).stdout
    assert "sheet: Q2" in shown and "header: row 2" in shown and 'Q2!C4, column "day"' in shown


def test_new_headers_become_columns_or_json(site):
    site.sql("CREATE TABLE t (id int); CREATE TABLE u (id int, other jsonb)")
    site.configure("""match = "*.xlsx"; tables = ({ table = "t"; extra_columns = "add"; },
        { table = "u"; columns = ({ name = "other"; meta = "extra"; }); });""")
    rows = [["Id", "Net Sum", "Paid", "Day"], [1, 0.58, True, date(2024, 1, 31)]]
    site.load(workbook(rows), "a.xlsx")

    assert site.sql("SELECT id, net_sum, paid, day FROM t") == [(1, "0.58", "true", "2024-01-31")]
    assert site.rows("u") == [(1, {"Net Sum": 0.58, "Paid": True, "Day": "2024-01-31"})]


def test_init_passes_over_a_sheet_of_notes(site):
    sample = site.root / "a.xlsx"
    sample.write_bytes(workbook({"Notes": [["By finance"]], "Sales": [["Id", "Net"], [1, 2]]}))
    assert '"net" bigint' in subprocess.check_output([BINARY, "init", "--sql", sample], text=True)
