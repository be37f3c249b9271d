"""`pgchute check`: the set-up, the unit's sandbox and the dry run."""

import os
import pwd
import re
import shutil
import subprocess

import pytest

from harness import BINARY, PROJECT
from harness.postgres import unprivileged
from harness.roles import make_role

as_root = pytest.mark.skipif(os.geteuid() != 0, reason="only root can act as another user")


@pytest.fixture
def units(site):
    """An empty folder that stands for all of systemd's."""
    (site.root / "units").mkdir()
    return site.root / "units"


def check(site, *arguments, **options):
    result = site.command("check", *arguments, env={"SYSTEMD_UNIT_PATH": str(site.root / "units")},
                          **options)
    return result.returncode, result.stdout + result.stderr


def check_unprivileged(site):
    binary = shutil.copy(BINARY, site.root)
    result = subprocess.run([binary, "check", "-c", site.config], capture_output=True, text=True,
                            cwd="/", **unprivileged())
    return result.returncode, result.stdout + result.stderr


def sample(site, content, name="a.csv"):
    (site.root / name).write_text(content)
    return site.root / name


def test_a_sound_set_up_passes_and_nothing_is_made(site):
    site.sql("CREATE TABLE t (a int)")
    status, output = check(site)
    assert status == 0 and "problem" not in output
    assert f"{site.incoming} (to be made)" in output and site.database in output
    assert not site.folder.exists()
    assert site.value("SELECT to_regnamespace('pgchute')") is None


def test_a_misspelt_setting_is_named_with_its_line_and_the_nearest_name(site):
    site.configure('delimeter = ";";')
    status, output = check(site)
    assert status == 2
    assert re.search(r"pgchute\.conf:5: .*delimeter.*delimiter", output)


def test_a_missing_table_is_named_with_a_fix_and_other_feeds_are_still_checked(site):
    site.sql("CREATE TABLE u (a int)")
    site.configure(feeds=[site.feed(table="sales"), site.feed("g", "u")])
    status, output = check(site)
    assert status == 3
    assert re.search(r"problem +f: .*sales.*pgchute init", output)
    assert re.search(r"ok +g: rows go in the table u", output)
    assert check(site, "--feed", "g")[0] == 0
    assert check(site, "--feed", "h")[0] == 2


def test_a_wrong_password_names_password_file_and_is_not_shown(own_site):
    site = own_site
    site.sql("CREATE TABLE t (a int); CREATE ROLE guarded LOGIN SUPERUSER PASSWORD 'right'")
    rules = site.postgres.data / "pg_hba.conf"
    rules.write_text("local all guarded scram-sha-256\n" + rules.read_text())
    site.postgres.stop()
    site.postgres.start()
    site.configure(database=site.postgres.conninfo(site.database, "guarded"),
                   top='password_file = "password";')
    (site.root / "password").write_text("hunter2\n")
    status, output = check(site)
    assert status == 3 and "hunter2" not in output
    assert "password authentication failed" in output and "`password_file`" in output
    (site.root / "password").write_text("right\n")
    assert check(site)[0] == 0


def test_config_only_needs_no_database_and_no_folders(site):
    site.configure(database=f"host={site.root} dbname=none")
    site.folder.write_text("not a folder")
    assert check(site, "--config-only")[0] == 0
    status, output = check(site)
    assert status == 3
    assert "cannot connect" in output and output.count(f"{site.folder} is not a folder") == 1


def test_config_only_refuses_a_malformed_connection_string(site):
    site.configure(database="hots=db")
    status, output = check(site, "--config-only")
    assert status == 2 and "`database`" in output


def test_following_each_printed_grant_leads_to_a_feed_that_loads(site):
    role = make_role(site)
    site.sql("DROP SCHEMA pgchute; CREATE TABLE t (a int PRIMARY KEY, b int)")
    site.load("a,b\n1,1\n")
    site.configure('mode = "upsert";', database=site.postgres.conninfo(site.database, role))
    for _ in range(8):
        status, output = check(site)
        if status == 0:
            break
        site.sql(re.search(r"Run: (GRANT .*)", output)[1])
    assert site.load("a,b\n1,2\n").status == "loaded"


def test_a_read_only_session_is_a_problem(site):
    site.sql("CREATE TABLE t (a int)")
    site.load("a\n1\n")
    site.sql(f"ALTER DATABASE {site.database} SET default_transaction_read_only = on")
    status, output = check(site)
    assert status == 3 and "read-only" in output


def test_advice_does_not_change_the_status(site):
    site.sql("CREATE TABLE t (a int)")
    site.configure('mode = "unique"; key = ["a"];')
    status, output = check(site)
    assert status == 0 and re.search(r"advice +f: .*CREATE INDEX", output)


@as_root
def test_following_each_printed_command_mends_the_folders(site):
    site.sql("CREATE TABLE t (a int)")
    (site.root / "old archive").mkdir()
    site.configure('processed = "old archive";')
    status, output = check_unprivileged(site)
    commands = re.findall(r"problem .*Run: (.*)", output)
    assert status == 3 and len(commands) == 2
    for command in commands:
        subprocess.run(command.replace("sudo ", ""), shell=True, check=True)
    assert check_unprivileged(site)[0] == 0


def test_a_link_that_leads_nowhere_is_a_problem(site):
    site.sql("CREATE TABLE t (a int)")
    site.folder.symlink_to(site.root / "unmounted")
    status, output = check(site)
    assert status == 3 and f"{site.folder} is a link" in output


