"""`pgchute load`."""

import json
import os
import pty
import shutil
import signal
import subprocess
from datetime import date

import pytest

from harness import BINARY, gnupg, wait_for
from harness.daemon import assert_no_sanitizer_report
from harness.inject import Injection
from harness.postgres import unprivileged
from harness.workbook import Sheet, workbook
from running import GATED, Gate, csv, keys

SALES = "Report\n\nRegion;Sold on;Amount;#\nEU;13.03.2024;1,5;7\n"


def start(site, *arguments, database=None, **popen):
    return subprocess.Popen([BINARY, "load", "-d", database or site.conninfo, *map(str, arguments)],
                            cwd=site.root, encoding="utf-8", errors="replace",
                            **{"stdin": subprocess.PIPE, "stdout": subprocess.PIPE,
                               "stderr": subprocess.PIPE, **popen})


def finish(process, text=None):
    out, err = process.communicate(text, timeout=60)
    print(out[-2000:], err)
    assert_no_sanitizer_report(err)
    return subprocess.CompletedProcess(process.args, process.returncode, out, err)


def load(site, *arguments, stdin=None, **options):
    return finish(start(site, *arguments, **options), stdin)


def write(site, name, content):
    return site.drop(name, content, site.root / "files")


@pytest.fixture
def t(site):
    site.sql("CREATE TABLE t (k int, v text)")


def test_an_ordinary_user_creates_and_loads_a_table_with_nothing_set_up(site):
    role = f"{site.database}_owner"
    site.sql(f"CREATE ROLE {role} LOGIN; ALTER DATABASE {site.database} OWNER TO {role}")
    path = write(site, "Sales 2024.csv", SALES)
    path.parent.chmod(0o555)
    environment = {"PGHOST": str(site.postgres.folder), "PGUSER": role, "HOME": "/nonexistent",
                   "G_SLICE": "always-malloc"}
    result = load(site, "--create", "--table", "sales", path, database=site.database,
                  env=environment, executable=shutil.copy(BINARY, site.root), **unprivileged())
    assert result.returncode == 0 and "sales: Sales 2024.csv loaded: 1 row" in result.stdout
    assert '"sold_on" date' in result.stdout
    [row] = site.statuses()
    assert (row.feed, row.file_path, row.archive_path) == ("sales", str(path), None)
    assert site.rows("sales") == [("EU", date(2024, 3, 13), 1.5, 7, row.id)]
    assert list(path.parent.iterdir()) == [path]


def test_a_workbook_makes_its_own_table_and_may_have_bad_rows_later(site):
    def book(name, *rows):
        return write(site, name, workbook({"Sales": Sheet([["Region", "Amount"], *rows])}))

    assert load(site, "--create", "--table", "sales", book("a.xlsx", ["EU", 1.5])).returncode == 0
    later = book("b.xlsx", ["US", 2], ["AS", "many"])
    result = load(site, "--table", "sales", later)
    assert result.returncode == 1 and "Sales!B3" in result.stdout and "--set" in result.stderr
    assert load(site, "--table", "sales", "--set", "max_rejects=1", later).returncode == 0
    assert [row[:2] for row in site.rows("sales")] == [("EU", 1.5), ("US", 2)]


def test_a_second_run_adds_nothing_however_the_table_is_spelled(site):
    path = write(site, "a.csv", SALES)
    for table in "sales", "SALES", 'public."sales"':
        result = load(site, "--create", "--table", table, path)
        assert result.returncode == 0
    assert "duplicate" in result.stdout and "CREATE" not in result.stdout
    assert len(site.rows("sales")) == 1


def test_later_files_go_into_a_created_table_as_the_first_did(site):
    load(site, "--create", "--table", "sales", write(site, "a.csv", SALES))
    assert load(site, "--table", "sales", write(site, "b.csv", SALES.replace("EU", "US"))
                ).returncode == 0
    assert [(row[0], *row[3:]) for row in site.rows("sales")] == [
        (region, 7, status.id) for region, status in zip(["EU", "US"], site.statuses())]


