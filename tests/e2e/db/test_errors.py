"""Whose fault the server's error is."""

import pytest

from harness import wait_for

pytestmark = pytest.mark.servers


def test_a_missing_partition_pauses_the_feed_until_it_is_made(site):
    site.sql("CREATE TABLE t (k int) PARTITION BY RANGE (k);"
             "CREATE TABLE t1 PARTITION OF t FOR VALUES FROM (0) TO (10)")
    site.configure("max_rejects = 5;")
    site.drop("a.csv", "k\n1\n13\n")
    result = site.run_once()
    assert result.returncode == 3 and site.statuses() == []
    assert "(k) = (13)" in result.stderr and "Create a partition" in result.stderr

    site.sql("CREATE TABLE t2 PARTITION OF t DEFAULT")
    assert site.run_once().returncode == 0 and site.rows() == [(1,), (13,)]


def test_a_connection_that_has_become_read_only_is_replaced(site):
    site.sql("CREATE TABLE t (k int)")
    site.load("k\n1\n")
    site.sql(f"ALTER DATABASE {site.database} SET default_transaction_read_only = on")
    site.drop("a.csv", "k\n2\n")
    daemon = site.start()
    wait_for(lambda: "read-only" in daemon.log(), "the refusal")
    site.sql(f"ALTER DATABASE {site.database} RESET default_transaction_read_only")
    site.wait_for_files(2)
    assert site.rows() == [(1,), (2,)]


def trigger(body):
    return ("CREATE TABLE t (v text); CREATE FUNCTION f() RETURNS trigger LANGUAGE plpgsql AS"
            f" $$ BEGIN {body}; RETURN NEW; END $$;"
            "CREATE TRIGGER f BEFORE INSERT ON t FOR EACH ROW EXECUTE FUNCTION f()")


def through(sql):
    return f'columns = ({{ name = "v"; sql = "{sql}"; }});'


@pytest.mark.parametrize("schema, settings", [
    ("CREATE TABLE t (v text)", through("to_tsquery(value)")),
    ("CREATE TABLE t (v text)", through("trim(value)::regclass")),
    ("CREATE TABLE t (v text)", 'where = "v::regclass IS NOT NULL";'),
    ("CREATE TABLE t (v text CHECK (v::regclass IS NOT NULL))", ""),
    ("CREATE TABLE t (v text, q tsquery GENERATED ALWAYS AS (to_tsquery('simple', v)) STORED)", ""),
    (trigger("PERFORM NEW.v::regclass"), ""),
    (trigger("IF NEW.v <> 't' THEN RAISE insufficient_privilege; END IF"), ""),
])
def test_an_error_that_one_value_causes_is_a_bad_row_under_any_code(site, schema, settings):
    site.sql(schema)
    site.configure(settings + "max_rejects = 2;")
    assert site.load("v\nbig cat\nt\nbad dog\n").rows_loaded == 1
    assert [row.line for row in site.rejects()] == [2, 4]


@pytest.mark.parametrize("rows", [1, 3000])
@pytest.mark.parametrize("schema, settings", [
    ("CREATE TABLE t (v text)", through("value || current_setting('app.suffix')")),
    ("CREATE TABLE t (v text, who text DEFAULT current_setting('app.user'))", ""),
    (trigger("PERFORM NEW.gone"), ""),
])
def test_an_error_that_every_row_gets_pauses_the_feed(site, schema, settings, rows):
    site.sql(schema)
    site.configure(settings)
    site.drop("a.csv", "v\n" + "a\n" * rows)
    assert site.run_once().returncode == 3 and site.statuses() == []
