"""`convert`."""

import datetime
import io
import json
from decimal import Decimal
from pathlib import Path

import pytest
import xlwt

from harness import wait_for
from harness.gnupg import DECRYPT, encrypt, install_keys
from manual import first_settings
from running import keys, wait_for_feed

HASHES_TO_COMMAS = 'convert = ["tr", "#", ","];'


def shell(script):
    return f"convert = {json.dumps(['sh', '-c', script])};"


@pytest.fixture(autouse=True)
def table(site):
    site.sql("CREATE TABLE t (k int, v text)")


def old_workbook(rows):
    book, saved = xlwt.Workbook(encoding="utf-8"), io.BytesIO()
    sheet = book.add_sheet("Sales")
    date_style = xlwt.easyxf(num_format_str="M/D/YY")
    for number, row in enumerate(rows):
        for column, value in enumerate(row):
            style = [date_style] if isinstance(value, datetime.date) else []
            sheet.write(number, column, value, *style)
    book.save(saved)
    return saved.getvalue()


def test_the_documented_converter_loads_an_old_workbook(site):
    site.sql("CREATE TABLE sales (id bigint, name text, amount numeric, day date, code text)")
    site.configure(feeds=[site.feed(table="sales", settings=first_settings("docs/converting.md"))])
    day = datetime.date(2024, 3, 1)
    book = old_workbook([("Id", "Name", "Amount", "Day", "Code"),
                         (123456789012, 'Zoë "Z", Łódź', 1234567.89, day, "007")])
    row = site.load(book, "march.xls")
    assert site.rows("sales") == [
        (123456789012, 'Zoë "Z", Łódź', Decimal("1234567.89"), day, "007")]
    assert Path(row.archive_path).read_bytes() == book
    assert "in2csv exited with status 1" in site.load(book[:700], "cut.xls").reason


def test_arguments_and_names_reach_no_shell(site):
    site.configure(r'convert = ["printf", "k,v\\n1,%s\\n", "$(touch made) *; \"a\""];')
    site.drop("$(touch made).csv", "")
    site.run_once(cwd=site.root)
    assert site.rows() == [(1, '$(touch made) *; "a"')] and not (site.root / "made").exists()


@pytest.mark.parametrize("settings, code, words", [
    (shell("printf 'k,v\\n1,x\\n'; echo first >&2; echo no such sheet >&2; exit 4"), "converter",
     "sh exited with status 4: first no such sheet"),
    (shell("printf 'k,v\\n1,x\\n'; kill -SEGV $$"), "converter", "signal 11"),
    (shell("sleep 600") + 'convert_timeout = "100ms";', "converter", "within 0.1 s"),
    ('convert = ["yes", "1,x"]; max_file = "1M";', "too_large", "once converted")])
def test_a_program_that_goes_wrong_fails_the_file(site, settings, code, words):
    site.configure(settings)
    row = site.load("anything\n")
    assert (row.status, row.failure_code) == ("failed", code) and words in row.reason
    assert site.rows() == []


def test_a_program_that_cannot_start_pauses_the_feed_until_it_can(site):
    site.configure('convert = ["./mine"];')
    result = site.command("check")
    assert result.returncode == 3 and f"cannot start {site.root}/mine" in result.stderr
    program = site.root / "mine"
    program.write_text("#!/no/such/shell\n")
    program.chmod(0o755)
    site.drop("a.csv", "k#v\n1#x\n")
    assert site.run_once().returncode == 3 and site.statuses() == []

    daemon = site.start()
    wait_for_feed(site, state="paused")
    program.write_text("#!/bin/sh\ntr '#' ,\n")
    daemon.reload()
    assert site.wait_for_files(1)[0].status == "loaded"


def test_stopping_ends_the_program_and_fails_no_file(site):
    site.configure(shell(f"echo $$ > {site.root}/draft; mv {site.root}/draft {site.root}/pid; "
                         "exec sleep 600"))
    site.drop("a.csv", "k#v\n1#x\n")
    daemon = site.start()
    wait_for((site.root / "pid").exists)
    assert daemon.stop() == 0 and site.statuses() == []
    assert not Path("/proc", (site.root / "pid").read_text().strip()).exists()
    site.configure(HASHES_TO_COMMAS)
    site.run_once()
    assert keys(site) == [1]


def test_a_file_is_known_by_what_went_in_and_never_grows(site):
    site.configure(shell("echo k,v; sed \"s/$/,$(date +%N)/\""))
    site.load("1\n", "a.csv")
    assert site.load("1\n", "b.csv").status == "duplicate"
    assert site.load("1\n2\n", "a.csv").status == "conflict"
    assert keys(site) == [1]


def test_the_output_says_what_format_it_has_and_not_the_name(site):
    site.configure('match = "*"; convert = ["cat"];')
    for name, content in {"a.json": "k,v\n1,x\n", "b.edi": '{"k": 2, "v": "x"}\n',
                          "c.csv": '[\n {"k": 3, "v": "x"}]', "d.xml": "[k],[v]\n4,x\n",
                          "e.dat": "<r><t><k>5</k><v>x</v></t><t><k>6</k><v>x</v></t></r>"}.items():
        site.drop(name, content)
    site.run_once()
    assert keys(site) == [1, 2, 3, 4, 5, 6]


def test_rejected_lines_are_mended_and_dropped_without_being_converted_again(site):
    site.configure(shell("echo k,v; sed 's/$/,x/'") + 'match = "*.dat"; max_rejects = 1;')
    site.load("1\ntwo\n", "a.dat")
    _, rejects = site.files("processed")
    assert (rejects.name, rejects.read_text()) == ("a.dat.rejected.csv", "k,v\ntwo,x\n")
    assert site.load("k,v\n2,x\n", rejects.name).status == "loaded"
    assert site.rows() == [(1, "x"), (2, "x")]


def test_mended_lines_go_to_their_own_table_alone(site):
    site.sql("CREATE TABLE u (k text)")
    site.configure("""convert = ["cat"]; match = "*.dat"; max_rejects = 1;
                      tables = ({ table = "t"; }, { table = "u"; });""")
    site.load('[{"k": "two", "v": "x"}]', "a.dat")
    assert site.names("processed") == ["a.dat", "a.dat.t.rejected.json"]
    site.load('[{"k": 2, "v": "x"}]', "a.dat.t.rejected.json")
    assert (site.rows(), site.rows("u")) == ([(2, "x")], [("two",)])


def test_it_gets_the_plaintext_and_serves_check_retry_and_undo(site):
    site.sql("ALTER TABLE t ADD file_id bigint")
    install_keys(site)
    settings = DECRYPT + 'columns = ({ name = "file_id"; meta = "file_id"; });'
    site.configure(settings + 'convert = ["false"];')
    row = site.load(encrypt("k#v\n1#x\n"), "a.csv.gpg")
    site.configure(settings + HASHES_TO_COMMAS)
    assert "would load 1 of its 1 rows" in site.command("check", row.archive_path).stdout
    for command, expected in ("retry", [1]), ("undo", []):
        assert site.command(command, row.id).returncode == 0 and keys(site) == expected
