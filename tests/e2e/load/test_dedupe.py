"""Files that come again."""

import gzip
import hashlib
import json

import pytest

from harness import wait_for

pytestmark = pytest.mark.servers

FILE_ID = 'columns = ({name = "file_id"; meta = "file_id";});'


def numbers(start, stop):
    return "a\n" + "".join(f"{number}\n" for number in range(start, stop))


@pytest.fixture(autouse=True)
def table(site):
    site.sql("CREATE TABLE t (a int, file_id bigint DEFAULT 0)")


def loaded(site):
    return [row[0] for row in site.rows()]


@pytest.mark.parametrize("rows", [3, 40_000, 400_000])
def test_the_same_bytes_load_once_under_any_name(site, rows):
    content = numbers(0, rows)
    first = site.load(content, name="a.csv")
    assert first.sha256 == hashlib.sha256(content.encode()).hexdigest()
    assert first.size_bytes == len(content)
    for name in ["A.CSV", "b.csv"]:
        again = site.load(content, name=name)
        assert (again.status, again.duplicate_of) == ("duplicate", first.id)
        assert "a.csv" in (site.folder / "rejected" / f"{name}.reason.txt").read_text()
    assert site.value("SELECT count(*) FROM t") == rows


def test_large_files_that_differ_only_in_the_middle_both_load(site):
    content = numbers(1_000_000, 1_400_000)
    site.load(content)
    assert site.load(content.replace("1200000", "7777777")).status == "loaded"


def test_other_bytes_under_a_known_name_are_a_conflict(site):
    first = site.load("a\n1\n", name="März.csv")
    site.drop("MÄRZ.csv", "a\n2\n")
    assert site.run_once().returncode == 1
    second = site.statuses()[-1]
    assert (second.status, second.duplicate_of) == ("conflict", first.id)
    assert "resend" in second.reason and "dedupe" in second.reason
    assert loaded(site) == [1]


@pytest.mark.parametrize("dedupe, statuses", [("name", ["loaded", "duplicate", "loaded"]),
                                              ("content", ["loaded", "loaded", "duplicate"])])
def test_dedupe_can_go_by_name_or_content_alone(site, dedupe, statuses):
    site.configure(f'dedupe = "{dedupe}";')
    deliveries = [("a.csv", "a\n1\n"), ("a.csv", "a\n2\n"), ("b.csv", "a\n1\n")]
    assert [site.load(text, name=name).status for name, text in deliveries] == statuses


def test_a_failed_file_does_not_count(site):
    site.load("a\nx\n", name="a.csv")
    assert site.load("a\n1\n", name="a.csv").status == "loaded"


def test_each_feed_has_its_own_past(site):
    site.configure(feeds=[site.feed("f"), site.feed("g")])
    site.drop("a.csv", "a\n1\n")
    site.drop("a.csv", "a\n1\n", incoming=site.root / "g" / "incoming")
    site.run_once()
    assert loaded(site) == [1, 1]


def test_files_without_rows_are_not_copies_of_each_other(site):
    statuses = [site.load("a\n", name=name).status for name in ["mon.csv", "tue.csv", "mon.csv"]]
    assert statuses == ["loaded", "loaded", "duplicate"]


def test_the_same_bytes_load_again_where_the_name_gives_other_values(site):
    site.configure(r'columns = ({name = "file_id"; from_name = "(\\d+)";});')
    statuses = [site.load("a\n1\n", name=name).status for name in ["5.csv", "6.csv", "copy 5.csv"]]
    assert statuses == ["loaded", "loaded", "duplicate"]


def test_copies_in_one_batch_load_once(site):
    for number in range(30):
        site.drop(f"{number}.csv", numbers(number % 3, 4))
    site.run_once()
    assert loaded(site) == [0, 1, 1, 2, 2, 2, 3, 3, 3]


@pytest.mark.parametrize("encoding, start", [("UTF-8", "a\n1\n2\n"), ("UTF-8", "a\n1\n2"),
                                             ("UTF-16", "a\n1\n2\n")])