def test_a_file_id_of_the_files_own_is_loaded_as_it_is(site):
    site.sql("CREATE TABLE t (k int, file_id bigint)")
    load(site, "--table", "t", write(site, "a.csv", "k,File ID\n1,99\n"))
    assert site.rows() == [(1, 99)]


def test_a_table_that_is_dropped_and_created_again_gets_its_rows_again(site):
    site.sql("CREATE SCHEMA stage")
    table, path = 'stage."My ""Sales""; --"', write(site, "a.csv", SALES)
    load(site, "--create", "--table", table, path)
    site.sql(f"DROP TABLE {table}")
    load(site, "--create", "--table", table, path)
    assert len(site.rows(table)) == 1
    assert [(row.feed, row.status) for row in site.statuses()] == [
        ('stage.My "Sales"; --', status) for status in ("undone", "loaded")]


def test_bad_rows_are_listed_and_the_other_files_load(site, t):
    bad = write(site, "bad.csv", csv(1, "two", "\x1b[2J"))
    result = load(site, "--table", "t", bad, write(site, "good.csv", csv(4)))
    assert result.returncode == 1 and keys(site) == [4] and "\x1b" not in result.stdout
    listed = [line for line in site.command("check", bad).stdout.splitlines() if "  line " in line]
    assert len(listed) == 2 and set(listed) < set(result.stdout.splitlines())

    many = write(site, "many.csv", csv(5, *["x"] * 150))
    result = load(site, "--table", "t", "--set", "max_rejects = 150", bad, many)
    assert result.returncode == 0 and keys(site) == [1, 4, 5]
    assert result.stdout.count("         line ") == len(site.rejects()) - 2 == 152


def test_set_takes_any_setting_and_files_load_in_the_order_given(site):
    site.sql("CREATE TABLE t (k int PRIMARY KEY, v text)")
    gnupg.install_keys(site)
    paths = [write(site, f"{9 - n}.csv.gpg", gnupg.encrypt(csv(1, value=n))) for n in range(3)]
    result = load(site, "--table", "t", "--set", 'mode = "upsert"', "--set", "decrypt_key=us.key",
                  "--set", "schema=public", *paths)
    assert result.returncode == 0 and site.rows() == [(1, "2")]
    assert site.value("SELECT count(*) FROM public.file_load_status") == 3


def test_tables_stands_in_place_of_the_table(site):
    site.sql("CREATE TABLE a (k int); CREATE TABLE b (v text)")
    load(site, "--table", "both", "--set", 'tables = ({ table = "a"; }, { table = "b"; })',
         write(site, "a.csv", csv(1)))
    assert (site.rows("a"), site.rows("b"), site.statuses()[0].feed) == ([(1,)], [("x",)], "both")


def test_standard_input_and_pipes_are_known_by_their_content(site):
    assert load(site, "--create", "--table", "t", "-", stdin=csv(1)).returncode == 0
    for text in csv(2), csv(1), json.dumps([{"k": 3, "v": "x"}]), csv(2, 4):
        assert load(site, "--table", "t", "-", stdin=text).returncode == 0
    assert load(site, "--table", "t", "/dev/stdin", stdin=csv(5)).returncode == 0
    assert keys(site) == [1, 2, 3, 4, 5]
    result = load(site, "--table", "t", "--set", "max_file=1K", "-", stdin=csv(*range(1000)))
    assert result.returncode == 1 and "max_file" in result.stderr


def test_a_feeds_settings_and_history_are_shared_with_the_daemon(site):
    site.sql("CREATE TABLE t (k int, v text, delivery bigint)")
    site.configure('columns = ({ name = "delivery"; meta = "file_id"; });')
    site.load(csv(1), "a.csv")
    paths = [write(site, "a.csv", csv(1)), write(site, "b.csv", csv(2))]
    assert site.command("load", "--feed", "f", *paths).returncode == 0
    assert site.load(csv(2), "c.csv").status == "duplicate" and keys(site) == [1, 2]

    in_place = site.statuses()[2].id
    assert "b.csv" in site.command("show", in_place).stdout
    assert site.command("undo", in_place).returncode == 0 and keys(site) == [1]
    assert "pgchute load" in site.command("retry", in_place).stderr
    assert site.command("load", "--feed", "f", *paths).returncode == 0 and keys(site) == [1, 2]

    assert site.command("load", "--feed", "f", write(site, "d.csv", csv("x"))).returncode == 1
    assert site.command("retry", "--feed", "f").returncode == 0
    assert site.run_once().returncode == 0


