"""Files that come again."""

import gzip
import hashlib
import io
import json
import lzma
import os
import zipfile
from pathlib import Path

import pytest

from harness import wait_for
from harness.inject import Injection
from harness.workbook import workbook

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


def zipped(text):
    archive = io.BytesIO()
    with zipfile.ZipFile(archive, "w", zipfile.ZIP_DEFLATED) as members:
        members.writestr("a.csv", text)
    return archive.getvalue()


GROWING = {
    "a.csv": lambda count: numbers(0, count),
    "a.csv.gz": lambda count: gzip.compress(numbers(0, count).encode()),
    "a.csv.zip": lambda count: zipped(numbers(0, count)),
    "a.json": lambda count: json.dumps([{"a": number} for number in range(count)]),
    "a.xlsx": lambda count: workbook([["a"], *([number] for number in range(count))]),
    "footer.csv": lambda count: numbers(0, count) + f"END {count}\n",
}


@pytest.mark.parametrize("name", GROWING)
@pytest.mark.parametrize("settings, between", [
    ('dedupe = "content";', "duplicate"), (f'resend = "replace"; {FILE_ID}', "conflict")])
def test_sent_short_long_and_between_each_row_loads_once(site, name, settings, between):
    site.configure(f'match = "*"; {settings}' + r'footer = "^END (\\d+)";' * ("footer" in name))
    statuses = [site.load(GROWING[name](count), name).status for count in (2, 6, 4, 8)]
    assert statuses == ["loaded", "loaded", between, "loaded"]
    assert loaded(site) == list(range(8))


PACKERS = {"csv": str.encode, "gz": lambda text: gzip.compress(text.encode()),
           "xz": lambda text: lzma.compress(text.encode()), "zip": zipped}


def send_as(site, suffix, text):
    return site.load(PACKERS[suffix](text), "a.csv" if suffix == "csv" else f"A.csv.{suffix}")


@pytest.mark.parametrize("dedupe", ["name_or_content", "content"])
@pytest.mark.parametrize("first, second", [("csv", "gz"), ("gz", "csv"), ("xz", "gz"),
                                           ("zip", "csv")])
def test_each_row_loads_once_however_the_file_is_compressed(site, dedupe, first, second):
    site.configure(f'dedupe = "{dedupe}";')
    sent = [(first, 3), (second, 3), (second, 2), (second, 5), (first, 4), (first, 7), (second, 8)]
    rows = [send_as(site, suffix, numbers(0, count)) for suffix, count in sent]
    assert [row.rows_loaded for row in rows] == [3, 0, 0, 2, 0, 2, 1]
    assert {row.status for row in rows} == {"loaded", "duplicate"}
    assert loaded(site) == list(range(8))


@pytest.mark.parametrize("suffix", ["gz", "zst", "zstd", "bz2", "xz", "ZIP"])
def test_a_compressed_file_that_was_only_marked_counts_in_a_feed_of_plain_ones(site, suffix):
    site.load("a\n9\n", "b.csv")
    marked = site.drop(f"a.csv.{suffix}", gzip.compress(b"a\n1\n"), site.root)
    assert site.command("mark-loaded", "--feed", "f", marked).returncode == 0
    assert site.load("a\n1\n2\n", "a.csv").rows_loaded == 1


def test_other_rows_under_another_compression_are_another_file(site):
    sent = [("csv", "a\n1\n2\n3\n"), ("gz", "a\n1\n4\n"), ("xz", "a\n5\n"),
            ("gz", "a\n1\n4\n6\n")]
    assert [send_as(site, *file).rows_loaded for file in sent] == [3, 2, 1, 1]
    assert send_as(site, "xz", "a\n7\n").status == "conflict"


def test_by_name_another_compression_is_another_file(site):
    site.configure('dedupe = "name";')
    assert [send_as(site, suffix, "a\n1\n").rows_loaded for suffix in ("csv", "gz")] == [1, 1]


@pytest.mark.parametrize("suffix", ["csv", "gz"])
@pytest.mark.parametrize("resend, rows", [("reject", [1, 2, 3]), ("replace", [1, 3, 9])])
def test_a_correction_concerns_the_parts_in_every_compression(site, suffix, resend, rows):
    site.configure(f'resend = "{resend}"; {FILE_ID}')
    send_as(site, "csv", "a\n1\n")
    send_as(site, "gz", "a\n1\n2\n3\n")
    send_as(site, suffix, "a\n1\n9\n3\n")
    assert loaded(site) == rows


