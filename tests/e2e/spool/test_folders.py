"""Which files are taken, where they go, and what a sender cannot make happen."""

import gzip
import os
import re
import shutil
import socket
import tempfile
from pathlib import Path

import pytest

from running import (GATED, POWERLESS, Gate, claims, csv, keys, prepare, start_watching,
                     wait_for_feed)


@pytest.fixture
def elsewhere(site):
    """A folder on another filesystem."""
    folder = Path(tempfile.mkdtemp(prefix="pgchute-", dir="/dev/shm"))
    if folder.stat().st_dev == site.root.stat().st_dev:
        pytest.skip("/dev/shm is on the same filesystem")
    yield folder
    shutil.rmtree(folder)


def crash_while_loading(site, gate):
    daemon = site.start()
    gate.wait_for_load()
    daemon.kill()
    gate.end_sessions()
    gate.open()


def test_the_first_feed_that_matches_takes_the_file(site):
    site.sql("CREATE TABLE t (k int, v text); CREATE TABLE u (LIKE t)")
    site.configure(feeds=[site.feed(settings='match = "sales_*.csv";'),
                          site.feed("g", "u", 'incoming = "f/incoming";')])
    site.drop("SALES_1.CSV", csv(1))
    site.drop("sales_2.csv.GZ", gzip.compress(csv(2).encode()))
    site.drop("other.csv", csv(3))
    site.drop("notes.pdf", "")
    assert site.run_once().stderr.count("left alone") == 1
    assert (keys(site), keys(site, "u"), site.names("incoming")) == ([1, 2], [3], ["notes.pdf"])


def test_an_unmatched_file_is_named_once(site):
    prepare(site)
    daemon = start_watching(site)
    for name in ["one.pdf", "two.pdf", "a.csv.reason.txt"]:
        site.drop(name, "")
        daemon.wait_for_log(f"{name} is left alone")
    assert daemon.log().count("left alone") == 3


@pytest.mark.parametrize("content, folder", [(csv(1), "processed"), (csv("bad"), "failed")])
def test_odd_names_arrive_in_the_archive_and_stay_text_in_the_log(site, content, folder):
    prepare(site, 'dedupe = "name";')
    names = ["new\nline.csv", "'\"; --.csv", "%s%n%2F.csv", "\x1b[2J.csv", "-rf.csv", "\\.csv",
             os.fsdecode(b"\xff\xfe.csv"), "é" * 125 + "x.csv"]
    for name in names:
        site.drop(name, content)
    result = site.run_once()
    assert len(site.statuses()) == len(names) and site.names("incoming") == []
    archived = [name for name in site.names(folder) if not name.endswith(".reason.txt")]
    assert len(archived) == len(names) and set(names[:-1]) < set(archived)
    if folder == "failed":
        assert all((site.folder / folder / f"{name}.reason.txt").exists() for name in archived)
    else:
        assert names[-1] in archived
    assert "\x1b" not in result.stderr and "new\\nline.csv" in result.stderr
    assert site.names("work") == ["lock"]


@pytest.mark.parametrize("name", ["x" * 251 + ".csv", "north/100%2F/a.csv"], ids=["long", "deep"])
def test_a_claim_keeps_its_name_through_a_crash(site, name):
    prepare(site, "recursive = true;")
    site.drop(name, csv(GATED))
    crash_while_loading(site, Gate(site))
    site.run_once()
    assert [row.file_name for row in site.statuses()] == [name]
    assert site.names("work") == ["lock"]


