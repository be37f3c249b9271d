"""`pgchute retry`."""

import hashlib
import itertools
import os
import shutil
import signal
import subprocess
import tempfile
from pathlib import Path

import pytest

from harness import BINARY
from harness.inject import KILL, STEPS, Injection
from harness.postgres import unprivileged

FILE_ID = 'columns = ({ name = "file_id"; meta = "file_id"; }); archive_layout = "day";'


@pytest.fixture(autouse=True)
def table(site):
    site.sql("CREATE TABLE t (a int CONSTRAINT small CHECK (a < 10), file_id bigint)")
    site.configure(FILE_ID)


def allow_large(site):
    site.sql("ALTER TABLE t DROP CONSTRAINT small")


def values(site):
    return [row[0] for row in site.rows()]


def archive(site):
    return [f"{folder}/{name}" for folder in ("processed", "rejected", "failed")
            for name in site.names(folder)]


def assert_refused(site, file_id, reason):
    before = site.rows(), site.statuses(), site.rejects(), archive(site)
    result = site.command("retry", file_id)
    assert result.returncode == 1 and reason in result.stderr
    assert (site.rows(), site.statuses(), site.rejects(), archive(site)) == before


def test_a_failed_file_loads_under_its_own_id_and_moves(site):
    failed = site.load("a\n1\n11\n", "a.csv")
    allow_large(site)
    result = site.command("retry", failed.id)
    assert result.returncode == 0 and "a.csv loaded: 2 rows" in result.stdout
    [row] = site.statuses()
    assert (row.id, row.status, row.reason, row.former_path) == (failed.id, "loaded", None, None)
    assert Path(row.archive_path).read_text() == "a\n1\n11\n"
    assert archive(site) == ["processed/a.csv"] and site.rejects() == []
    assert site.rows() == [(1, row.id), (11, row.id)]
    assert_refused(site, row.id, "loaded already")


def test_a_file_that_fails_again_stays_with_a_fresh_reason(site):
    failed = site.load("a\n11\nx\n", "a.csv")
    allow_large(site)
    assert site.command("retry", failed.id).returncode == 1
    [row] = site.statuses()
    assert (row.status, row.archive_path, row.former_path) == ("failed", failed.archive_path, None)
    reason = Path(row.archive_path + ".reason.txt").read_text()
    assert "line 3" in reason and "line 2" not in reason
    assert [reject.line for reject in site.rejects()] == [3]


def test_rejected_lines_go_beside_the_loaded_file_and_stale_ones_go(site):
    row = site.load("a\n1\n11\n", "a.csv")
    site.configure(FILE_ID + "max_rejects = 1;")
    site.command("retry", row.id)
    assert [path.read_text() for path in site.files("processed")] == ["a\n1\n11\n", "a\n11\n"]
    site.command("undo", row.id)
    allow_large(site)
    site.command("retry", row.id)
    assert site.files("processed") == [Path(site.statuses()[0].archive_path)]
    assert values(site) == [1, 11]


def test_a_delivery_named_like_rejected_lines_is_not_taken_for_them(site):
    site.configure(FILE_ID + "max_rejects = 1;")
    row = site.load("a\n1\n2\n", "a.csv")
    other = site.load("a\n3\n", "a.csv.rejected.csv")
    site.command("undo", row.id)
    site.sql("ALTER TABLE t ADD CHECK (a <> 2)")
    assert site.command("retry", row.id).returncode == 0
    assert Path(other.archive_path).read_text() == "a\n3\n"


def test_a_feeds_failed_files_load_oldest_first_and_the_rest_are_counted(site):
    rows = [site.load(f"a\n{value}\n") for value in [11, "x", 12, 13, 11]]
    os.remove(rows[3].archive_path)
    allow_large(site)
    result = site.command("retry", "--feed", "f")
    assert result.returncode == 1 and "could double" in result.stderr
    assert "f: 2 loaded, 2 still failed, 1 no longer in the archive" in result.stdout
    assert site.rows() == [(11, rows[0].id), (12, rows[2].id)]
    assert_refused(site, rows[3].id, "no longer at")


def test_a_duplicate_or_a_conflict_loads_only_by_force(site):
    site.load("a\n1\n", "a.csv")
    for row in [site.load("a\n1\n", "b.csv"), site.load("a\n2\n", "a.csv")]:
        assert_refused(site, row.id, "--force")
        assert site.command("retry", "--force", row.id).returncode == 0
    assert values(site) == [1, 1, 2] and site.names("rejected") == []


