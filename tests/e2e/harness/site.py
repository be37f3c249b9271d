"""One installation: a database, a folder and a configuration, by default of one feed "f" for
the table "t"."""

import itertools
import os
import re
import shutil
import subprocess
import tempfile
from pathlib import Path

import psycopg2
import psycopg2.extras

from .daemon import BINARY, Daemon, assert_no_sanitizer_report
from .waiting import wait_for

numbers = itertools.count()


class Site:
    def __init__(self, postgres, database_options="", binary=BINARY):
        self.binary = binary
        self.postgres = postgres
        self.database = f"site_{next(numbers)}"
        postgres.create_database(self.database, database_options)
        self.conninfo = postgres.conninfo(self.database)
        self.root = Path(tempfile.mkdtemp(prefix="pgchute-"))
        self.root.chmod(0o755)
        self.config = self.root / "pgchute.conf"
        self.folder = self.root / "f"
        self.incoming = self.folder / "incoming"
        self.connection = None
        self.daemons = []
        self.configure()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        logs = []
        for daemon in self.daemons:
            daemon.kill()
            logs.append(daemon.log())
            print(logs[-1][-4000:])
        self.disconnect()
        shutil.rmtree(self.root)
        if self.postgres.process:
            self.postgres.sql(f"DROP DATABASE {self.database} WITH (FORCE)")
        assert_no_sanitizer_report("".join(logs))

    # The database

    def sql(self, statement, *parameters, cursor_factory=None):
        """Runs SQL as the superuser, and returns its rows if it has any."""
        if not self.connection or self.connection.closed:
            self.connection = self.postgres.connect(self.database)
        with self.connection.cursor(cursor_factory=cursor_factory) as cursor:
            cursor.execute(statement, parameters or None)
            return cursor.fetchall() if cursor.description else None

    def disconnect(self):
        """Call this after restarting the server."""
        if self.connection:
            self.connection.close()

    def value(self, statement, *parameters):
        return self.sql(statement, *parameters)[0][0]

    def psql(self, statement):
        """What `psql -At` prints."""
        command = [self.postgres.bin / "psql", "-XAt", "-d", self.conninfo, "-c", statement]
        return subprocess.run(command, check=True, stdout=subprocess.PIPE,
                              encoding="utf-8").stdout.rstrip("\n")

    def rows(self, table="t"):
        return self.sql(f"SELECT * FROM {table} ORDER BY 1")

    def statuses(self):
        """The rows of file_load_status by id, with columns as attributes."""
        if not self.value("SELECT to_regclass('pgchute.file_load_status')"):
            return []
        return self.sql("SELECT * FROM pgchute.file_load_status ORDER BY id",
                        cursor_factory=psycopg2.extras.NamedTupleCursor)

    def rejects(self):
        return self.sql("SELECT * FROM pgchute.rejected_row ORDER BY file_id, line",
                        cursor_factory=psycopg2.extras.NamedTupleCursor)

    # The configuration

    def feed(self, name="f", table="t", settings=""):
        """The text of a feed whose folder is root/name. `table` yields to a list of `tables`."""
        target = "" if re.search(r"\btables *=", settings) else f'table = "{table}"; '
        return f'{{ name = "{name}"; folder = "{name}"; {target}{settings} }}'

    def configure(self, settings="", feeds=None, top="", settle="0s", database=None):
        """Writes pgchute.conf, with `settings` in the feed "f", or with a list of feed()."""
        listed = ",\n".join([self.feed(settings=settings)] if feeds is None else feeds)
        defaults = f'defaults = {{ settle = "{settle}"; }};' if settle else ""
        draft = self.root / "pgchute.conf.new"
        draft.write_text(f'database = "{database or self.conninfo}";\n{top}\n{defaults}\n'
                         f"feeds = (\n{listed}\n);\n", encoding="utf-8")
        draft.rename(self.config)

    # The folders

    def drop(self, name, content, incoming=None):
        """Renames a finished file, of text or bytes, into the folder. Returns its path."""
        path = (incoming or self.incoming) / name
        path.parent.mkdir(parents=True, exist_ok=True)
        draft = self.root / f"draft-{next(numbers)}"
        draft.write_bytes(content.encode() if isinstance(content, str) else content)
        draft.rename(path)
        return path

    def files(self, folder):
        """Every file below a folder such as "processed", in order of name."""
        found = [Path(parent) / name
                 for parent, _, names in os.walk(self.folder / folder) for name in names]
        return sorted(found, key=lambda path: (path.name, path))

    def names(self, folder):
        return [path.name for path in self.files(folder)]

    # The binary

    def command(self, name, *arguments, env=None, prefix=(), timeout=120, **run):
        """Runs `pgchute NAME -c CONFIG ARGUMENTS` to its end."""
        result = subprocess.run([*prefix, self.binary, name, "-c", self.config,
                                 *map(str, arguments)],
                                capture_output=True, encoding="utf-8", errors="replace",
                                env={**os.environ, **(env or {})}, timeout=timeout, **run)
        print(result.stdout[-2000:], result.stderr[-4000:])
        assert_no_sanitizer_report(result.stderr)
        return result

    def run_once(self, **options):
        return self.command("run", "--once", **options)

    def load(self, content, name=None):
        """Drops one file, runs once, and returns the file's status row."""
        before = len(self.statuses())
        self.drop(name or f"file-{next(numbers)}.csv", content)
        result = self.run_once()
        statuses = self.statuses()
        assert len(statuses) == before + 1, result.stderr
        return statuses[-1]

    def start(self, config=None, **options):
        """Starts a Daemon, which is killed at the end of the test."""
        log_path = self.root / f"daemon-{len(self.daemons)}.log"
        self.daemons.append(Daemon(config or self.config, log_path, **options))
        return self.daemons[-1]

    def wait_for_files(self, count):
        """Waits until `count` deliveries have status rows and are archived. Returns the rows."""
        def archived():
            statuses = self.statuses()
            paths = [row.archive_path for row in statuses if row.archive_path]
            # A path that is not UTF-8 is stored escaped, so it cannot be looked for.
            moved = all(os.path.lexists(path) or "\\x" in path for path in paths)
            return len(statuses) >= count and moved and statuses
        return wait_for(archived, f"{count} files to be archived")
