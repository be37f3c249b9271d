"""Random histories against the real daemon, compared with the model in model.py.

PGCHUTE_MODEL_SEEDS is how many histories each feed gets (default 1), or a range such as 40-50.
"""

import contextlib
import os
import random
from pathlib import Path

import pytest

from harness import wait_for
from harness.inject import Injection
from model import BAD, MAX_REJECTS, UNREADABLE, File, Model

STEPS = 30
NAMES = ["a.csv", "A.CSV", "b.csv", "c.csv.gz"]
FOLDERS = {"duplicate": "rejected", "conflict": "rejected", "failed": "failed"}
FEEDS = [(mode, dedupe, "reject") for mode in ("append", "unique", "upsert", "replace")
         for dedupe in ("name_or_content", "name", "content")]
FEEDS += [("append", "name_or_content", "replace"), ("append", "content", "replace")]
PARTIAL = {"replace": 'replace_by = ["k"]; ', "upsert": 'delete_when = "mod(v, 4) = 0"; '}


def seeds():
    first, _, last = os.environ.get("PGCHUTE_MODEL_SEEDS", "1").rpartition("-")
    return range(int(first or 1), int(last) + 1)


class History:
    """Does each thing to both pgchute and the model."""

    def __init__(self, site, model, chance, rejects):
        """With `rejects`, bad rows are left out and mended; without, they fail their file."""
        self.site, self.model, self.chance, self.rejects = site, model, chance, rejects
        self.values = iter(range(1000, 10_000))
        key = 'key = ["k"];' if model.mode in ("unique", "upsert") else ""
        site.sql("CREATE TABLE t (k int, v int, file_id bigint)")
        if key and chance.random() < 0.5:
            site.sql("CREATE UNIQUE INDEX ON t (k)")
        site.configure(f'mode = "{model.mode}"; dedupe = "{model.dedupe}"; {key} '
                       + ('resend = "replace"; ' if model.resend == "replace" else "")
                       + (PARTIAL[model.mode] if model.partial else "")
                       + (f"max_rejects = {MAX_REJECTS}; " if rejects else "")
                       + 'columns = ({ name = "file_id"; meta = "file_id"; });')
        if not rejects:
            self.toggle_rule()
        self.daemon = site.start()

    def rows(self, count):
        bad, share = (UNREADABLE, 0.25) if self.rejects else (BAD, 0.1)
        return [(self.chance.randrange(6),
                 bad if self.chance.random() < share else next(self.values))
                for _ in range(count)]

    def name(self):
        fresh = f"{len(self.model.files)}.csv"
        return self.chance.choice(NAMES) if self.chance.random() < 0.6 else fresh

    # Deliveries: each returns a name and rows

    def fresh(self, _):
        return self.name(), self.rows(self.chance.choice([0, 1, 2, 2, 3, 4]))

    def again(self, earlier):
        return earlier.name, earlier.rows

    def copy(self, earlier):
        return self.name(), earlier.rows

    def grow(self, earlier):
        return earlier.name, earlier.rows + self.rows(2)

    def shorten(self, earlier):
        return earlier.name, earlier.rows[:-1]

    def mend(self, earlier):
        sources = [file for file in self.model.loads if file.rejected and file.stem]
        if not sources:
            return self.grow(earlier)
        source = self.chance.choice(sources[-3:])
        return (f"{source.stem}.rejected.csv",
                [(key, next(self.values)) for key, value in source.rows if value == UNREADABLE])

    def correct(self, earlier):
        return earlier.name, self.rows(1) + earlier.rows[1:]

    # Steps

    def compose(self):
        files = self.model.files
        kinds = [self.fresh, self.again, self.copy, self.grow, self.grow, self.shorten,
                 self.correct, self.mend, self.mend]
        return (self.chance.choice(kinds)(self.chance.choice(files[-5:])) if files
                else self.fresh(None))

    def drop(self, file):
        print("deliver", file.name, file.rows)
        draft = self.site.drop("draft", file.content(), self.site.root)
        os.utime(draft, (len(self.model.files), len(self.model.files)))
        self.site.incoming.mkdir(parents=True, exist_ok=True)
        draft.rename(self.site.incoming / file.name)

    def deliver(self, count=1):
        """Several files go in without waiting, as long as only one result can be right."""
        waiting = []
        for _ in range(count):
            name, rows = self.compose()
            if any(self.model.could_race(File(name, rows), other) for other in waiting):
                break
            waiting.append(self.model.deliver(name, rows))
            self.drop(waiting[-1])

    def race(self):
        """Another program writes the file's keys, and commits once the load has ended or waits."""
        file = File(*self.compose())
        keys = [key for key, _ in file.rows] + [next(self.values)]
        stored = {row[0] for row in self.model.table}
        inserted = (next(key for key in keys if key not in stored), next(self.values))
        updated = (next((key for key in keys if key in stored), -1), next(self.values))
        print("write", inserted, updated)
        with contextlib.closing(self.site.postgres.connect(self.site.database)) as other:
            other.cursor().execute("BEGIN; UPDATE t SET v = %s WHERE k = %s; "
                                   "INSERT INTO t VALUES (%s, %s, 0)", (*updated[::-1], *inserted))
            self.drop(file)
            blocked = ("SELECT count(*) FROM pg_stat_activity "
                       "WHERE datname = current_database() AND wait_event_type = 'Lock'")
            count = len(self.model.files)
            wait_for(lambda: len(self.site.statuses()) > count or self.site.value(blocked))
            file_first = len(self.site.statuses()) > count
            other.cursor().execute("COMMIT")
        if file_first:
            self.model.deliver(file.name, file.rows)
            self.model.write(inserted, updated, before=self.model.files[-1])
        else:
            self.model.write(inserted, updated)
            self.model.deliver(file.name, file.rows)

    def burst(self):
        self.deliver(4)

    def death(self):
        step = self.chance.choice(["rename", "fsync", "commit", "committed"])
        return Injection(self.site, step, self.chance.randint(1, 3)).env

    def kill(self):
        """The daemon dies part way through a backlog."""
        self.daemon.kill()
        self.deliver(3)
        self.site.run_once(env=self.death())
        self.daemon = self.site.start()

    def toggle_rule(self):
        """A constraint that comes and goes makes files fail, and later load."""
        self.model.strict = not self.model.strict
        self.site.sql(f"ALTER TABLE t ADD CONSTRAINT rule CHECK (v <> {BAD}) NOT VALID"
                      if self.model.strict else "ALTER TABLE t DROP CONSTRAINT rule")

    def pick(self, statuses):
        files = self.model.files
        return self.chance.choice([file for file in files if file.status in statuses] or files)

    def undo(self):
        file = self.pick({"loaded"})
        done = self.model.undo(file)
        print("undo", file.id, "->", done)
        assert self.site.command("undo", file.id).returncode == (0 if done else 1)

    def retry(self):
        file = self.pick({"failed", "undone"} if self.chance.random() < 0.7 else
                         {"duplicate", "conflict", "replaced"})
        options = ["--force"] if self.chance.random() < 0.25 else []
        done = self.model.retry(file, bool(options))
        print("retry", file.id, options, "->", done)
        if self.chance.random() < 0.3:
            self.site.command("retry", file.id, *options, env=self.death())
            done &= all(row.status != "loaded" for row in self.site.statuses() if row.id == file.id)
        assert self.site.command("retry", file.id, *options).returncode == (0 if done else 1)

    # The comparison

    def settled(self):
        assert self.daemon.alive()
        statuses = self.site.statuses()
        return (len(statuses) >= len(self.model.files)
                and all(os.path.exists(row.archive_path) for row in statuses) and statuses)

    def compare(self):
        statuses = {row.id: row for row in wait_for(self.settled, "the files to be archived", 20)}
        assert len(statuses) == len(self.model.files)
        known = {file.id for file in self.model.files}
        new = {row.file_name: row.id for row in statuses.values() if row.id not in known}
        for file in self.model.files:
            file.id = file.id or new[file.name]
            row = statuses[file.id]
            assert (row.status, row.former_path) == (file.status, None), row
            path = Path(row.archive_path)
            assert path.is_relative_to(self.site.folder / FOLDERS.get(file.status, "processed"))
            assert path.read_bytes() == file.content()
            assert row.status != "loaded" or (file.loaded, file.dropped, file.rejected) == (
                row.rows_loaded, row.rows_duplicate, row.rows_rejected)
            file.stem = path.name.removesuffix(".gz")
        expected = [(key, value, file.id if file else 0) for key, value, file in self.model.table]
        assert sorted(self.site.rows()) == sorted(expected)
        archived = sum(len(self.site.files(name)) for name in ("processed", "rejected", "failed"))
        assert archived == sum(1 + (file.status in FOLDERS or file.rejected > 0)
                               for file in self.model.files)


