"""The package under real systemd. The tests are one story in one guest, so their order matters."""

import hashlib
import json
import re

import pytest

from manual import commands, first_settings, section, set_up_commands

SALES = "/var/lib/pgchute/sales"
EXAMPLE = "/usr/share/doc/pgchute/examples/1-reject-repeats"
FILE_ID = 'columns = ( { name = "file_id"; meta = "file_id"; } );'
POWER_CUTS = 4


def sale(region):
    return f"printf 'Region,Sold on,Amount\\n{region},2024-03-02,5\\n'"


def wait_for_archive(guest, folder, name):
    found = guest.wait_for(f"find {folder} $(dirname {folder})/failed -name '{name}' | grep .")
    assert found.startswith(folder), guest.journal()


def assert_loaded_once(guest, folder, region):
    wait_for_archive(guest, f"{folder}/processed", f"{region}.csv")
    assert guest.sql(f"SELECT count(*) FROM sales WHERE region = '{region}'") == "1"


def assert_loads(guest, folder, region):
    guest.wait_for(f"test -d {folder}/incoming")
    guest.run(f"{sale(region)} > {folder}/incoming/{region}.csv")
    assert_loaded_once(guest, folder, region)


def add_feed(guest, name, folder, table="sales", settings=FILE_ID):
    guest.run(f"""echo 'feeds = ({{ name = "{name}"; folder = "{folder}"; table = "{table}";
                                    {settings} }});' > /etc/pgchute/conf.d/{name}.conf
                  systemctl reload pgchute""")


def unit(guest, name):
    return guest.run(f"systemctl show pgchute --value -p {name}")


def test_the_package_starts_a_hardened_service_before_there_is_a_database(guest):
    guest.run("apt-get install -y /opt/pgchute.deb")
    assert (unit(guest, "ActiveState"), unit(guest, "UnitFileState")) == ("active", "enabled")
    print(guest.run("systemd-analyze security --threshold=20 pgchute | tail -1"))


def test_the_documented_set_up_loads_a_file(guest):
    guest.run(set_up_commands())
    wait_for_archive(guest, f"{SALES}/processed", "sales.csv")
    assert guest.sql("SELECT region, sold_on, amount FROM sales") == "EU|2024-03-01|120.50"
    assert "sales" in guest.run("sudo -u pgchute pgchute status")


def test_the_journal_has_fields_and_explanations(guest):
    record = json.loads(guest.wait_for("journalctl -o json PGCHUTE_STATUS=loaded | grep ."))
    assert (record["PGCHUTE_FEED"], record["PGCHUTE_FILE"]) == ("sales", "sales.csv")
    assert record["PGCHUTE_ROWS"] == "1" and record["_SYSTEMD_UNIT"] == "pgchute.service"
    assert record["PGCHUTE_FILE_ID"].isdigit() and record["PGCHUTE_DURATION_MS"].isdigit()
    assert "Subject:" in guest.run(f"journalctl -x MESSAGE_ID={record['MESSAGE_ID']}")


def test_the_first_example_runs(guest):
    folder = "/var/lib/pgchute/example"
    guest.run(f"sudo -u pgchute psql -f {EXAMPLE}/schema.sql")
    add_feed(guest, "example", folder, "sales_by_region", 'match = "*.txt";')
    guest.wait_for(f"cp {EXAMPLE}/files/* {folder}/incoming/")
    guest.wait_for(f"test $(find {folder}/processed -type f | wc -l) = 2")
    guest.run(f"cp {EXAMPLE}/files/* {EXAMPLE}/later/* {folder}/incoming/")
    guest.wait_for(f"test $(find {folder}/{{processed,rejected}} -name '*2017.txt' | wc -l) = 6")
    assert guest.run(f"find {folder}/rejected -name '*2017.txt' | wc -l") == "2"
    assert guest.sql("SELECT count(*) FROM sales_by_region") == "7"


def test_another_user_drops_files_and_cannot_see_the_archive(guest):
    guest.run("useradd alice\n" + commands("docs/senders.md", "A user on this machine"))
    guest.run(f"{sale('alice')} | sudo -u alice sh -c 'umask 027; cat >{SALES}/incoming/alice.csv'")
    assert_loaded_once(guest, SALES, "alice")
    assert "Permission denied" in guest.attempt(f"sudo -u alice ls {SALES}/processed")[1]


