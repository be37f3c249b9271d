"""Death at the Nth durable step, or an error from it, for every N."""

import contextlib
import itertools
import signal

import pytest

from harness.disks import other_filesystem
from harness.inject import KILL, STEPS, Injection
from harness.invariant import Ledger
from harness.power import PowerCut


def loaded(ledger):
    ledger.good()


def duplicate(ledger):
    ledger.copy(ledger.deliveries[0])


def failed(ledger):
    ledger.bad()


def rejects(ledger):
    ledger.blemished()


def marked(ledger):
    ledger.marker = ".sha256"
    ledger.good()


def long_name(ledger):
    ledger.good(name=f"{len(ledger.deliveries):0240}.csv")


def batch(ledger):
    for _ in range(8):
        ledger.good()


def mixed_batch(ledger):
    ledger.copy(ledger.good())
    ledger.bad()
    ledger.blemished()


def case(deliver, place="beside", steps=tuple(STEPS), marks=()):
    some = "" if len(steps) == len(STEPS) else "-some"
    name = f"{deliver.__name__}-{place}{some}"
    return pytest.param((deliver, place, steps), id=name, marks=marks)


FILE_STEPS = ("write", "fsync", "rename", "unlink")
CASES = [
    *(case(deliver) for deliver in (loaded, duplicate, failed, rejects)),
    *(case(deliver, steps=FILE_STEPS) for deliver in (marked, long_name)),
    *(case(deliver, "across", FILE_STEPS) for deliver in (failed, rejects)),
    case(batch, steps=("syncfs", "commit", "committed", "rename")),
    case(mixed_batch, steps=("commit", "committed", "rename")),
    *(case(deliver, marks=pytest.mark.slow) for deliver in (marked, long_name, batch, mixed_batch)),
    *(case(deliver, "across", marks=pytest.mark.slow)
      for deliver in (loaded, duplicate, failed, rejects, mixed_batch)),
]


class Rounds:
    """Each round makes the same deliveries, and archives them in folders that do not exist yet."""

    def __init__(self, site, deliver, archive, steps):
        self.site, self.deliver, self.steps = site, deliver, steps
        self.ledger = Ledger(site, archive=archive)
        self.ledger.good()
        site.configure(self.ledger.settings())
        site.run_once()

    def run(self, injection):
        ledger = self.ledger
        self.deliver(ledger)
        marker = f'done_file = "{ledger.marker}";' if ledger.marker else ""
        self.site.configure(f'{ledger.settings()} {marker} max_rejects = 1;'
                            f'archive_layout = "{len(ledger.deliveries)}/day";', top="workers = 1;")
        return self.site.run_once(env=injection.env)

    def spoil_each_step(self, error_of):
        """Yields each spoilt run's exit status, then recovers and checks. Power may fail at any
        point of either run."""
        for step in self.steps:
            for at in itertools.count(1):
                print(f"--- {step} {at}")
                injection = Injection(self.site, step, at, error_of(step))
                result = self.run(injection)
                if not injection.spoilt():
                    break
                yield result.returncode
                power = PowerCut(self.ledger).follow(injection.calls())
                recovery = Injection(self.site)
                assert self.site.run_once(env=recovery.env).returncode in (0, 1)
                power.follow(recovery.calls())
                self.ledger.check()


@pytest.fixture(params=CASES)
def rounds(request, site):
    deliver, place, steps = request.param
    with other_filesystem() if place == "across" else contextlib.nullcontext() as archive:
        yield Rounds(site, deliver, archive, steps)


def test_death_at_any_step_loses_and_doubles_nothing(rounds):
    ends = list(rounds.spoil_each_step(lambda step: KILL))
    assert len(ends) >= 8 and set(ends) == {-signal.SIGKILL}


def test_an_error_from_any_step_is_heeded_and_fails_no_file(rounds):
    ends = list(rounds.spoil_each_step(STEPS.get))
    assert len(ends) >= 8 and set(ends) <= {0, 1, 3}


def test_steps_come_in_the_order_that_a_power_cut_needs(rounds):
    injection = Injection(rounds.site)
    rounds.run(injection)
    power = PowerCut(rounds.ledger).follow(injection.calls())
    assert power.safe and power.safe == set(power.claims.values())
    assert not power.unsynced_archive()
    rounds.ledger.check()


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
