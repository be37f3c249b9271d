"""Every mode and route works through PgBouncer, and with only the documented privileges."""

import re

import pytest

from harness import PROJECT
from harness.pooler import pgbouncer
from harness.roles import make_role

pytestmark = pytest.mark.servers

FILE_ID = '{ name = "file_id"; meta = "file_id"; }'

# name: the row of the manual's table of privileges, the settings, and the rows in the end
FEEDS = {
    "append": ("`append`", "", [(1, "a"), (2, "b"), (2, "c"), (3, "d")]),
    "unique": ("`unique`", 'mode = "unique"; key = ["k"];', [(1, "a"), (2, "b"), (3, "d")]),
    "upsert": ("`upsert`", 'mode = "upsert"; key = ["k"];', [(1, "a"), (2, "c"), (3, "d")]),
    "replace": ("`replace`", 'mode = "replace";', [(2, "c"), (3, "d")]),
    "resend": ('`resend = "replace"`', f'resend = "replace"; columns = ({FILE_ID});',
               [(2, "c"), (3, "d")]),
    "staged": ("`sql` columns", 'columns = ({ name = "v"; sql = "upper(value)"; });',
               [(1, "A"), (2, "B"), (2, "C"), (3, "D")]),
}


def prepare(site, name, database):
    site.sql("CREATE TABLE t (k int CHECK (k > 0), v text, file_id bigint DEFAULT 0)")
    site.configure(FEEDS[name][1] + "max_rejects = 1;", database=database)


def load_two_files(site, name):
    """The second has a row that only the server can refuse."""
    daemon = site.start()
    site.drop("1.csv", "k,v\n1,a\n2,b\n")
    site.wait_for_files(1)
    site.drop("1.csv" if name == "resend" else "2.csv", "k,v\n2,c\n-1,x\n3,d\n")
    assert site.wait_for_files(2)[1].status == "loaded"
    assert site.sql("SELECT k, v FROM t ORDER BY k, v") == FEEDS[name][2]
    assert [row.raw.strip() for row in site.rejects()] == ["-1,x"]
    assert "paused" not in daemon.log() and "tried again" not in daemon.log()


@pytest.mark.parametrize("name", FEEDS)
def test_loads_through_pgbouncer_in_transaction_mode(site, name):
    with pgbouncer(site) as conninfo:
        prepare(site, name, conninfo)
        load_two_files(site, name)


def documented_privileges(label):
    """The table's and the database's."""
    manual = (PROJECT / "docs" / "database.md").read_text()
    row = next(line for line in manual.splitlines() if line.startswith(f"| {label}"))
    return [", ".join(re.findall("[A-Z]{4,}", cell)) for cell in row.split("|")[2:4]]


@pytest.mark.parametrize("name", FEEDS)
def test_the_documented_privileges_are_enough(site, name):
    role = make_role(site)
    prepare(site, name, f"{site.conninfo} user={role}")
    on_table, on_database = documented_privileges(FEEDS[name][0])
    site.sql(f"GRANT {on_table} ON t TO {role}")
    site.sql(f"GRANT {on_database} ON DATABASE {site.database} TO {role}")
    load_two_files(site, name)
