"""Starting, pausing, reloading and stopping."""

import signal

import pytest

from harness import wait_for
from harness.inject import Injection
from running import (GATED, POWERLESS, Gate, claims, csv, feeds, keys, prepare, start_watching,
                     wait_for_feed)

pytestmark = pytest.mark.threads


def test_once_sums_up_and_its_status_is_the_worst_outcome(site):
    prepare(site)
    for name, content, status, summary in [
        ("a.csv", csv(1, 2), 0, "1 file loaded (2 rows) in "),
        ("a.csv", csv(1, 2), 0, "0 files loaded (0 rows), 1 duplicate in "),
        ("a.csv", csv(3), 1, "0 files loaded (0 rows), 1 conflict in "),
        ("b.csv", csv("x"), 1, "0 files loaded (0 rows), 1 failed in "),
    ]:
        site.drop(name, content)
        result = site.run_once()
        assert result.returncode == status and result.stdout.startswith(summary)


def test_once_does_the_feeds_that_it_can(site):
    prepare(site, feeds=[site.feed(), site.feed("g", "missing")])
    site.drop("a.csv", csv(1))
    waiting = site.drop("a.csv", csv(1), site.root / "g/incoming")
    result = site.run_once()
    assert result.returncode == 3 and "g: cannot load" in result.stderr
    assert keys(site) == [1] and waiting.exists()


@pytest.mark.parametrize("settings", [
    "", 'mode = "replace";', 'mode = "upsert"; key = ["k"];', "header = false;",
    'columns = ({ name = "v"; sql = "lower(value)"; });'])
def test_once_checks_a_feed_and_loads_its_file_in_one_transaction(site, settings):
    prepare(site, settings)
    site.run_once()
    site.drop("a.csv", "1,x\n" if "header" in settings else csv(1))
    trace = Injection(site)
    assert site.run_once(env=trace.env).returncode == 0 and site.rows() == [(1, "x")]
    assert [call.step for call in trace.calls()].count("begin") == 1


def test_once_says_only_once_that_the_database_is_away(site):
    prepare(site, feeds=[site.feed(name) for name in "fghij"], database=f"host={site.root}")
    site.drop("a.csv", csv(1))
    result = site.run_once()
    assert result.returncode == 3 and result.stderr.count("cannot load") == 1
    assert site.names("incoming") == ["a.csv"]


def test_a_database_setting_that_libpq_cannot_read_ends_the_daemon(site):
    prepare(site, database="nonsense=1")
    assert site.command("run").returncode == 2


def test_a_feed_pauses_says_why_once_and_resumes(site):
    site.drop("a.csv", csv(1))
    daemon = site.start()
    assert "exist" in wait_for_feed(site, state="paused", waiting=1)["reason"]
    activity = "SELECT count(*) FROM pg_stat_activity WHERE datname = %s AND state_change > %s"
    for _ in range(2):
        now = site.value("SELECT clock_timestamp()")
        wait_for(lambda: site.value(activity + " AND pid <> pg_backend_pid()", site.database, now))
    assert site.names("incoming") == ["a.csv"]
    site.sql("CREATE TABLE t (k int, v text)")
    site.wait_for_files(1)
    daemon.wait_for_log("f: resumed")
    assert daemon.log().count("paused") == 1


def test_a_fault_that_only_a_load_shows_pauses_once(site):
    prepare(site, "before_sql = \"SELECT nextval('tries')\"; after_sql = \"SELECT refresh()\";")
    site.sql("CREATE SEQUENCE tries")
    site.drop("a.csv", csv(1))
    daemon = site.start()
    wait_for(lambda: site.value("SELECT last_value FROM tries") >= 3, "more tries")
    assert "resumed" not in daemon.log()
    site.sql("CREATE FUNCTION refresh() RETURNS int LANGUAGE sql AS 'SELECT 1'")
    daemon.wait_for_log("f: resumed")
    assert daemon.log().count("paused") == 1 and keys(site) == [1]


