"""Figures that are no race: latency, memory, idleness, and the speed of reading alone."""

from __future__ import annotations

import ctypes
import os
import re
import select
import subprocess
import time
from collections.abc import Callable
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from statistics import median, quantiles

from contenders import COPY, Pgchute, psql
from contest import Options
from harness import BINARY, Postgres, Site, wait_for
from report import Figure
from work import Failure, Stage, Work, timed

IN_MOVE_SELF = 0x800
IDLE_SECONDS = 20


@dataclass(frozen=True)
class Probe:
    name: str
    work: Work
    measure: Callable[[str, Stage, Site, Options], list[Figure]]
    tcp: bool = False

    def run(self, postgres: Postgres, options: Options) -> list[Figure]:
        with Stage(postgres, self.work, options.synced) as stage, stage.fresh_site() as site:
            return self.measure(self.name, stage, site, options)


def expect_rows(site: Site, count: int) -> None:
    if (found := site.value("SELECT count(*) FROM t")) != count:
        raise Failure(f"{found} rows were left, not {count}")


def seconds_until_archived(events: int, draft: Path, path: Path) -> float:
    """Sleeps until the file moves, since polling would take a core from the daemon."""
    ctypes.CDLL(None).inotify_add_watch(events, bytes(draft), IN_MOVE_SELF)
    handle = os.open(draft, os.O_PATH)
    start = time.perf_counter()
    draft.rename(path)
    while "/processed/" not in os.readlink(f"/proc/self/fd/{handle}"):
        if not select.select([events], [], [], 30)[0]:
            raise Failure(f"{path.name} was not archived")
        os.read(events, 4096)
    seconds = time.perf_counter() - start
    os.close(handle)
    return seconds


def latency(name: str, stage: Stage, site: Site, _: Options) -> list[Figure]:
    """The two take turns, file by file. Each one's first file only warms it up."""
    site.start()
    events = ctypes.CDLL(None).inotify_init()
    draft = site.root / "draft"
    ours, theirs = [], []
    for source in stage.sources:
        stage.work.data.deliver(source, draft)
        copy = COPY.format(names=stage.work.data.names(), path=draft)
        theirs.append(timed(site, psql(site, "-c", copy)).seconds * 1000)
        time.sleep(0.01)
        ours.append(seconds_until_archived(events, draft, site.incoming / source.name) * 1000)
        time.sleep(0.01)
    os.close(events)
    expect_rows(site, 2 * stage.work.data.rows)
    site.daemons.pop().stop()
    own, rival = median(ours[1:]), median(theirs[1:])
    return [Figure(name, f"50 rows from rename to archive ({own:.1f} ms), against starting psql "
                         f"({rival:.1f} ms)", rival / own, "x", 3, higher_is_better=True),
            Figure(name, "The same, 99th percentile",
                   quantiles(ours[1:], n=100, method="inclusive")[98], " ms", 20)]


def cpu_seconds(pid: int) -> float:
    tasks = Path(f"/proc/{pid}/task").iterdir()
    return sum(int((task / "schedstat").read_text().split()[0]) for task in tasks) / 1e9


def idle(name: str, stage: Stage, site: Site, options: Options) -> list[Figure]:
    """After some work, so that the workers have their connections and buffers."""
    daemon = site.start()
    stage.deliver(site)
    site.wait_for_files(1 + len(stage.sources))
    time.sleep(1)
    seconds = max(IDLE_SECONDS * min(options.scale, 1), 1)
    before = cpu_seconds(daemon.pid)
    time.sleep(seconds)
    used = cpu_seconds(daemon.pid) - before
    resident_kb = re.findall(r"VmRSS:\s*(\d+)", Path(f"/proc/{daemon.pid}/status").read_text())[0]
    site.daemons.pop().stop()
    return [Figure(name, "Resident memory when idle", int(resident_kb) / 1024, " MB", 15),
            Figure(name, f"CPU over {seconds:.0f} idle seconds", 100 * used / seconds, "%", 0.1)]


def locked_tables(name: str, stage: Stage, site: Site, _: Options) -> list[Figure]:
    """Files keep coming for a healthy feed while six others have files for locked tables."""
    tables = [f"locked{number}" for number in range(6)]
    site.sql("".join(f"CREATE TABLE {table} (LIKE t);" for table in tables))
    site.configure(feeds=[*(site.feed(table, table) for table in tables), site.feed()])
    events = ctypes.CDLL(None).inotify_init()
    draft = site.root / "draft"
    delays = []
    with closing(site.postgres.connect(site.database)) as other:
        site.start()
        wait_for(lambda: site.command("status", "--check").returncode == 0, "the daemon")
        other.cursor().execute(f"BEGIN; LOCK TABLE {', '.join(tables)}")
        for table in tables:
            site.drop("a.csv", stage.sources[0].read_bytes(), site.root / table / "incoming")
        for source in stage.sources:
            stage.work.data.deliver(source, draft)
            delays.append(seconds_until_archived(events, draft, site.incoming / source.name))
            time.sleep(0.05)
    os.close(events)
    expect_rows(site, stage.work.data.rows)
    site.daemons.pop().stop()
    return [Figure(name, "A healthy feed's longest wait beside six locked tables",
                   max(delays) * 1000, " ms", 1000)]


def markers(name: str, stage: Stage, site: Site, options: Options) -> list[Figure]:
    count = round(50_000 * options.scale)
    for number in range(count):
        (site.incoming / f"{number}.csv").write_text("id\n1\n")
    daemon = site.start()
    wait_for(lambda: '"held_up":[{' in "".join(path.read_text() for path in site.folder.glob(
        "work/f/state.json")), "the files to wait")
    time.sleep(3)
    seconds = max(IDLE_SECONDS * 2 * min(options.scale, 1), 1)
    before = cpu_seconds(daemon.pid)
    time.sleep(seconds)
    used = cpu_seconds(daemon.pid) - before
    site.daemons.pop().stop()
    return [Figure(name, f"CPU while {count:,} files wait for their markers", 100 * used / seconds,
                   "%", 3)]


def memory(name: str, stage: Stage, site: Site, _: Options) -> list[Figure]:
    data = stage.work.data
    paths = stage.deliver(site)
    size_gb = paths[0].stat().st_size / 1e9
    timing = timed(site, Pgchute().command(site, stage.work, paths))
    expect_rows(site, data.rows * data.copies)
    return [Figure(name, f"Peak memory for one file of {size_gb:.1f} GB ({timing.seconds:.1f} s)",
                   timing.peak_mb, " MB", 64)]


def throughput(kind: str, target: int) -> Callable[[str, Stage, Site, Options], list[Figure]]:
    def measure(name: str, stage: Stage, site: Site, options: Options) -> list[Figure]:
        types = site.sql("SELECT atttypid || ':' || atttypmod FROM pg_attribute "
                         "WHERE attrelid = 't'::regclass AND attnum > 0 ORDER BY attnum")
        source = stage.sources[0]
        command = [BINARY.parent / "bench_throughput", source, *(row[0] for row in types)]
        runs = [subprocess.check_output(command).split() for _ in range(options.runs)]
        if any(int(rows) != stage.work.data.rows for rows, _ in runs):
            raise Failure(f"not every row was read: {runs}")
        speed = source.stat().st_size / 1e6 / median(float(seconds) for _, seconds in runs)
        return [Figure(name, f"Splitting and encoding {kind}, per core", speed, " MB/s", target,
                       higher_is_better=True)]
    return measure
