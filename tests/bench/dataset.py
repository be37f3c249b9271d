"""Seeded files, which PostgreSQL writes and the build folder keeps."""

from __future__ import annotations

import hashlib
import shutil
import subprocess
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

from harness import BINARY, Postgres

CACHE = BINARY.parent / "bench-data"


class Column(NamedTuple):
    name: str
    type: str
    sql: str  # its text in the file; `i` is the row's number


@dataclass(frozen=True)
class Dataset:
    columns: tuple[Column, ...]
    rows: int
    files: int = 1  # the rows are dealt into this many
    where: str = "true"
    options: str = "FORMAT csv, HEADER"
    pipe: str = "cat"  # each file passes through this shell command
    suffix: str = ".csv"
    copies: int = 1  # each file's rows are repeated so often, as it is delivered
    seed: float = 0.5

    def scaled(self, scale: float) -> Dataset:
        """With many files, their number changes and their size stays."""
        if self.files <= 4:
            return replace(self, rows=max(round(self.rows * scale), 100))
        files = max(round(self.files * scale), 5)
        return replace(self, files=files, rows=self.rows // self.files * files)

    def names(self) -> str:
        return ", ".join(column.name for column in self.columns)

    def definitions(self) -> str:
        return ", ".join(f"{column.name} {column.type}" for column in self.columns)

    def query(self) -> str:
        """Rows are made before `where` drops any, so that the rest do not depend on it."""
        values = ", ".join(f"{column.sql} AS {column.name}" for column in self.columns)
        return (f"SELECT {self.names()} FROM (SELECT i, {values} FROM "
                f"generate_series(1, {self.rows}) i OFFSET 0) made WHERE {self.where}")

    def make(self, postgres: Postgres) -> list[Path]:
        folder = CACHE / hashlib.sha256(repr(replace(self, copies=1)).encode()).hexdigest()[:16]
        if not folder.exists():
            draft = CACHE / "draft"
            shutil.rmtree(draft, ignore_errors=True)
            draft.mkdir(parents=True)
            self.write(postgres, draft)
            draft.rename(folder)
        return sorted(folder.iterdir())

    def write(self, postgres: Postgres, folder: Path) -> None:
        whole = folder / "whole"
        subprocess.run([postgres.bin / "psql", "-Xq", "-d", postgres.conninfo(), "-o", whole,
                        "-v", "ON_ERROR_STOP=1", "-c", f"SET seed = {self.seed}",
                        "-c", f"COPY ({self.query()}) TO STDOUT ({self.options})"], check=True)
        parts = [whole] if self.files == 1 else deal(whole, self.files, self.rows // self.files)
        for number, part in enumerate(parts):
            final = folder / f"part-{number:06}{self.suffix}"
            if self.pipe == "cat":
                part.rename(final)
                continue
            with open(part, "rb") as source, open(final, "wb") as target:
                subprocess.run(["sh", "-c", self.pipe], stdin=source, stdout=target, check=True)
            part.unlink()

    def deliver(self, source: Path, target: Path) -> None:
        shutil.copyfile(source, target)
        for _ in range(self.copies - 1):
            with open(source, "rb") as rows, open(target, "ab") as longer:
                rows.readline()
                shutil.copyfileobj(rows, longer, 1 << 20)


def deal(whole: Path, files: int, rows_each: int) -> list[Path]:
    """Splits a file whose rows are single lines, giving each part the header."""
    parts = [whole.with_name(f"dealt-{number}") for number in range(files)]
    with open(whole, "rb") as source:
        header = source.readline()
        for part in parts:
            part.write_bytes(header + b"".join(source.readline() for _ in range(rows_each)))
    whole.unlink()
    return parts
