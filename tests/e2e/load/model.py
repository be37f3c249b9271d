"""What the manual says becomes of each file and of the table, in the plainest terms.

A row is (key, value). A file is its name and its rows: equal rows are equal bytes, unless only one
of the two names says that it is compressed.
"""

import gzip
from dataclasses import dataclass

BAD = -1  # the value that the table refuses while the model is `strict`
UNREADABLE = "x"  # the value of a row that is always rejected
MAX_REJECTS = 2  # in the histories that have such rows


@dataclass(eq=False)
class File:
    name: str
    rows: list
    status: str = ""
    id: int = 0
    stem: str = ""  # the name in the archive, which its rejects file's begins with
    loaded: int = 0
    dropped: int = 0  # rows whose key the table had, or that an earlier file brought
    rejected: int = 0
    continues: "File" = None
    mends: "File" = None

    def content(self):
        text = ("k,v\n" + "".join(f"{k},{v}\n" for k, v in self.rows)).encode()
        return gzip.compress(text, mtime=0) if self.name.endswith(".gz") else text

    def is_namesake(self, other):
        return self.name.lower() == other.name.lower()

    def begins_with(self, other):
        return self.rows[:len(other.rows)] == other.rows

    def keys(self):
        return {key for key, value in self.rows if value != UNREADABLE}

    def ancestors(self):
        return [self.continues, *self.continues.ancestors()] if self.continues else []


@dataclass
class Verdict:
    action: str  # "load", "duplicate", "conflict" or "replace"
    base: File = None  # whose rows a load passes over


