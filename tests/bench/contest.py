"""pgchute against another way of doing the same work, in turns."""

from __future__ import annotations

from collections import defaultdict
from contextlib import ExitStack
from dataclasses import dataclass, replace
from pathlib import Path
from statistics import median

from contenders import Contender, Peer, Pgchute, Pgloader, Psql, ServerLimit
from harness import BINARY, Postgres, Site
from report import ContestResult
from work import Failure, Stage, Timing, Work, timed


class Skipped(Exception):
    """A rival is not installed."""


@dataclass(frozen=True)
class Options:
    runs: int
    scale: float
    pgloader: bool
    synced: bool
    against: Path | None  # another pgchute, to take every rival's place


@dataclass(frozen=True)
class Contest:
    name: str
    title: str
    work: Work
    rival: Contender = Psql()
    target: float = 1.0  # the rival's time over ours
    rival_work: Work | None = None  # if it is not the same
    size_ratio: int = 1  # our work is so many times the rival's, and times are compared per unit
    limit: ServerLimit | None = None
    suits_pgloader: bool = False
    memory_mb: int = 64
    tcp: bool = False
    own: Pgchute = Pgchute()
    peer: Peer | None = None  # that the rival needs

    def run(self, postgres: Postgres, options: Options) -> list[ContestResult]:
        if options.against:
            rival = replace(self.own, label=f"`{options.against}`", binary=options.against)
            return replace(self, rival=rival, target=0.97, rival_work=self.work, size_ratio=1,
                           limit=None).hold(postgres, options)
        if self.peer and not self.peer.is_installed():
            raise Skipped(f"it needs {self.peer.what}")
        return self.hold(postgres, options)

    def hold(self, postgres: Postgres, options: Options) -> list[ContestResult]:
        with ExitStack() as stack:
            ours = theirs = stack.enter_context(Stage(postgres, self.work, options.synced))
            if self.rival_work:
                theirs = stack.enter_context(Stage(postgres, self.rival_work, options.synced,
                                                   options.against or BINARY))
            entries: dict[str, tuple[Contender, Stage]] = {
                "ours": (self.own, ours), "rival": (self.rival, theirs)}
            if self.limit:
                entries["limit"] = (self.limit, ours)
            if self.suits_pgloader and options.pgloader:
                entries["pgloader"] = (Pgloader(), ours)
            timings = self.take_turns(entries, options.runs)
        seconds = {role: median(run.seconds for run in runs) for role, runs in timings.items()}
        ratios = [rival.seconds * self.size_ratio / own.seconds
                  for own, rival in zip(timings["ours"], timings["rival"])]
        return [ContestResult(self.name, self.title, self.rival.label, seconds, ratios, self.target,
                              max(run.peak_mb for run in timings["ours"]), self.memory_mb)]

    def take_turns(self, entries: dict[str, tuple[Contender, Stage]],
                   runs: int) -> dict[str, list[Timing]]:
        """Each round starts with the next contender. The first compares every row, and later ones
        the number of rows."""
        timings: dict[str, list[Timing]] = defaultdict(list)
        roles = list(entries)
        for number in range(runs):
            left = {}
            for role in roles[number % len(roles):] + roles[:number % len(roles)]:
                contender, stage = entries[role]
                with stage.fresh_site() as site:
                    command = contender.command(site, stage.work, stage.deliver(site))
                    timings[role].append(timed(site, command))
                    left[role] = rows_left(site, stage.work,
                                           thorough=number == 0 and self.size_ratio == 1)
                    if self.limit and number == 0 and role == "rival":
                        self.limit.prepare(site, stage.work)
            self.compare(left)
        return timings

    def compare(self, left: dict[str, tuple[int, int]]) -> None:
        count, digest = left["rival"]
        expected = (count * self.size_ratio, digest)
        if count == 0 or any(rows != expected for role, rows in left.items() if role != "rival"):
            raise Failure(f"the contenders left different rows (count, digest): {left}")


def rows_left(site: Site, work: Work, thorough: bool) -> tuple[int, int]:
    """Hashing a row as text is slower, but a point has no hash function."""
    row = "ROW(t::text)" if any(column.type == "point" for column in work.data.columns) else "t"
    digest = f"sum(hash_record_extended({row}, 0))" if thorough else "0"
    count, total = site.sql(f"SELECT count(*), coalesce({digest}, 0) FROM t")[0]
    return count, int(total)
