"""No file is loaded before its sender has finished it."""

import hashlib
import os
import shutil
import subprocess

import pytest

from harness import wait_for
from harness.workbook import workbook
from running import (GATED, POWERLESS, Gate, claims, csv, keys, prepare, start_watching,
                     wait_for_feed, wait_until_held_up)

SFTP_SERVER = shutil.which("sftp-server", path="/usr/lib/openssh:/usr/libexec/openssh")


def test_a_file_waits_for_its_writer_however_long_it_is_quiet(site):
    prepare(site)
    start_watching(site)
    with open(site.incoming / "slow.csv", "w") as writer:
        print(csv(1), end="", file=writer, flush=True)
        wait_until_held_up(site, "slow.csv", "open for writing")
        writer.write("2,x\n")
    assert site.wait_for_files(1)[0].rows_loaded == 2


def test_a_renamed_file_skips_settle_but_not_its_writer(site):
    prepare(site, settle="1h")
    start_watching(site)
    (site.incoming / "in-place.csv").write_text(csv(1))
    with open(site.root / "draft", "w") as writer:
        print(csv(2), end="", file=writer, flush=True)
        (site.root / "draft").rename(site.incoming / "open.csv")
        site.drop("renamed.csv", csv(3))
        site.wait_for_files(1)
        wait_until_held_up(site, "open.csv", "open for writing")
    assert keys(site) == [3]


def test_a_writer_that_reopens_to_append_is_waited_for(site):
    prepare(site, settle="1h")
    daemon = start_watching(site)
    for line in csv(1, 2, 3).splitlines(keepends=True):
        with open(site.incoming / "log.csv", "a") as writer:
            writer.write(line)
        wait_until_held_up(site, "log.csv", "settle")
    daemon.stop()
    site.configure(settle="100ms")
    assert site.run_once().returncode == 0
    assert [row.rows_loaded for row in site.statuses()] == [3]


@pytest.mark.parametrize("content, factor", [(csv(1), 1), (csv(1).rstrip(), 10), ("", 10)])
def test_once_waits_out_settle_and_longer_for_what_looks_cut(site, content, factor):
    prepare(site, settle="100ms")
    written = site.drop("a.csv", content).stat().st_ctime
    site.run_once()
    assert site.statuses()[0].started_at.timestamp() - written >= 0.1 * factor - 0.001


def test_a_workbook_does_not_look_cut_for_want_of_a_line_end(site):
    prepare(site, 'match = "*.xlsx";', settle="1s")
    written = site.drop("a.xlsx", workbook([["k", "v"], [1, "x"]])).stat().st_ctime
    site.run_once()
    assert keys(site) == [1]
    assert site.statuses()[0].started_at.timestamp() - written < 9.9


def test_once_leaves_a_file_that_stays_open(site):
    prepare(site)
    with open(site.drop("a.csv", csv(1)), "a"):
        result = site.run_once()
    assert result.returncode == 0
    assert "a.csv is waiting: it is open for writing" in result.stderr
    assert "1 left waiting" in result.stdout
    assert site.names("incoming") == ["a.csv"]


def test_hidden_and_temporary_names_are_passed_over_in_silence(site):
    prepare(site, 'match = "*";')
    names = [".a.csv", "~$a.csv", ".~lock.a.csv#", "a.csv.filepart", "a.csv.PART", "a.csv~",
             "a.csv.crdownload", "a.tmp"]
    for name in names:
        site.drop(name, csv(1))
    result = site.run_once()
    assert site.statuses() == [] and "left alone" not in result.stderr
    assert site.names("incoming") == sorted(names)


def sftp(*commands):
    subprocess.run(["sftp", "-q", "-b", "-", "-D", SFTP_SERVER], input="\n".join(commands),
                   text=True, check=True, stdout=subprocess.DEVNULL)


SENDERS = {
    "cp": lambda source, to: subprocess.run(["cp", "-p", source, to], check=True),
    "rsync": lambda source, to: subprocess.run(["rsync", "-a", source, to], check=True),
    # This one looks at the file after closing it, and complains if it has gone by then.
    "rsync-inplace": lambda source, to: subprocess.run(
        ["rsync", "--inplace", "--bwlimit=8M", source, to], check=False),
    "sftp": lambda source, to: sftp(f"put -p {source} {to}"),
    "sftp-link": lambda source, to: sftp(f"put {source} {to}.filepart",
                                         f"rename -l {to}.filepart {to}"),
}


