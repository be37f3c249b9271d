"""What the process tells systemd, the journal, Prometheus and people."""

import os
import pty
import re
import socket
import subprocess

import pytest

from harness import BINARY, PROJECT, wait_for
from running import (GATED, Gate, csv, feeds, in_namespace, prepare, start_watching,
                     wait_for_feed)


class Listener:
    """A datagram socket that stands in for systemd or journald."""

    def __init__(self, path):
        self.socket = socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM)
        self.socket.bind(str(path))
        self.socket.settimeout(60)

    def wait_for(self, text):
        while text not in (message := self.socket.recv(1 << 16).decode()):
            pass
        return message


@pytest.fixture
def listener(site):
    made = Listener(site.root / "socket")
    with made.socket:
        yield made


@pytest.mark.threads
def test_systemd_hears_ready_and_the_watchdog_with_no_database(site, listener):
    site.configure(database=f"host={site.root}")
    daemon = site.start(env={"NOTIFY_SOCKET": str(site.root / "socket"), "WATCHDOG_USEC": "200000"})
    listener.wait_for("READY=1")
    listener.wait_for("1 paused (f: ")
    for _ in range(3):
        listener.wait_for("WATCHDOG=1")
    site.config.write_text("nonsense")
    daemon.reload()
    listener.wait_for("RELOADING=1")
    listener.wait_for("READY=1")
    daemon.process.terminate()
    listener.wait_for("STOPPING=1")


def test_the_status_line_names_the_load_and_cannot_be_forged(site, listener):
    prepare(site)
    Gate(site)
    site.drop("a\nSTOPPING=1.csv", csv(GATED))
    site.start(env={"NOTIFY_SOCKET": str(site.root / "socket")})
    assert re.fullmatch(r"STATUS=Loading f: a\\nSTOPPING=1.csv, \d+%, \d+ rows",
                        listener.wait_for("Loading"))


def test_journal_records_have_fields_and_a_catalog_entry(site, listener):
    prepare(site)
    log = site.root / "daemon-0.log"
    log.touch()
    site.drop("a.csv", csv(1, 2))
    daemon = site.start(
        env={"JOURNAL_STREAM": f"{log.stat().st_dev}:{log.stat().st_ino}"},
        prefix=in_namespace("mount -t tmpfs tmpfs /run && mkdir -p /run/systemd/journal && "
                            f"ln -s {site.root}/socket /run/systemd/journal/socket"))
    record = dict(line.split("=", 1) for line in listener.wait_for("a.csv").splitlines())
    assert record.items() >= {"MESSAGE": "f: a.csv loaded: 2 rows", "PRIORITY": "6",
                              "PGCHUTE_FEED": "f", "PGCHUTE_FILE": "a.csv", "PGCHUTE_ROWS": "2",
                              "PGCHUTE_FILE_ID": str(site.statuses()[0].id),
                              "PGCHUTE_STATUS": "loaded"}.items()
    assert int(record["PGCHUTE_DURATION_MS"]) >= 0 and daemon.log() == ""
    assert f"-- {record['MESSAGE_ID']}\n" in (PROJECT / "systemd/pgchute.catalog").read_text()


def test_an_inherited_journal_stream_is_not_believed(site):
    prepare(site)
    site.drop("a.csv", csv(1))
    assert "a.csv loaded" in site.run_once(env={"JOURNAL_STREAM": "1:1"}).stderr


def test_the_catalog_and_the_manual_list_exactly_the_events():
    found = [sorted(set(re.findall(r"\b[0-9a-f]{32}\b", (PROJECT / name).read_text())))
             for name in ["daemon/service/journal.c", "systemd/pgchute.catalog",
                          "docs/operating.md"]]
    assert found[0] and found[0] == found[1] == found[2]


def test_status_needs_no_daemon_and_creates_nothing(site):
    assert feeds(site)["f"]["state"] == "stopped" and not site.folder.exists()
    assert not site.value("SELECT to_regnamespace('pgchute')")
    prepare(site)
    site.load(csv(1, 2))
    site.load(csv("x"))
    start_watching(site).kill()
    site.drop("a.csv", csv(3))
    site.drop("\x1b.pdf", "")
    feed = feeds(site)["f"]
    assert (feed["state"], feed["waiting"], feed["unmatched"]) == ("stopped", 1, 1)
    assert feed["today"].items() >= {"loaded": 1, "failed": 1, "rows_loaded": 2}.items()
    table = site.command("status").stdout
    assert re.search(r"^f +stopped +1 +1 +\d{4}-\S+ \S+ +1 +0 +0 +1 +2$", table, re.M)
    assert "\\x1b.pdf is left alone" in table


def test_status_without_the_database_still_shows_the_folders(site):
    site.configure(database=f"host={site.root}")
    site.drop("a.csv", csv(1))
    assert site.command("status").returncode == 3
    assert feeds(site)["f"].items() >= {"waiting": 1, "today": None}.items()