def test_an_unwritable_archive_pauses_the_feed_before_anything_loads(site):
    prepare(site)
    daemon = start_watching(site, prefix=POWERLESS)
    (site.folder / "processed").chmod(0o555)
    site.drop("a.csv", csv(1))
    daemon.wait_for_log("cannot write in the folder")
    assert keys(site) == []
    (site.folder / "processed").chmod(0o755)
    daemon.wait_for_log("f: resumed")
    site.wait_for_files(1)


def test_files_wait_in_incoming_while_the_database_refuses(site):
    prepare(site)
    gate = Gate(site)
    daemon = start_watching(site)
    site.postgres.sql(f"ALTER DATABASE {site.database} ALLOW_CONNECTIONS false")
    gate.end_sessions()
    site.drop("a.csv", csv(1))
    daemon.wait_for_log("f: paused")
    assert site.names("incoming") == ["a.csv"]
    site.postgres.sql(f"ALTER DATABASE {site.database} ALLOW_CONNECTIONS true")
    site.wait_for_files(1)


def test_one_connection_is_enough(site):
    role = f"{site.database}_loader"
    prepare(site, top="workers = 4;", database=site.postgres.conninfo(site.database, role))
    site.sql(f"CREATE ROLE {role} LOGIN CONNECTION LIMIT 1; GRANT ALL ON t TO {role};"
             f"GRANT ALL ON DATABASE {site.database} TO {role}")
    for number in range(500):
        site.drop(f"{number}.csv", csv(number))
    assert site.run_once().returncode == 0 and len(keys(site)) == 500


def test_a_reload_adds_changes_and_removes_feeds(site):
    prepare(site, feeds=[site.feed(), site.feed("old")])
    daemon = start_watching(site)
    site.drop("a.dat", csv(1))
    site.configure(feeds=[site.feed(settings='match = "*.dat";'), site.feed("new")])
    daemon.reload()
    daemon.wait_for_log("reloaded")
    left = site.drop("b.csv", csv(2), site.root / "old/incoming")
    site.drop("c.csv", csv(3), site.root / "new/incoming")
    site.wait_for_files(2)
    assert daemon.stop() == 0 and keys(site) == [1, 3] and left.exists()


def test_a_bad_configuration_leaves_the_old_one_running(site):
    prepare(site)
    daemon = start_watching(site)
    site.configure("tabel = 1;")
    daemon.reload()
    daemon.wait_for_log("not reloaded")
    assert "pgchute.conf:" in daemon.log()
    site.drop("a.csv", csv(1))
    site.wait_for_files(1)


def test_a_load_under_way_outlives_a_reload(site):
    prepare(site)
    gate = Gate(site)
    site.drop("a.csv", csv(GATED))
    daemon = site.start()
    gate.wait_for_load()
    site.configure('mode = "unique"; key = ["k"];', top="workers = 1;")
    daemon.reload()
    daemon.wait_for_log("reloaded")
    site.drop("b.csv", csv(GATED, 2))
    gate.open()
    site.wait_for_files(2)
    assert keys(site) == [GATED, 2]


def test_a_claim_follows_its_feed_to_another_folder(site):
    prepare(site, 'after_sql = "SELECT missing()";')
    site.drop("a.csv", csv(1))
    daemon = site.start()
    daemon.wait_for_log("paused")
    assert len(claims(site)) == 1
    site.configure(feeds=['{ name = "f"; folder = "moved"; table = "t"; }'])
    daemon.reload()
    assert "/moved/processed/" in site.wait_for_files(1)[0].archive_path


@pytest.mark.parametrize("how", [signal.SIGTERM, signal.SIGINT])
def test_a_stop_does_not_wait_for_a_load_and_loses_nothing(site, how):
    prepare(site)
    gate = Gate(site)
    site.drop("a.csv", csv(1, GATED))
    daemon = site.start()
    gate.wait_for_load()
    daemon.process.send_signal(how)
    assert daemon.process.wait(timeout=30) == 0
    assert site.statuses() == [] and feeds(site)["f"]["waiting"] == 1
    gate.open()
    assert site.run_once().returncode == 0 and keys(site) == [GATED, 1]
