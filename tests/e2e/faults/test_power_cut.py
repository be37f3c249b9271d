"""The folders' disks lose all that was not synced, at every step, while the database lives on."""

import contextlib
import itertools
import os
import subprocess

import pytest

from harness.disks import mortal_disk
from harness.inject import Injection
from harness.invariant import Ledger


class Sender(Ledger):
    """Writes in place, and syncs nothing."""

    def send(self, name, content):
        (self.incoming / name).write_bytes(content)

    def sync(self):
        subprocess.run(["sync", "--file-system", self.incoming], check=True)

    def send_again_what_was_not_committed(self):
        committed = {row.file_name for row in self.statuses()}
        for file in self.deliveries:
            if file.name not in committed:
                for path in self.folder.glob(f"work/f/*-{file.name}"):
                    os.unlink(path)
                self.send(file.name, file.content)


def each_kind(sender):
    sender.blemished()
    sender.bad()


def batch(sender):
    for _ in range(8):
        sender.good()


@pytest.mark.parametrize("step", ["committed", *(pytest.param(step, marks=pytest.mark.slow)
                                                 for step in ("fsync", "rename", "unlink"))])
@pytest.mark.parametrize("deliver, across, syncs", [
    (each_kind, True, False), (each_kind, False, True), (batch, False, False)])
def test_a_power_cut_loses_nothing_that_was_synced_or_committed(site, deliver, across, syncs, step):
    archive = site.root / "archive" if across else None
    with contextlib.ExitStack() as stack:
        cuts = [stack.enter_context(mortal_disk(folder))
                for folder in (site.folder, archive) if folder]
        sender = Sender(site, archive=archive)
        site.configure(sender.settings() + "max_rejects = 1;", top="workers = 1;")
        site.run_once()
        for at in itertools.count(1):
            deliver(sender)
            if syncs:
                sender.sync()
            injection = Injection(site, step, at)
            site.run_once(env={**injection.env, "INJECT_SYNCFS": "yes"})
            for cut_power in cuts:
                cut_power()
            if not syncs:
                sender.send_again_what_was_not_committed()
            site.run_once()
            sender.check()
            if not injection.spoilt():
                break
