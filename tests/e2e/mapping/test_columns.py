"""Which field goes to which column."""

import datetime

import pytest

from harness import Site

pytestmark = pytest.mark.servers


def test_headers_match_in_any_order_case_and_punctuation(site):
    site.sql('CREATE TABLE t (order_no int, "Unit Price" numeric, größe text)')
    status = site.load("GRÖSSE,unit-price,Order No.\nXL,2.5,1\n")
    assert (status.status, status.rows_read, status.rows_loaded) == ("loaded", 1, 1)
    assert site.psql("TABLE t") == "1|2.5|XL"


def test_the_table_is_named_as_sql_names_it(site):
    site.sql('CREATE SCHEMA "My Data"; CREATE TABLE "My Data"."a""b;" ("x""; --" int)')
    site.configure(feeds=[site.feed(table=r'\"My Data\".\"a\"\"b;\"')])
    assert site.load("x\n7\n").status == "loaded"
    assert site.rows('"My Data"."a""b;"') == [(7,)]


def test_a_missing_table_points_at_one_spelt_alike(site):
    site.sql('CREATE TABLE "T" (a int)')
    site.drop("a.csv", "a\n1\n")
    result = site.run_once()
    assert result.returncode == 3
    assert 'but "T" does' in result.stderr
    assert site.names("failed") == []


def test_extra_headers_are_noted_or_refused(site):
    site.sql("CREATE TABLE t (a int)")
    assert site.load("a,Colour,\n1,red,\n").notes == 'ignored columns: "Colour"'
    site.configure('extra_columns = "fail";')
    status = site.load("a,Colour\n2,red\n")
    assert status.status == "failed"
    assert '"Colour"' in status.reason and "extra_columns" in status.reason
    assert site.rows() == [(1,)]


def test_values_under_an_empty_header_are_noted_or_refused(site):
    site.sql("CREATE TABLE t (a int)")
    assert site.load("a,\n1,\n2,x\n").notes.endswith("field 2 of line 3")
    site.configure('extra_columns = "fail";')
    assert site.load("a,\n3,\n").status == "loaded"
    assert "line 3: field 2 has a value" in site.load("a,\n4,\n5,x\n").reason


def test_a_missing_column_needs_a_default_or_leave(site):
    site.sql("CREATE DOMAIN five AS int DEFAULT 5;"
             "CREATE TABLE t (a int, price int, c text DEFAULT 'x', d five)")
    status = site.load("a,prise\n1,2\n")
    assert status.status == "failed"
    assert all(word in status.reason for word in ['"price"', '"prise"', "missing_columns"])
    site.configure('missing_columns = "null";')
    assert site.load("a\n1\n").status == "loaded"
    assert site.rows() == [(1, None, "x", 5)]


def test_an_empty_field_is_null_and_not_the_default(site):
    site.sql("CREATE TABLE t (a int, b text DEFAULT 'x', c int DEFAULT 9)")
    site.load('a,b,c\n1,,\n2,"",""\n3," "," "\n')
    assert site.rows() == [(1, None, None), (2, "", None), (3, " ", None)]


def test_empty_quotes_are_null_where_everything_is_quoted(site):
    site.sql("CREATE TABLE t (a int, b text)")
    site.load('"a","b"\n"1",""\n')
    assert site.rows() == [(1, None)]


def test_null_values_of_a_column_replace_the_feeds(site):
    site.sql("CREATE TABLE t (a int, region text, note text)")
    site.configure('null_values = ["NA", "-"];'
                   'columns = ({name = "region"; null_values = ["?"];});')
    site.load("a,region,note\nNA,NA,NA\n-,?,NAB\n")
    assert site.sql("TABLE t") == [(None, "NA", None), (None, None, "NAB")]


@pytest.mark.parametrize("columns, header", [("a int, qty int", "a,qty,qty"),
                                             ("a int, qty int", "a,Qty+,Qty-"),
                                             ("a int, x_y int, xy int", "a,X Y,other")])
def test_an_ambiguous_header_is_never_guessed(site, columns, header):
    site.sql(f"CREATE TABLE t ({columns})")
    status = site.load(f"{header}\n1,2,3\n")
    assert status.status == "failed" and "ambiguous" in status.reason


def test_a_plain_header_wins_over_one_with_symbols(site):
    site.sql("CREATE TABLE t (item text, net_amount int)")
    site.load("Item #,Item,Net Amount,Net Amount %\n1,nail,3,4\n")
    assert site.rows() == [("nail", 3)]


def test_accents_count_only_where_they_tell_names_apart(site):
    site.sql("CREATE TABLE t (annee int, oeuf int, lodz int, ano int, año int, ποσο int, мои int)")
    site.configure('missing_columns = "null";')
    site.load("Anne\u0301e,Œuf,Łódź,AÑO,ANO,Ποσό,Мой\n1,2,3,4,5,6,7\n")
    assert site.rows() == [(1, 2, 3, 5, 4, 6, None)]


def test_a_letter_with_a_stroke_is_its_plain_letter(site):
    site.sql("CREATE TABLE t (soknad int, don_gia int, adi int)")
    site.load("Søknad,Đơn giá,Adı\n1,2,3\n")
    assert site.rows() == [(1, 2, 3)]


def test_a_name_with_a_symbol_needs_the_same_symbol(site):
    site.sql('CREATE TABLE t (c int, "c#" int, "c++" int, price int)')
    site.configure('columns = ({name = "price"; from = "Price (€)";});')
    site.load("C++,C,C#,PRICE €\n3,1,2,4\n")
    assert site.rows() == [(1, 2, 3, 4)]
    assert '"Price (€)"' in site.load("C++,C,C#,Price ($)\n3,1,2,4\n").reason
    assert 'lacks "c"' in site.load("C++,C#,Price (€)\n3,2,4\n").reason


