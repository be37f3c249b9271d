"""Which fields are NULL."""

import pytest

TABLE = "CREATE TABLE t (id int, note text, qty int)"


@pytest.mark.parametrize("settings, text, rows", [
    ("", "id,note,qty\n1,NULL,5\n2,ok,NULL\n", [(1, None, 5), (2, "ok", None)]),
    ("", "id,note,qty\n1,\\N,\\N\n2,null,null\n", [(1, None, None), (2, None, None)]),
    ("", 'id,note,qty\n1,"NULL",NULL\n2,NULL,3\n', [(1, "NULL", None), (2, None, 3)]),
    ("", 'id,note,qty\n1,NULL,1\n2,"NULL",2\n', [(1, None, 1), (2, "NULL", 2)]),
    ("", '"id","note","qty"\n1,NULL,1\n2,"ok",2\n', [(1, None, 1), (2, "ok", 2)]),
    ("", '"id","note","qty"\n"1","NULL","NULL"\n', [(1, None, None)]),
    ("", '"id","note","qty"\n"1","",""\n"2",,"2"\n', [(1, "", None), (2, None, 2)]),
    ("", 'id,note,qty\n1,Null,1\n2,null,2\n3,"NULL",3\n4,NULLS,4\n',
     [(1, "Null", 1), (2, "null", 2), (3, "NULL", 3), (4, "NULLS", 4)]),
    ('null_values = ["NA"];', 'id,note,qty\n1,"NA",NA\n2,NULL,2\n',
     [(1, "NA", None), (2, "NULL", 2)]),
    ('null_values = ["NA"];', '"id","note","qty"\n"1","NA","NA"\n', [(1, None, None)]),
    ("null_values = [];", "id,note,qty\n1,NULL,NULL\n", [(1, "NULL", None)]),
])
def test_the_file_proves_what_a_spelling_means(site, settings, text, rows):
    site.sql(TABLE)
    site.configure(settings)
    assert site.load(text).status == "loaded"
    assert site.rows() == rows


@pytest.mark.parametrize("quoted_at, bare_at", [(1, None), (1, 2000), (2000, 1000)])
def test_a_bare_empty_field_counts_wherever_it_stands(site, quoted_at, bare_at):
    site.sql(TABLE)
    notes = {n: '"ok"' for n in range(1, 2001)} | {quoted_at: '""', bare_at: ""}
    rows = "".join(f'"{n}",{notes[n]},"1"\n' for n in range(1, 2001))
    assert site.load('"id","note","qty"\n' + rows).rows_loaded == 2000
    assert site.value("SELECT count(*) FROM t") == 2000
    assert site.value("SELECT note FROM t WHERE id = %s", quoted_at) == ("" if bare_at else None)


@pytest.mark.parametrize("word, setting", [("NULL", '["NULL"]'), ("\\N", '["\\\\N"]')])
def test_an_unproven_spelling_names_the_setting_that_settles_it(site, word, setting):
    site.sql(TABLE)
    text = f"id,note,qty\n1,ok,1\n2,{word},2\n"
    status = site.load(text)
    assert status.status == "failed"
    assert 'line 3, column "note"' in status.reason and f"null_values = {setting}" in status.reason
    site.configure(f"null_values = {setting};")
    site.load(text)
    assert site.rows() == [(1, "ok", 1), (2, None, 2)]


def test_a_type_keeps_a_value_that_is_spelled_so(site):
    site.sql("CREATE TYPE state AS ENUM ('NULL', 'SET');"
             "CREATE TABLE t (id int, state state, data jsonb, spot point)")
    site.load("id,state,data,spot\n1,NULL,null,NULL\n2,\\N,NULL,\\N\n")
    assert site.psql("SELECT * FROM t WHERE spot IS NULL ORDER BY id") == "1|NULL|null|\n2|||"
