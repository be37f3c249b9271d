"""The guarantee, as one check: each delivery is in exactly one archive folder, byte for byte, with
one status row; a loaded file's rows are in the table once, and any other file's not at all."""

import hashlib
import os
import re
from collections import Counter, namedtuple
from pathlib import Path

from .waiting import wait_for

COLUMNS = "file int NOT NULL, line int NOT NULL, note text"
HEADER = "file,line,note\n"
FOLDERS = {"loaded": "processed", "duplicate": "rejected", "conflict": "rejected",
           "failed": "failed"}

Delivery = namedtuple("Delivery", "name content status rows rejected")


def digest(content):
    return hashlib.sha256(content).hexdigest()


def files_below(folder):
    return {Path(parent) / name for parent, _, names in os.walk(folder) for name in names}


def unfinished(folder):
    """Whatever lies in a feed's `incoming` or work folder, but for the latter's own files."""
    claims = [path for path in files_below(folder / "work")
              if not re.fullmatch(r"(retry\.)?lock|state\.json|\.pgchute-draft-.*", path.name)]
    return sorted([*files_below(folder / "incoming"), *claims])


def assert_same(found, expected, what):
    found, expected = Counter(found), Counter(expected)
    surplus, missing = list((found - expected).items()), list((expected - found).items())
    assert not surplus and not missing, f"{what}: surplus {surplus[:5]}, missing {missing[:5]}"


class Ledger:
    """Makes deliveries to one feed, and remembers what must become of each. Its table has no key,
    so nothing but pgchute keeps a row from loading twice."""

    def __init__(self, site, feed="f", table="t", archive=None, create=True):
        self.site, self.feed, self.table = site, feed, table
        self.folder = site.root / feed
        self.incoming = self.folder / "incoming"
        self.archive = archive or self.folder
        self.marker = None  # the feed's `done_file`
        self.deliveries = []
        if create:
            site.sql(f"CREATE TABLE {table} ({COLUMNS})")

    def settings(self):
        """What the feed must say, if `archive` was given."""
        return " ".join(f'{name} = "{self.archive / name}";' for name in set(FOLDERS.values()))

    # Deliveries

    def expect(self, name, content, status, rows=(), rejected=()):
        """Notes a delivery that the caller makes."""
        self.deliveries.append(Delivery(name, content, status, rows, rejected))
        return self.deliveries[-1]

    def send(self, name, content):
        self.site.drop(name, content, self.incoming)
        if self.marker:
            self.site.drop(name + self.marker, digest(content), self.incoming)

    def deliver(self, name, content, status, rows=(), rejected=()):
        self.send(name, content)
        return self.expect(name, content, status, rows, rejected)

    def compose(self, status, count, bad_line="", name=None, note="text"):
        number = len(self.deliveries)
        rows = [(number, line, note) for line in range(count)]
        lines = [f"{number},{line},{note}\n" for line in range(count)]
        lines.insert(count // 2, bad_line)
        content = (HEADER + "".join(lines)).encode()
        return self.deliver(name or f"{number}.csv", content, status,
                            rows if status == "loaded" else (), [bad_line] if bad_line else ())

    def good(self, count=3, **options):
        return self.compose("loaded", count, **options)

    def bad(self, count=3, **options):
        """A file with two bad rows, which is one too many for max_rejects = 1."""
        return self.compose("failed", count, "0,one,text\n0,two,text\n", **options)

    def blemished(self, count=3, bad_line="0,one,text\n", **options):
        """A file with one bad row, for a feed with max_rejects = 1."""
        return self.compose("loaded", count, bad_line, **options)

    def copy(self, original):
        """The same bytes under a new name. Whichever of the two comes first may load."""
        return self.deliver(f"{len(self.deliveries)}.csv", original.content, "duplicate")

    # The check

    def statuses(self):
        return [row for row in self.site.statuses() if row.feed == self.feed]

    def unfinished(self):
        return unfinished(self.folder)

    def wait(self, timeout=60):
        """Waits for a running daemon to finish, and checks."""
        wait_for(lambda: len(self.statuses()) >= len(self.deliveries) and not self.unfinished(),
                 "every delivery to be archived", timeout)
        self.check()

    def check(self):
        statuses = self.statuses()
        assert_same([(row.file_name, row.sha256) for row in statuses],
                    [(file.name, digest(file.content)) for file in self.deliveries], "status rows")
        assert_same([(row.sha256, row.status) for row in statuses],
                    [(digest(file.content), file.status) for file in self.deliveries], "outcomes")
        assert_same(self.unfinished(), [], "unfinished files")
        self.check_archive(statuses)
        self.check_rows(statuses)

    def check_archive(self, statuses):
        rejected = {digest(file.content): file.rejected for file in self.deliveries
                    if file.status == "loaded"}
        accounted = []
        for row in statuses:
            path = Path(row.archive_path)
            assert path.is_relative_to(self.archive / FOLDERS[row.status]), row
            assert digest(path.read_bytes()) == row.sha256, row
            accounted.append(path)
            if row.status != "loaded":
                accounted.append(path.with_name(path.name + ".reason.txt"))
                assert row.reason in accounted[-1].read_text(), row
            elif rejected[row.sha256]:
                accounted.append(path.with_name(f"{path.name}.rejected{path.suffix}"))
                assert accounted[-1].read_text() == HEADER + "".join(rejected[row.sha256]), row
        folders = {self.archive / name for name in FOLDERS.values()}
        assert_same([path for folder in folders for path in files_below(folder)], accounted,
                    "archived files")

    def check_rows(self, statuses):
        loaded = {digest(file.content): file for file in self.deliveries if file.status == "loaded"}
        assert_same(self.site.sql(f"SELECT file, line, note FROM {self.table}"),
                    [row for file in loaded.values() for row in file.rows], "rows")
        kept = Counter(row.file_id for row in self.site.rejects()) if statuses else None
        for row in statuses:
            if row.status != "loaded":
                assert row.rows_loaded == 0, row
                continue
            file = loaded[row.sha256]
            assert row.rows_loaded == len(file.rows), row
            assert row.rows_rejected == kept[row.id] == len(file.rejected), row
            assert row.rows_read == row.rows_loaded + row.rows_duplicate + row.rows_rejected, row
