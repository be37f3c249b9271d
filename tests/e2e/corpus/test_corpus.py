"""Files that other people's systems wrote, from the folder in PGCHUTE_CORPUS."""

import gzip
import json
import os
from pathlib import Path

import pytest


def each_of(name):
    """Runs a test for each entry of one of the corpus's lists, and skips it without a corpus."""
    folder = os.environ.get("PGCHUTE_CORPUS")
    entries = json.loads(Path(folder, name).read_text(encoding="utf-8")) if folder else []
    return pytest.mark.parametrize("case", entries, ids=[
        f"{number:02}-{case.get('file') or case['about']}" for number, case in enumerate(entries)])


def assert_case_holds(site, folder, case):
    site.sql(case.get("setup") or f"CREATE TABLE t ({case['columns']})")
    site.configure(case["settings"])
    status = site.load((folder / case["file"]).read_bytes(), case["file"])

    assert status.status == case["status"], status.reason
    assert case.get("reason_names", "") in (status.reason or "")
    assert site.psql(case.get("query") or f"SELECT {case['select']} FROM t") == case["expected"]


@each_of("cases.json")
def test_a_text_file_ends_as_its_case_says(site, corpus, case):
    assert_case_holds(site, corpus, case)


@each_of("formats/cases.json")
def test_a_file_of_another_format_ends_as_its_case_says(site, corpus, case):
    assert_case_holds(site, corpus / "formats", case)


def take_step(site, step):
    if "drop" in step:
        content = step["text"].encode(step.get("encoding", "utf-8"))
        site.load(gzip.compress(content) if step["drop"].endswith(".gz") else content, step["drop"])
    elif "sql" in step:
        site.sql(step["sql"])
    elif "settings" in step:
        site.configure(step["settings"])
    else:
        site.command(step["command"], site.statuses()[-1].id)


@each_of("pitfalls.json")
def test_a_story_ends_in_one_of_its_right_ways(site, case):
    site.sql(case["setup"])
    site.configure(case["settings"])
    for step in case["steps"]:
        take_step(site, step)

    last, rows = site.statuses()[-1], site.psql(case["query"])
    assert any(last.status in outcome["status"].split("|")
               and outcome.get("reason_names", "") in (last.reason or "")
               and rows == outcome["expected"]
               for outcome in case["outcomes"]), (last.status, last.reason, rows)


def test_csv_spectrum_loads_as_its_json_says(site, corpus):
    spectrum = corpus / "csv-spectrum"
    expected = {path.stem: json.loads(path.read_text(encoding="utf-8"))
                for path in (spectrum / "json").glob("*.json")}
    line = 'columns = ({ name = "source_line"; meta = "line"; });'
    site.configure(feeds=[site.feed(name, name, line) for name in expected])
    for name, rows in expected.items():
        columns = ", ".join(f'"{column}" text' for column in rows[0])
        site.sql(f'CREATE TABLE "{name}" (source_line int, {columns})')
        site.drop("a.csv", (spectrum / f"csvs/{name}.csv").read_bytes(),
                  site.root / name / "incoming")

    assert site.run_once().returncode == 0
    assert expected
    for name, rows in expected.items():
        assert [row[1:] for row in site.rows(f'"{name}"')] == [tuple(r.values()) for r in rows]