def test_a_file_that_another_user_still_has_open_waits(guest):
    guest.run(f"""mkfifo -m 666 /run/more
        {sale('slow')} > /run/start
        sudo -u alice sh -c 'cat /run/start /run/more > {SALES}/incoming/slow.csv' &
        until test -s {SALES}/incoming/slow.csv; do sleep 0.1; done""")
    # This one is written later, so the open file has settled by the time that it has loaded.
    assert_loads(guest, SALES, "later")
    guest.run(f"test -e {SALES}/incoming/slow.csv; echo slow,2024-03-03,6 > /run/more")
    wait_for_archive(guest, f"{SALES}/processed", "slow.csv")
    assert guest.sql("SELECT count(*) FROM sales WHERE region = 'slow'") == "2"


def test_the_sftp_recipe_loads_a_file_and_shows_nothing_else(guest):
    guest.run("cd; ssh-keygen -q -t ed25519 -N '' -f acme\n" + commands("docs/senders.md", "SFTP"))
    guest.run(f"{sale('acme')} > /root/acme.csv")
    shown = guest.wait_for("""printf 'put /root/acme.csv\\nls -1 /\\n' |
        sftp -q -b - -i /root/acme -o StrictHostKeyChecking=accept-new acme@localhost""")
    assert shown.endswith("ls -1 /\n/incoming")
    assert_loaded_once(guest, "/var/lib/pgchute/acme", "acme")


@pytest.mark.parametrize("heading, name, address, received", [
    ("To a chat", "chat", "http://127.0.0.1:8080/hooks/s3cret", "chat: bad.csv failed"),
    ("By e-mail", "mail", "smtp://127.0.0.1:2525", "ops@example.com|pgchute: mail: failed|")])
def test_the_notify_recipes_work_in_the_sandbox(guest, heading, name, address, received):
    recipe = commands("docs/notifications.md", heading)
    guest.run(re.sub(r'(https|smtps)://[^"]+', address, recipe))
    setting = re.search(r"(?s)notify = .*?;", section("docs/notifications.md", heading))[0]
    add_feed(guest, name, f"/var/lib/pgchute/{name}", settings=setting)
    guest.wait_for(f"echo 'region,amount\nEU,much' > /var/lib/pgchute/{name}/incoming/bad.csv")
    guest.wait_for(f"journalctl PGCHUTE_FEED={name} | grep 'pgchute-{name} exited with status 7'")

    guest.run(f"systemd-run -u mock-{name} python3 /opt/mock_servers.py 8080 2525")
    guest.wait_for(f"journalctl -u mock-{name} | grep -F '{received}'")
    guest.run(f"systemctl stop mock-{name}; rm /etc/pgchute/conf.d/{name}.conf")
    assert "s3cret" not in guest.run("journalctl -u pgchute -o verbose")


def test_bash_completes_the_commands(guest):
    script = ("source /usr/share/bash-completion/bash_completion; _completion_loader pgchute; "
              "COMP_WORDS=(pgchute dis); COMP_CWORD=1; _pgchute; echo ${COMPREPLY[@]}")
    assert guest.run(f"bash -c '{script}'") == "dismiss"


def test_a_bad_reload_is_refused_and_the_old_configuration_runs_on(guest):
    process = unit(guest, "MainPID")
    guest.run("""echo 'feeds = ({ nme = "x"; });' > /etc/pgchute/conf.d/bad.conf""")
    assert guest.attempt("systemctl reload pgchute")[0] != 0
    guest.wait_for("journalctl -u pgchute | grep 'bad.conf:1: unknown setting'")
    guest.run("rm /etc/pgchute/conf.d/bad.conf")
    assert_loads(guest, SALES, "reloaded")
    assert unit(guest, "MainPID") == process


def test_a_reload_works_while_the_database_is_down(guest):
    guest.run("systemctl stop 'postgresql@*'")
    add_feed(guest, "down", "/var/lib/pgchute/down")
    guest.wait_for(f"{sale('down')} > /var/lib/pgchute/down/incoming/down.csv")
    guest.run("systemctl restart postgresql")
    assert_loaded_once(guest, "/var/lib/pgchute/down", "down")


