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


def outcomes(site, cases):
    """Loads each (type, settings, values) as a comma-delimited file of its own feed. Returns the
    stored values, or the reason why the file failed."""
    site.configure(feeds=[site.feed(f"t{n}", f"t{n}", settings)
                          for n, (_, settings, _) in enumerate(cases)])
    for n, (type_name, _, values) in enumerate(cases):
        site.sql(f"CREATE TABLE t{n} (n int, v {type_name})")
        rows = "".join(f'{place},"{value}"\n' for place, value in enumerate(values.split("|")))
        site.drop("a.csv", f"n,v\n{rows}", site.root / f"t{n}" / "incoming")
    site.run_once()
    reasons = {row.feed: row.reason for row in site.statuses() if row.status == "failed"}
    return [reasons.get(f"t{n}") or site.value(f"SELECT string_agg(v::text, '|' ORDER BY n) "
                                               f"FROM t{n}") for n in range(len(cases))]


def assert_outcomes(site, cases):
    """The last member of a case is the values that are stored, or words of the reason after "!"."""
    for case, got in zip(cases, outcomes(site, [case[:3] for case in cases])):
        expected = case[3]
        assert expected[1:] in got if expected[0] == "!" else got == expected, (case, got)


def test_a_comma_delimiter_does_not_prove_the_point_against_the_columns_type(site):
    assert_outcomes(site, [
        ("int", "", "3.000|250", "3000|250"),
        ("int", "", "3.000|2.000", "!decimal_mark"),
        ("int", "", "3.000|0", "!decimal_mark"),
        ("int", "", "1,234|5,678", "1234|5678"),
        ("numeric(10,2)", "", "1.500|980", "1500.00|980.00"),
        ("numeric(10,2)", "", "1.234|2", "!decimal_mark"),
        ("numeric(10,2)", "", "1.234|0.5", "1.23|0.50"),
        ("numeric(10,2)", "", "1,234", "1234.00"),
        ("numeric(9,3)", "", "45,123|46", "!decimal_mark"),
        ("numeric(9,3)", "", "45.123|46", "45.123|46.000"),
        ("float8", "", "45,123|46,907", "!decimal_mark"),
        ("numeric", "", "1.500|980", "1.500|980"),
        ("numeric", "", "1,500|980", "1500|980"),
        ("numeric", "", "$1,500", "1500"),
        ("int[]", "", "{3.000}", "!decimal_mark"),
    ])


def test_a_column_has_one_currency(site):
    assert_outcomes(site, [
        ("numeric", "", "$5|7|US$ 6|USD 8|$9", "5|7|6|8|9"),
        ("numeric", "", "5 €|EUR 6", "5|6"),
        ("numeric", "", "$5|€5", "!line 3"),
        ("numeric", "", "R$5|BRL 6|R$ 7", "5|6|7"),
        ("numeric", "", "R$5|$6", "!mixed_currencies"),
        ("numeric", "", "$5|C$6", "!mixed_currencies"),
        ("numeric", "", "$5|BRL 6", "!mixed_currencies"),
        ("numeric", 'max_rejects = "100%";', "$5|USD 5|CAD 5", "!mixed_currencies"),
        ("int", "", "5 kr|5 SEK|5 NOK", "!mixed_currencies"),
        ("numeric", "mixed_currencies = true;", "$5|€6", "5|6"),
    ])


def test_each_column_and_each_file_has_its_own_currency(site):
    site.sql("ALTER TABLE t ADD converted numeric")
    site.drop("a.csv", "day;amount;converted\n;$5;€4\n")
    site.drop("b.csv", "day;amount;converted\n;£5;€6\n")
    site.run_once()
    assert [row.status for row in site.statuses()] == ["loaded", "loaded"]


def test_two_digit_years_are_not_guessed(site):
    assert_outcomes(site, [
        ("date", "", "3/25/88|3/25/68", "!first_year"),
        ("date", "first_year = 1930;", "3/25/68|3/25/05", "1968-03-25|2005-03-25"),
        ("date", "", "21-03-15|22-03-15|25-03-16", "!date_order"),
        ("date", "", "21-01-25|21-02-25|23-01-25", "!date_order"),
    ])


