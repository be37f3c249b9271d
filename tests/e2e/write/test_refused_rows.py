"""Which rows the server's refusals cost, where rows bear on each other."""

import random

import psycopg2
import pytest

pytestmark = pytest.mark.servers

PLAIN = "CREATE TABLE t (k int PRIMARY KEY, a int, b int CHECK (b >= 0));"
UNIQUE = PLAIN + "CREATE UNIQUE INDEX ON t (a); CREATE UNIQUE INDEX ON t (b);"


def trigger(body):
    return (f"CREATE FUNCTION f() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN {body}; RETURN NEW; "
            "END $$; CREATE TRIGGER f BEFORE INSERT OR UPDATE ON t FOR EACH ROW "
            "EXECUTE FUNCTION f();")


TABLES = {
    "two more indexes": UNIQUE,
    "expression": PLAIN + "CREATE UNIQUE INDEX ON t ((a / 2)) WHERE b > 100",
    "exclusion": PLAIN + "ALTER TABLE t ADD EXCLUDE USING gist (int4range(a, a + 2) WITH &&),"
                         " ADD UNIQUE (b)",
    "trigger that mends": UNIQUE + trigger("NEW.b := abs(NEW.b); NEW.a := NEW.a / 2"),
    "trigger that refuses": UNIQUE + trigger("IF NEW.a % 9 = 0 THEN RAISE 'ninth'; END IF"),
    "partitions": "CREATE TABLE t (k int PRIMARY KEY, a int, b int) PARTITION BY HASH (k);"
    + "".join(
        f"CREATE TABLE t{n} PARTITION OF t (UNIQUE (a)) FOR VALUES WITH (MODULUS 2, REMAINDER {n});"
        for n in range(2)),
    "no index on the key": "CREATE TABLE t (k int, a int UNIQUE, b int UNIQUE)",
    "view": UNIQUE + "ALTER TABLE t RENAME TO beneath; CREATE VIEW t AS TABLE beneath",
}


def csv(header, rows):
    return header + "\n" + "".join(
        ",".join("" if value is None else str(value) for value in row) + "\n" for row in rows)


def one_by_one(site, mode, rows):
    """The table, and each bad line's reason, that a statement for each row would leave."""
    refused = {}
    site.sql("BEGIN")
    for line, (k, a, b) in enumerate(rows, 2):
        is_stored = mode != "append" and site.sql("SELECT k FROM t WHERE k = %s", k)
        if is_stored and mode == "unique":
            continue
        site.sql("SAVEPOINT one")
        try:
            site.sql("UPDATE t SET a = %s, b = %s WHERE k = %s" if is_stored
                     else "INSERT INTO t (a, b, k) VALUES (%s, %s, %s)", a, b, k)
            if mode == "upsert":  # a row that loses its key is a duplicate
                refused = {at: why for at, why in refused.items() if rows[at - 2][0] != k}
        except psycopg2.Error as error:
            site.sql("ROLLBACK TO one")
            refused[line] = error.diag.message_primary
    table = site.rows()
    site.sql("ROLLBACK")
    return table, sorted(refused.items())


def rejected(site, status):
    return [(row.line, row.reason) for row in site.rejects() if row.file_id == status.id]


def assert_all_counted(status):
    assert status.status == "loaded", status.reason
    assert status.rows_read == status.rows_loaded + status.rows_duplicate + status.rows_rejected


@pytest.mark.parametrize("table", TABLES)
@pytest.mark.parametrize("mode", ["append", "unique", "upsert"])
def test_the_same_rows_are_bad_as_if_they_went_one_by_one(site, mode, table):
    site.sql(TABLES[table])
    site.configure(f'mode = "{mode}"; max_rejects = 999;' + 'key = ["k"];' * (mode != "append"))
    chance = random.Random(mode + table)
    for _ in range(2):
        rows = [(chance.randrange(400), chance.choice([None, *range(600)]),
                 chance.randrange(-9, 600)) for _ in range(200)]
        expected = one_by_one(site, mode, rows)
        status = site.load(csv("k,a,b", rows))
        assert_all_counted(status)
        assert (site.rows(), rejected(site, status)) == expected


@pytest.mark.parametrize("mode", ["append", "upsert"])
def test_a_trigger_may_mend_a_row_from_those_above_it(site, mode):
    site.sql("CREATE TABLE t (k int PRIMARY KEY, a int NOT NULL CHECK (a > 0));" + trigger(
        "NEW.a := coalesce(NEW.a, (SELECT a FROM t WHERE k = NEW.k - 1))"))
    site.configure(f'mode = "{mode}"; max_rejects = 2;')
    site.load("k,a\n1,7\n2,\n3,-1\n")
    assert site.rows() == [(1, 7), (2, 7)]


def test_a_row_above_a_refused_one_may_be_refused_only_when_its_statement_ends(site):
    site.sql("CREATE TABLE p (a int PRIMARY KEY); INSERT INTO p VALUES (1);"
             "CREATE TABLE t (k int, a int REFERENCES p);"
             + trigger("IF NEW.k = 4 THEN RAISE 'four'; END IF"))
    site.configure("max_rejects = 2;")
    assert_all_counted(site.load("k,a\n1,1\n2,7\n3,1\n4,1\n5,1\n"))
    assert site.rows() == [(1, 1), (3, 1), (5, 1)]


