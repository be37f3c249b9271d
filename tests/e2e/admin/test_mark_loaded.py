"""`pgchute mark-loaded`."""

import os

import pytest


@pytest.fixture(autouse=True)
def table(site):
    site.sql("CREATE TABLE t (a int)")


def mark(site, *arguments, **options):
    return site.command("mark-loaded", "--feed", "f", *arguments, **options)


def old_file(site, name, content):
    return site.drop(name, content, site.root / "old")


def numbered(count):
    return "".join(f"{number}.csv\n" for number in range(count))


def names(site):
    return [row.file_name for row in site.statuses()]


def test_marked_files_count_as_loaded_by_name_and_by_content(site):
    path = old_file(site, "a.csv", "a\n1\n")
    assert "1 file recorded" in mark(site, path).stdout
    [row] = site.statuses()
    assert (row.status, row.rows_read, row.archive_path) == ("loaded", None, None)
    assert row.claim_id and path.exists()
    assert site.load("a\n1\n", "copy.csv").duplicate_of == row.id
    assert site.load("a\n9\n", "A.CSV").status == "conflict"
    assert site.load("a\n1\n2\n", "a.csv").status == "loaded"
    assert site.rows() == [(2,)]


def test_a_large_file_gets_the_keys_that_a_load_gives_it(site):
    content = "a\n" + "1234567\n" * 400_000
    mark(site, old_file(site, "a.csv", content))
    assert site.load(content).status == "duplicate"


def test_marking_again_or_what_pgchute_loaded_adds_nothing(site):
    loaded = site.load("a\n1\n", "a.csv")
    path = old_file(site, "b.csv", "a\n2\n")
    result = mark(site, path, path, loaded.archive_path)
    assert "1 file recorded as loaded, 1 known" in result.stdout
    assert "0 files recorded" in mark(site, path).stdout
    assert "0 names recorded" in mark(site, "--names", "-", input="A.csv\nb.csv\n").stdout
    assert names(site) == ["a.csv", "b.csv"]


def test_a_grown_file_is_held_against_the_newest_of_its_name(site):
    newer, older = old_file(site, "2/a.csv", "a\n1\n2\n"), old_file(site, "1/a.csv", "a\n1\n")
    os.utime(older, (0, 0))
    mark(site, newer, older)
    site.load("a\n1\n2\n3\n", "a.csv")
    mark(site, old_file(site, "0/a.csv", "a\n"))
    site.load("a\n1\n2\n3\n4\n", "a.csv")
    assert site.rows() == [(3,), (4,)]


def test_a_list_is_read_as_windows_writes_it(site):
    listing = old_file(site, "list", '\ufeffC:\\In\\a.csv\r\n\r\n  b.csv \r\n"\\\\nas\\x\\c, d.csv"'
                                     '\r\n/srv/é.csv\r\nB.CSV')
    assert mark(site, "--names", listing).returncode == 0
    assert names(site) == ["a.csv", "b.csv", "c, d.csv", "é.csv"]
    assert site.load("a\n1\n", "É.csv").status == "duplicate"


def test_names_that_the_feed_would_never_see_are_pointed_out(site):
    result = mark(site, "--names", "-", input="a.csv,2024-03-01\nb\n")
    assert result.returncode == 2 and "`match`" in result.stderr and names(site) == []
    result = mark(site, "--names", "-", input="FileName\na.csv\n")
    assert result.returncode == 0 and '1, such as "FileName"' in result.stderr


def test_a_recursive_feeds_names_keep_their_sub_folders(site):
    site.configure("recursive = true;")
    mark(site, "--names", "-", input=f"east\\a.csv\n{site.incoming}/west/a.csv\nD:\\x\\b.csv\n")
    assert names(site) == ["east/a.csv", "west/a.csv", "b.csv"]


def test_more_names_than_the_server_has_locks_are_recorded(site):
    assert "15000 names recorded" in mark(site, "--names", "-", input=numbered(15_000)).stdout
    assert site.load("a\n1\n", "14999.csv").status == "duplicate"


def test_after_any_mistake_nothing_is_recorded(site):
    path = old_file(site, "a.csv", "a\n1\n")
    for arguments, hint in [([path, site.root / "absent"], "absent"), ([], "either"),
                            ([path, site.root], "regular"), (["--names", path, path], "either"),
                            (["--names", old_file(site, "empty", "\r\n")], "no names"),
                            (["--names", old_file(site, "wide", "a".encode("utf-16"))], "iconv")]:
        result = mark(site, *arguments)
        assert result.returncode == 2 and hint in result.stderr
    site.run_once()
    site.sql("ALTER TABLE pgchute.file_load_status ADD CHECK (file_name <> '1499.csv')")
    assert mark(site, "--names", "-", input=numbered(1500)).returncode == 3
    assert names(site) == []


@pytest.mark.parametrize("settings, status", [
    ('dedupe = "content";', 1), ('mode = "replace";', 1),
    ('mode = "replace"; dedupe = "name";', 0)])
def test_names_are_refused_where_they_would_protect_nothing(site, settings, status):
    site.configure(settings)
    assert mark(site, "--names", "-", input="a.csv\n").returncode == status
    assert site.load("a\n1\n", "a.csv").status == ("loaded" if status else "duplicate")
