"""A piece of work, and a fresh database and folder for each attempt at it."""

from __future__ import annotations

import os
import subprocess
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from dataset import Dataset
from harness import BINARY, Postgres, Site


class Timing(NamedTuple):
    seconds: float
    peak_mb: float


class Failure(Exception):
    """A contender did not do the work."""


def timed(site: Site, command: Sequence[str | Path]) -> Timing:
    """The whole process, from before its start until it has been waited for."""
    report = site.root / "timing"
    with open(site.root / "output", "w+", errors="replace") as output:
        status = subprocess.call([BINARY.parent / "bench_timed", report, *command], stdout=output,
                                 stderr=output, stdin=subprocess.DEVNULL)
        if status != 0:
            output.seek(0)
            raise Failure(f"{command[0]} ended with status {status}:\n{output.read()[-2000:]}")
    seconds, peak_kb = report.read_text().split()
    return Timing(float(seconds), int(peak_kb) / 1024)


@dataclass(frozen=True)
class Work:
    data: Dataset
    settings: str = ""  # of the feed
    table: str = "CREATE TABLE t ({columns})"
    before: Dataset | None = None  # rows that the table starts with
    history: int = 0  # rows that the status table starts with
    feed_per_file: bool = False


HISTORY = """
    INSERT INTO pgchute.file_load_status (feed, file_name, file_path, archive_path, size_bytes,
        sha256, status, rows_read, rows_loaded, finished_at, claim_id, name_key, content_key)
    SELECT 'f', name, '/data/incoming/' || name, '/data/processed/' || name, 2000,
           encode(sha256(name::bytea), 'hex'), 'loaded', 50, 50,
           now() - (%s - i) * interval '1 minute', md5('claim' || i)::uuid, md5(name)::uuid,
           hashtextextended(name, 0)
    FROM generate_series(1, %s) i, concat('old-', i, '.csv') name
"""


class Stage:
    """Sets the work up once, in a database that each attempt then copies. `binary` makes the
    status tables and the folders, since it may not know a later release's."""

    def __init__(self, postgres: Postgres, work: Work, synced: bool, binary: Path = BINARY):
        self.postgres = postgres
        self.work = work
        self.synced = synced
        self.sources = work.data.make(postgres)
        self.template = Site(postgres, binary=binary)

    def __enter__(self) -> Stage:
        site, work = self.template, self.work
        # Every contender finds its tables made: pgchute its status tables, psql its list of names.
        site.sql("CREATE TABLE first (n int); CREATE TABLE loaded (name text PRIMARY KEY)")
        site.configure(feeds=[site.feed(table="first")])
        site.load("n\n1\n")
        site.sql(work.table.format(columns=work.data.definitions()))
        for path in work.before.make(self.postgres) if work.before else []:
            site.psql(f"\\copy t FROM '{path}' (FORMAT csv, HEADER)")
        if work.history:
            site.sql(HISTORY, work.history, work.history)
        if work.before or work.history:
            site.sql("VACUUM ANALYZE")
        site.disconnect()
        return self

    def __exit__(self, *_: object) -> None:
        self.template.__exit__()

    @contextmanager
    def fresh_site(self) -> Iterator[Site]:
        template = self.template
        with Site(self.postgres, f"TEMPLATE {template.database}", template.binary) as site:
            if self.postgres.settings["listen_addresses"]:
                site.conninfo = site.conninfo.replace(str(self.postgres.folder), "127.0.0.1")
            site.configure(feeds=[site.feed(name, settings=self.work.settings)
                                  for name in dict.fromkeys(self.feed_names())])
            # This makes the folders, as the first start after installing does.
            site.run_once(check=True)
            yield site

    def feed_names(self) -> list[str]:
        return [f"f{n}" if self.work.feed_per_file else "f" for n in range(len(self.sources))]

    def deliver(self, site: Site) -> list[Path]:
        """After a checkpoint, with nothing else waiting for the disk, each file is written and
        renamed in. So it is in the page cache, and unless `synced` it is not yet on disk."""
        site.sql("CHECKPOINT")
        os.sync()
        paths = [site.root / name / "incoming" / source.name
                 for name, source in zip(self.feed_names(), self.sources)]
        for source, path in zip(self.sources, paths):
            self.work.data.deliver(source, site.root / "draft")
            (site.root / "draft").rename(path)
        if self.synced:
            os.sync()
        return paths
