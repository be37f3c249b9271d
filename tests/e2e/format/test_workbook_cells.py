"""A workbook's cells become the table's types, however its writer spelled them, within limits."""

import re
import zipfile
from datetime import date, datetime

import pytest

from harness.process import peak_kb, under_cap
from harness.workbook import LINKS, MAIN, Cell, pack, parts, workbook

SHEET = "xl/worksheets/sheet1.xml"
STRINGS = "xl/sharedStrings.xml"
MEGABYTE = 1 << 20
FORMULA = "<f>1+1</f>"

# A column's type, a cell, and the value as text or a part of the reason why its row is bad.
CELLS = [
    ("numeric", 0.58, "0.58"), ("text", 0.58, "0.58"), ("int", Cell("2.9999999999999996"), "3"),
    ("numeric", 1.234, "1.234"), ("numeric", "1.234,5", "1234.5"), ("int", "12", "12"),
    ("text", Cell(123, "00000"), "00123"), ("int", Cell(123, "00000"), "123"),
    ("numeric", Cell(0.15, 9), "0.15"), ("float8", 1e20, "1e+20"), ("numeric", 1e16, str(10**16)),
    ("bigint", Cell("4111111111111110"), "!15 of its digits"), ("text", 1e17, "!15 of its digits"),
    ("date", date(2024, 2, 3), "2024-02-03"), ("date", "03/02/2024", "2024-02-03"),
    ("text", date(2024, 2, 3), "2024-02-03"), ("int", date(2024, 2, 3), "!2024-02-03"),
    ("date", 45325, "!45325"), ("date", Cell(45325.5, 14), "!12:00"),
    ("date", Cell(60, 14), "!1900"),
    ("date", datetime(2024, 2, 3), "2024-02-03"), ("time", Cell(45325.5, 20), "!2024-02-03"),
    ("timestamp", datetime(2024, 2, 3, 11, 30), "2024-02-03 11:30:00"),
    ("time", Cell(0.75, 20), "18:00:00"), ("interval", Cell(1.5, 46), "36:00:00"),
    ("timestamp", Cell("2024-02-03T11:30:00Z", 22, "d"), "2024-02-03 11:30:00"),
    ("text", Cell("2024-02-03T00:00:00", 14, "d"), "2024-02-03"),
    ("time", Cell("11:30:00", 20, "d"), "11:30:00"),
    ("boolean", True, "true"), ("boolean", 0, "false"), ("text", False, "false"),
    ("text", Cell(type="inlineStr", inner="<is><t>a</t></is>"), "a"),
    ("text", Cell(type="inlineStr", inner='<is><r><rPr><b/></rPr><t xml:space="preserve">a </t></r>'
                  "<r><t>b</t></r><rPh><t>c</t></rPh></is>"), "a b"),
    ("text", Cell("a_x000D_b", type="str", inner=FORMULA), "a\rb"), ("text", "_x0000_", "!NUL"),
    ("text", Cell("", type="str", inner=FORMULA), ""),
    ("int", Cell("", type="str", inner=FORMULA), None),
    ("int", Cell(0, inner=FORMULA), "0"), ("int", Cell(inner=FORMULA), "!no result"),
    ("text", Cell("", inner=FORMULA), "!no result"),
    ("text", Cell(type="s"), None), ("text", Cell(shown=14), None),
    ("text", Cell("#DIV/0!", type="e"), "!the error #DIV/0!"), ("text", "#DIV/0!", "#DIV/0!"),
    ("int", Cell("#N/A", type="e"), None),
]


def test_each_cell_becomes_its_column_s_type_or_a_bad_row_at_its_place(site):
    types = list(dict.fromkeys(kind for kind, _, _ in CELLS))
    site.sql(f"CREATE TABLE t (id int, {', '.join(f'a_{kind} {kind}' for kind in types)})")
    site.configure('match = "*.xlsx"; max_rejects = 99; decimal_mark = ","; date_order = "dmy";'
                   'null_values = ["#N/A"];')
    rows = [[number, *(cell if each == kind else None for each in types), Cell("#REF!", type="e")]
            for number, (kind, cell, _) in enumerate(CELLS, 2)]
    header = ["id", *(f"a_{kind}" for kind in types), "ignored"]
    status = site.load(workbook({"Data": [header, *rows]}), "a.xlsx")
    assert status.status == "loaded", status.reason
    reasons = {row.line: row for row in site.rejects()}
    for number, (kind, _, expected) in enumerate(CELLS, 2):
        if expected and expected.startswith("!"):
            assert expected[1:] in reasons[number].reason
            assert reasons[number].place == f"Data!{chr(ord('B') + types.index(kind))}{number}"
        else:
            assert site.sql(f"SELECT a_{kind}::text FROM t WHERE id = {number}") == [(expected,)]