def test_exact_spelling_tells_similar_names_apart(site):
    site.sql("CREATE TABLE t (x_y int, xy int, plus int, minus int)")
    site.configure('columns = ({name = "plus"; from = "Qty+";}, {name = "minus"; from = "Qty-";});')
    site.load("Qty-,xy,x_y,Qty+\n1,2,3,4\n")
    assert site.rows() == [(3, 2, 4, 1)]


def test_a_header_longer_than_a_name_can_be_finds_its_column(site):
    name = "how_satisfied_were_you_with_the_speed_of_our_delivery_service_overall"
    site.sql(f"CREATE TABLE t (a int, {name} int)")
    site.load(f"a,{name}\n1,5\n")
    assert site.rows() == [(1, 5)]


def test_identity_and_generated_columns_fill_themselves(site):
    site.sql("CREATE TABLE t (id int GENERATED ALWAYS AS IDENTITY, a int,"
             " twice int GENERATED ALWAYS AS (a * 2) STORED)")
    assert "ignored columns" in site.load("id,a,twice\n70,1,9\n").notes
    site.configure('columns = ({name = "id";});')
    site.load("id,a\n80,2\n")
    site.configure("header = false;")
    site.load("3\n")
    assert site.rows() == [(1, 1, 2), (2, 3, 6), (80, 2, 4)]


def test_meta_columns_describe_the_delivery(site):
    site.sql("CREATE TABLE t (a int, name text, path text, file_id bigint, line int,"
             " at timestamptz, day date)")
    metas = {"name": "file_name", "path": "file_path", "file_id": "file_id", "line": "line",
             "at": "loaded_at", "day": "loaded_at"}
    listed = ",".join(f'{{name = "{name}"; meta = "{meta}";}}' for name, meta in metas.items())
    site.configure(f"columns = ({listed});")
    status = site.load("a title\n\na\n1\n\n2\n", name="it's.csv")
    facts = ("it's.csv", str(site.incoming / "it's.csv"), status.id)
    when = (status.started_at, status.started_at.date())
    assert site.rows() == [(1, *facts, 4, *when), (2, *facts, 6, *when)]


def test_file_id_can_refer_to_the_status_table(site):
    site.sql("CREATE TABLE t (a int, file_id bigint)")
    site.configure('columns = ({name = "file_id"; meta = "file_id";});')
    site.load("a\n1\n")
    site.sql("ALTER TABLE t ADD FOREIGN KEY (file_id) REFERENCES pgchute.file_load_status")
    status = site.load("a\n2\n3\n")
    assert (status.status, status.rows_loaded) == ("loaded", 2)
    assert site.load("a\nx\n").status == "failed"


def test_values_come_from_the_files_name(site):
    site.sql("CREATE TABLE t (a int, region char(2), day date)")
    site.configure(r'columns = ({name = "region"; from_name = "_([A-Z]{2})_";},'
                   r'{name = "day"; from_name = "_(\\d{8})"; format = "%m%d%Y";});')
    site.load("a\n1\n", name="Sales_AS_12062017.txt")
    assert site.rows() == [(1, "AS", datetime.date(2017, 12, 6))]
    status = site.load("a\n2\n", name="Sales.txt")
    assert status.status == "failed" and "from_name" in status.reason


def test_a_path_too_long_for_its_column_is_not_cut(site):
    site.sql("CREATE TABLE t (a int, path varchar(5))")
    site.configure('columns = ({name = "path"; meta = "file_path";});')
    status = site.load("a\n1\n")
    assert status.status == "failed" and 'column "path"' in status.reason


@pytest.mark.parametrize("settings, named", [
    ('columns = ({name = "nope"; from = "x";});', '"nope"'),
    ('header = false; columns = ({name = "a"; position = 2;});', "missing_columns"),
    ('mode = "unique";', "`key`"),
    ('mode = "upsert"; key = ["nope"];', '"nope"'),
    ('resend = "replace";', "file_id"),
    ('columns = ({name = "b"; sql = "no_such_function(value)";});', "no_such_function"),
])
def test_settings_that_do_not_fit_the_table_pause_the_feed(site, settings, named):
    site.sql("CREATE TABLE t (a int, b int)")
    site.configure(settings)
    site.drop("a.csv", "a,b\n1,2\n")
    result = site.run_once()
    assert result.returncode == 3 and named in result.stderr
    assert site.statuses() == []


def test_files_with_other_headers_share_a_batch(site):
    site.sql("CREATE TABLE t (a int, b text DEFAULT 'none')")
    site.configure('missing_columns = "null";')
    texts = ["a,b\n1,x\n", "b;a\ny;2\n", "a\n3\n", "", "a,b\n", "a,b\n4,z\n"]
    for number, text in enumerate(texts):
        site.drop(f"{number}.csv", text)
    assert site.run_once().returncode == 0
    assert site.rows() == [(1, "x"), (2, "y"), (3, "none"), (4, "z")]
    assert {row.file_name: row.rows_loaded for row in site.statuses()} == {
        "0.csv": 1, "1.csv": 1, "2.csv": 1, "3.csv": 0, "4.csv": 0, "5.csv": 1}


def test_a_database_of_another_encoding_takes_what_it_can_hold(postgres):
    with Site(postgres, "ENCODING 'LATIN1' LOCALE 'C' TEMPLATE template0") as site:
        site.sql("CREATE TABLE t (a int, b text)")
        site.configure("max_rejects = 1;")
        status = site.load("a,b\n1,é\n2,€\n", name="€.csv")
        assert (status.status, status.rows_rejected) == ("loaded", 1)
        assert site.rows() == [(1, "é")]
        assert "€.csv" in site.names("processed")