class Model:
    def __init__(self, mode, dedupe, resend, partial=False):
        """`partial` has `replace` go by the key, and `upsert` delete for every fourth value."""
        self.partial = partial
        self.mode, self.dedupe, self.resend = mode, dedupe, resend
        self.overwrites = mode in ("upsert", "replace")
        self.scoped = partial and mode == "replace"
        self.strict = False
        self.files = []  # in the order of delivery
        self.loads = []  # in the order of loading, also those since replaced or undone
        self.table = []  # of (key, value, file)

    def could_race(self, file, waiting):
        """One name is one place in the folder, and `append` loads other names in any order. Which
        delivery a rejects file is of depends on names in the archive."""
        return (file.is_namesake(waiting) or ".rejected" in file.name + waiting.name
                or (self.mode == "append" and file.rows == waiting.rows))

    # What a file is

    def source_of(self, file):
        """The file that left a rejects file of this name."""
        sources = [other for other in self.loads if other.rejected
                   and file.name.lower().startswith(other.stem.lower() + ".rejected")]
        return max(reversed(sources), key=lambda other: len(other.stem), default=None)

    def latest(self):
        return next((other for other in reversed(self.loads) if not other.mends), None)

    def accumulates(self, file):
        return self.mode == "append" or (self.mode == "replace" and self.source_of(file))

    def judge_growth(self, file, present, may_replace):
        """`present` has the loaded files of its name, the latest first."""
        by_content = self.dedupe == "content"
        if not by_content:
            present = [max(present, key=lambda other: len(other.rows))]
        longer = [other for other in present if file.rows and other.begins_with(file)]
        shorter = [other for other in present if file.begins_with(other)]
        kin = longer[0] if longer else max(shorter, key=lambda other: len(other.rows), default=None)
        whole = not kin or all(other.status == "loaded" for other in kin.ancestors())
        if kin and whole and not longer:
            return Verdict("load", kin if kin.rows else None)
        if by_content:
            return Verdict("load" if not kin else "duplicate" if whole else "conflict")
        return Verdict("replace" if may_replace and not (longer and kin.continues) else "conflict")

    def judge(self, file, earlier):
        source = self.source_of(file)
        copies = [other for other in earlier if other.content() == file.content()]
        if source:
            since = self.loads[self.loads.index(source) + 1:]
            copies = [other for other in copies
                      if other in since or (other.status == "loaded" and not self.overwrites)]
            earlier = [other for other in earlier if other in since or other in copies]
        namesakes = [other for other in earlier if other.is_namesake(file)]
        standing = [other for other in copies
                    if source or not self.overwrites or other is self.latest()]
        if any(other in namesakes for other in (standing if self.dedupe == "content" else copies)):
            return Verdict("duplicate")
        if self.dedupe == "name":
            return Verdict("duplicate" if namesakes else "load")
        if standing and file.rows:
            return Verdict("duplicate")
        present = [other for other in reversed(namesakes)
                   if other.status == "loaded" and file not in other.ancestors()]
        if not present or not self.accumulates(file):
            return Verdict("load")
        return self.judge_growth(file, present, self.resend == "replace" and not source)

    # What it does

    def deletes(self, value):
        return self.partial and self.mode == "upsert" and value % 4 == 0

    def merged(self, table, file, rows):
        table = list(table)
        for key, value in rows:
            if self.mode == "upsert":
                table = [row for row in table if row[0] != key]
            if file and self.deletes(value):
                continue
            if self.mode != "unique" or all(row[0] != key for row in table):
                table.append((key, value, file))
        return table

    def with_mended(self, files):
        return [other for other in self.loads
                if other.status == "loaded" and (other in files or other.mends in files)]

    def load(self, file, verdict, force=False):
        """Returns the file's status. Nothing has changed unless that is "loaded"."""
        source = self.source_of(file)
        origin = source and (source.mends or source)
        superseded = self.overwrites and not self.scoped and origin is not self.latest()
        if origin and not force and ({source.status, origin.status} != {"loaded"} or superseded):
            return "conflict"
        if origin and not force and self.scoped and any(
                not other.mends and other.keys() & file.keys()
                for other in self.loads[self.loads.index(origin) + 1:]):
            return "failed"
        replaced = self.with_mended([other for other in self.loads if verdict.action == "replace"
                                     and other.is_namesake(file) and other.status == "loaded"])
        empties = self.mode == "replace" and not origin
        rows = file.rows[len(verdict.base.rows) if verdict.base else 0:]
        good = [row for row in rows if row[1] != UNREADABLE]
        last = dict(good)
        kept = [row for row in self.table if row[2] not in replaced
                and not (empties and (row[0] in last or not self.partial))]
        deleted = sum(key in last and self.deletes(last[key]) for key, _, _ in self.table)
        table = self.merged(kept, file, good)
        own = [value for _, value, source in table if source is file]
        if ((self.strict and BAD in own) or len(rows) - len(good) > MAX_REJECTS
                or (not own and (replaced or empties))):
            return "failed"
        for other in replaced:
            other.status = "replaced"
        self.table, file.continues, file.mends = table, verdict.base, origin
        file.loaded, file.rejected = len(own), len(rows) - len(good)
        file.dropped = len(file.rows) - file.loaded - file.rejected - deleted
        self.loads = [other for other in self.loads if other is not file] + [file]
        return "loaded"

    # What people do

    def deliver(self, name, rows):
        file = File(name, rows)
        verdict = self.judge(file, self.loads)
        turned_away = verdict.action in ("duplicate", "conflict")
        file.status = verdict.action if turned_away else self.load(file, verdict)
        self.files.append(file)
        return file

    def write(self, inserted, updated, before=None):
        """Another program adds a row, and gives a value to the rows of one key, but for those of a
        file that it wrote `before`."""
        self.table = [(key, updated[1] if key == updated[0] and not (file and file is before)
                       else value, file)
                      for key, value, file in self.table]
        self.table = self.merged(self.table, None, [inserted])

    def undo(self, file):
        if file.status != "loaded" or self.overwrites:
            return False
        undone = self.with_mended([file])
        later = self.loads[self.loads.index(file) + 1:]
        if self.mode == "unique" and any(other.loaded for other in undone) and any(
                other.status == "loaded" and other.dropped for other in later):
            return False
        self.table = [row for row in self.table if row[2] not in undone]
        for other in undone:
            other.status = "undone"
        return True

    def retry(self, file, force):
        """Only rows that are in the table now can be doubled or overwritten."""
        if file.status == "loaded":
            return False
        source = self.source_of(file)
        present = [other for other in self.loads if other.status == "loaded"]
        verdict = self.judge(file, present)
        turned_away = verdict.action in ("duplicate", "conflict")
        overwrites = any((self.overwrites and not source
                          and (not self.scoped or other.keys() & file.keys()))
                         or (verdict.action == "replace" and other.is_namesake(file))
                         for other in present if other.id > file.id)
        if (overwrites or (turned_away and self.accumulates(file))) and not force:
            return False
        if turned_away:
            corrects = (verdict.action == "conflict" and self.resend == "replace"
                        and self.dedupe != "content" and not source)
            verdict = Verdict("replace" if corrects else "load")
        status = self.load(file, verdict, force)
        if status == "loaded" or file.status not in ("undone", "replaced"):
            file.status = status
        return status == "loaded"
