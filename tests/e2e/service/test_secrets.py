"""No password reaches a log, however the connection string is written."""

from urllib.parse import quote

import pytest

from harness import Postgres, Site
from harness.invariant import Ledger

SECRET = "Zq7hunter"

# Each is aimed at the test's own server, by {host} or {url_host} or else by PGHOST.
STRINGS = [
    "user=loader password={secret}",
    "user=loader password={secret} {secret}",
    "user=loader password='{secret}",
    "user=loader password=x'{secret}' sslmode",
    "user=loader password=x {secret}=y",
    "user=loader pasword={secret}",
    "user= password={secret}",
    "user=loader,password={secret}",
    "user=postgres dbname=d;Pwd={secret}",
    "host={host};user=loader;password={secret}",
    "port=5432,password={secret}",
    "sslmode=preferpassword={secret}",
    "Host={host};Username=loader;Password={secret}",
    "postgresql://loader:{secret}@{url_host}/postgres",
    "postgresql://loader:{secret}%zz@{url_host}/postgres",
    "postgresql://loader:{secret}@[{url_host}/postgres",
    "postgresql://loader:x@{url_host}{secret}@{url_host}/postgres",
    "postgresql://{url_host}:{secret}/x@{url_host}/postgres",
    "postgresql://{url_host}:x/{secret}@{url_host}/postgres",
    "postgresql://{url_host}:{secret}/postgres",
    "postgresql://{url_host}/postgres?password={secret}&x",
    "postgresql://{url_host}/postgres&password={secret}",
    "postgresql://{url_host}/postgres?user=loader;password={secret}",
    "postgresql://loader%3A{secret}@{url_host}/postgres",
    "postgresql:/loader:{secret}@{url_host}/postgres",
    "postgresql//loader:{secret}@{url_host}/postgres",
    " postgresql://loader:{secret}@{url_host}/postgres",
    "postgresql+psycopg2://loader:{secret}@{url_host}/postgres",
    "jdbc:postgresql://{url_host}/postgres?user=loader&password={secret}",
    "loader:{secret}@{url_host}/postgres",
]


@pytest.fixture(scope="module")
def guarded():
    """A site whose server asks the role "loader" for its password."""
    with Postgres() as server, Site(server) as site:
        rules = server.data / "pg_hba.conf"
        rules.write_text("local all loader scram-sha-256\n" + rules.read_text())
        site.sql("CREATE ROLE loader LOGIN SUPERUSER PASSWORD 'right one'")
        server.stop()
        server.start()
        site.disconnect()
        yield site


def test_a_connection_string_is_never_quoted_with_its_password(guarded):
    host = str(guarded.postgres.folder)
    leaks = []
    for string in STRINGS:
        guarded.configure(database=string.format(secret=SECRET, host=host,
                                                 url_host=quote(host, safe="")))
        for command in ["run", "--once"], ["check"]:
            result = guarded.command(*command, env={"PGHOST": host, "PGUSER": "postgres"})
            assert result.returncode in (2, 3), string
            if SECRET.lower() in (result.stdout + result.stderr).lower():
                leaks.append((string, result.stdout + result.stderr))
    assert not leaks


@pytest.mark.parametrize("text", ['database = "password={}', "database = password={};",
                                  'database = "password="{}"";', 'databse = "password={}";',
                                  'database = ["password={}"];', 'password = "{}";'])
def test_a_mistake_in_the_configuration_does_not_quote_the_password(guarded, text):
    guarded.config.write_text(text.format(SECRET) + "\n")
    result = guarded.run_once()
    assert result.returncode == 2 and SECRET not in result.stdout + result.stderr


def test_password_file_is_used_and_never_shown(guarded):
    ledger = Ledger(guarded)
    ledger.good()
    password = guarded.root / "password"
    password.write_text(SECRET + "\n")
    guarded.configure(database=f"{guarded.conninfo} user=loader",
                      top=f'password_file = "{password}";')
    daemon = guarded.start()
    daemon.wait_for_log("password authentication failed")
    password.write_text("right one\n")
    ledger.wait()
    assert daemon.stop() == 0
    assert SECRET not in daemon.log() and "right one" not in daemon.log()