def test_a_conflict_that_turns_out_bad_moves_to_failed(site):
    first, second = site.load("a\n1\n", "a.csv"), site.load("a\nx\n", "a.csv")
    site.command("undo", first.id)
    assert site.command("retry", second.id).returncode == 1
    assert archive(site) == ["processed/a.csv", "failed/a.csv", "failed/a.csv.reason.txt"]


def test_an_undone_file_that_no_longer_loads_stays_undone(site):
    row = site.load("a\n1\n")
    site.command("undo", row.id)
    site.sql("ALTER TABLE t ADD CHECK (a > 1)")
    assert_refused(site, row.id, "stays undone")


def test_older_data_overwrites_newer_only_by_force(site):
    site.configure(FILE_ID + 'mode = "replace";')
    old, _ = site.load("a\n11\n"), site.load("a\n2\n")
    allow_large(site)
    assert_refused(site, old.id, "newer data")
    assert site.command("retry", "--force", old.id).returncode == 0
    assert values(site) == [11]


def test_a_file_that_has_loaded_as_the_start_of_a_longer_one_is_refused(site):
    site.configure(FILE_ID + 'dedupe = "content";')
    start, other = site.load("a\n11\n", "a.csv"), site.load("a\n12\n", "a.csv")
    allow_large(site)
    site.load("a\n11\n2\n", "a.csv")
    assert_refused(site, start.id, "begins with it")
    assert site.command("retry", other.id).returncode == 0
    assert values(site) == [2, 11, 12]


def test_putting_back_the_start_of_a_growing_file_does_not_double_the_rest(site):
    start, _ = site.load("a\n1\n", "a.csv"), site.load("a\n1\n2\n", "a.csv")
    site.command("undo", start.id)
    site.command("retry", "--force", start.id)
    site.load("a\n1\n2\n3\n", "a.csv")
    assert values(site) == [1, 2, 3]


def test_a_failed_file_may_be_mended_where_it_lies_but_no_other(site):
    failed, loaded = site.load("a\nx\n"), site.load("a\n2\n")
    site.command("undo", loaded.id)
    for row in failed, loaded:
        Path(row.archive_path).write_text(f"a\n{row.id % 10}\n3\n")
    assert_refused(site, loaded.id, "has changed")
    assert "edited in the archive" in site.command("retry", failed.id).stdout
    row = site.statuses()[0]
    assert row.sha256 == hashlib.sha256(Path(row.archive_path).read_bytes()).hexdigest()


def test_a_later_file_at_the_same_path_is_not_taken_for_it(site):
    first = site.load("a\n11\n", "a.csv")
    shutil.rmtree(site.folder / "failed")
    second = site.load("a\n12\n", "a.csv")
    allow_large(site)
    assert_refused(site, first.id, f"is now file {second.id}")


def test_a_file_that_missed_its_checksum_loads_only_by_force(site):
    site.configure(FILE_ID + 'done_file = ".sha256";')
    site.drop("a.csv.sha256", "0" * 64)
    row = site.load("a\n1\n", "a.csv")
    assert_refused(site, row.id, "checksum")
    assert site.command("retry", "--force", row.id).returncode == 0


def test_a_link_in_the_archive_is_not_followed(site):
    row = site.load("a\nx\n")
    os.remove(row.archive_path)
    os.symlink(site.drop("secret", "a\n1\n", site.root), row.archive_path)
    assert_refused(site, row.id, "not a regular file")


def test_any_name_is_found_again(site):
    for number, name in enumerate([os.fsdecode(b"\xff\n%s.csv"), "x" * 251 + ".csv"]):
        site.load(f"a\n1{number}\n", name)
    allow_large(site)
    assert site.command("retry", "--feed", "f").returncode == 0
    assert len(site.names("processed")) == 2 and site.names("failed") == []


def test_retries_at_once_beside_the_daemon_load_each_file_once(site):
    for number in range(10, 30):
        site.drop(f"{number}.csv", f"a\n{number}\n")
    site.start()
    site.wait_for_files(20)
    allow_large(site)
    retries = [subprocess.Popen([BINARY, "retry", "-c", site.config, "--feed", "f"])
               for _ in range(2)]
    for number in range(10, 30):
        site.drop(f"{number}.csv", f"a\n{number}\n")
    assert {retry.wait() for retry in retries} <= {0, 1}
    site.wait_for_files(40)
    assert values(site) == list(range(10, 30)) and len(site.names("processed")) == 20


