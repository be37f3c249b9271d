"""The ways of loading files. Each turns delivered files into one command, which is timed."""

from __future__ import annotations

import shlex
import subprocess
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

from harness import BINARY, Site
from work import Work

Command = list[str | Path]

COPY = "\\copy t ({names}) FROM '{path}' (FORMAT csv, HEADER)"


class Contender(Protocol):
    @property
    def label(self) -> str: ...

    def command(self, site: Site, work: Work, paths: list[Path]) -> Command: ...


def psql(site: Site, *arguments: str | Path) -> Command:
    return [site.postgres.bin / "psql", "-Xq", "-v", "ON_ERROR_STOP=1", "-d", site.conninfo,
            *arguments]


def at_once(commands: list[Command]) -> Command:
    if len(commands) == 1:
        return commands[0]
    return ["sh", "-c", " & ".join(shlex.join(map(str, command)) for command in commands)
            + " & wait"]


@dataclass(frozen=True)
class Pgchute:
    label: str = "pgchute"
    binary: Path = BINARY

    def command(self, site: Site, work: Work, paths: list[Path]) -> Command:
        return [self.binary, "run", "--once", "-c", site.config]


@dataclass(frozen=True)
class PgchuteLoad(Pgchute):
    label: str = "`pgchute load`"

    def command(self, site: Site, work: Work, paths: list[Path]) -> Command:
        return [self.binary, "load", "-d", site.conninfo, "--table", "t", *paths]


@dataclass(frozen=True)
class Peer:
    """A program that Debian does not package."""

    what: str
    test: str  # a shell command that succeeds if it is there

    def is_installed(self) -> bool:
        return subprocess.run(self.test, shell=True, capture_output=True).returncode == 0


@dataclass(frozen=True)
class Psql:
    """Runs `script` for each file. The files are shared among so many sessions at once."""

    label: str = "`psql \\copy`"
    script: str = COPY
    sessions: int = 1

    def command(self, site: Site, work: Work, paths: list[Path]) -> Command:
        commands = []
        for number in range(self.sessions):
            script = site.root / f"script-{number}.sql"
            script.write_text("".join(
                self.script.format(names=work.data.names(), path=path, name=path.name) + "\n"
                for path in paths[number::self.sessions]))
            commands.append(psql(site, "-f", script))
        return at_once(commands)


def piped(program: str, options: str = "FORMAT csv, HEADER") -> Psql:
    """The file passes through a program on its way to psql."""
    quoted = program.replace("'", "''")
    return Psql(f"`{program.split()[0]}` into `psql \\copy`",
                f"\\copy t ({{names}}) FROM PROGRAM '{quoted} < {{path}}' ({options})")


@dataclass(frozen=True)
class ServerLimit:
    """The server reads, from its own disk, the binary form of the rows that should be left."""

    query: str = "SELECT {names} FROM t"
    label: str = "limit"
    sessions: int = 1

    def files(self, site: Site) -> list[Path]:
        return [site.postgres.folder / f"limit-{number}.bin" for number in range(self.sessions)]

    def prepare(self, site: Site, work: Work) -> None:
        query = self.query.format(names=work.data.names())
        share = -(-site.value("SELECT count(*) FROM t") // self.sessions)
        site.sql("SET synchronize_seqscans = off; SET max_parallel_workers_per_gather = 0")
        for number, file in enumerate(self.files(site)):
            site.sql(f"COPY ({query} OFFSET {number * share} LIMIT {share}) TO '{file}' "
                     "(FORMAT binary)")

    def command(self, site: Site, work: Work, paths: list[Path]) -> Command:
        copy = f"COPY t ({work.data.names()}) FROM '{{}}' (FORMAT binary)"
        return at_once([psql(site, "-c", copy.format(file)) for file in self.files(site)])


@dataclass(frozen=True)
class Pgloader:
    label: str = "pgloader"

    def command(self, site: Site, work: Work, paths: list[Path]) -> Command:
        server, names = site.postgres, work.data.names()
        script = site.root / "script.load"
        script.write_text(
            f"LOAD CSV FROM ALL FILENAMES MATCHING ~/csv$/ IN DIRECTORY '{paths[0].parent}/' "
            f"WITH ENCODING utf-8 HAVING FIELDS ({names}) INTO postgresql://postgres@"
            f"unix:{server.folder}:{server.settings['port']}/{site.database} TARGET TABLE t "
            f"TARGET COLUMNS ({names}) WITH skip header = 1, fields terminated by ',', "
            f"fields optionally enclosed by '\"', fields escaped by double-quote, "
            f"keep unquoted blanks;\n")
        return ["pgloader", "--quiet", "--on-error-stop", "--root-dir", site.root / "pgloader",
                script]