def play(site, model, chance, rejects):
    history = History(site, model, chance, rejects)
    weights = {history.deliver: 8, history.burst: 2, history.kill: 1.5, history.retry: 5,
               history.undo: 3 if model.mode in ("append", "unique") else 0.5,
               history.race: 0 if model.partial and model.mode == "upsert" else 2,
               history.toggle_rule: 0 if rejects else 2}
    for step in [history.deliver, *chance.choices(list(weights), list(weights.values()), k=STEPS)]:
        step()
        history.compare()


@pytest.mark.parametrize("seed", seeds())
@pytest.mark.parametrize("mode, dedupe, resend", FEEDS)
def test_any_history_ends_as_the_model_says(site, mode, dedupe, resend, seed):
    rejects = (FEEDS.index((mode, dedupe, resend)) + seed) % 2 == 0
    chance = random.Random(f"{mode} {dedupe} {resend} {rejects} {seed}")
    play(site, Model(mode, dedupe, resend), chance, rejects)


@pytest.mark.parametrize("seed", seeds())
@pytest.mark.parametrize("rejects", [False, True])
@pytest.mark.parametrize("mode", PARTIAL)
def test_so_does_one_of_change_files_or_partial_snapshots(site, mode, rejects, seed):
    model = Model(mode, "content", "reject", partial=True)
    play(site, model, random.Random(f"{mode} {rejects} {seed}"), rejects)