def test_links_and_special_files_are_never_read(site):
    prepare(site, "recursive = true;")
    secret = site.root / "outside/secret.csv"
    site.drop("secret.csv", csv(666), secret.parent)
    (site.incoming / "link.csv").symlink_to(secret)
    (site.incoming / "folder").symlink_to(secret.parent)
    os.link(secret, site.incoming / "hard.csv")
    os.mkfifo(site.incoming / "fifo.csv")
    (site.incoming / "directory.csv").mkdir()
    with socket.socket(socket.AF_UNIX) as listener:
        listener.bind(str(site.incoming / "socket.csv"))
    daemon = site.start()
    for text in ["link.csv is left alone: it is a symbolic link", "fifo.csv is left alone",
                 "socket.csv is left alone", "hard.csv is waiting: it has another hard link"]:
        daemon.wait_for_log(text)
    (site.incoming / "late.csv").symlink_to(secret)
    daemon.wait_for_log("late.csv is left alone")
    site.drop("good.csv", csv(1))
    site.wait_for_files(1)
    assert keys(site) == [1] and secret.read_text() == csv(666)


def test_a_sub_folder_swapped_for_a_link_leads_nowhere(site):
    prepare(site, "recursive = true;", top="workers = 1;")
    gate = Gate(site)
    secret = site.drop("a.csv", csv(666), site.root / "outside")
    site.drop("first.csv", csv(GATED))
    site.start()
    gate.wait_for_load()
    site.drop("sub/a.csv", csv(1))
    wait_for_feed(site, waiting=1)
    (site.incoming / "sub").rename(site.root / "gone")
    (site.incoming / "sub").symlink_to(secret.parent)
    gate.open()
    wait_for_feed(site, state="idle")
    assert keys(site) == [GATED] and secret.exists()


def test_a_link_that_slipped_into_the_work_folder_fails_unread(site):
    prepare(site)
    site.run_once()
    secret = site.drop("secret", csv(666), site.root)
    (site.folder / f"work/f/{1:016x}-{1:032x}-f-a.csv").symlink_to(secret)
    assert site.run_once().returncode == 1
    assert keys(site) == [] and "not a regular file" in site.statuses()[0].reason


def test_an_archive_inside_incoming_cannot_be_redirected(site):
    prepare(site, 'processed = "f/incoming/done";')
    (site.root / "outside").mkdir()
    (site.incoming / "done").symlink_to(site.root / "outside")
    site.drop("a.csv", csv(1))
    assert site.run_once().returncode == 3
    assert list((site.root / "outside").iterdir()) == []


def test_an_unreadable_file_waits_and_says_the_fix(site):
    prepare(site)
    path = site.drop("a.csv", csv(1))
    path.chmod(0)
    assert site.run_once(prefix=POWERLESS).returncode == 3
    daemon = site.start(prefix=POWERLESS)
    daemon.wait_for_log("chmod")
    site.drop("b.csv", csv(2))
    site.wait_for_files(1)
    path.chmod(0o644)
    site.wait_for_files(2)
    assert daemon.log().count("chmod") == 1


@pytest.mark.parametrize("via", ["f", "alias"])
def test_a_recursive_feed_keeps_sub_folders_and_ignores_its_own(site, via):
    site.incoming = site.folder
    (site.root / "alias").symlink_to(site.folder)
    archives = [f'{name} = "{via}/{name}";' for name in ["processed", "rejected", "failed"]]
    prepare(site, 'recursive = true; incoming = "f"; archive_layout = "";' + "".join(archives))
    start_watching(site)
    site.drop("north/2024/a.csv", csv(1))
    site.drop("south/a.csv", csv("bad"))
    site.drop(".hidden/a.csv", csv(2))
    site.wait_for_files(2)
    site.drop("north/2024/b.csv", csv(3))
    site.wait_for_files(3)
    site.daemons[0].stop()
    site.run_once()
    assert {row.file_name: os.path.relpath(row.archive_path, site.root / via)
            for row in site.statuses()} == {"north/2024/a.csv": "processed/north/2024/a.csv",
                                            "north/2024/b.csv": "processed/north/2024/b.csv",
                                            "south/a.csv": "failed/south/a.csv"}


def test_the_default_layout_is_dated(site):
    prepare(site)
    path = os.path.relpath(site.load(csv(1), "a.csv").archive_path, site.folder)
    assert re.fullmatch(r"processed/(\d{4}-\d\d)/\1-\d\d-\d{6}/a\.csv", path)
    assert list(site.incoming.iterdir()) == []


