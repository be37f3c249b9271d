"""Death at the Nth durable step, or an error from it, for every N: after recovery, everything must
be as an undisturbed run leaves it. PGCHUTE_SWEEP_SEED picks the slice that is not marked slow."""

import contextlib
import itertools
import os
import random
import signal
from collections import Counter, namedtuple
from pathlib import Path

import pytest

from crash_scenarios import SCENARIOS
from harness import Site, gnupg
from harness.disks import other_filesystem
from harness.inject import KILL, STEPS, Injection
from harness.invariant import FOLDERS, Ledger, assert_same, files_below, unfinished
from harness.power import PowerCut

Point = namedtuple("Point", "step at error")


def as_bytes(content):
    made = content() if callable(content) else content
    return made.encode() if isinstance(made, str) else made


class Trial:
    """A new site, brought to the moment before the scenario's run or command."""

    def __init__(self, site, scenario, archive):
        self.site, self.scenario, self.archive = site, scenario, archive or site.folder
        self.folder, self.incoming = site.folder, site.incoming
        self.sent = set()
        site.sql(scenario.schema)
        scenario.prepare(site)
        self.configure("earlier")
        site.run_once()
        for name, content in scenario.earlier.items():
            self.send(name, content)
            site.run_once()
        if scenario.mend:
            site.sql(scenario.mend)
        self.action = ((scenario.command, site.statuses()[-1].id) if scenario.command
                       else ("run", "--once"))
        self.rows_before = self.rows()
        self.configure("not/made")
        for name, content in scenario.files.items():
            self.send(name, content)

    def configure(self, layout):
        folders = " ".join(f'{name} = "{self.archive / name}";' for name in set(FOLDERS.values()))
        self.site.configure(f'{self.scenario.settings} {folders} archive_layout = "{layout}";',
                            top="workers = 1;")

    def send(self, name, content):
        self.sent.add((name, self.site.drop(name, as_bytes(content)).read_bytes()))

    def rows(self):
        return Counter(self.site.sql(self.scenario.query))

    def act(self, injection):
        return self.site.command(*self.action, env=injection.env).returncode

    def check(self):
        """Checks what the scenario states, and returns the rest of what was left."""
        statuses = self.site.statuses()
        assert_same([row.status for row in statuses], self.scenario.statuses.split(), "outcomes")
        assert_same(self.rows(), self.scenario.rows, "rows")
        assert_same(unfinished(self.folder), [], "unfinished files")
        archived = {path for name in FOLDERS.values() for path in files_below(self.archive / name)}
        rejected = Counter(row.file_id for row in self.site.rejects())
        left = []
        for row in statuses:
            path = Path(row.archive_path)
            assert path.is_relative_to(self.archive / FOLDERS.get(row.status, "processed")), row
            assert (row.file_name, path.read_bytes()) in self.sent, row
            own = {other for other in archived if other.parent == path.parent
                   and other.name.split(".")[0] == path.name.split(".")[0]}
            archived -= own
            left.append((row.status, row.rows_read, row.rows_loaded, row.rows_duplicate,
                         row.rows_rejected, rejected[row.id], row.former_path,
                         frozenset(side_file(row, other) for other in own - {path})))
        assert_same(archived, [], "files that no status row accounts for")
        return [*left, *(row.file_name for row in statuses)]


def side_file(row, path):
    """A reason or a rejects file, less what differs from run to run."""
    suffix = path.name.partition(".")[2]
    if suffix.endswith(".reason.txt"):
        assert row.reason in path.read_text(), row
        return suffix
    return suffix, gnupg.decrypt(path.read_bytes()) if path.suffix == ".gpg" else path.read_bytes()


@contextlib.contextmanager
def new_trial(postgres, scenario):
    with other_filesystem() if scenario.across else contextlib.nullcontext() as archive:
        with Site(postgres) as site:
            yield Trial(site, scenario, archive)


def run_undisturbed(postgres, scenario):
    """Returns what the run leaves, and each way of disturbing it."""
    with new_trial(postgres, scenario) as trial:
        injection = Injection(trial.site)
        assert trial.act(injection) in (0, 1)
        if not scenario.command:
            power = PowerCut(trial).follow(injection.calls())
            assert power.safe and power.safe == set(power.claims.values())
            assert not power.unsynced_archive()
        return trial.check(), [Point(step, at, error) for step, count in injection.tries().items()
                               for at in range(1, count + 1) for error in (KILL, STEPS[step])]


def run_disturbed(trial, point):
    """Returns whether the run got as far as the point. Power may fail at any step of that run, or
    of the one that recovers."""
    scenario = trial.scenario
    injection = Injection(trial.site, *point)
    status = trial.act(injection)
    calls, spoilt = injection.calls(), injection.spoilt()
    assert status in ((-signal.SIGKILL,) if spoilt and point.error == KILL else (0, 1, 3))
    if len(scenario.files) <= 1 and not scenario.in_parts:
        assert trial.rows() in (trial.rows_before, Counter(scenario.rows)), "half a change shows"

    recovery = Injection(trial.site)
    assert trial.act(recovery) in (0, 1)
    if not scenario.command:
        PowerCut(trial).follow(calls).follow(recovery.calls())
    return bool(spoilt)


def seeded_slice(scenario, points):
    """Death on either side of the last COMMIT, or of each for a file in parts, and some of the
    other points."""
    always = [point for step in ("commit", "committed") for point in sorted(
        point for point in points if (point.step, point.error) == (step, KILL)
    )[0 if scenario.in_parts else -1:]]
    others = sorted(set(points) - set(always))
    chance = random.Random(f"{os.environ.get('PGCHUTE_SWEEP_SEED', 1)} {scenario.name}")
    return always + chance.sample(others, min(scenario.sample, len(others)))


@pytest.mark.parametrize("whole", [pytest.param(False, id="slice"),
                                   pytest.param(True, id="all", marks=pytest.mark.slow)])
@pytest.mark.parametrize("scenario", SCENARIOS, ids=lambda scenario: scenario.name)
def test_death_or_an_error_at_any_step_changes_no_outcome(postgres, scenario, whole):
    expected, points = run_undisturbed(postgres, scenario)
    reached = []
    for point in points if whole else seeded_slice(scenario, points):
        print(f"--- {point}")
        with new_trial(postgres, scenario) as trial:
            reached.append(run_disturbed(trial, point))
            assert_same(trial.check(), expected, f"what is left after {point}")
    # How often some steps occur depends on timing.
    assert reached.count(True) > 0.7 * len(reached)


@pytest.mark.parametrize("step", ["mkdir", "create", "write", "commit", "committed"])
def test_death_during_the_very_first_start_leaves_nothing_in_the_way(site, step):
    for at in itertools.count(1):
        ledger = Ledger(site, f"f{at}", f"t{at}")
        site.sql("DROP SCHEMA IF EXISTS pgchute CASCADE")
        site.configure(feeds=[site.feed(ledger.feed, ledger.table)])
        ledger.good()
        injection = Injection(site, step, at)
        site.run_once(env=injection.env)
        assert site.run_once().returncode == 0
        ledger.check()
        if not injection.spoilt():
            break
    assert at > 1
