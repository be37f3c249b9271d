"""The connection or the server fails while files are loading."""

import contextlib

import pytest

from harness import wait_for
from harness.invariant import Ledger
from harness.proxy import COMMIT, COPY_DATA, Link, Proxy

pytestmark = pytest.mark.servers

STATUS_ROW = b".csv"  # the first that a connection sends of a file's name
HELD = """SELECT pid FROM pg_stat_activity
          WHERE datname = current_database() AND wait_event = 'advisory' AND query ~ '(^|;)CO'"""


@pytest.fixture
def proxy(site):
    with Proxy(site) as made:
        site.configure(database=made.conninfo)
        yield made


@contextlib.contextmanager
def gate(site, when):
    """Holds each load of the table t at its first row, or with when="COMMIT" inside its commit.
    Yields a function that waits until one is held."""
    deferred = "DEFERRABLE INITIALLY DEFERRED" if when == "COMMIT" else ""
    site.sql(f"""
        CREATE FUNCTION hold() RETURNS trigger LANGUAGE plpgsql SET lock_timeout = 0 AS
            'BEGIN PERFORM pg_advisory_xact_lock_shared(1); RETURN NULL; END';
        CREATE CONSTRAINT TRIGGER hold AFTER INSERT ON t {deferred}
            FOR EACH ROW EXECUTE FUNCTION hold()""")
    with contextlib.closing(site.postgres.connect(site.database)) as holder:
        holder.cursor().execute("SELECT pg_advisory_lock(1)")
        yield lambda: wait_for(lambda: site.sql(HELD), "a load to be held")


def ids_drawn(site):
    return site.value("SELECT last_value FROM pgchute.file_id")


def transactions_since(site):
    """Returns a function that says how many of the daemon's transactions were seen to begin."""
    seen = set()

    def count():
        seen.update(site.sql("""SELECT pid, query_start FROM pg_stat_activity
            WHERE datname = current_database() AND application_name = 'pgchute'"""))
        return len(seen)
    return count


@pytest.mark.threads
@pytest.mark.parametrize("kind", ["good", "bad"])
@pytest.mark.parametrize("how", [Link.cut, Link.drop_client])
def test_a_lost_commit_or_its_reply_gives_one_outcome(site, proxy, how, kind):
    ledger = Ledger(site)
    for _ in range(3):
        getattr(ledger, kind)()
    proxy.spoil(COMMIT, how, after=STATUS_ROW)
    site.start()
    ledger.wait()
    assert proxy.sprung.is_set()


@pytest.mark.parametrize("restart", [False, True])
def test_a_file_is_not_loaded_again_while_the_old_backend_is_committing(site, proxy, restart):
    ledger = Ledger(site)
    ledger.good()
    proxy.spoil(COMMIT, Link.drop_client, after=STATUS_ROW)
    with gate(site, "COMMIT") as wait_until_held:
        daemon = site.start()
        wait_until_held()
        if restart:
            daemon.kill()
            site.start()
        statements = transactions_since(site)
        wait_for(lambda: statements() > 6, "the daemon to try again")
        assert ids_drawn(site) == 1 and not site.files("processed")
    ledger.wait()
    assert ledger.statuses()[0].id == 1


@pytest.mark.threads
def test_a_connection_cut_in_the_middle_of_copy_leaves_no_rows(site, proxy):
    ledger = Ledger(site)
    ledger.good(40_000)
    proxy.spoil(b"midway", Link.cut, after=COPY_DATA)
    ledger.good(40_000, note="midway")
    site.start()
    ledger.wait()
    assert proxy.sprung.is_set()


def test_a_terminated_backend_fails_no_file(site):
    ledger = Ledger(site)
    ledger.good()
    with gate(site, "COPY") as wait_until_held:
        site.start()
        wait_until_held()
        site.sql(f"SELECT pg_terminate_backend(pid) FROM ({HELD}) AS held")
    ledger.wait()


def test_hung_connections_are_replaced_and_slow_ones_are_not(site, proxy):
    """In one test, so that the 15 seconds of silence pass only once."""
    traps = {"link": (COPY_DATA, Link.crawl), "copy": (COPY_DATA, Link.swallow_request),
             "commit": (COMMIT, Link.swallow_request), "reply": (COMMIT, Link.swallow_reply)}
    slow_statement = Ledger(site)
    trapped = {name: Ledger(site, name, f"t_{name}") for name in traps}
    site.configure(database=proxy.conninfo, top="workers = 6;",
                   feeds=[site.feed(), *(site.feed(name, f"t_{name}") for name in traps)])
    with gate(site, "COPY") as wait_until_held:
        slow_statement.good()
        daemon = site.start()
        wait_until_held()
        for name, ledger in trapped.items():
            proxy.spoil(*traps[name], after=COPY_DATA)
            ledger.good(13_500)
            wait_for(proxy.sprung.is_set, "the connection to be spoilt")
        for ledger in trapped.values():
            ledger.wait()
    slow_statement.wait()
    again = [line.split(":")[0] for line in daemon.log().splitlines() if "tried again" in line]
    assert sorted(again) == ["commit", "copy", "reply"]


def test_a_backend_that_missed_the_end_of_its_connection_does_not_keep_the_file(site, proxy):
    ledger = Ledger(site)
    ledger.good()
    proxy.spoil(COMMIT, Link.abandon_server, after=STATUS_ROW)
    site.start()
    ledger.wait()
    assert proxy.sprung.is_set()


def test_the_roles_own_timeouts_and_isolation_do_not_end_a_load(site):
    ledger = Ledger(site)
    ledger.good()
    with gate(site, "COPY") as wait_until_held:
        site.start(env={"PGOPTIONS": "-c statement_timeout=1s "
                                     "-c default_transaction_isolation=serializable"})
        wait_until_held()
        wait_for(lambda: site.sql(f"{HELD} AND now() > query_start + '1.2s'"), "the limit to pass")
        assert not site.sql("SELECT 1 FROM pg_locks WHERE mode = 'SIReadLock'")
    ledger.wait()


def test_files_wait_in_incoming_while_the_database_is_down(own_site):
    site = own_site
    ledger = Ledger(site)
    site.postgres.stop()
    site.disconnect()
    ledger.good()
    ledger.bad()
    assert site.run_once().returncode == 3
    daemon = site.start()
    daemon.wait_for_log("cannot connect to the database")
    assert site.names("incoming") == ["0.csv", "1.csv"]
    site.postgres.start()
    ledger.wait()


@pytest.mark.threads
def test_a_server_crash_loses_nothing_though_synchronous_commit_is_off(own_site):
    """The WAL writer sleeps, so only a commit that waits for its WAL outlives the crash."""
    site = own_site
    ledger = Ledger(site)
    site.postgres.stop()
    site.postgres.settings.update(synchronous_commit="off", wal_writer_delay="10s")
    site.postgres.start()
    site.disconnect()
    site.start()
    for _ in range(2):
        ledger.good()
        ledger.bad()
        ledger.wait()
        site.postgres.crash()
        site.disconnect()
        site.postgres.start()
        ledger.check()


@pytest.mark.parametrize("when", ["COPY", "COMMIT"])
def test_a_load_that_the_server_crashes_under_is_done_again(own_site, when):
    site = own_site
    ledger = Ledger(site)
    ledger.good()
    with gate(site, when) as wait_until_held:
        site.start()
        wait_until_held()
        site.postgres.crash()
    site.disconnect()
    site.postgres.start()
    ledger.wait()