@pytest.mark.threads
def test_real_senders_deliver_whole_files_even_with_no_settle(site):
    prepare(site)
    start_watching(site)
    for name, send in SENDERS.items():
        (site.root / "source").write_text(csv(*range(20000), value=name * 10))
        send(site.root / "source", site.incoming / f"{name}.csv")
    rows = site.wait_for_files(len(SENDERS))
    assert {row.file_name: row.rows_loaded for row in rows} == {
        f"{name}.csv": 20000 for name in SENDERS}


@pytest.mark.skipif(not POWERLESS, reason="needs a second user")
def test_a_file_that_grows_after_its_claim_is_loaded_whole(site):
    prepare(site)
    gate = Gate(site)
    path = site.drop("a.csv", csv(GATED))
    os.chown(path, 12345, 12345)
    with open(path, "a") as writer:
        daemon = site.start(prefix=POWERLESS)
        gate.wait_for_load()
        writer.write("2,x\n")
    gate.open()
    assert [row.rows_loaded for row in site.wait_for_files(1)] == [2]
    assert keys(site) == [GATED, 2]
    daemon.wait_for_log("CAP_LEASE")
    assert daemon.log().count("CAP_LEASE") == 1


@pytest.mark.parametrize("marker", ["a.csv.done", "a.done"])
def test_a_file_waits_for_its_marker_which_then_goes(site, marker):
    prepare(site, 'done_file = ".done";', settle="1h")
    daemon = start_watching(site)
    site.drop("a.csv", csv(1))
    wait_until_held_up(site, "a.csv", "done_file")
    (site.incoming / marker).touch()
    site.wait_for_files(1)
    wait_for_feed(site, state="idle")
    assert site.names("incoming") == [] and site.names("work") == ["lock", "state.json"]
    assert site.names("processed") == ["a.csv"] and "left alone" not in daemon.log()


def test_a_checksum_in_the_marker_is_verified(site):
    prepare(site, 'done_file = ".sha256";')
    markers = {
        "gnu": lambda data: f"{hashlib.sha256(data).hexdigest()}  gnu.csv\n".encode(),
        "bsd": lambda data: f"MD5 (bsd.csv) = {hashlib.md5(data).hexdigest()}\n".encode(),
        "windows": lambda data: hashlib.sha256(data).hexdigest().upper().encode("utf-16"),
        "wrong": lambda data: hashlib.sha256(data + b"more").hexdigest().encode(),
        "missing": lambda data: b"all done\n",
    }
    for name, marker in markers.items():
        site.drop(f"{name}.csv.sha256", marker(site.drop(f"{name}.csv", csv(1, value=name))
                                               .read_bytes()))
    assert site.run_once().returncode == 1
    assert site.names("processed") == ["bsd.csv", "gnu.csv", "windows.csv"]
    assert "no checksum" in (site.folder / "failed/missing.csv.reason.txt").read_text()
    assert (site.folder / "failed/wrong.csv").exists() and site.names("incoming") == []


def test_a_checksum_outlives_a_crash(site):
    prepare(site, 'done_file = ".md5";')
    holder = site.postgres.connect(site.database)
    daemon = start_watching(site)
    holder.cursor().execute("BEGIN; LOCK pgchute.file_load_status")
    site.drop("a.csv", csv(1))
    site.drop("a.csv.md5", "0" * 32)
    wait_for(lambda: claims(site), "the claim")
    daemon.kill()
    holder.close()
    site.run_once()
    assert [row.status for row in site.statuses()] == ["failed"]


def test_a_marker_claimed_without_its_file_is_put_back(site):
    prepare(site, 'done_file = ".done";')
    site.run_once()
    site.drop("a.csv", csv(1))
    (site.folder / f"work/f/{1:016x}-{1:032x}-m-a.csv").touch()
    site.run_once()
    assert keys(site) == [1] and site.names("work") == ["lock"]
