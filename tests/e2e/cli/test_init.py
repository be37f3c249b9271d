"""pgchute init: what it prints loads the sample, unchanged."""

import gzip
import json
import re
import subprocess
import zipfile
from datetime import date

import pytest

from harness import BINARY, gnupg


def init(*arguments):
    return subprocess.run([BINARY, "init", *arguments], capture_output=True, encoding="utf-8",
                          timeout=120)


def adopt(site, sample, *options):
    """Creates the table, installs the feed and drops the sample. Returns the SQL and the feed."""
    sql, feed = (init(part, *options, sample) for part in ("--sql", "--conf"))
    assert sql.returncode == feed.returncode == 0, sql.stderr
    site.sql(sql.stdout)
    name = re.search(r'^    name = "(.*)";', feed.stdout, re.MULTILINE)[1]
    (site.root / "conf.d").mkdir(exist_ok=True)
    (site.root / f"conf.d/{name}.conf").write_text(
        feed.stdout.replace("/var/lib/pgchute", str(site.root)), encoding="utf-8")
    site.drop(sample.name, sample.read_bytes(), site.root / name / "incoming")
    return sql.stdout, feed.stdout


def load_samples(site, count):
    site.sql("CREATE TABLE t (unused int)")
    assert site.run_once().returncode == 0
    statuses = site.statuses()
    assert [row.status for row in statuses] == ["loaded"] * count
    return statuses


