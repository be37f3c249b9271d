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
