"""What the tests of the running process share."""

import json
import os
import subprocess

import pytest

from harness import wait_for

# Root stays root, but obeys permissions and may lease only its own files.
POWERLESS = ["setpriv", "--bounding-set=-all", "--inh-caps=-all"] if os.geteuid() == 0 else []
GATED = -1


def csv(*keys, value="x"):
    return "k,v\n" + "".join(f"{key},{value}\n" for key in keys)


def prepare(site, settings="", **options):
    site.sql("CREATE TABLE t (k int, v text)")
    site.configure(settings, **options)
    site.incoming.mkdir(parents=True, exist_ok=True)


def keys(site, table="t"):
    return [row[0] for row in site.rows(table)]


def feeds(site):
    return {feed["feed"]: feed for feed in json.loads(site.command("status", "--json").stdout)}


def wait_for_feed(site, name="f", **wanted):
    def matching():
        feed = feeds(site)[name]
        return all(feed[key] == value for key, value in wanted.items()) and feed
    return wait_for(matching, f"feed {name} to have {wanted}")


def wait_until_held_up(site, name, why):
    wait_for(lambda: any(file["file"] == name and why in file["reason"]
                         for file in feeds(site)["f"]["held_up"]), f"{name} to wait: {why}")


def start_watching(site, **options):
    """Starts a daemon, and waits until it has scanned its folder and checked its table."""
    daemon = site.start(**options)
    wait_for_feed(site, state="idle", pid=daemon.pid)
    return daemon


def claims(site):
    return [name for name in site.names("work") if name[50:52] == "f-"]


def in_namespace(script):
    """A prefix that runs `script`, and then the binary, with a user and mounts of their own."""
    unshare = ["unshare", "--map-root-user", "--mount"]
    if subprocess.run([*unshare, "sh", "-c", script], capture_output=True).returncode != 0:
        pytest.skip("no user namespaces here")
    return [*unshare, "sh", "-c", f'{script} && exec "$@"', "sh"]


class Gate:
    """Holds up any load of a row whose key is GATED, until it is opened."""

    def __init__(self, site):
        self.site = site
        site.sql(f"""CREATE TABLE gate AS SELECT false AS open;
            CREATE FUNCTION gate() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
                WHILE NOT (SELECT open FROM gate) LOOP PERFORM pg_sleep(0.01); END LOOP;
                RETURN NEW;
            END $$;
            CREATE TRIGGER gate BEFORE INSERT ON t FOR EACH ROW WHEN (NEW.k = {GATED})
                EXECUTE FUNCTION gate()""")

    def wait_for_load(self):
        sleepers = ("SELECT pid FROM pg_stat_activity "
                    "WHERE wait_event = 'PgSleep' AND datname = current_database()")
        wait_for(lambda: self.site.sql(sleepers), "a load at the gate")

    def end_sessions(self):
        """A server does not notice that a client has died while it waits here."""
        self.site.sql("SELECT pg_terminate_backend(pid, 30000) FROM pg_stat_activity "
                      "WHERE datname = current_database() AND pid <> pg_backend_pid()")

    def open(self):
        self.site.sql("UPDATE gate SET open = true")
