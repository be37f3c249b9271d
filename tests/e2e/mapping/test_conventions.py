"""The decimal mark and the date order are proven by the file, or set, and never guessed."""

import pytest

HEADER = "day;amount\n"


@pytest.fixture
def site(site):
    site.sql("CREATE TABLE t (day date, amount numeric)")
    return site


def summary(site):
    return site.psql("SELECT day, amount, count(*) FROM t GROUP BY 1, 2 ORDER BY 3 DESC, 1, 2")


@pytest.mark.parametrize("proof, first", [
    ("13/02/2024;0,5", "2024-02-01|1234|50000"),
    ("02/13/2024;0.5", "2024-01-02|1.234|50000"),
])
def test_proof_in_the_last_row_settles_all_before_it(site, proof, first):
    site.load(HEADER + "01/02/2024;1.234\n" * 50_000 + proof)
    assert summary(site) == f"{first}\n2024-02-13|0.5|1"


def test_each_convention_is_proven_in_its_own_time(site):
    site.load(HEADER + "01/02/2024;1\n;0,5\n;1.234\n13/02/2024;2\n")
    assert summary(site) == "2024-02-01|1|1\n2024-02-13|2|1\n|0.5|1\n|1234|1"


def test_one_column_proves_it_for_another(site):
    site.sql("ALTER TABLE t ADD quantity int, ADD shipped timestamp")
    site.load("day;quantity;amount;shipped\n01.02.2024;1.000;2,5;13.02.2024 10:00\n")
    assert site.psql("SELECT day, quantity FROM t") == "2024-02-01|1000"


@pytest.mark.parametrize("row, setting, value, loaded", [
    ("01/02/2024;1", "date_order", "mdy", "2024-01-02|1|1"),
    ("31/01/24;1", "date_order", "dmy", "2024-01-31|1|1"),
    ("2024-01-02;1,234", "decimal_mark", ",", "2024-01-02|1.234|1"),
])
def test_without_proof_the_file_fails_until_the_setting_is_given(site, row, setting, value, loaded):
    site.configure("max_rejects = 10;")
    status = site.load(f"{HEADER}{row}\n")
    assert status.status == "failed" and setting in status.reason and "line 2" in status.reason
    site.configure(f'{setting} = "{value}";')
    site.load(f"{HEADER}{row}\n")
    assert summary(site) == loaded


@pytest.mark.parametrize("dates, loaded", [
    ("31/01/24 05/02/24", "2024-01-31 2024-02-05"),
    ("28.12.23 02.01.24", "2023-12-28 2024-01-02"),
    ("24/01/15 24/02/03", ""),
    ("19/12/31 20/12/31 21/11/30", ""),
    ("19/01/01 20/07/01", ""),
    ("01/02/24 05/03/24", ""),
])
def test_a_two_digit_year_is_the_end_that_stays_put(site, dates, loaded):
    status = site.load(HEADER + "".join(f"{date};1\n" for date in dates.split()))
    assert site.psql("SELECT day FROM t ORDER BY 1").split() == loaded.split()
    assert loaded or "date_order" in status.reason


def test_proof_does_not_carry_over_to_the_next_file(site):
    site.drop("a.csv", HEADER + "13/02/2024;0,5\n")
    site.drop("b.csv", HEADER + "01/02/2024;1\n")
    site.drop("c.csv", HEADER + "02/14/2024;0.5\n")
    site.run_once()
    assert {row.file_name: row.status for row in site.statuses()} == \
        {"a.csv": "loaded", "b.csv": "failed", "c.csv": "loaded"}


def test_a_comma_delimited_file_has_the_point_unless_it_proves_the_comma(site):
    site.load('day,amount\n2024-01-01,"1,234"\n2024-01-02,1.234\n')
    site.load('day,amount\n2024-01-03,"1,234"\n2024-01-04,"0,5"\n')
    assert site.psql("SELECT amount FROM t ORDER BY day") == "1234\n1.234\n1.234\n0.5"


@pytest.mark.parametrize("rows, setting", [
    ("01/02/2024;1\n13/02/2024;1\n02/13/2024;1\n", "date_order"),
    (";0.5\n;0,5\n;1.234\n", "decimal_mark"),
])
def test_conflicting_proof_fails_a_file_that_relied_on_it(site, rows, setting):
    site.configure("max_rejects = 10;")
    status = site.load(HEADER + rows)
    assert status.status == "failed" and setting in status.reason
    assert site.rows() == []


def test_a_contrary_value_is_one_bad_row_if_nothing_relied_on_the_choice(site):
    site.configure("max_rejects = 10;")
    site.load(HEADER + "13/02/2024;0.5\n02/14/2024;1\n15/02/2024;0,5\n")
    assert summary(site) == "2024-02-13|0.5|1"
    assert [(row.line, row.column_name) for row in site.rejects()] == [(3, "day"), (4, "amount")]
