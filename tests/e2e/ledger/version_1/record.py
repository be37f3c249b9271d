"""Writes status.sql and f/, which are what pgchute 0.1.0 left behind after the deliveries below.

Run it from tests/e2e, with PGCHUTE_BIN naming that release:  python3 -m ledger.version_1.record
"""

import gzip
import re
import shutil
import subprocess
from pathlib import Path

from harness import Postgres, Site
from harness.inject import Injection

HERE = Path(__file__).parent
ROOT = "@ROOT@"  # stands for the folder of the configuration
TABLE = "CREATE TABLE t (k int, file_id bigint)"
SETTINGS = ('max_rejects = 1; archive_layout = "old"; '
            'columns = ({ name = "file_id"; meta = "file_id"; });')


def deliver(site):
    site.load("k\n1\n", "März.csv")
    site.load("k\n1\n", "copy.csv")
    site.load("k\n2\nx\n", "blemished.csv")
    site.load("k\n3\ny\nz\n", "bad.csv")
    start = site.load("k\n4\n", "log.csv")
    site.load("k\n4\n5\n", "log.csv")
    site.command("undo", start.id)
    site.load(gzip.compress(b"k\n6\n", mtime=0), "packed.csv.gz")
    site.configure(SETTINGS + 'done_file = ".sha256";')
    site.drop("cut.csv.sha256", "0" * 64)
    site.load("k\n7\n", "cut.csv")


def kill_around_commit(site):
    """Leaves one claim whose rows are committed, and one whose rows are not."""
    site.configure(SETTINGS, top="workers = 1;")
    aside = site.root / "aside"
    aside.mkdir()
    for step, name, rows in ("committed", "after.csv", "8\nx"), ("commit", "before.csv", "9"):
        site.drop(name, f"k\n{rows}\n")
        # The first COMMIT follows the look at the status tables' version.
        site.run_once(env=Injection(site, step, 2).env)
        for path in site.files("work"):
            if name in path.name:
                path.rename(aside / path.name)
    for path in aside.iterdir():
        path.rename(site.folder / "work" / "f" / path.name)


def save(site):
    dump = subprocess.run([site.postgres.bin / "pg_dump", "--no-owner", "--inserts", site.conninfo],
                          check=True, capture_output=True, encoding="utf-8").stdout
    statements = re.sub(r"(?m)^(--|SET |SELECT pg_catalog.set_config|\\).*\n|^\n", "", dump)
    (HERE / "status.sql").write_text(statements.replace(str(site.root), ROOT), encoding="utf-8")
    shutil.rmtree(HERE / "f", ignore_errors=True)
    shutil.copytree(site.folder, HERE / "f", ignore=shutil.ignore_patterns("state.json"))


if __name__ == "__main__":
    with Postgres() as server, Site(server) as made:
        made.sql(TABLE)
        made.configure(SETTINGS)
        deliver(made)
        kill_around_commit(made)
        save(made)