@as_root
def test_root_is_told_what_the_services_user_could_not_do(site, units):
    site.sql("CREATE TABLE t (a int)")
    (units / "pgchute.service").write_text("[Service]\nUser=nobody\n")
    status, output = check(site)
    assert status == 0 and "as the service, the user nobody cannot create folders" in output
    site.folder.mkdir()
    os.chown(site.folder, pwd.getpwnam("nobody").pw_uid, -1)
    assert "as the service" not in check(site)[1]


def drop_in_for(site, *folders):
    site.configure(feeds=[f'{{ name = "f{i}"; folder = "{folder}"; table = "t"; }}'
                          for i, folder in enumerate(folders)])
    return re.findall(r"(?m)^ +(\S.*)", check(site)[1])


@pytest.mark.parametrize("installed", [False, True])
def test_the_printed_drop_in_opens_the_sandbox_to_each_folder(site, units, installed):
    unit = (PROJECT / "systemd/pgchute.service.in").read_text()
    if installed:
        (units / "pgchute.service").write_text(unit)
    open_to_it = re.search(r"(?m)^ReadWritePaths=(.*)", unit)[1].replace("-", "").split()
    assert drop_in_for(site, *(f"{folder}/x" for folder in open_to_it)) == []

    folders = ["/data/100% mine", "/home/ann/drop", "/home/ann/drop/inner", "/var/tmp/x", "/srv/x"]
    lines = drop_in_for(site, *folders)
    assert lines[lines.index("[Service]") + 1:] == [
        "ProtectHome=tmpfs", 'ReadWritePaths="/data/100%% mine"', "BindPaths=/home/ann/drop",
        "BindPaths=/var/tmp/x"]
    (units / "pgchute.service.d").mkdir()
    (units / "pgchute.service.d/folders.conf").write_text("\n".join(lines))
    assert drop_in_for(site, *folders) == []


def test_the_sandbox_is_judged_by_where_a_link_leads(site):
    site.sql("CREATE TABLE t (a int)")
    site.folder.symlink_to("/home")
    assert "hides /home" in check(site)[1]


def test_each_instance_has_its_own_drop_ins(site):
    site.config = site.root / "etc/pgchute/east/pgchute.conf"
    site.config.parent.mkdir(parents=True)
    drop_in_for(site, "/data/east")
    assert "/etc/systemd/system/pgchute@east.service.d/" in check(site)[1]


def test_a_dry_run_says_how_the_file_is_read_and_leaves_nothing(site):
    site.sql("CREATE TABLE t (day date, price numeric, note text DEFAULT 'x')")
    site.configure('extra_columns = "ignore";')
    path = sample(site, "Sales\nPrice;Day;Other\n1,5;31.01.2024;a\n")
    status, output = check(site, path)
    assert status == 0 and "would load 1 of its 1 rows" in output
    for line in ['delimiter: ";"', "header: line 2", 'field 2 "Day" -> day (date)',
                 "its default -> note", "decimal mark: comma", "Other"]:
        assert line in output
    assert site.rows() == [] and path.exists() and not site.folder.exists()
    assert site.value("SELECT to_regnamespace('pgchute')") is None


def test_a_dry_run_lists_every_problem_whoever_finds_it(site):
    site.sql("CREATE TABLE t (a int CHECK (a > 0))")
    status, output = check(site, sample(site, "a\n" + "x\n1\n-1\n" * 100))
    assert status == 1 and output.count("delimiter:") == 1
    lines = [int(line) for line in re.findall(r"(?m)^ +line (\d+)", output)]
    assert lines == [line for line in range(2, 302) if line % 3 != 0]


def test_a_dry_run_knows_duplicates_and_conflicts_and_goes_on_to_the_next_file(site):
    site.sql("CREATE TABLE t (a int)")
    site.load("a\n1\n", "a.csv")
    copy = sample(site, "a\n1\n", "copy.dat")
    status, output = check(site, copy)
    assert status == 0 and "duplicate" in output and "`match`" in output
    status, output = check(site, sample(site, "a\n2\n"), sample(site, "a\n3\n", "b.csv"))
    assert status == 1 and "conflict" in output and "would load 1" in output
    assert len(site.statuses()) == 1 and site.rows() == [(1,)]


def test_the_feed_is_found_by_the_files_folder_or_name(site):
    site.sql("CREATE TABLE t (a int)")
    site.configure(feeds=[site.feed(), site.feed("g", settings='match = ["*.csv", "*.dat"];')])
    assert "g would load" in check(site, sample(site, "a\n1\n", "x.dat"))[1]
    assert "f would load" in check(site, site.drop("x.csv", "a\n1\n"))[1]
    status, output = check(site, sample(site, "a\n1\n"))
    assert status == 2 and "--feed" in output
    assert "g would load" in check(site, "--feed", "g", site.root / "a.csv")[1]


def test_a_dry_run_refuses_what_is_no_file(site):
    os.mkfifo(site.root / "pipe")
    for name in ["pipe", "absent", "."]:
        assert check(site, site.root / name)[0] == 2


def test_a_long_dry_run_draws_a_bar_on_a_terminal(site):
    site.sql("CREATE TABLE t (a text)")
    path = sample(site, "a\n" + ("x" * 999 + "\n") * 5000)
    ours, theirs = os.openpty()
    subprocess.run([BINARY, "check", "-c", site.config, path], stderr=theirs, check=True,
                   env={**os.environ, "TERM": "xterm"})
    os.write(theirs, b"end")
    drawn = os.read(ours, 4096)
    os.close(ours)
    os.close(theirs)
    assert re.search(rb"\[#+ *\] +\d+%", drawn)