def sample_of(folder, content, name="sample.csv"):
    (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
    return folder / name


def types_of(site, table):
    return dict(site.sql("SELECT attname, atttypid::regtype::text FROM pg_attribute"
                         " WHERE attrelid = %s::regclass AND attnum > 0", table))


def test_every_real_file_with_a_header_loads(site, corpus):
    cases = json.loads((corpus / "cases.json").read_text(encoding="utf-8"))
    cases = [case for case in cases if case["status"] == "loaded"
             and not re.search("header = false|footer", case["settings"])]
    for case in cases:
        encoding = re.search('encoding = "(.*?)"', case["settings"])
        adopt(site, corpus / case["file"], *(["--encoding", encoding[1]] if encoding else []))
    spectrum = list((corpus / "csv-spectrum/csvs").glob("*.csv"))
    for path in spectrum:
        adopt(site, path)
    loaded = {row.file_name: row.rows_loaded for row in load_samples(site, len(cases + spectrum))}
    for case in cases:
        assert loaded[case["file"]] == int(case["expected"].split("|")[0]), case["file"]


COLUMNS = {
    "whole": ("1", "-20", "bigint"),
    "price": ("12.00", "7", "numeric"),
    "money": ("$1,234.50", "(3.10)", "numeric"),
    "huge": ("1", "123456789012345678901234", "numeric"),
    "gaps": ("NA", "5", "bigint"),
    "zip": ("12345", "01234", "text"),
    "phone": ("+441134960000", "+14155550100", "text"),
    "region": ("NA", "EU", "text"),
    "paid": ("Y", "N", "boolean"),
    "sex": ("F", "F", "text"),
    "day": ("01/02/2024", "13/02/2024", "date"),
    "us_day": ("02/13/2024", "01/02/2024", "text"),
    "seen": ("2024-01-05", "2024-01-05 10:00", "timestamp without time zone"),
    "sent": ("2024-01-05T10:00:00Z", "2024-01-05 10:00+02", "timestamp with time zone"),
    "clock": ("09:30", "17:00:01", "time without time zone"),
    "guid": ("694215b7-08f7-4c0d-acb1-d734ba44c0c8", "", "uuid"),
    "mixed": ("5", "five", "text"),
    "dashes": ("-", "-", "text"),
    "unused": ("", "", "text"),
}


def test_types_are_roomy_and_identifiers_stay_text(site, tmp_path):
    rows = [",".join(f'"{values[n]}"' for values in COLUMNS.values()) for n in (0, 1)]
    adopt(site, sample_of(tmp_path, "\n".join([",".join(COLUMNS), *rows])))
    status, = load_samples(site, 1)
    assert types_of(site, "sample") == {"file_id": "bigint",
                                        **{name: each[2] for name, each in COLUMNS.items()}}
    assert site.sql("SELECT day, zip, region, gaps, file_id FROM sample WHERE whole = 1") == [
        (date(2024, 2, 1), "12345", "NA", None, status.id)]


def test_awkward_headers_each_get_their_own_field(site, tmp_path):
    headers = ["", "Order", "order", "select", "xmin", "File ID", "#", "%", "column 1", "2024",
               "x" * 70 + "a", "x" * 70 + "b", "é" * 40, "Größe", "İl", "名前", "two\nlines",
               'a"); DROP TABLE t; --', "\x1b[31mred\\", "@include", "*/ /*", ""]
    header = ",".join('"' + name.replace('"', '""') + '"' for name in headers)
    values = tuple(range(len(headers)))
    sample = sample_of(tmp_path, f"{header}\n{','.join(map(str, values))}\n", '1 "é\n\x1b.[dat')
    printed = "".join(adopt(site, sample))
    status, = load_samples(site, 1)
    assert site.rows('"1_é"') == [(*values, status.id)]
    assert not re.search("[\x00-\x09\x0b-\x1f]", printed)


def test_an_ambiguous_sample_stays_text_and_says_so(site, tmp_path):
    sample = sample_of(tmp_path, "day;amount\n01/02/2024;1.234\n")
    for printed in adopt(site, sample):
        assert re.search("(--|#).*01/02/2024.*date_order", printed)
        assert re.search("(--|#).*1.234.*decimal_mark", printed)
    adopt(site, sample, "--name", "told", "--date-order", "mdy", "--decimal-mark", ",")
    load_samples(site, 2)
    assert site.rows("sample")[0][:2] == ("01/02/2024", "1.234")
    assert site.rows("told")[0][:2] == (date(2024, 1, 2), 1234)


SAMPLES = {
    "order.csv": ("Report\n\na,b,\n1,x,\n", []),
    "packed.csv.gz": (gzip.compress(b"a\tb\n1\tx\n"), []),
    "bare": ("1|x\n", ["--no-header"]),
    "tokens.txt": ("a::b~\r\n1::'x'~\r\n", ["--delimiter=::", r"--row-end=~\r\n", "--quote='"]),
    "skipped.csv": ('7,y\na,b\n1,"x"\nRows: 1\n', ["--skip-rows=1", r"--footer=^Rows: (\d+)",
                                                   "--escape=\\"]),
    "wide.csv": ("a,b\n1,x\n".encode("utf-16"), ["--encoding", "UTF-16"]),
}


def test_two_digit_years_are_read_as_the_loader_reads_them(site, tmp_path):
    adopt(site, sample_of(tmp_path, "id;day\n1;31.01.24\n2;05.02.24\n"))
    load_samples(site, 1)
    assert site.sql("SELECT day FROM sample") == [(date(2024, 1, 31),), (date(2024, 2, 5),)]


def test_reading_options_become_settings(site, tmp_path):
    for name, (content, options) in SAMPLES.items():
        adopt(site, sample_of(tmp_path, content, name), *options)
    for status in load_samples(site, len(SAMPLES)):
        assert site.rows(f'"{status.feed}"') == [(1, "x", status.id)]


def test_without_a_choice_it_prints_the_table_and_the_feed(tmp_path):
    sample = sample_of(tmp_path, "5,x\n6,y\n")
    printed = init(sample).stdout
    assert printed == init("--sql", sample).stdout + "\n" + init("--conf", sample).stdout
    assert "--no-header" in printed


@pytest.mark.parametrize("content, options, status, cause", [
    ("", [], 1, "empty"),
    ("a,b\n1,x\n2\n3,z\n", [], 1, "line 3"),
    ("a,b\nx,1\nTotal,1\n", [], 1, "footer"),
    (b"a,b\n1,\xe9\n", [], 1, "--encoding"),
    (b"%PDF-1.4", [], 1, "PDF"),
    (",".join(f"c{n}" for n in range(1600)), [], 1, "1600 fields"),
    ("a,b\n", ["--encoding", "nonesuch"], 2, "nonesuch"),
    ("a,b\n", ["--delimiter", '"'], 2, "--delimiter"),
    ("a,b\n", ["--footer", "("], 2, "--footer"),
    ("a,b\n", ["--date-order", "dym"], 2, "--date-order"),
], ids=lambda value: str(value)[:12])
def test_a_sample_that_would_not_load_prints_nothing(tmp_path, content, options, status, cause):
    result = init(*options, sample_of(tmp_path, content))
    assert (result.returncode, result.stdout) == (status, "")
    assert cause in result.stderr


def test_set_gives_any_setting_and_it_is_written_into_the_feed(site, tmp_path):
    sample = sample_of(tmp_path, "Id;Preis;Ort;Tag\n1;k.A.;é;01/02/2024\n2;NA\n3;1,5;b;NA\n"
                       .encode("latin-1"))
    settings = ["encoding=ISO-8859-1", "delimiter=;", 'null_values = ["k.A."];', "max_rejects = 1",
                "date_order = dmy", 'columns = ({ name = "ort"; sql = "upper(value)"; })']
    _, feed = adopt(site, sample, *(f"--set={setting}" for setting in settings))
    status, = load_samples(site, 1)
    assert "    max_rejects = 1;\n" in feed
    assert site.rows("sample") == [(1, None, "É", date(2024, 2, 1), status.id),
                                   (3, 1.5, "B", None, status.id)]


@pytest.mark.parametrize("setting, cause", [
    ("encodin = UTF-8", '--set: unknown setting "encodin"; did you mean "encoding"?'),
    ("mode", "--set takes a name and a value"),
    ("header = maybe", "--set: header must be"),
    ('key = ["a"', "syntax error"),
    ('mode = "upsert"; }, { name = "other"', "followed by more"),
    ('key = "a"', "--set: key means nothing without"),
    ('columns = ({ name = "a"; start = 1; width = 1; })', "fixed-width")])
def test_a_mistake_in_set_is_named(tmp_path, setting, cause):
    result = init("--set", setting, sample_of(tmp_path, "a,b\n1,2\n"))
    assert (result.returncode, result.stdout) == (2, "") and cause in result.stderr


def test_an_encrypted_sample_is_decrypted_and_converted(site, tmp_path):
    gnupg.install_keys(site)
    sample = sample_of(tmp_path, gnupg.encrypt("a#b\n1#x\n"), "pay.dat.gpg")
    assert "decrypt_key" in init(sample).stderr
    _, feed = adopt(site, sample, f"--set=decrypt_key={site.root}/us.key",
                    '--set=convert = ["tr", "#", ","]')
    status, = load_samples(site, 1)
    assert 'match = "*.dat";' in feed and site.rows("pay") == [(1, "x", status.id)]


def test_a_zip_gets_a_table_for_each_kind_of_file(site, tmp_path):
    with zipfile.ZipFile(tmp_path / "nightly.zip", "w") as archive:
        archive.writestr("README.txt", "Hello, here are the files.")
        archive.writestr("out/orders_2024-01-05.csv", "id;amount\n1;2,50\n")
        archive.writestr("out/orders_2024-01-06.csv", "amount;id\n3,75;2\n")
        archive.writestr("out/orders_lines_20240105.csv", "Order,Day\n1,25/01/2024\n")
        archive.writestr("shops.json", '[{"name": "North"}]')
    _, feed = adopt(site, tmp_path / "nightly.zip")
    load_samples(site, 1)

    assert 'match = "*.zip"' in feed
    assert site.psql("SELECT id, amount FROM orders ORDER BY 1") == "1|2.50\n2|3.75"
    assert site.psql('SELECT "order", day FROM orders_lines') == "1|2024-01-25"
    assert site.psql("SELECT name FROM shops") == "North"


ROWS = "1,Ann\n2,Bo\n"


@pytest.mark.parametrize("content", [
    "-----,-----\nid,name\n" + ROWS,
    "==========\nid,name\n==========\n" + ROWS,
    "This report is confidential, and is meant only for you\nid,name\n" + ROWS,
    "Prices may change, and often do, without notice to you.\nid,name\n" + ROWS,
    "|----|------|\n| id | name |\n|----|------|\n|  1 | Ann  |\n|  2 | Bo   |\n"])
def test_a_line_of_dashes_or_a_disclaimer_is_no_header(site, tmp_path, content):
    adopt(site, sample_of(tmp_path, content))
    load_samples(site, 1)

    assert site.sql("SELECT id, name FROM sample ORDER BY 1") == [(1, "Ann"), (2, "Bo")]


@pytest.mark.parametrize("content", [
    "id   name\n1    Ann\n", "id~name\n1~Ann\n", "id name town\n1 Ann Oslo\n", "------\n",
    "0001Ann Smith 1250\n0002Bo 0075\n", "<html>\n<p>Hello</p>\n", '{"a": 1}\n{"a": 2}\n',
    "items:\n  - id: 1\n",
    "Dear Ann,\n\nhere is the file, as promised.\nIt has three rows, I think.\n"])
def test_text_that_is_not_delimited_gets_no_table(tmp_path, content):
    result = init(sample_of(tmp_path, content))

    assert (result.returncode, result.stdout) == (1, "")
    assert "`delimiter`" in result.stderr or "`skip_rows`" in result.stderr


def test_sql_statements_get_no_table(tmp_path):
    result = init(sample_of(tmp_path, "INSERT INTO t VALUES (1,'a');\n" * 3))

    assert (result.returncode, result.stdout) == (1, "")
    assert "SQL statements" in result.stderr


@pytest.mark.parametrize("header", [
    "Insert into catalogue,name", "Customer full name",
    "How likely are you to recommend us?", "2nd address",
    "date of birth,place of birth,name of father,name of mother"])
def test_a_wordy_header_is_still_one(tmp_path, header):
    row = ",".join(["Ann Smith"] * len(header.split(",")))
    result = init(sample_of(tmp_path, f"{header}\n{row}\n{row}\n"))

    assert "2 rows below a header on line 1" in result.stdout, result.stderr


def test_json_and_xml_samples(site):
    samples = {
        "api.json": '{"links": [{"a": 1}], "data": [{"id": 1, "price": 1.500, "zip": "007", '
                    '"at": {"day": "2024-01-31"}, "tags": ["x"], "ok": true}, '
                    '{"id": 2, "2024": 5}]}',
        "events.ndjson": '{"n": 1}\n{"n": 2, "a": {"b": "x"}, "a_b": "y"}\n',
        "books.xml": '<shelf><book id="1"><id>a</id><tag>x</tag><tag>y</tag></book>'
                     '<book id="2"><Amt Ccy="EUR">5</Amt></book></shelf>'}
    (sql, feed), _, (_, xml_feed) = (adopt(site, site.drop(name, content, site.root))
                                     for name, content in samples.items())
    assert re.findall(r'^ +"(\w+)" (\w+)', sql, re.MULTILINE) == [
        ("id", "bigint"), ("price", "numeric"), ("zip", "text"), ("at_day", "date"),
        ("tags", "jsonb"), ("ok", "boolean"), ("2024", "bigint"), ("file_id", "bigint")]
    assert 'match = "*.json";' in feed and 'records = "data";' in feed
    assert "decimal_mark" not in feed and 'records = "shelf/book";' in xml_feed

    load_samples(site, 3)
    assert [row[:-1] for row in site.rows("events")] == [(1, None, None), (2, "x", "y")]
    assert [row[:-1] for row in site.rows("books")] == [(1, "a", ["x", "y"], None, None),
                                                        (2, None, None, 5, "EUR")]


def test_a_time_that_names_its_zone_keeps_it(site, tmp_path):
    adopt(site, sample_of(tmp_path, "a,b\n2024-01-05 10:00 Europe/Paris,2024-01-05 10:00 PST\n"))
    load_samples(site, 1)

    assert site.psql("SELECT a, b FROM sample") == "2024-01-05 09:00:00+00|2024-01-05 18:00:00+00"
