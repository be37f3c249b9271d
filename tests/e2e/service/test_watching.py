"""Files are found whatever happens to the folder, and load in a fair and correct order."""

import os
import resource
import shutil
import signal
import subprocess
from pathlib import Path

import pytest

from harness import wait_for
from harness.process import peak_kb
from running import (GATED, POWERLESS, Gate, claims, csv, feeds, in_namespace, keys, prepare,
                     start_watching, wait_for_feed)

UPSERT = 'mode = "upsert"; key = ["k"];'


def fill(folder, count, value="x"):
    folder.mkdir(parents=True, exist_ok=True)
    for number in range(count):
        (folder / f"{number}.csv").write_text(csv(number, value=value))


def test_files_whose_events_were_lost_load_in_order(site):
    prepare(site, UPSERT)
    daemon = start_watching(site)
    noise = [site.drop(name, "") for name in [".a", ".b"]]
    daemon.process.send_signal(signal.SIGSTOP)
    for number in range(int(Path("/proc/sys/fs/inotify/max_queued_events").read_text()) + 10):
        os.utime(noise[number % 2])
    for age, name in enumerate(["a", "c", "b"]):
        os.utime(site.drop(f"{name}.csv", csv(1, value=name)), (1000 - age, 1000 - age))
    daemon.process.send_signal(signal.SIGCONT)
    assert [row.file_name for row in site.wait_for_files(3)] == ["b.csv", "c.csv", "a.csv"]


@pytest.mark.parametrize("victim", ["f/incoming", "f/work", "f"])
def test_a_replaced_folder_is_watched_again(site, victim):
    prepare(site)
    start_watching(site)
    (site.root / victim).rename(site.root / "old")
    for number in range(2):
        site.drop(f"{number}.csv", csv(number))
        site.wait_for_files(number + 1)


def test_a_removed_folder_is_made_again(site):
    prepare(site)
    start_watching(site)
    shutil.rmtree(site.folder)
    wait_for(site.incoming.exists, "a new folder")
    site.drop("a.csv", csv(1))
    site.wait_for_files(1)


def test_a_filesystem_mounted_over_the_folder_is_noticed(site):
    prepare(site)
    daemon = start_watching(site, prefix=in_namespace("true"))
    subprocess.run(["nsenter", f"--target={daemon.pid}", "--user", "--mount",
                    "--preserve-credentials", "mount", "-t", "tmpfs", "tmpfs", site.incoming],
                   check=True)
    Path(f"/proc/{daemon.pid}/root{site.incoming}/a.csv").write_text(csv(1))
    site.wait_for_files(1)


def test_files_are_found_with_no_events_at_all(site):
    prepare(site)
    daemon = start_watching(
        site, prefix=in_namespace("echo 0 > /proc/sys/user/max_inotify_instances"))
    site.drop("a.csv", csv(1))
    site.wait_for_files(1)
    assert daemon.log().count("inotify cannot watch") == 1


@pytest.mark.threads
@pytest.mark.parametrize("count", [2000, pytest.param(100_000, marks=pytest.mark.slow)])
def test_a_backlog_needs_little_memory_and_starves_no_other_feed(site, count):
    prepare(site, feeds=[site.feed(), site.feed("g")], top="workers = 2;")
    fill(site.incoming, count)
    fill(site.root / "g/incoming", 1)
    daemon = site.start()
    wait_for(lambda: feeds(site)["f"]["today"]["loaded"] == count, "the backlog", timeout=600)
    assert [row.feed for row in site.wait_for_files(count + 1)].index("g") < 1000
    assert site.value("SELECT count(*) FROM t") == count + 1
    if "san.so" not in Path(f"/proc/{daemon.pid}/maps").read_text():
        print("peak", peak_kb(daemon.pid), "kB")
        assert peak_kb(daemon.pid) < 128 * 1024


def test_many_feeds_and_files_fit_in_few_descriptors(site):
    names = [f"f{number}" for number in range(200)]
    prepare(site, feeds=[site.feed(name) for name in names], top="workers = 8;")
    for name in names:
        fill(site.root / name / "incoming", 1000 if name == "f0" else 1)
    result = site.run_once(
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_NOFILE, (1024, 1024)))
    assert result.returncode == 0 and "tried again" not in result.stderr
    assert site.value("SELECT count(*) FROM t") == 1199


@pytest.mark.threads
def test_append_files_pass_a_slow_one_unless_they_have_its_name(site):
    prepare(site, 'dedupe = "content";', top="workers = 3;")
    gate = Gate(site)
    site.drop("a.csv", csv(GATED))
    site.start()
    gate.wait_for_load()
    site.drop("A.CSV", csv(1))
    site.drop("b.csv", csv(2))
    assert [row.file_name for row in site.wait_for_files(1)] == ["b.csv"]
    gate.open()
    assert [row.file_name for row in site.wait_for_files(3)] == ["a.csv", "b.csv", "A.CSV"]


