"""A rejects file that is mended and dropped adds to the delivery that it came from."""

import gzip
from pathlib import Path

import pytest

from harness.workbook import workbook

FILE_ID = 'columns = ({ name = "file_id"; meta = "file_id"; });'


@pytest.fixture(autouse=True)
def table(site):
    site.sql("CREATE TABLE t (a int, file_id bigint DEFAULT 0)")


def values(site):
    return [row[0] for row in site.rows()]


def mend(site, row, old, new):
    """Drops a copy of the file that lies beside the archived one."""
    path = Path(row.archive_path)
    name = path.name.removesuffix(".gz")
    rejects = path.with_name(f"{name}.rejected{Path(name).suffix}")
    return site.load(rejects.read_text().replace(old, new), rejects.name)


@pytest.mark.parametrize("name, content", [
    ("a.csv", "a\n1\n\"x\"\n"), ("A.csv.gz", gzip.compress(b"a\n1\n\"x\"\n")),
    ("a.json", '[{"a": 1}, {"a": "x"}]'), ("a.jsonl", '{"a": 1}\n{"a": "x"}\n'),
    ("a.xml", '<all><row a="1"/><row a="x"/></all>')], ids=lambda value: str(value)[:8])
def test_in_replace_it_adds_to_the_snapshot(site, name, content):
    site.configure('mode = "replace"; max_rejects = 1; match = "*";')
    origin = site.load(content, name)
    mended = mend(site, origin, '"x"', '"2"')
    assert mended.status == "loaded" and f"adds to file {origin.id}" in mended.notes
    assert mend(site, origin, '"x"', '"2"').status == "duplicate"
    assert mend(site, origin, '"x"', '"3"').status == "conflict"
    assert site.load(content, f"copy-{name}").status == "duplicate"
    assert values(site) == [1, 2]


def test_a_mended_workbook_adds_to_the_snapshot(site):
    site.configure('mode = "replace"; max_rejects = 1; match = "*";')
    site.load(workbook([["a"], [1], ["x"]]), "a.xlsx")
    [rejects] = set(site.names("processed")) - {"a.xlsx"}
    site.load(workbook([["a"], [2]]), rejects)
    assert values(site) == [1, 2]


def test_it_does_not_add_to_a_later_snapshot(site):
    site.configure('mode = "replace"; max_rejects = 1;')
    origin, _ = site.load("a\n1\nx\n", "a.csv"), site.load("a\n1\n2\n", "b.csv")
    mended = mend(site, origin, "x", "2")
    assert (mended.status, mended.duplicate_of) == ("conflict", origin.id)
    assert site.command("retry", "--force", mended.id).returncode == 0
    assert values(site) == [1, 2, 2]


def test_in_upsert_it_does_not_overwrite_a_later_files_row(site):
    site.sql("ALTER TABLE t ADD v int")
    site.configure('mode = "upsert"; key = "a"; max_rejects = 1;')
    assert mend(site, site.load("a,v\n1,x\n", "a.csv"), "x", "1").status == "loaded"
    origin, _ = site.load("a,v\n2,x\n", "b.csv"), site.load("a,v\n2,3\n", "c.csv")
    mended = mend(site, origin, "x", "2")
    assert mended.status == "conflict" and "newer rows" in mended.reason
    assert site.rows() == [(1, 0, 1), (2, 0, 3)]
    assert site.command("retry", "--force", mended.id).returncode == 0
    assert site.rows() == [(1, 0, 1), (2, 0, 2)]


def test_each_snapshot_of_one_name_can_have_the_same_row_mended(site):
    site.configure('mode = "replace"; dedupe = "content"; max_rejects = 1;')
    for first in 1, 2:
        assert mend(site, site.load(f"a\n{first}\nx\n", "a.csv"), "x", "9").status == "loaded"
        assert values(site) == [first, 9]


def test_a_snapshot_that_is_only_named_like_one_replaces(site):
    site.configure('mode = "replace";')
    site.load("a\n1\n", "claims.csv")
    site.load("a\n2\n", "claims.rejected.csv")
    assert values(site) == [2]


def test_it_goes_with_its_delivery_when_that_is_replaced_or_undone(site):
    site.configure(f'resend = "replace"; max_rejects = 2; {FILE_ID}')
    mend(site, mend(site, site.load("a\n1\nx\ny\n", "a.csv"), "x", "2"), "y", "3")
    assert values(site) == [1, 2, 3]
    correction = site.load("a\n4\nz\n", "a.csv")
    mend(site, correction, "z", "5")
    assert (values(site), correction.rows_deleted) == ([4, 5], 3)
    assert site.command("undo", correction.id).returncode == 0
    assert [row.status for row in site.statuses()] == ["replaced"] * 3 + ["undone"] * 2
    assert mend(site, correction, "z", "6").status == "conflict" and not values(site)


def test_in_unique_undo_heeds_later_files_that_count_on_the_mended_rows(site):
    site.configure(f'mode = "unique"; key = "a"; max_rejects = 1; {FILE_ID}')
    origin = site.load("a\nx\n", "a.csv")
    mend(site, origin, "x", "1")
    later = site.load("a\n1\n2\n", "b.csv")
    assert f"later file {later.id}" in site.command("undo", origin.id).stderr
    site.command("undo", later.id)
    assert "1 row deleted, counting 1 mended" in site.command("undo", origin.id).stdout


def test_from_name_reads_the_name_of_its_delivery(site):
    site.configure(r'max_rejects = 1; columns = ({name = "file_id"; from_name = "(\\d+).csv$"; });')
    mend(site, site.load("a\n1\nx\n", "day-7.csv"), "x", "2")
    assert site.rows() == [(1, 7), (2, 7)]


def test_a_before_sql_that_would_delete_its_delivery_fails_it(site):
    site.configure('max_rejects = 1; before_sql = "TRUNCATE t";')
    mended = mend(site, site.load("a\n1\nx\n", "a.csv"), "x", "2")
    assert (mended.failure_code, values(site)) == ("earlier_rows", [1])