@pytest.mark.parametrize("mode", ["append", "upsert"])
def test_more_bad_rows_than_one_replay_lists(site, mode):
    site.sql("CREATE TABLE t (k int PRIMARY KEY, a int UNIQUE)")
    site.configure(f'mode = "{mode}"; max_rejects = "50%";')
    assert_all_counted(site.load(csv("k,a", [(k, k // 2) for k in range(10_400)])))
    assert site.rows() == [(k, k // 2) for k in range(0, 10_400, 2)]


def test_a_new_row_may_take_a_value_that_an_update_frees_though_another_row_is_bad(site):
    site.sql(UNIQUE + "INSERT INTO t VALUES (5, 1, 1)")
    site.configure('mode = "upsert"; max_rejects = 1;')
    site.load("k,a,b\n1,1,2\n2,2,-1\n5,3,3\n")
    assert site.rows() == [(1, 1, 2), (5, 3, 3)]


def test_replace_rejects_the_repeats_of_a_key_that_it_updates_in_place(site):
    site.sql(UNIQUE + "CREATE TABLE child (k int REFERENCES t); INSERT INTO t VALUES (1, 1, 1);"
                      "INSERT INTO child VALUES (1)")
    site.configure('mode = "replace"; max_rejects = 2;')
    site.load("k,a,b\n1,5,5\n1,6,6\n2,5,7\n3,1,1\n")
    assert site.rows() == [(1, 5, 5), (3, 1, 1)]
    assert [(row.line, row.column_name) for row in site.rejects()] == [(3, "k"), (4, "a")]


STAFF = "CREATE TABLE t (k int PRIMARY KEY, boss int REFERENCES t {}, v int UNIQUE CHECK (v > 0));"
HIERARCHIES = {
    "plain": STAFF.format(""),
    "deferred": STAFF.format("INITIALLY DEFERRED"),
    "trigger": STAFF.format("") + trigger("NULL"),
    "view": STAFF.format("") + "ALTER TABLE t RENAME TO beneath; CREATE VIEW t AS TABLE beneath",
}


@pytest.mark.parametrize("table, circles",
                         [*((name, False) for name in HIERARCHIES), ("plain", True)])
@pytest.mark.parametrize("mode", ["append", "unique", "upsert", "replace"])
def test_a_bad_row_takes_with_it_only_the_rows_that_refer_to_it(site, mode, table, circles):
    site.sql(HIERARCHIES[table])
    site.configure(f'mode = "{mode}"; max_rejects = 99;' + 'key = ["k"];' * (mode[0] == "u"))
    good = [(k, k + 1, k) for k in range(100, 300)] + [(300, None, 300)]
    bad = [(10, 11, 10), (11, 12, 11), (12, None, -1),  # under one that fails a CHECK
           (20, 21, 20), (21, 300, 100),                # under one whose value is taken
           (30, 31, 30), (31, 999, 31)]                 # under one that has no parent
    if circles:
        good = [(1, 2, 1), (2, 3, 2), (3, 1, 3), (4, 4, 4), (5, 2, 5), *good]
        bad += [(40, 41, 40), (41, 40, 101)]
    rows = good[:150] + bad + good[150:]
    assert_all_counted(site.load(csv("k,boss,v", rows)))
    assert [rows[row.line - 2] for row in site.rejects()] == bad
    assert site.rows() == good


@pytest.mark.parametrize("mode", ["append", "upsert"])
def test_a_row_may_refer_to_one_that_is_megabytes_further_down(site, mode):
    site.sql("CREATE TABLE t (k int PRIMARY KEY, boss int REFERENCES t, v text)")
    site.configure(f'mode = "{mode}"; max_rejects = 9;')
    filling = [(k, None, "x" * 100_000) for k in range(100, 200)]
    rows = [(1, 9, "a"), (2, 8, "no parent"), (3, 1, "c"), (4, 9, "old"), ("x", None, "no key"),
            *filling, (9, 3, "z"), *[(4, None, "new")] * (mode == "upsert")]
    assert_all_counted(site.load(csv("k,boss,v", rows)))
    assert [row.line for row in site.rejects()] == [3, 6]
    assert site.sql("SELECT v FROM t WHERE k < 100 ORDER BY k") == [
        ("a",), ("c",), ("new" if mode == "upsert" else "old",), ("z",)]


def test_a_file_fails_if_too_many_rows_would_have_to_wait_for_their_parents(site):
    site.sql("CREATE TABLE t (k int PRIMARY KEY, boss int REFERENCES t, v text)")
    site.configure('max_rejects = "99%";')
    rows = [(-1, -2, ""), *((k, 999, "x" * 500_000) for k in range(80)), (999, None, "")]
    assert "Sort the file" in site.load(csv("k,boss,v", rows)).reason
