"""The settings for files that do not explain themselves, and files with a damaged row."""

import csv
import io
import random

ROWS = [(1, "Zoë", 10), (2, 'a "b", c', None)]
SPANS = """columns = ({ name = "id"; start = 1; width = 2; },
                      { name = "name"; start = 3; width = 9; },
                      { name = "qty"; start = 12; width = 3; });"""
QUOTED = 'id,name,qty\r\n1,Zoë,10\r\n2,"a ""b"", c",\r\n'

FILES = {
    "long_tokens": (r'delimiter = "|~|"; row_end = "{end}\r\n"; quote = "";',
                    'id|~|name|~|qty{end}\r\n1|~|Zoë|~|10{end}\r\n2|~|a "b", c|~|{end}\r\n'),
    "other_quote": ("quote = \"'\";", "id,name,qty\n1,'Zoë',10\n2,'a \"b\", c',\n"),
    "escaped": (r'escape = "\\";', 'id,name,qty\n1,Zoë,10\n2,"a \\"b\\", c",\n'),
    "headerless": ("header = false;", '1;Zoë;10\n2;a "b", c;\n'),
    "skipped": ("header = false; skip_rows = 2;", '0,title,0\n\n1\tZoë\t10\n2\ta "b", c\t\n'),
    "positions": ("""header = false; columns = ({ name = "id"; position = 4; },
                     { name = "name"; position = 1; }, { name = "qty"; position = 3; });""",
                  'Zoë|x|10|1|x\na "b", c|x||2|x\n'),
    "fixed_width": (f"header = false; {SPANS}", '01Zoë      010\r\n02a "b", c    \r\n'),
    "ragged_right": (SPANS, 'IdName     Qty\n 1Zoë      10\n 2a "b", c\n'),
    "no_row_ends": (f'header = false; row_end = ""; {SPANS}', '01Zoë      01002a "b", c    '),
    "code_page": ('encoding = "WINDOWS-1252";', QUOTED.encode("cp1252")),
    "ebcdic": ('encoding = "IBM037";', QUOTED.encode("cp037")),
    "unicode": ('encoding = "UTF-16";', QUOTED.encode("utf-16")),
    "counted": (r'footer = "^TRAILER,(\\d+)";', QUOTED + "TRAILER,0002\r\n"),
}


def test_flat_file_settings_give_the_same_rows(site):
    site.configure(feeds=[site.feed(name, name, settings) for name, (settings, _) in FILES.items()])
    for name, (_, content) in FILES.items():
        site.sql(f"CREATE TABLE {name} (id int, name text, qty int)")
        site.drop("a.txt", content, site.root / name / "incoming")
    assert site.run_once().returncode == 0
    assert {name: site.rows(name) for name in FILES} == dict.fromkeys(FILES, ROWS)


def test_a_wrong_or_missing_footer_loads_nothing(site):
    site.sql("CREATE TABLE t (id int, name text, qty int)")
    site.configure(FILES["counted"][0])
    site.drop("miscounted.csv", QUOTED + "TRAILER,3\r\n")
    site.drop("cut.csv", QUOTED)
    assert site.run_once().returncode == 1
    reasons = {row.file_name: row.reason for row in site.statuses()}
    assert "counts 3 rows, but the file has 2" in reasons["miscounted.csv"]
    assert "`footer`" in reasons["cut.csv"]
    assert site.rows() == []


def write(fields):
    out = io.StringIO()
    csv.writer(out).writerow(fields)
    return out.getvalue().removesuffix("\r\n")


def damage(row, column, kind):
    fields = [write([field]) if field else "" for field in row]
    if kind == "missing":
        fields[column - 1:column + 1] = [fields[column - 1] + fields[column]]
    else:
        fields[column] = kind + fields[column]
    return ",".join(fields)


def test_a_damaged_row_costs_only_itself(site):
    chance = random.Random(4)
    texts = ["plain", "Smith, Ann", 'say "hi"', "two\nlines", "High St, 4\nLeeds", None]
    rows = [(str(100 + n), *chance.choices(texts, k=3)) for n in range(80)]
    site.sql("CREATE TABLE t (id text, a text, b text, c text, file text)")
    site.configure('max_rejects = 3; dedupe = "name";'
                   'columns = ({ name = "file"; meta = "file_name"; });')
    damaged = {}
    for n, row in enumerate(rows):
        lines = [write(each) for each in rows]
        lines[n] = damage(row, chance.randint(1, 3), ["missing", ",", '"'][n % 3])
        damaged[f"{n}.csv"] = (n, lines[n])
        site.drop(f"{n}.csv", "id,a,b,c\n" + "\n".join(lines) + "\n")
    assert site.run_once().returncode == 0

    loaded = site.rows()
    rejects = {reject.file_id: reject for reject in site.rejects()}
    for status in site.statuses():
        n, text = damaged.pop(status.file_name)
        own = [row[:-1] for row in loaded if row[-1] == status.file_name]
        assert own == rows[:n] + rows[n + 1:]
        line = 2 + sum(write(row).count("\n") + 1 for row in rows[:n])
        assert (rejects[status.id].line, rejects[status.id].raw) == (line, text)
    assert not damaged
