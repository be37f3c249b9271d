"""What the manual says becomes of each file and of the table, in the plainest terms.

A row is (key, value). A file is its name and its rows: equal rows are equal bytes.
"""

from dataclasses import dataclass

BAD = -1  # the value that the table refuses while the model is `strict`


def text_of(rows):
    return "k,v\n" + "".join(f"{k},{v}\n" for k, v in rows)


@dataclass(eq=False)
class File:
    name: str
    rows: list
    status: str = ""
    id: int = 0
    dropped: int = 0  # rows whose key the table had

    def is_namesake(self, other):
        return self.name.lower() == other.name.lower()

    def extends(self, other):
        return (self.is_namesake(other) and len(self.rows) > len(other.rows)
                and self.rows[:len(other.rows)] == other.rows)


class Model:
    def __init__(self, mode, dedupe, resend):
        self.mode, self.dedupe, self.resend = mode, dedupe, resend
        self.overwrites = mode in ("upsert", "replace")
        self.strict = False
        self.files = []  # in the order of delivery
        self.loads = []  # in the order of loading, also those since replaced or undone
        self.table = []  # of (key, value, file)

    def could_race(self, file, waiting):
        """One name is one place in the folder, and `append` loads other names in any order."""
        return file.is_namesake(waiting) or (self.mode == "append" and file.rows == waiting.rows)

    def judge(self, file, earlier):
        """Returns "duplicate", "conflict", "replace", or how many rows to skip."""
        namesakes = [other for other in earlier if other.is_namesake(file)]
        copies = [other for other in earlier if other.rows == file.rows]
        standing = [other for other in copies if not self.overwrites or other is self.loads[-1]]
        if any(other in namesakes for other in (standing if self.dedupe == "content" else copies)):
            return "duplicate"
        if self.dedupe == "name":
            return "duplicate" if namesakes else 0
        if standing and file.rows:
            return "duplicate"
        if not namesakes or self.mode != "append":
            return 0
        bases = [other for other in (namesakes if self.dedupe == "content" else namesakes[-1:])
                 if file.extends(other) and other.status != "replaced"]
        if bases:
            return max(len(base.rows) for base in bases)
        if self.dedupe == "content":
            return 0
        return "replace" if self.resend == "replace" else "conflict"

    def refuses(self, values):
        return self.strict and BAD in values

    def merged(self, file, rows):
        table = [] if self.mode == "replace" else list(self.table)
        for key, value in rows:
            if self.mode == "upsert":
                table = [row for row in table if row[0] != key]
            if self.mode != "unique" or all(row[0] != key for row in table):
                table.append((key, value, file))
        return table

    def load(self, file, verdict):
        """Returns False, with nothing changed, if the file fails."""
        replacing = verdict == "replace"
        replaced = [other for other in self.loads
                    if replacing and other.is_namesake(file) and other.status == "loaded"]
        table = [row for row in self.merged(file, file.rows[0 if replacing else verdict:])
                 if row[2] not in replaced]
        own = [value for _, value, source in table if source is file]
        if self.refuses(own) or (not own and (replacing or self.mode == "replace")):
            return False
        for other in replaced:
            other.status = "replaced"
        self.table, file.status, file.dropped = table, "loaded", len(file.rows) - len(own)
        self.loads = [other for other in self.loads if other is not file] + [file]
        return True

    def deliver(self, name, rows):
        file = File(name, rows)
        verdict = self.judge(file, self.loads)
        if verdict in ("duplicate", "conflict"):
            file.status = verdict
        elif not self.load(file, verdict):
            file.status = "failed"
        self.files.append(file)
        return file

    def undo(self, file):
        if file.status != "loaded" or self.overwrites:
            return False
        later = self.loads[self.loads.index(file) + 1:]
        if self.mode == "unique" and len(file.rows) > file.dropped and any(
                other.status == "loaded" and other.dropped for other in later):
            return False
        self.table = [row for row in self.table if row[2] is not file]
        file.status = "undone"
        return True

    def retry(self, file, force):
        """Only rows that are in the table now can be doubled or overwritten."""
        if file.status == "loaded":
            return False
        present = [other for other in self.loads if other.status == "loaded"]
        verdict = self.judge(file, present)
        newer = [other for other in present if other.id > file.id]
        longer = [other for other in present if other.extends(file)]
        doubles = self.mode == "append" and verdict in ("duplicate", "conflict")
        overwrites = any(self.overwrites or (verdict == "replace" and other.is_namesake(file))
                         for other in newer)
        if (doubles or overwrites) and not force:
            return False
        verdict = 0 if verdict in ("duplicate", "conflict") else verdict
        is_start = (self.mode == "append" and longer and verdict != "replace"
                    and len(file.rows) > verdict)
        if is_start and not force and not self.refuses([value for _, value in file.rows[verdict:]]):
            return False
        if not self.load(file, verdict):
            file.status = file.status if file.status in ("undone", "replaced") else "failed"
            return False
        if is_start:
            self.loads.insert(self.loads.index(longer[-1]), self.loads.pop())
        return True