def test_a_folder_outside_the_sandbox_works_with_the_drop_in(guest):
    guest.run("install -d -o pgchute -g pgchute /data/feeds")
    add_feed(guest, "data", "/data/feeds/data")
    assert "ReadWritePaths=" in guest.attempt("sudo -u pgchute pgchute check")[1]
    guest.run(commands("docs/install.md", "Folders elsewhere"))
    assert_loads(guest, "/data/feeds/data", "data")
    assert "ReadWritePaths=" not in guest.run("sudo -u pgchute pgchute check")


def test_the_drop_in_that_check_prints_opens_a_home_and_another_folder(guest):
    folders = {"home": "/home/alice/feed", "opt": "/opt/feed"}
    for name, folder in folders.items():
        guest.run(f"install -d -o pgchute -g pgchute {folder}")
        add_feed(guest, name, folder)
    advice = guest.attempt("sudo -u pgchute pgchute check")[1]
    drop_in = "\n".join(re.findall(r"(?m)^ +(\[\w+\]|\w+=.*)$", advice))
    guest.run(f"""echo '{drop_in}' >> /etc/systemd/system/pgchute.service.d/folders.conf
                  systemctl daemon-reload; systemctl restart pgchute""")
    for name, folder in folders.items():
        assert_loads(guest, folder, name)


def test_a_template_instance_shares_a_feed(guest):
    guest.run(commands("docs/several-daemons.md", "A second daemon on one machine"))
    assert_loads(guest, "/var/lib/pgchute/east", "east")
    guest.run("cp /tmp/sales.csv /var/lib/pgchute/east/incoming/")
    wait_for_archive(guest, "/var/lib/pgchute/east/rejected", "sales.csv")


def test_a_password_comes_from_a_credential(guest):
    guest.sql("ALTER ROLE pgchute PASSWORD 'the password'")
    guest.run("sed -i 's/dbname=pgchute/host=127.0.0.1 &/' /etc/pgchute/pgchute.conf")
    status, output = guest.attempt("sudo -u pgchute pgchute check")
    assert status == 3 and "password_file" in output
    guest.run(commands("docs/install.md", "A password"))
    assert_loads(guest, SALES, "password")
    guest.run("sudo -u pgchute pgchute check; systemctl reload pgchute")


def test_an_encrypted_workbook_is_opened_by_credentials_and_converted_in_the_sandbox(guest):
    guest.run("""install -d -m 700 ~/.gnupg
        printf 'batch\\npinentry-mode loopback\\npassphrase the passphrase\\n' > ~/.gnupg/gpg.conf
        gpg --quick-gen-key loader@example.org future-default
        gpg --quick-gen-key bank@example.com future-default""")
    guest.run(commands("docs/encryption.md", "Installing the keys"))
    folder = "/var/lib/pgchute/bank"
    add_feed(guest, "bank", folder, settings=FILE_ID + first_settings("docs/encryption.md")
             + first_settings("docs/converting.md"))
    guest.wait_for(f"test -d {folder}/incoming")
    guest.run(f"""python3 - <<'END'
import xlwt
book = xlwt.Workbook()
sheet = book.add_sheet("Sales")
for number, row in enumerate([("Region", "Sold on", "Amount"), ("bank", "2024-03-02", 5)]):
    for column, value in enumerate(row):
        sheet.write(number, column, value)
book.save("/run/bank.xls")
END
        gpg -u bank@example.com -r loader@example.org --sign --encrypt /run/bank.xls
        cp /run/bank.xls.gpg {folder}/incoming/""")
    wait_for_archive(guest, f"{folder}/processed", "bank.xls.gpg")
    assert guest.sql("SELECT count(*) FROM sales WHERE region = 'bank'") == "1"
    guest.run("sudo -u pgchute pgchute check --feed bank")


def test_any_user_with_a_database_can_load_a_file(guest):
    guest.run(f"""sudo -u postgres createuser alice; sudo -u postgres createdb -O alice mydb
                  {sale('mine')} | sudo -u alice pgchute load -d mydb --create --table sales -""")
    assert guest.run("sudo -u alice psql -XAt mydb -c 'SELECT region FROM sales'") == "mine"