def test_a_rotated_file_is_a_conflict_where_its_new_rows_are_uncertain(site):
    first = send_as(site, "csv", "a\n1\n23")
    cut = send_as(site, "gz", "a\n1\n2345\n")
    assert cut.status == "conflict" and "cut short" in cut.reason
    Path(first.archive_path).unlink()
    assert "archived file is gone" in send_as(site, "gz", "a\n1\n23\n4\n").reason
    assert send_as(site, "gz", "a\n5\n").status == "loaded"
    assert loaded(site) == [1, 5, 23]


@pytest.mark.parametrize("rows", [2, 100_000])
def test_compressions_of_one_file_that_arrive_together_load_in_turn(site, rows):
    site.configure(top="workers = 4;")
    for count, (suffix, pack) in enumerate(PACKERS.items(), rows):
        site.drop("a.csv" if suffix == "csv" else f"a.csv.{suffix}", pack(numbers(0, count)))
    site.run_once()
    assert len(site.statuses()) == 4
    assert loaded(site) == list(range(rows + 3))


def test_a_file_is_in_doubt_if_only_its_name_in_another_compression_was_marked(site):
    site.command("mark-loaded", "--feed", "f", "--names", site.drop("list", "a.csv\n", site.root))
    assert "only that name was recorded" in send_as(site, "gz", "a\n1\n").reason
    assert site.load("a\n1\n", "a-2.csv").status == "loaded"


def send_log(site, name, text):
    return site.load(gzip.compress(text.encode()) if name.endswith(".gz") else text, name)


@pytest.mark.parametrize("log, rotated", [
    ("a.csv", "a.csv.1"), ("a.csv", "A.csv.1.gz"), ("a.csv", "a.1.csv"), ("a.csv.gz", "a_2.csv"),
    ("a.csv", "a-20270104.csv"), ("a.csv", "a.csv-2027-01-04.gz"), ("a", "a.1"),
    ("web-1.csv", "web-1-2027-01-04T10.00.csv"), ("web-1.csv", "web-1.1.csv")])
def test_a_rotated_log_adds_only_its_new_rows(site, log, rotated):
    site.configure('match = "*";')
    sent = [(log, 2), (log, 3), (rotated, 5)]
    assert [send_log(site, name, numbers(0, n)).rows_loaded for name, n in sent] == [2, 1, 2]


def test_each_row_loads_once_through_the_generations_of_a_log(site):
    site.configure('match = "*"; dedupe = "content";')
    sent = [("a.csv", 0, 2), ("a.csv", 10, 12), ("a.csv.1", 0, 4), ("a.csv", 0, 3),
            ("a.csv.2.gz", 0, 4), ("a.csv.1", 10, 13), ("a.csv", 20, 22), ("a.csv.2.gz", 10, 14),
            ("a.csv.1.gz", 20, 22)]
    rows = [send_log(site, name, numbers(start, stop)).rows_loaded for name, start, stop in sent]
    assert rows == [2, 2, 2, 0, 0, 1, 2, 1, 0]


@pytest.mark.parametrize("rows, first", [(2, []), (2, ["a.csv"]), (200_000, ["a.csv"])])
def test_rotations_of_a_log_that_arrive_together_load_in_turn(site, rows, first):
    site.configure(top="workers = 4;" if first else "workers = 1;")
    for count, name in enumerate(["a.csv", "a.1.csv", "a.2.csv", "a-20270104.csv"], rows):
        os.utime(site.drop(name, numbers(0, count)), (count, count))
        if name in first:
            site.run_once()
    site.run_once()
    assert len(site.statuses()) == 4
    assert loaded(site) == list(range(rows + 3))


def test_a_log_is_compared_with_its_compressed_rotation_before_it_is_archived(site):
    site.configure('match = "*";', top="workers = 1;")
    os.utime(site.drop("a.csv", numbers(0, 2)), (1, 1))
    site.drop("a.csv.1.gz", gzip.compress(numbers(0, 3).encode()))
    site.run_once()
    assert [row.rows_loaded for row in site.statuses()] == [2, 1]


@pytest.mark.parametrize("name", ["a.csv", "a.2.csv"])
def test_a_rotation_still_counts_when_its_log_is_undone_or_retried(site, name):
    site.configure(FILE_ID)
    log = site.load(numbers(0, 2), "a.csv")
    site.load(numbers(0, 3), "a.1.csv")
    site.command("undo", log.id)
    last = site.load(numbers(0, 4), name)
    assert last.status == "conflict" and f"file {log.id}, since undone" in last.reason
    assert [site.command("retry", row.id).returncode for row in (log, last)] == [0, 0]
    assert loaded(site) == [0, 1, 2, 3]