def test_runs_at_once_over_many_files_load_each_once(site, t):
    paths = [write(site, f"{k}.csv", csv(k)) for k in range(250)]
    runs = [start(site, "--table", "t", *order) for order in (paths, paths[::-1], paths)]
    assert [finish(run).stdout.count("\n") for run in runs] == [250] * 3
    assert keys(site) == list(range(250))


@pytest.mark.parametrize("step, rows", [("commit", []), ("committed", [1])])
def test_a_run_that_is_killed_is_completed_by_the_next(site, t, step, rows):
    load(site, "--table", "t", write(site, "empty.csv", csv()))
    path = write(site, "a.csv", csv(1))
    killed = load(site, "--table", "t", path, env={**os.environ, **Injection(site, step).env})
    assert killed.returncode == -signal.SIGKILL and keys(site) == rows
    assert load(site, "--table", "t", path).returncode == 0 and keys(site) == [1]


def test_a_file_that_changes_while_it_is_read_does_not_load(site, t):
    gate, path = Gate(site), write(site, "a.csv", csv(GATED))
    run = start(site, "--table", "t", path)
    gate.wait_for_load()
    path.write_text(csv(GATED, 2))
    gate.open()
    result = finish(run)
    assert result.returncode == 1 and "changed while" in result.stderr and keys(site) == []


def test_a_terminal_gets_a_progress_bar_and_a_pipe_none(site, t):
    paths = [write(site, f"{k}.csv", csv(*[k] * 3000, value="x" * 1000)) for k in (1, 2)]
    assert load(site, "--table", "t", paths[0]).stderr == ""
    ours, theirs = pty.openpty()
    run = start(site, "--table", "t", paths[1], stderr=theirs, env={**os.environ, "TERM": "xterm"})
    wait_for(lambda: run.poll() is not None)
    shown = os.read(ours, 4096).decode()
    assert "%" in shown and "2.csv" in shown and shown.endswith("\r\x1b[K")


@pytest.mark.parametrize("arguments, status, words", [
    ("a.csv", 2, "either --table NAME or --feed NAME"),
    ("--feed f a.csv", 2, "go with --table"),
    ("--table t a.csv nowhere.csv", 2, "cannot read nowhere.csv"),
    ("--table t .", 2, "not a regular file"),
    ("--table t --set mode=merge a.csv", 2, "--set: mode"),
    ("--table t;DROP a.csv", 2, "--table"),
    ("--table other a.csv", 3, "Add --create"),
    ("--table nowhere.other --create a.csv", 3, "cannot create nowhere.other"),
    ("--table other --create pgchute.pdf", 1, "PDF"),
    ("--table t --set mode=upsert a.csv", 3, "key")])
def test_a_mistake_is_named_and_nothing_is_loaded(site, t, arguments, status, words):
    (site.root / "a.csv").write_text(csv(1))
    (site.root / "pgchute.pdf").write_text("%PDF-1.4")
    result = load(site, *arguments.split())
    assert result.returncode == status and words in result.stderr
    assert site.statuses() == [] and site.value("SELECT to_regclass('other')") is None


def test_a_created_table_has_the_columns_that_the_settings_name(site):
    sample = site.root / "north.csv"
    sample.write_text("op,id,Total (EUR)\nI,1,2.50\nX,2,3\n")
    columns = """columns = ({ name = "amount"; from = "Total (EUR)"; },
        { name = "region"; from_name = "^(.*)[.]"; }, { name = "line"; meta = "line"; })"""
    subprocess.run([site.binary, "load", "-d", site.conninfo, "--create", "--table", "made",
                    "--set", columns, "--set", 'fields = ({ name = "op"; })',
                    "--set", "where = op <> 'X'", sample], check=True)

    assert site.psql("SELECT id, amount + 1, region, line + 1 FROM made") == "1|3.50|north|3"