def test_power_cuts_lose_and_double_nothing(guest):
    folder = "/var/lib/pgchute/cuts"
    # A batch's last file cannot get past its middle before the cut, however late that comes.
    guest.sql("SET ROLE pgchute; CREATE TABLE public.cuts (file int, n int, CHECK (CASE WHEN"
              " mod(file, 100) = 17 AND n = 30000"
              " THEN length(pg_advisory_xact_lock_shared(1)::text) = 0 END))")
    add_feed(guest, "cuts", folder, "cuts", "")
    guest.wait_for(f"test -d {folder}/incoming")
    sent = {}
    for cut in range(POWER_CUTS):
        batch = {100 * cut + n: 60000 if n % 3 == 2 else 50 for n in range(18)}
        guest.run("systemd-run --uid=postgres psql -d pgchute"
                  " -c 'SELECT pg_advisory_lock(1), pg_sleep(3600)'")
        guest.wait_for("sudo -u postgres psql -Atc 'TABLE pg_locks' | grep -q advisory")
        send_durably(guest, folder, batch, until_archived=len(sent) + 1 + 2 * cut)
        sent |= batch
        guest.cut_power()
        guest.boot()
        guest.wait_for(f"test $(find {folder}/processed -name '*.csv' | wc -l) -ge {len(sent)}")
        assert_exactly_once(guest, folder, sent)
        starts = guest.sql("SELECT count(*) FROM pgchute.file_load_status "
                           "WHERE feed = 'cuts' AND finished_at > pg_postmaster_start_time()")
        print(f"power cut {cut + 1}: {starts} of {len(batch)} files loaded after it")
        assert int(starts) > 0, "the power was not cut mid-load"


def send_durably(guest, folder, batch, until_archived):
    """Only the delivery is flushed. Whatever else survives, pgchute has made durable itself."""
    guest.run("systemctl stop pgchute\n" + "".join(
        f"(echo file,n; seq {rows} | sed s/^/{file},/) > {folder}/incoming/{file}.csv\n"
        for file, rows in batch.items()) + f"""sync
        systemctl start pgchute
        timeout 200 sh -c 'until test $(find {folder}/processed -name "*.csv" | wc -l) \\
                                      -ge {until_archived}; do :; done'""")


def assert_exactly_once(guest, folder, sent):
    hashes = {}
    for file, rows in sent.items():
        content = "file,n\n" + "".join(f"{file},{n + 1}\n" for n in range(rows))
        hashes[f"{file}.csv"] = hashlib.sha256(content.encode()).hexdigest()
    statuses = [line.split("|") for line in guest.sql(
        "SELECT file_name, status, archive_path FROM pgchute.file_load_status WHERE feed = 'cuts'"
    ).splitlines()]
    assert sorted(row[:2] for row in statuses) == sorted([name, "loaded"] for name in hashes)
    found = guest.run(f"find {folder} -type f -size +0 ! -path '*/work/*' -exec sha256sum {{}} +")
    assert sorted(found.splitlines()) == sorted(f"{hashes[name]}  {path}"
                                                for name, _, path in statuses)
    assert guest.sql("SELECT file, count(*), sum(n) FROM cuts GROUP BY 1 ORDER BY 1") == "\n".join(
        f"{file}|{rows}|{rows * (rows + 1) // 2}" for file, rows in sent.items())


def test_a_reinstall_keeps_the_configuration_and_restarts_the_service(guest):
    before = guest.run("cat /etc/pgchute/pgchute.conf")
    process = unit(guest, "MainPID")
    guest.run("dpkg -i /opt/pgchute.deb")
    assert guest.run("cat /etc/pgchute/pgchute.conf") == before
    assert unit(guest, "MainPID") not in (process, "0")
    assert_loads(guest, SALES, "reinstalled")


def test_purging_stops_every_daemon_and_keeps_every_file(guest):
    listing = "find /var/lib/pgchute /etc/pgchute/conf.d -name '*.csv' -o -name '*.conf' | sort"
    before = guest.run(listing)
    guest.run("apt-get purge -y pgchute")
    assert guest.run(listing) == before
    assert guest.run("cat /proc/[0-9]*/comm 2>/dev/null | grep -c pgchute || true") == "0"
    guest.run("test ! -e /usr/bin/pgchute -a ! -e /etc/pgchute/pgchute.conf")
    assert guest.run("find /etc/systemd -type l -name 'pgchute*'") == ""