def test_the_parts_of_a_value_follow_the_file(site):
    assert_outcomes(site, [
        ("date[]", "", "{01/02/2024}|{NULL,13/02/2024}", "{2024-02-01}|{NULL,2024-02-13}"),
        ("date[]", "", "{01/02/2024}", "!date_order"),
        ("daterange", "", "[01/02/2024,13/02/2024)", "[2024-02-01,2024-02-13)"),
        ("numrange", 'decimal_mark = ",";', '[""1,5"",1.500]', "[1.5,1500]"),
        ("tstzrange", 'timezone = "Asia/Tokyo";', "[2024-01-31 09:00,)",
         '["2024-01-31 00:00:00+00",)'),
        ("date[]", 'columns = ({ name = "v"; format = "%d%m%y"; });', "{010224}", "{2024-02-01}"),
        ("int[]", "", "{1,x}", '!holds "x", which is not a number'),
    ])


def test_sql_sees_a_value_of_its_type_or_of_its_one_cast(site):
    def column(settings):
        return f'decimal_mark = ","; columns = ({{ name = "v"; {settings} }});'

    def sql(expression):
        return column(f'sql = "{expression}";')

    assert_outcomes(site, [
        ("date", column('type = "date"; sql = "value + 30";'), "01.02.2024|13.01.2024",
         "2024-03-02|2024-02-12"),
        ("text", column('type = "numeric(6,1)";'), "1.500", "1500.0"),
        ("int", column('type = "point"; sql = "value[1]";'), "(1,2)", "2"),
        ("int", column('type = "date"; format = "%y%j"; sql = "extract(month FROM value)";'),
         "24060", "2"),
        ("numeric", sql("value::numeric * 2"), "1.500", "3000"),
        ("numeric", sql("CAST(VALUE AS integer) + value :: int4 -- value"), "1.500", "3000"),
        ("text", sql("'value ' || value::double precision"), "1,5", "value 1.5"),
        ("text", sql("value::numeric || ' ' || value"), "1.500", "1500 1.500"),
        ("text", sql("value::varchar(3)"), "abcdef", "abc"),
        ("date", sql("value::date"), "13.01.2024 10:30", "2024-01-13"),
        ("timestamptz", sql("value::timestamp without time zone AT TIME ZONE 'Asia/Tokyo'"),
         "13.01.2024 09:00", "2024-01-13 00:00:00+00"),
        ("date", sql("value::date + 1"), "01/02/2024", "!date_order"),
        ("numeric", sql("trim(value)::numeric"), " 1.500 |2,5", "1500|2.5"),
        ("date", sql("nullif(value, '')::date"), "01/02/2024", "!date_order"),
        ("date", sql("nullif(btrim(value), '-')::date"), "01/02/2024|-|13/02/2024",
         "2024-02-01|2024-02-13"),
        ("int", sql("CAST(coalesce(nullif(value, 'n/a'), '0') AS int)"), "n/a|1.500", "0|1500"),
        ("int", sql("CASE WHEN value IS NULL THEN 0 ELSE value::int END"), "1.500", "1500"),
        ("int", sql("length(trim(value))::int"), "1.500", "5"),
        ("numeric", sql("replace(trim(value), ',', '.')::numeric"), "1,500", "1.500"),
        ("numeric", sql("rtrim(value, '%')::numeric"), "12%", "12"),
        ("numeric", column('type = "text"; sql = "value::numeric";'), "1.500", "1.500"),
    ])