def test_a_name_in_the_archive_is_never_reused(site):
    prepare(site, 'archive_layout = ""; dedupe = "content";')
    contents = [csv(1), csv(2), csv(2), csv(2), csv("a"), csv("b")]
    paths = [Path(site.load(content, "a.csv").archive_path) for content in contents]
    assert [path.read_text() for path in paths] == contents and len(set(paths)) == len(paths)
    assert [path.name == "a.csv" for path in paths] == [True, False] * 3
    assert all(path.suffix == ".csv" for path in paths)
    assert all(Path(f"{path}.reason.txt").exists() for path in paths[2:])


def test_a_name_taken_between_commit_and_move_is_given_up(site):
    prepare(site, 'archive_layout = "";')
    archived = Path(site.load(csv(1), "a.csv").archive_path)
    claim = site.value("SELECT replace(claim_id::text, '-', '') FROM pgchute.file_load_status")
    archived.rename(site.folder / f"work/f/{1:016x}-{claim}-f-a.csv")
    archived.write_text("a stranger")
    assert site.run_once().returncode == 0
    assert archived.read_text() == "a stranger" and keys(site) == [1]
    assert Path(site.statuses()[0].archive_path).read_text() == csv(1)


def test_rejected_lines_can_be_mended_and_dropped_again(site):
    prepare(site, "max_rejects = 1;")
    site.load(gzip.compress(csv(1, "two").encode()), "a.csv.gz")
    assert site.names("processed") == ["a.csv.gz", "a.csv.rejected.csv"]
    rejects = site.files("processed")[1]
    site.load(rejects.read_text().replace("two", "2"), rejects.name)
    assert keys(site) == [1, 2]


def test_archives_may_be_on_another_filesystem(site, elsewhere):
    prepare(site, f'processed = "{elsewhere}/ok"; failed = "{elsewhere}/bad"; max_rejects = 1;')
    for content in [csv(1, "x"), csv("x", "y")]:
        path = Path(site.load(content).archive_path)
        assert path.read_text() == content and elsewhere in path.parents
        assert len(list(path.parent.iterdir())) == 2
    assert site.names("work") == ["lock"]


def test_claims_are_found_after_incoming_has_moved(site, elsewhere):
    prepare(site, f'incoming = "{elsewhere}";')
    (elsewhere / "a.csv").write_text(csv(GATED))
    crash_while_loading(site, Gate(site))
    assert [path.name for path in elsewhere.iterdir()] == [".pgchute-f"]
    site.configure()
    site.run_once()
    assert keys(site) == [GATED] and site.names("processed") == ["a.csv"]


def test_claims_of_a_renamed_feed_are_pointed_out(site):
    prepare(site)
    site.drop("a.csv", csv(GATED))
    crash_while_loading(site, Gate(site))
    site.configure(feeds=['{ name = "g"; folder = "f"; table = "t"; }'])
    assert '1 claimed file under' in site.run_once().stderr
    assert len(claims(site)) == 1


def test_a_work_folder_that_a_sender_prepared_is_refused(site, elsewhere):
    prepare(site, f'incoming = "{elsewhere}";')
    (elsewhere / ".pgchute-f").mkdir()
    (elsewhere / ".pgchute-f").chmod(0o777)
    result = site.run_once()
    assert result.returncode == 3 and "nobody else may write" in result.stderr


def test_a_work_folder_of_a_newer_format_is_refused(site):
    prepare(site)
    site.run_once()
    (site.folder / "work/f/lock").write_text("pgchute work folder, format 2\n")
    result = site.run_once()
    assert result.returncode == 3 and "newer pgchute" in result.stderr


@pytest.mark.skipif(os.geteuid() != 0, reason="needs root")
def test_a_run_by_root_leaves_folders_that_their_owner_can_use(site):
    prepare(site)
    os.chown(site.folder, 12345, 12345)
    archived = Path(site.load(csv(1)).archive_path)
    assert archived.parent.stat().st_uid == (site.folder / "work/f/lock").stat().st_uid == 12345
