"""`pgchute history` and `pgchute show`."""

import json
import os
import re
from datetime import datetime

import pytest


def listed(site, *arguments, **options):
    result = site.command("history", "--json", *arguments, **options)
    assert result.returncode == 0
    return [file["file_name"] for file in json.loads(result.stdout)]


@pytest.fixture
def past(site):
    """Five files, a day apart from the 1st of March 2024, at noon UTC."""
    site.sql("CREATE TABLE t (a int)")
    site.configure(feeds=[site.feed(), site.feed("g")])
    for feed, name, content in [("f", "a_1.csv", "a\n1\n"), ("g", "ab1.csv", "a\n1\n"),
                                ("f", "bad.csv", "a\nx\n"), ("f", "A_1.CSV", "a\n1\n"),
                                ("g", "100%.csv", "a\n2\n")]:
        site.drop(name, content, site.root / feed / "incoming")
        site.run_once()
    site.sql("""UPDATE pgchute.file_load_status s SET finished_at = '2024-03-01 12:00Z'::timestamptz
                + interval '1 day' * (SELECT count(*) FROM pgchute.file_load_status
                                      WHERE id < s.id)""")
    return site


def test_each_filter_narrows_the_list(past):
    for arguments, names in [
            ("", "100%.csv A_1.CSV bad.csv ab1.csv a_1.csv"),
            ("--feed g", "100%.csv ab1.csv"),
            ("--status failed", "bad.csv"),
            ("--status loaded --feed f", "a_1.csv"),
            ("--name a_1.csv", "A_1.CSV a_1.csv"),
            ("--name a_1.csv --status duplicate", "A_1.CSV"),
            ("--name a_1.csv --feed g", ""),
            ("--name A_*", "A_1.CSV a_1.csv"),
            ("--name a?1.csv", "A_1.CSV ab1.csv a_1.csv"),
            ("--name *%*", "100%.csv"),
            ("--since 2024-03-04", "100%.csv A_1.CSV"),
            ("--since 2024-03-02T12:00 --until 2024-03-04T12:00:00Z", "bad.csv ab1.csv"),
            ("--since yesterday", ""),
            ("--until 2h --limit 2", "100%.csv A_1.CSV"),
            ("--until 1960-01-01", "")]:
        assert listed(past, *arguments.split(), env={"TZ": "UTC"}) == names.split(), arguments
    assert listed(past, "--since", "2024-03-05 20:00", env={"TZ": "Asia/Tokyo"}) == ["100%.csv"]
    assert listed(past, "--since", "2024-03-05 20:00", env={"TZ": "UTC"}) == []

    past.configure()
    assert listed(past, "--feed", "g") == ["100%.csv", "ab1.csv"]
    assert "--limit" in past.command("history", "--limit", 4).stderr
    assert past.command("history", "--limit", 5).stderr == ""


def test_a_wrong_argument_says_what_is_right(site):
    for arguments, hint in [("history --status done", "undone"), ("history --feed ff", "f"),
                            ("history --since 03/01/2024", "2024-03-01"),
                            ("history --limit -1", "0 for no limit"), ("show a.csv", "history"),
                            ("show 0", "history")]:
        result = site.command(*arguments.split())
        assert result.returncode == 2 and hint in result.stderr, arguments


def test_before_the_first_load_there_is_nothing_and_nothing_is_made(site):
    assert listed(site) == []
    assert "No files" in site.command("history").stdout
    result = site.command("show", 1)
    assert result.returncode == 1 and "there is no file 1" in result.stderr
    assert site.value("SELECT to_regnamespace('pgchute')") is None


def test_without_the_database_the_status_is_3(site):
    site.configure(database=f"host={site.root}")
    assert site.command("history").returncode == site.command("show", 1).returncode == 3


def test_json_has_the_status_row_and_the_rejected_rows(site):
    site.sql("CREATE TABLE t (a int)")
    site.configure("max_rejects = 2;")
    row = site.load("a\nx\n1\ny\n")
    shown = json.loads(site.command("show", row.id, "--json").stdout)
    assert shown.pop("rejected_rows") == [
        {key: getattr(reject, key)
         for key in ("table_name", "ordinal", "line", "place", "column_name", "reason", "raw")}
        for reject in site.rejects()]
    assert [shown] == json.loads(site.command("history", "--json").stdout)
    for key in ("started_at", "finished_at"):
        shown[key] = datetime.fromisoformat(shown[key].replace("Z", "+00:00"))
    assert shown == {key: getattr(row, key)
                     for key in (*row._fields[:17], "failure_code", "rows_skipped", "rows_deleted")}

    text = site.command("show", row.id, "--limit", 1).stdout
    assert "3 read, 1 loaded, 0 duplicate, 2 rejected" in text and row.archive_path in text
    assert re.search(r'(?m)^line 2  a +"x" .* x$', text)
    assert '"y"' not in text and "--limit 0" in text


def test_any_name_or_row_is_safe_on_a_terminal_and_keeps_the_columns_aligned(site):
    site.sql("CREATE TABLE t (a int)")
    names = ["plain.csv", "\x1b[2J\n\u202e%s.csv", os.fsdecode(b"\xff.csv"), "日本語.csv"]
    for name in names:
        site.drop(name, "a\n\x1b]0;x\x07\n")
    site.run_once()
    outputs = [site.command("history", *options, env={"LC_ALL": "C"}).stdout
               for options in ([], ["--json"])]
    outputs += [site.command("show", row.id).stdout for row in site.statuses()]
    assert not re.search("[\x00-\x09\x0b-\x1f\x7f-\x9f\u202e\ufffd]", "".join(outputs))
    lines = outputs[0].replace("日本語", "------").splitlines()
    assert {line.index("line 2") for line in lines[1:]} == {lines[0].index("REMARK")}
    for name in names:
        assert len(listed(site, "--name", name)) == len(listed(site, "--name", name + "*")) == 1