def edit(files, pattern, replacement, path=""):
    edited = {name: re.sub(pattern, replacement, text) if name.endswith(path) else text
              for name, text in files.items()}
    assert edited != files
    return edited


def rename(files, old, new):
    return {name.replace(old, new): text for name, text in files.items()}


def plain(day=date(2024, 1, 31), properties=""):
    return parts([["id", "name", "day"], [1, "Ann", day], [], [2, None, None]], properties)


def prefixed(files):
    for path in (SHEET, STRINGS, "styles.xml", "workbook.xml"):
        files = edit(edit(files, r"<(/?)(\w)", r"<\1x:\2", path), "xmlns=", "xmlns:x=", path)
    return edit(files, r"\br:|:r=", lambda found: found[0].replace("r", "link"), "workbook.xml")


EXTENSION = ('<extLst><ext><x15:workbookPr xmlns:x15="x" date1904="0"/>'
             "<row><c><v>9</v></c></row></ext></extLst>")
SPELLINGS = {
    "plain": plain(),
    "1904": edit(plain(Cell(43860, 14), '<workbookPr date1904="true"/>'), "</(workbook|worksheet)>",
                 EXTENSION + r"\g<0>"),
    "prefixes": prefixed(plain()),
    "strict": edit(edit(plain(), MAIN, "http://purl.oclc.org/ooxml/spreadsheetml/main"), LINKS,
                   "http://purl.oclc.org/ooxml/officeDocument/relationships"),
    "no references": edit(plain(), r' r="\w+"', "", SHEET),
    "some references": edit(plain(), r' r="(B\d|2)"', "", SHEET),
    "indented": edit(plain(), "><", ">\n  <"),
    "a redefined format": edit(plain(Cell(45322, 4)), "<numFmts>",
                               '<numFmts><numFmt numFmtId="4" formatCode="d/m/y"/>'),
    "absolute targets": edit(plain(), 'Target="', 'Target="/xl/', "workbook.xml.rels"),
    "roundabout targets": edit(plain(), 'Target="', 'Target="../xl/', "workbook.xml.rels"),
    "another case": rename(plain(), "sharedStrings", "SharedStrings"),
    "backslashes": rename(plain(), "/", "\\"),
    "another folder": rename(edit(plain(), "xl/", "book/", "_rels/.rels"), "xl/", "book/"),
    "an empty string first": edit(edit(plain(), "(<sst[^>]*>)", r"\1<si/>"), r'(t="s"><v>)(\d)',
                                  lambda found: f"{found[1]}{int(found[2]) + 1}"),
    "protected": edit(plain(), "</sheetData>", '</sheetData><sheetProtection sheet="1"/>'),
    "hidden rows": edit(plain(), "<row ", '<row hidden="1" '),
    "a chart first": edit(edit(plain(), "<sheets>", '<sheets><sheet name="C" r:id="c"/>'),
                          "</Relationships>", f'<Relationship Id="c" Type="{LINKS}/chartsheet" '
                          'Target="c.xml"/></Relationships>', "workbook.xml.rels"),
    "utf-16": {**plain(), SHEET: plain()[SHEET].encode("utf-16")},
}


def test_every_writer_s_spelling_of_a_workbook_gives_the_same_rows(site):
    site.sql("CREATE TABLE t (id int, name text, day date, file text)")
    site.configure('match = "*"; columns = ({name = "file"; meta = "file_name";});')
    files = {name: pack(files) for name, files in SPELLINGS.items()}
    files.update({"zip64": pack(plain(), zip64=True), "stored": pack(plain(), zipfile.ZIP_STORED),
                  "macros.xlsm": pack({**plain(), "xl/vbaProject.bin": "x"})})
    for name, content in files.items():
        site.drop(name, content)
    site.run_once()
    assert {row.file_name: row.reason for row in site.statuses()} == dict.fromkeys(files)
    assert site.sql("SELECT id, name, day, count(*) FROM t GROUP BY 1, 2, 3 ORDER BY 1") == [
        (1, "Ann", date(2024, 1, 31), len(files)), (2, None, None, len(files))]