@pytest.mark.threads
def test_status_and_a_terminal_show_a_long_load(site):
    prepare(site)
    gate = Gate(site)
    site.drop("big.csv", csv(*range(60_000), GATED, value="x" * 200))
    screen, terminal = pty.openpty()
    process = subprocess.Popen([BINARY, "run", "--once", "-c", site.config], stdout=terminal,
                               stderr=terminal, env={**os.environ, "TERM": "xterm"})
    os.close(terminal)
    with open(screen, "rb", buffering=0) as output:
        try:
            wait_for(lambda: any(load["file"] == "big.csv" and load["percent"] > 0 and load["rows"]
                                 for load in feeds(site)["f"]["loading"]), "progress")
            assert "big.csv is loading" in site.command("status").stdout
            shown = b""
            while not re.search(rb"\[#+ *\] +\d+%  \d+ rows  f: big.csv", shown):
                shown += output.read(4096)
            gate.open()
            while b"1 file loaded" not in shown:
                shown += output.read(4096)
            assert b"\r\x1b[Kf: big.csv loaded" in shown and process.wait(timeout=60) == 0
        finally:
            process.kill()


@pytest.mark.threads
def test_metrics_follow_the_feed_and_satisfy_promtool(site):
    prepare(site, top='metrics_file = "metrics/pgchute.prom";')
    path = site.root / "metrics/pgchute.prom"
    site.drop("a.csv", csv(1, 2))
    site.drop("b.csv", csv("x"))
    daemon = site.start(umask=0o077)
    wanted = {'pgchute_files_total{feed="f",status="loaded"} 1', "pgchute_running 1",
              'pgchute_files_total{feed="f",status="failed"} 1',
              'pgchute_rows_loaded_total{feed="f"} 2', 'pgchute_files_waiting{feed="f"} 0'}
    wait_for(lambda: path.exists() and wanted <= set(path.read_text().splitlines()), "the metrics")
    subprocess.run(["promtool", "check", "metrics"], input=path.read_bytes(), check=True)
    with open(path) as reader:
        daemon.stop()
        assert "pgchute_running 1" in reader.read()
    assert "pgchute_running 0" in path.read_text() and path.stat().st_mode & 0o004
    assert os.listdir(path.parent) == [path.name]
    manual = (PROJECT / "docs/operating.md").read_text()
    assert all(name in manual for name in re.findall(r"# TYPE (\w+)", path.read_text()))


def test_silence_is_reported_once_and_counted_from_the_last_load(site):
    prepare(site, 'expect_every = "1h";')
    site.load(csv(1))
    assert not feeds(site)["f"]["overdue"]
    site.sql("UPDATE pgchute.file_load_status SET finished_at = now() - interval '2 hours'")
    assert "overdue" in site.run_once().stderr
    daemon = site.start()
    daemon.wait_for_log("f: overdue: no file has loaded for over 1 h")
    wait_for_feed(site, state="idle", overdue=True)
    site.drop("a.csv", csv(2))
    wait_for_feed(site, state="idle", overdue=False)
    assert daemon.log().count("overdue") == 1


def test_a_feed_that_never_had_a_file_becomes_overdue(site):
    prepare(site, 'expect_every = "200ms";')
    site.start().wait_for_log("overdue")
    wait_for_feed(site, overdue=True)


def test_a_file_of_zero_bytes_does_not_end_the_silence(site):
    prepare(site, 'expect_every = "1h";')
    site.load(csv(1))
    site.sql("UPDATE pgchute.file_load_status SET finished_at = now() - interval '2 hours'")
    site.drop("empty.csv", "")
    assert "overdue" in site.run_once().stderr
    assert site.statuses()[-1].status == "loaded" and feeds(site)["f"]["overdue"]
    site.drop("header.csv", csv())
    assert "overdue" not in site.run_once().stderr


def test_a_new_header_is_announced_once(site):
    prepare(site)
    site.load(csv(1))
    logs = []
    for key in (2, 3):
        site.drop(f"{key}.csv", f"k,v,colour\n{key},x,red\n")
        logs.append(site.run_once().stderr)
    assert len(re.findall(r"(?m)^f: 2.csv: .*colour", logs[0])) == 1
    assert "3.csv loaded" in logs[1] and "f: 3.csv: " not in logs[1]


def test_status_check_fails_unless_every_feed_is_well(site):
    def check(*options):
        return site.command("status", "--check", *options).returncode
    prepare(site, feeds=[site.feed(), site.feed("paused", "missing"),
                         site.feed("late", settings='expect_every = "1ms";')])
    assert check("--feed", "f") == 1
    site.start()
    wait_for_feed(site, "paused", state="paused")
    wait_for_feed(site, "late", overdue=True)
    wait_for_feed(site, state="idle")
    assert [check("--feed", name) for name in ("f", "paused", "late")] == [0, 1, 1]
    assert check() == 1 and site.command("status").returncode == 0


def test_one_feed_can_run_alone(site):
    shared = 'incoming = "f/incoming"; match = "*.csv";'
    prepare(site, feeds=[site.feed(settings='match = "f*.csv";'), site.feed("g", settings=shared)])
    site.drop("f.csv", csv(1))
    site.drop("g.csv", csv(2))
    assert site.command("run", "--once", "--feed", "g").returncode == 0
    assert site.names("incoming") == ["f.csv"] and not (site.folder / "work").exists()
    assert site.command("run", "--once", "--feed", "h").returncode == 2
    assert site.command("run", "--feed", "g").returncode == 2