@pytest.mark.threads
def test_upserts_follow_arrival_and_not_age_or_name(site):
    prepare(site, UPSERT)
    gate = Gate(site)
    site.drop("first.csv", csv(GATED))
    site.start()
    gate.wait_for_load()
    for number in reversed(range(20)):
        os.utime(site.drop(f"{number:02}.csv", csv(1, value=number)), (number, number))
    gate.open()
    names = [row.file_name for row in site.wait_for_files(21)]
    assert names[1:] == [f"{number:02}.csv" for number in reversed(range(20))]


def test_claimed_upserts_stay_first_and_in_order_after_a_crash(site):
    prepare(site, UPSERT)
    gate = Gate(site)
    for age, name in enumerate(["z", "y", "x"]):
        os.utime(site.drop(f"{name}.csv", csv(GATED, value=name)), (100 + age, 100 + age))
    daemon = site.start()
    gate.wait_for_load()
    daemon.kill()
    gate.end_sessions()
    gate.open()
    assert len(claims(site)) == 3
    os.utime(site.drop("a.csv", csv(GATED, value="a")), (1, 1))
    site.run_once()
    assert [row.file_name for row in site.statuses()] == ["z.csv", "y.csv", "x.csv", "a.csv"]


def test_an_upsert_is_not_overtaken_while_it_settles_or_cannot_be_read(site):
    prepare(site, UPSERT, settle="30ms")
    older = site.drop("older.csv", csv(1, value="old").rstrip())
    os.utime(older, (1, 1))
    older.chmod(0)
    site.drop("newer.csv", csv(1, value="new"))
    assert site.run_once(prefix=POWERLESS).returncode == 3 and site.statuses() == []
    older.chmod(0o644)
    assert site.run_once().returncode == 0 and site.rows() == [(1, "new")]


def test_an_upsert_keeps_its_place_when_it_is_mended_with_no_event(site):
    prepare(site, UPSERT, settle="100ms")
    older = site.drop("older.csv", csv(1, value="old"))
    os.utime(older, (1, 1))
    os.link(older, site.root / "link")
    site.drop("newer.csv", csv(1, value="new"))
    site.start().wait_for_log("hard link")
    (site.root / "link").unlink()
    site.wait_for_files(2)
    assert site.rows() == [(1, "new")]


@pytest.mark.threads
def test_copies_that_arrive_together_load_once(site):
    prepare(site, top="workers = 4;")
    start_watching(site)
    for number in range(40):
        site.drop(f"{number}.csv", csv(*range(500)))
    assert [row.status for row in site.wait_for_files(40)].count("loaded") == 1
    assert len(keys(site)) == 500


@pytest.mark.threads
def test_a_second_daemon_stands_by_and_takes_over(site):
    prepare(site)
    gate = Gate(site)
    first = start_watching(site)
    second = site.start()
    second.wait_for_log("standing by")
    once = site.run_once()
    assert once.returncode == 3 and "a running daemon" in once.stderr
    site.drop("a.csv", csv(GATED))
    gate.wait_for_load()
    first.kill()
    gate.open()
    site.wait_for_files(1)
    wait_for_feed(site, state="idle", pid=second.pid)
    assert keys(site) == [GATED] and second.log().count("standing by") == 1


@pytest.mark.threads
def test_two_daemons_share_a_feed_and_an_archive_from_two_folders(site):
    shared = 'archive_layout = ""; processed = "done"; rejected = "again"; dedupe = "content";'
    prepare(site, shared)
    other = site.root / "other.conf"
    other.write_text(site.config.read_text().replace('folder = "f"', 'folder = "g"'))
    for folder in ["f", "g"]:
        fill(site.root / folder / "incoming", 300)
        for number in range(300):
            (site.root / folder / f"incoming/own{number}.csv").write_text(csv(number, value=folder))
    site.start()
    site.start(other)
    rows = site.wait_for_files(1200)
    assert len({row.archive_path for row in rows}) == 1200
    assert site.sql("SELECT count(*), count(DISTINCT t) FROM t") == [(900, 900)]
    assert len(os.listdir(site.root / "done")) == 900


def test_a_file_that_keeps_killing_the_daemon_goes_last_and_never_fails(site):
    prepare(site, top="workers = 1;")
    gate = Gate(site)
    os.utime(site.drop("poison.csv", csv(GATED)), (1, 1))
    site.drop("companion.csv", csv(1))
    for _ in range(4):
        daemon = site.start()
        gate.wait_for_load()
        daemon.kill()
        gate.end_sessions()
    assert "died 3 times while loading poison.csv" in daemon.log()
    assert keys(site) == [1]
    gate.open()
    site.drop("later.csv", csv(2))
    assert site.run_once().returncode == 0
    names = [row.file_name for row in site.statuses()]
    assert names == ["companion.csv", "later.csv", "poison.csv"]
    assert site.names("work") == ["lock"]