OLE = bytes.fromhex("d0cf11e0a1b11ae1") + bytes(9000)
STORED = pack(plain(), zipfile.ZIP_STORED)
UNREADABLE = {
    "old.xls": (OLE + "Workbook".encode("utf-16le"), r"\.xls.*`convert`"),
    "locked.xlsx": (OLE + "EncryptedPackage".encode("utf-16le"), "has a password.*`convert`"),
    "page.xls": ("<html><table><tr><td>id", "HTML.*`convert`"),
    "binary.xlsb": (pack({"_rels/.rels": "", "xl/workbook.bin": ""}), r"\.xlsb.*`convert`"),
    "open.ods": (pack({"mimetype": "", "content.xml": ""}), r"\.ods.*`convert`"),
    "cut.xlsx": (pack(plain())[:-200], "cut short"),
    "changed.xlsx": (STORED.replace(b'"A4"><v>2', b'"A4"><v>7'), "corrupt"),
    "unclosed.xlsx": (pack(edit(plain(), "</sheetData>.*", "")), "cut short"),
    "no sheet.xlsx": (pack(rename(plain(), "sheet1", "sheet9")), "lacks its part"),
    "no strings.xlsx": (pack(rename(plain(), "sharedStrings", "other")), "shared string"),
    "rows back.xlsx": (pack(edit(plain(), 'r="4"', 'r="2"')), "out of order"),
    "cells back.xlsx": (pack(edit(plain(), 'r="C2"', 'r="A2"')), "out of order"),
    "entities.xlsx": (pack(edit(plain(), "^", '<!DOCTYPE a [<!ENTITY b "c">]>', SHEET)), "entity"),
    "uncalculated.xlsx": (pack(plain(Cell(0, inner=FORMULA), '<calcPr fullCalcOnLoad="1"/>')),
                          "Sheet1!C2.*no result"),
}


def test_what_cannot_be_read_is_refused_by_name(site):
    site.sql("CREATE TABLE t (id int, name text, day date)")
    site.configure('match = "*";')
    for name, (content, _) in UNREADABLE.items():
        site.drop(name, content)
    site.run_once()
    reasons = {row.file_name: row.reason for row in site.statuses()}
    for name, (_, cause) in UNREADABLE.items():
        assert re.search(cause, reasons[name] or ""), name
    assert site.rows() == []


def with_rows(*pieces):
    top, bottom = plain()[SHEET].split("</sheetData>")
    return {**plain(), SHEET: [top, *pieces, "</sheetData>" + bottom]}


LONG = "x" * MEGABYTE
ONE_LONG_STRING = {STRINGS: plain()[STRINGS].replace("Ann", LONG)}
LONG_CELL = '<c t="s"><v>3</v></c>'
BOMBS = {
    "blanks": (lambda: with_rows(*[" " * MEGABYTE] * 300), "100 times its size"),
    "strings": (lambda: {**plain(), STRINGS: ["<sst>", *[f"<si><t>{LONG}</t></si>"] * 260]},
                "shared strings"),
    "a cell": (lambda: with_rows("<row><c><v>", *[LONG] * 20), "max_record"),
    "a tag": (lambda: with_rows('<row a="', *[LONG] * 20), "max_record"),
    "a row": (lambda: {**with_rows(f"<row>{LONG_CELL * 999}</row>"), **ONE_LONG_STRING},
              "max_record"),
    "repeats": (lambda: {**with_rows(f"<row><c/><c/><c/>{LONG_CELL}</row>" * 9999),
                         **ONE_LONG_STRING}, "100 times its size"),
    "sheets": (lambda: parts({f"s{number}": [] for number in range(1001)}), "1000 sheets"),
    "nesting": (lambda: with_rows("<a>" * 99999), "nested"),
}


@pytest.mark.parametrize("bomb", BOMBS)
def test_a_small_workbook_cannot_ask_for_much_memory_or_time(site, bomb):
    make, cause = BOMBS[bomb]
    site.sql("CREATE TABLE t (id int, name text, day date)")
    site.configure('match = "*.xlsx"; max_record = "4M";', top="workers = 1;")
    site.drop("a.xlsx", pack(make()))
    site.run_once(prefix=under_cap(400 if bomb == "strings" else 128), timeout=30)
    assert cause in site.statuses()[0].reason and site.rows() == []


def test_memory_does_not_follow_the_rows_whether_filled_or_only_formatted(site):
    site.sql("CREATE TABLE t (id int, name text, day date)")
    site.configure('match = "*.xlsx";', top="workers = 1;")
    daemon = site.start()
    row = f'<row><c><v>1</v></c><c t="str"><v>{"x" * 200}</v></c><c s="1"><v>99</v></c></row>'
    filled = row * 1000
    blank = f"<row>{'<c s=%r/>' % '1' * 16384}</row>"
    peaks = []
    for count, thousands in enumerate((20, 200), 1):
        files = with_rows(*[filled] * thousands, blank, "<row/>" * 99999, filled)
        site.drop(f"{count}.xlsx", pack(files))
        assert site.wait_for_files(count)[-1].rows_loaded == thousands * 1000 + 1002
        peaks.append(peak_kb(daemon.pid))
    assert peaks[1] - peaks[0] < 8000