def test_a_rotation_keeps_its_rows_when_resend_replaces_the_log(site):
    site.configure(FILE_ID + 'resend = "replace";')
    for name, start, stop in ("a.csv", 0, 2), ("a-20270104.csv", 0, 3), ("a.csv", 3, 5):
        site.load(numbers(start, stop), name)
    assert loaded(site) == [0, 1, 2, 3, 4]


@pytest.mark.parametrize("settings, sent", [
    ("", {"a-1.csv": "123", "a-2.csv": "1234", "a-3.csv": "12"}),
    ("", {"a.csv": "123", "a-1.csv": "124", "a2.csv": "1234", "b-1.csv": "1235"}),
    ("", {"a.csv": "", "a-1.csv": "1", "a-2.csv": ""}),
    ('dedupe = "name";', {"a.csv": "12", "a-1.csv": "123"}),
    ('fields = ({ name = "n"; from_name = "(.*)"; });', {"a.csv": "12", "a-1.csv": "123"})])
def test_numbered_files_that_are_no_rotations_load_whole(site, settings, sent):
    site.configure(settings)
    for name, rows in sent.items():
        status = site.load("a\n" + "".join(f"{row}\n" for row in rows), name)
        assert (status.status, status.rows_loaded) == ("loaded", len(rows)), name


def test_a_marked_log_without_rows_is_the_start_of_no_numbered_file(site):
    site.command("mark-loaded", "--feed", "f", site.drop("a.csv", "a\n", site.root))
    assert site.load("a\n1\n", "a-1.csv").rows_loaded == 1


def test_a_log_that_has_gone_on_is_not_continued_from_its_middle(site):
    site.load("a\n1\n2\n", "a.csv")
    site.load("a\n1\n2\n3\n", "a.csv")
    assert site.load("a\n1\n2\n4\n", "a-1.csv").rows_loaded == 3


@pytest.mark.parametrize("log, cause", [("a\n1\n", "single row"), ("a\n1\n9\n", "is gone")])
def test_a_first_row_in_common_leaves_doubt_until_it_proves_usual(site, log, cause):
    path = Path(site.load(log, "a.csv").archive_path)
    if "gone" in cause:
        path.unlink()
    doubtful = site.load("a\n1\n2\n", "a-1.csv")
    assert doubtful.status == "conflict" and cause in doubtful.reason
    assert site.command("retry", "--force", doubtful.id).returncode == 0
    assert site.load("a\n1\n3\n", "a-2.csv").rows_loaded == 2


def test_a_compressed_file_grows_while_the_earlier_one_is_still_in_the_work_folder(site):
    site.run_once()
    site.drop("a.csv.gz", GROWING["a.csv.gz"](2))
    site.run_once(env=Injection(site, "committed").env)
    assert len(site.statuses()) == 1 and not site.files("processed")
    assert site.load(GROWING["a.csv.gz"](3), "a.csv.gz").rows_loaded == 1


def test_a_compressed_file_grows_by_a_second_member(site):
    first = gzip.compress(b"a\n1\n")
    site.load(first, name="a.csv.gz")
    assert site.load(first + gzip.compress(b"2\n"), name="a.csv.gz").rows_loaded == 1


@pytest.mark.parametrize("spoil", [Path.unlink, lambda path: path.write_text("a\n0\n7\n")])
def test_without_the_archived_file_only_one_that_begins_alike_is_in_doubt(site, spoil):
    site.configure('dedupe = "content";')
    spoil(Path(site.load(numbers(0, 2), "a.csv").archive_path))
    assert site.load(numbers(0, 1), "a.csv").status == "conflict"
    assert site.load(numbers(0, 3), "a.csv").rows_loaded == 1
    assert site.load(numbers(5, 6), "a.csv").rows_loaded == 1


def test_the_same_rows_under_another_header_are_other_rows(site):
    site.configure('dedupe = "content";')
    site.load("a,file_id\n1,2\n", "a.csv")
    assert site.load("file_id,a\n1,2\n3,4\n", "a.csv").rows_loaded == 2


def test_a_grown_file_brings_back_the_rows_that_were_undone(site):
    site.configure(FILE_ID)
    _, second = site.load(numbers(0, 1), "a.csv"), site.load(numbers(0, 2), "a.csv")
    site.command("undo", second.id)
    assert site.load(numbers(0, 3), "a.csv").rows_loaded == 2
    assert loaded(site) == [0, 1, 2]


@pytest.mark.parametrize("later", ["a.csv", "a.{}.csv"])
def test_a_grown_file_waits_while_rows_in_its_middle_are_undone(site, later):
    site.configure(FILE_ID)
    site.load(numbers(0, 2), "a.csv")
    middle, _ = [site.load(numbers(0, count), later.format(count)) for count in (3, 4)]
    site.command("undo", middle.id)
    last = site.load(numbers(0, 5), later.format(5))
    assert last.status == "conflict" and f"file {middle.id}, since undone" in last.reason
    assert [site.command("retry", row.id).returncode for row in (middle, last)] == [0, 0]
    assert loaded(site) == [0, 1, 2, 3, 4]