def test_a_cast_follows_the_file_even_where_value_is_text(site):
    def sql(expression, settings='decimal_mark = ",";'):
        return f'{settings} columns = ({{ name = "v"; sql = "{expression}"; }});'

    def unless_dash(result, settings='decimal_mark = ",";'):
        return sql(f"CASE WHEN value = '-' THEN NULL ELSE {result} END", settings)

    assert_outcomes(site, [
        ("numeric", unless_dash("value::numeric", ""), "1.234|-|2,5", "1234|2.5"),
        ("numeric", unless_dash("value::numeric"), "x", "!invalid input syntax"),
        ("numeric", unless_dash("CAST((trim(value)) AS int)"), "1.234", "1234"),
        ("numeric", unless_dash("value"), "1.234|-", "1234"),
        ("money", unless_dash("value::money"), "1.234", "$1,234.00"),
        ("date", unless_dash("value::date", ""), "01/02/2024|-", "!date_order"),
        ("date", unless_dash("value::date", ""), "01/02/2024|13.02.2024 10:30",
         "2024-02-01|2024-02-13"),
        ("timestamptz", unless_dash("value", 'timezone = "Asia/Tokyo";'),
         "01/02/2024 09:00|13/02/2024 09:00", "2024-02-01 00:00:00+00|2024-02-13 00:00:00+00"),
        ("text", unless_dash("value::timestamptz::text", 'timezone = "UTC";'), "13/02/2024 09:00",
         "2024-02-13 09:00:00+00"),
        ("text", unless_dash("value"), "1.234", "1.234"),
        ("numeric", sql("nullif(lower(value), 'n/a')"), "N/A|1.234", "1234"),
        ("numeric", sql("nullif(value, '9,99')"), "9,99|1.234", "1234"),
        ("int", sql("2 * (CASE value WHEN '1.000' THEN '1' ELSE value END)::int"), "1.000|2.000",
         "2|4000"),
        ("text", sql("CASE WHEN value ~ '/' THEN value::date::text ELSE value::real::text END"),
         "13/02/2024|1.234", "2024-02-13|1234"),
        ("numeric", sql("replace(CASE WHEN value <> '-' THEN value END, ',', '.')"), "1,234",
         "1.234"),
        ("numeric", sql("(SELECT sum(value::numeric) FROM json_array_elements_text(value::json))"),
         "[1.500]", "1.500"),
        ("numeric", sql("CASE WHEN length(value) > 1 THEN value::numeric END"), "1.234", "1234"),
        ("numeric", sql("CASE WHEN value ~ ',' THEN replace(value, ',', '.')::numeric "
                        "ELSE value::numeric END", ""), "1,5|1.250", "1.5|1.250"),
        ("date", sql("CASE WHEN value ~ '-' THEN value::date ELSE to_date(value, 'DD/MM/YYYY') END",
                     ""), "2024-03-04|01/02/2024", "2024-03-04|2024-02-01"),
        ("text", sql("value || $$ value::date$$ || $q$'$$$q$ || 'value::int'"), "x",
         "x value::date'$$value::int"),
        ("text", sql("value /* a /* nested */ value::none */"), "x", "x"),
    ])


def test_a_value_that_is_not_stored_shows_the_conventions_too(site):
    site.sql("DROP TABLE t; CREATE TABLE t (v text)")
    site.configure("""fields = ({ name = "n"; type = "numeric"; }, { name = "d"; type = "date"; });
                      columns = ({ name = "v"; sql = "n || ' ' || d"; });""")
    site.load("n;d\n1.250;01/02/2024\n2,5;13/02/2024\n")
    assert site.rows() == [("1250 2024-02-01",), ("2.5 2024-02-13",)]


def test_such_a_cast_leaves_a_typed_number_as_it_is(site):
    site.sql("ALTER TABLE t DROP day")
    site.configure("""match = "*"; decimal_mark = ","; columns = ({ name = "amount";
        sql = "CASE WHEN value = '-' THEN 0 ELSE value::numeric END"; });""")
    site.load('[{"amount": 1.234}, {"amount": "1.234"}, {"amount": "-"}]', "a.json")
    assert site.psql("SELECT amount FROM t ORDER BY 1") == "0\n1.234\n1234"


@pytest.mark.parametrize("settings, words", [
    ('type = "dtae";', "the `type` of"),
    ("overpunch = true;", "only for numbers"),
    ('format = "%F"; sql = "to_date(value, \'YYYY\')";', "`type` says"),
])
def test_a_setting_that_does_not_fit_the_type_pauses_the_feed(site, settings, words):
    site.configure(f'columns = ({{ name = "day"; {settings} }});')
    site.drop("a.csv", HEADER + "2024-01-31;1\n")
    result = site.run_once()
    assert result.returncode == 3 and words in result.stderr


@pytest.mark.parametrize("kind, text, loaded", [
    ("numeric[]", "id;v\n1;{1.125,2.250}\n", "{1.125,2.250}"),
    ("numeric(19, 4)", 'id,v\n1,"$1,234"\n', "1234.0000"),
    ("numeric", "id,v\n1,1.500 €\n2,980 €\n", ""),
    ("numeric", "id;v\n1;1.500 DR\n", ""),
])
def test_a_list_or_a_currency_speaks_for_a_mark(site, kind, text, loaded):
    site.sql(f"DROP TABLE t; CREATE TABLE t (id int, v {kind})")
    if "DR" in text:
        site.configure('columns = ({ name = "v"; negative = "DR"; });')
    status = site.load(text)
    assert site.psql("SELECT v FROM t") == loaded
    assert loaded or "decimal_mark" in status.reason
