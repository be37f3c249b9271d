"""Reads a trace of steps, and fails if a power cut after any of them could lose or double a file.

It assumes only that a rename is atomic, and that fsync makes one file's bytes or one folder's
entries durable."""

from .invariant import FOLDERS


class PowerCut:
    def __init__(self, ledger):
        self.ledger = ledger
        self.unsynced = set()  # files and folders
        self.claims = {}  # path > what must be durable before its COMMIT
        self.confirmed = set()  # claims after whose making a COMMIT was answered

    def follow(self, calls):
        for call in calls:
            getattr(self, call.step, lambda call: None)(call)
        return self

    def is_archived(self, path):
        return any(path.is_relative_to(self.ledger.archive / name) for name in FOLDERS.values())

    def unsynced_archive(self):
        return [path for path in self.unsynced if self.is_archived(path)]

    def mkdir(self, call):
        self.unsynced.add(call.path.parent)

    def create(self, call):
        self.unsynced |= {call.path, call.path.parent}
        if "-r-" in call.path.name:
            self.claims[call.path] = {call.path, call.path.parent}

    def write(self, call):
        self.unsynced.add(call.path)

    def fsync(self, call):
        self.unsynced.discard(call.path)

    def syncfs(self, call):
        self.unsynced = {path for path in self.unsynced
                         if not path.is_relative_to(self.ledger.folder)}

    def rename(self, call):
        if call.path.is_relative_to(self.ledger.incoming):
            # Senders do not sync. A marker need not be: without its checksum the file fails.
            self.unsynced.add(call.target)
            self.claims[call.target] = {call.path.parent, call.target.parent}
            if "-f-" in call.target.name:
                self.claims[call.target].add(call.target)
        elif self.is_archived(call.target):
            assert call.path not in self.unsynced, f"archived before it was durable: {call}"
            self.release(call)
        self.unsynced |= {call.path.parent, call.target.parent}

    def unlink(self, call):
        if "-f-" in call.path.name:
            assert not self.unsynced_archive(), f"removed before its copy was durable: {call}"
            self.release(call)

    def release(self, call):
        if call.path in self.claims:
            assert call.path in self.confirmed, f"left its claim before COMMIT: {call}"

    def commit(self, call):
        for claim, needs in self.claims.items():
            if claim not in self.confirmed:
                assert not needs & self.unsynced, f"COMMIT came before fsync of {claim}: {needs}"

    def committed(self, call):
        self.confirmed |= self.claims.keys()
