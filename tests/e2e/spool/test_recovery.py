"""The process dies between COMMIT and the archive, and things change before it starts again."""

import contextlib
import os
import signal
from pathlib import Path

import pytest

from harness import Site
from harness.disks import other_filesystem
from harness.inject import Injection
from harness.invariant import HEADER, Ledger
from harness.workbook import pack


def die_after_commit(site):
    """The very first COMMIT makes the status tables."""
    result = site.run_once(env=Injection(site, "committed", 1 if site.statuses() else 2).env)
    assert result.returncode == -signal.SIGKILL


@pytest.fixture(params=[contextlib.nullcontext, other_filesystem], ids=["beside", "across"])
def ledger(request, site):
    with request.param() as archive:
        made = Ledger(site, archive=archive)
        site.configure(made.settings() + "max_rejects = 1;", top="workers = 1;")
        yield made


@pytest.mark.parametrize("kind", ["good", "bad", "blemished"])
def test_a_stranger_at_the_chosen_path_is_left_alone(site, ledger, kind):
    getattr(ledger, kind)()
    die_after_commit(site)
    stranger = Path(ledger.statuses()[0].archive_path)
    stranger.parent.mkdir(parents=True, exist_ok=True)
    stranger.write_text("someone else's")
    site.run_once()
    assert stranger.read_text() == "someone else's"
    stranger.unlink()
    ledger.check()


@pytest.mark.parametrize("mode", ["append", "unique"])
def test_a_twin_that_arrives_meanwhile_is_archived_apart(site, ledger, mode):
    key = 'key = ["file", "line"];' if mode == "unique" else ""
    site.configure(f'{ledger.settings()} mode = "{mode}"; {key}', top="workers = 1;")
    original = ledger.good()
    site.run_once()
    ledger.deliver(original.name, original.content, "duplicate")
    die_after_commit(site)
    ledger.deliver(original.name, original.content, "duplicate")
    site.run_once()
    ledger.check()


def test_a_committed_file_keeps_its_outcome_though_the_settings_change(site, ledger):
    ledger.blemished()
    die_after_commit(site)
    site.configure(ledger.settings() + 'delimiter = ";"; dedupe = "content"; done_file = ".ok";')
    site.run_once()
    ledger.check()


@pytest.mark.parametrize("encoding", ["UTF8", "LATIN1", "SQL_ASCII"])
def test_a_name_that_the_database_cannot_spell_survives(postgres, encoding):
    with Site(postgres, f"ENCODING '{encoding}' LOCALE 'C' TEMPLATE template0") as site:
        Ledger(site)
        site.configure(top="workers = 1;")
        names = sorted([os.fsdecode(b"caf\xe9.csv"), "日本.csv", "é\n%2F\\x41\".csv"])
        for number, name in enumerate(names):
            site.drop(name, f"{HEADER}{number},1,a\n")
        die_after_commit(site)
        assert site.run_once().returncode == 0
        assert site.names("processed") == names and len(site.rows()) == 3
        assert site.value("SELECT count(*) FROM pgchute.file_load_status") == 3


def test_the_rejects_files_of_a_zip_keep_their_endings(site):
    site.sql("CREATE TABLE t (k int); CREATE TABLE u (k int)")
    site.configure("""match = "*.zip"; max_rejects = 2; tables = (
        { table = "t"; member = "t.*"; }, { table = "u"; member = "u.*"; });""", top="workers = 1;")
    site.drop("a.zip", pack({"t.csv": "k\nx\n", "u.json": '[{"k": "x"}]'}))
    die_after_commit(site)
    site.run_once()
    assert site.names("processed") == ["a.zip", "a.zip.t.rejected.csv", "a.zip.u.rejected.json"]
