"""Reads a trace of steps, and fails if a power cut after any of them could lose or double a file.

It assumes only that a rename is atomic, and that fsync makes one file's bytes or one folder's
entries durable."""

import re
from collections import namedtuple

from .invariant import FOLDERS


Bytes = namedtuple("Bytes", "path")
Entry = namedtuple("Entry", "folder name")  # its coming or its going


def entry_of(path):
    return Entry(path.parent, path.name)


def part_of(path):
    """The claim's id and the part's letter, for an entry of the work folder."""
    found = re.match(r"[0-9a-f]{16}-([0-9a-f]{32})-(.)-", path.name)
    return found.groups() if found else (None, None)


class PowerCut:
    def __init__(self, ledger):
        self.ledger = ledger
        self.unsynced = set()  # of Bytes and Entry, whose first member is what to sync
        self.claims = {}  # a file's name > its claim's id
        self.needs = {}  # id > what must be durable before its COMMIT
        self.copies = {}  # id > the file's path in the archive
        self.recorded = set()  # ids, in the open transaction
        self.safe = set()  # ids whose COMMIT was answered

    def follow(self, calls):
        for call in calls:
            getattr(self, call.step, lambda call: None)(call)
        return self

    def is_archived(self, path):
        return any(path.is_relative_to(self.ledger.archive / name) for name in FOLDERS.values())

    def unsynced_archive(self):
        return [change for change in self.unsynced if self.is_archived(change[0])]

    def need(self, path, *more):
        claim, part = part_of(path)
        if part in ("f", "n", "r"):
            self.needs.setdefault(claim, set()).update([Bytes(path), entry_of(path), *more])

    def release(self, call):
        claim, _ = part_of(call.path)
        assert not claim or claim in self.safe, f"left its claim before COMMIT: {call}"

    # The steps

    def mkdir(self, call):
        self.unsynced.add(entry_of(call.path))

    def create(self, call):
        self.unsynced |= {Bytes(call.path), entry_of(call.path)}
        self.need(call.path)

    def write(self, call):
        self.unsynced.add(Bytes(call.path))

    def fsync(self, call):
        self.unsynced = {change for change in self.unsynced if change[0] != call.path}

    def syncfs(self, call):
        self.unsynced = {change for change in self.unsynced
                         if not change[0].is_relative_to(self.ledger.folder)}

    def rename(self, call):
        if call.path.is_relative_to(self.ledger.incoming):
            self.unsynced.add(Bytes(call.target))  # senders do not sync
            self.claims[call.path.name] = part_of(call.target)[0]
            self.need(call.target, entry_of(call.path))
        elif self.is_archived(call.target):
            assert Bytes(call.path) not in self.unsynced, f"archived before its fsync: {call}"
            self.release(call)
            self.copies[self.claims.get(call.target.name)] = call.target
        self.unsynced |= {entry_of(call.path), entry_of(call.target)}

    def unlink(self, call):
        claim, part = part_of(call.path)
        if part == "f":
            copy = self.copies[claim]
            late = {entry_of(path) for path in (copy, *copy.parents)} & self.unsynced
            assert not late, f"{call.path} was removed before the fsync of {late}"
            self.release(call)

    def begin(self, call):
        self.recorded = set()

    def record(self, call):
        self.recorded.add(self.claims[call.path.name])

    def commit(self, call):
        for claim in self.recorded:
            late = self.needs[claim] & self.unsynced
            assert not late, f"COMMIT came before the fsync of {late}"

    def committed(self, call):
        self.safe |= self.recorded