def test_a_grown_file_adds_only_its_new_rows(site, encoding, start):
    site.configure(f'encoding = "{encoding}";')
    site.load(start.encode(encoding), name="log.csv")
    site.load("a\n1\n2\n3\n".encode(encoding), name="log.csv")
    status = site.load("a\n1\n2\n3\n4\n5\n".encode(encoding), name="log.csv")
    assert (status.rows_read, status.rows_loaded, status.rows_duplicate) == (5, 2, 3)
    assert site.load(start.encode(encoding), name="log.csv").status == "duplicate"
    assert loaded(site) == [1, 2, 3, 4, 5]


def test_an_empty_upload_can_be_sent_again_in_full(site):
    site.load("", name="a.csv")
    assert site.load("a\n1\n", name="a.csv").rows_loaded == 1


@pytest.mark.parametrize("dedupe", ["name_or_content", "content"])
def test_an_upload_cut_inside_a_row_is_a_conflict_that_names_it(site, dedupe):
    site.configure(f'dedupe = "{dedupe}";')
    site.load("a\n1\n23", name="a.csv")
    status = site.load("a\n1\n2345\n6\n", name="a.csv")
    assert status.status == "conflict" and "line 3" in status.reason
    assert loaded(site) == [1, 23]


def test_a_compressed_file_does_not_grow(site):
    first = gzip.compress(b"a\n1\n")
    site.load(first, name="a.csv.gz")
    assert site.load(first + gzip.compress(b"2\n"), name="a.csv.gz").status == "conflict"


def test_resend_swaps_out_every_earlier_part_of_that_name(site):
    site.configure(f'resend = "replace"; {FILE_ID}')
    site.load("a\n1\n", name="a.csv")
    site.load("a\n1\n2\n", name="a.csv")
    site.load("a\n9\n", name="b.csv")
    site.load("a\n3\n", name="a.csv")
    assert loaded(site) == [3, 9]
    assert [row.status for row in site.statuses()] == ["replaced", "replaced", "loaded", "loaded"]


@pytest.mark.parametrize("correction", ["a\n2\nx\n", "a\n"])
def test_a_bad_or_empty_correction_leaves_the_earlier_rows(site, correction):
    site.configure(f'resend = "replace"; {FILE_ID}')
    site.load("a\n1\n", name="a.csv")
    site.load(correction, name="a.csv")
    assert [row.status for row in site.statuses()] == ["loaded", "failed"]
    assert loaded(site) == [1]


@pytest.mark.parametrize("together", [False, True])
def test_a_snapshot_that_comes_back_takes_effect_again(site, together):
    site.configure('mode = "replace";')
    for name, value in [("1.csv", 1), ("2.csv", 2), ("3.csv", 1), ("4.csv", 1)]:
        site.drop(name, f"a\n{value}\n")
        if not together:
            site.run_once()
    site.run_once()
    assert [row.status for row in site.statuses()] == ["loaded", "loaded", "loaded", "duplicate"]
    assert loaded(site) == [1]


def test_each_commit_is_announced(site):
    site.sql("LISTEN pgchute")
    statuses = [site.load(text) for text in ["a\n1\n", "a\n1\n", "a\nx\n"]]
    wait_for(lambda: site.sql("SELECT 1") and len(site.connection.notifies) >= 3)
    assert [json.loads(notice.payload) for notice in site.connection.notifies] == [
        {"feed": "f", "id": row.id, "status": status}
        for row, status in zip(statuses, ["loaded", "duplicate", "failed"])]


def test_a_rewound_sequence_never_overwrites_a_status_row(site):
    first = site.load("a\n1\n")
    site.sql("ALTER SEQUENCE pgchute.file_id RESTART")
    site.drop("b.csv", "a\n2\n")
    result = site.run_once()
    assert result.returncode == 3 and "setval" in result.stderr
    assert site.statuses() == [first]


def test_the_start_of_a_grown_file_still_proves_its_date_order(site):
    site.sql("ALTER TABLE t ADD day date")
    site.load("a,day\n1,13/01/2024\n", name="log.csv")
    assert site.load("a,day\n1,13/01/2024\n2,02/14/2024\n", name="log.csv").status == "failed"


def test_by_content_a_file_continues_the_longest_earlier_one_that_it_begins_with(site):
    site.configure('dedupe = "content";')
    for content in ["a\n", "a\n1\n", "a\n1\n2\n", "a\n9\n", "a\n1\n2\n3\n"]:
        site.load(content, name="export.csv")
    assert loaded(site) == [1, 2, 3, 9]