@pytest.mark.parametrize("settings, status, rows", [
    ('before_sql = "DELETE FROM t";', "loaded", [0, 1]),
    ('before_sql = "TRUNCATE t";', "loaded", [0, 1]),
    ('before_sql = "DELETE FROM log; DELETE FROM t WHERE a < 0";', "loaded", [0, 1]),
    ('before_sql = "DELETE FROM t WHERE a = 0"; after_sql = "SELECT 1";', "failed", [0])])
def test_a_grown_file_heeds_what_before_sql_deletes(site, settings, status, rows):
    site.sql("CREATE TABLE log AS SELECT 1 AS n")
    site.configure(settings)
    site.load(numbers(0, 1), "a.csv")
    site.sql("INSERT INTO log VALUES (2)")
    grown = site.load(numbers(0, 2), "a.csv")
    assert (grown.status, loaded(site)) == (status, rows)
    site.command("retry", "--force", grown.id)
    assert loaded(site) == [0, 1]


def test_files_of_a_feed_with_sql_load_one_at_a_time_in_order(site):
    site.sql("CREATE TABLE seen (place serial, name text, earlier bigint)")
    site.configure("""after_sql = "INSERT INTO seen (name, earlier) SELECT
        current_setting('pgchute.file_name'), count(*) FROM seen; SELECT pg_sleep(0.02)";""",
                   top="workers = 4;")
    for number in range(6):
        os.utime(site.drop(f"{number}.csv", numbers(number, 300_000)), (number + 1, number + 1))
    site.run_once()
    assert [row[1:] for row in site.rows("seen")] == [(f"{n}.csv", n) for n in range(6)]


def test_each_table_of_a_grown_file_goes_on_from_its_own_place(site):
    site.sql("CREATE TABLE u (k int PRIMARY KEY, v int); CREATE TABLE w (b int, file_id bigint)")
    site.configure(f"""match = "*"; resend = "replace"; tables = (
        {{ table = "t"; records = "t"; {FILE_ID} }},
        {{ table = "u"; records = "u"; mode = "upsert"; }},
        {{ table = "w"; records = "w"; {FILE_ID} }});""")

    def send(t, v, w):
        row = site.load(json.dumps({"t": [{"a": a} for a in t], "u": [{"k": 1, "v": v}],
                                    "w": [{"b": b} for b in w]}), "a.json")
        assert loaded(site) == t and site.rows("u") == [(1, v)]
        assert [b for b, _ in site.rows("w")] == w
        return row.rows_deleted

    assert [send([1], 1, [1, 2]), send([1, 2, 3], 2, [1, 2, 3]), send([4], 3, [1])] == [0, 0, 6]


@pytest.mark.parametrize("meddling", [
    "UPDATE t SET file_id = NULL WHERE a = 1", "INSERT INTO t SELECT 7, max(file_id) FROM t",
    "CREATE RULE keep AS ON DELETE TO t DO INSTEAD NOTHING"])
def test_resend_refuses_unless_the_ids_lead_to_each_earlier_files_rows(site, meddling):
    site.configure(f'resend = "replace"; {FILE_ID}')
    site.load("a\n1\n", "a.csv")
    site.load("a\n1\n2\n", "a.csv")
    site.sql(meddling)
    before = site.rows()
    correction = site.load("a\n3\n", "a.csv")
    assert correction.failure_code == "earlier_rows" and "file_id" in correction.reason
    assert site.rows() == before


def test_by_content_resend_replaces_only_the_file_that_was_cut(site):
    site.configure(f'dedupe = "content"; resend = "replace"; {FILE_ID}')
    for content in ["a\n9\n", "a\n1\n", "a\n1\n2", "a\n1\n23\n"]:
        site.load(content, "a.csv")
    assert loaded(site) == [1, 9, 23]


def test_only_the_earlier_file_is_announced_as_replaced(site):
    site.configure(f'resend = "replace"; {FILE_ID}')
    first = site.load("a\n1\n", "a.csv")
    site.sql("ALTER TABLE t ADD FOREIGN KEY (file_id) REFERENCES pgchute.file_load_status;"
             "LISTEN pgchute")
    second = site.load("a\n2\n", "a.csv")
    site.sql("SELECT 1")
    notices = [json.loads(notice.payload) for notice in site.connection.notifies]
    assert sorted((notice["id"], notice["status"]) for notice in notices) == [
        (first.id, "replaced"), (second.id, "loaded")]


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