@pytest.fixture
def elsewhere():
    with tempfile.TemporaryDirectory(prefix="pgchute-", dir="/dev/shm") as folder:
        yield Path(folder)


@pytest.mark.parametrize("across, kill, steps", [
    (False, True, "create fsync commit committed rename unlink"),
    (True, True, "write rename unlink"),
    (False, False, "create write fsync committed rename unlink")])
def test_a_retry_cut_short_at_any_step_is_completed_or_undone(site, elsewhere, across, kill, steps):
    processed = elsewhere if across else site.folder / "processed"
    settings = f'{FILE_ID} processed = "{processed}";'
    numbers = itertools.count()
    spoilt = set()
    for step in steps.split():
        for at in itertools.count(1):
            name, content = f"{next(numbers)}.csv", f"a\n1\nx{step}{at}\n"
            site.configure(settings)
            row = site.load(content, name)
            site.configure(settings + "max_rejects = 1;")
            injection = Injection(site, step, at, KILL if kill else STEPS[step])
            site.command("retry", row.id, env=injection.env)
            was_loaded = site.statuses()[-1].status == "loaded"
            site.run_once() if was_loaded and at % 2 else site.command("retry", row.id)

            row = site.statuses()[-1]
            assert (row.status, row.former_path) == ("loaded", None), (step, at)
            assert site.value("SELECT count(*) FROM t WHERE file_id = %s", row.id) == 1
            assert Path(row.archive_path).read_text() == content
            assert Path(row.archive_path + ".rejected.csv").read_text() == f"a\nx{step}{at}\n"
            assert site.names("failed") == []
            if not injection.spoilt():
                break
            spoilt.add(step)
    assert spoilt == set(steps.split())
    assert len(list(processed.glob("day/*"))) == 2 * next(numbers)


def kill_retry(site, row, step):
    result = site.command("retry", row.id, env=Injection(site, step).env)
    assert result.returncode == -signal.SIGKILL


def test_a_place_that_was_taken_meanwhile_is_not_overwritten(site):
    row = site.load("a\n11\n", "a.csv")
    allow_large(site)
    kill_retry(site, row, "rename")
    stranger = site.drop("a.csv", "other", site.folder / "processed/day")
    site.run_once()
    assert stranger.read_text() == "other" and site.names("failed") == []
    assert Path(site.statuses()[0].archive_path).read_text() == "a\n11\n"


def test_a_newcomer_at_the_old_place_is_left_alone(site):
    row = site.load("a\n11\n", "a.csv")
    allow_large(site)
    site.command("retry", row.id)
    site.configure(FILE_ID + 'dedupe = "content";')
    assert site.load("a\nx\n", "a.csv").archive_path == row.archive_path
    site.sql("UPDATE pgchute.file_load_status SET former_path = %s WHERE id = %s",
             row.archive_path.encode(), row.id)
    site.run_once()
    assert archive(site) == ["processed/a.csv", "failed/a.csv", "failed/a.csv.reason.txt"]
    assert site.statuses()[0].former_path is None


@pytest.mark.skipif(os.geteuid() != 0, reason="only root can act as another user")
def test_root_leaves_only_what_the_services_user_owns_and_others_are_refused(site):
    row = site.load("a\n1\nx\n")
    service = unprivileged()["user"]
    subprocess.run(["chown", "-R", str(service), site.folder], check=True)
    site.configure(FILE_ID + "max_rejects = 1;")
    binary = shutil.copy(BINARY, site.root)
    other = subprocess.run([binary, "retry", "-c", site.config, str(row.id)],
                           user=1, capture_output=True, text=True)
    assert other.returncode == 3 and "sudo -u nobody" in other.stderr
    assert site.command("retry", row.id).returncode == 0
    assert len(site.names("processed")) == 2
    assert {path.stat().st_uid for path in site.folder.rglob("*")} == {service}


def test_it_takes_an_id_or_a_feed(site):
    assert site.command("retry").returncode == 2
    assert site.command("retry", 1, "--feed", "f").returncode == 2
