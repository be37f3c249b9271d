"""XML files, from the drop folder to the table. tests/unit/format has the syntax."""

import gzip
from xml.etree import ElementTree

MATCH = 'match = "*.xml";'


def test_attributes_and_elements_fill_columns(site):
    site.sql("CREATE TABLE t (id int, name text, amt numeric, amt_ccy text, qty int, type text)")
    site.configure(MATCH)
    status = site.load(gzip.compress("""<?xml version="1.0" encoding="windows-1252"?>
        <rows xmlns="urn:rows" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance">
          <row id="1" qty="" xsi:type="big">
            <Name>5 €</Name><Amt Ccy="EUR">1.50</Amt><type>a</type></row>
          <row id="2"><Name/><Amt Ccy="USD"/></row>
          <row id="3" qty="4"><Name xsi:nil="true"/></row>
          <row id="4"><Name>one <b>bold</b> word</Name></row>
        </rows>""".encode("cp1252")), "a.xml.gz")

    assert status.status == "loaded", status.reason
    assert site.psql("SELECT id, quote_nullable(name), amt, amt_ccy, qty, type FROM t "
                     "ORDER BY id").splitlines() == [
        "1|'5 €'|1.50|EUR||a", "2|''||USD||", "3|NULL|||4|", "4|'one bold word'||||"]


def test_what_repeats_or_nests_goes_to_array_json_and_xml_columns(site):
    site.sql("CREATE TABLE t (id int, tag text[], sizes int[], line jsonb, note xml, name text)")
    site.configure(MATCH + "max_rejects = 2;")
    status = site.load("""<r>
        <i id="1"><tag>a</tag><sizes><s>1</s><s>2</s></sizes><tag>b&amp;"</tag>
          <line n="1">x</line><line><k>1</k><k>2</k></line><note>a <b>c</b></note></i>
        <i id="2"><tag>c</tag><sizes><s>3</s></sizes><line n="2"/></i>
        <i id="3"><sizes/><name>a</name></i>
        <i id="4"><name>a</name><name>b</name></i>
        <i id="5"><name><first>a</first></name></i></r>""", "a.xml")

    assert status.status == "loaded", status.reason
    assert site.sql("SELECT tag, sizes, line, note FROM t ORDER BY id") == [
        (["a", 'b&"'], [1, 2], [{"@n": "1", "#text": "x"}, {"k": ["1", "2"]}],
         "<note>a <b>c</b></note>"),
        (["c"], [3], {"@n": "2"}, None),
        (None, [], None, None)]
    assert [(row.place, "repeats or holds others" in row.reason) for row in site.rejects()] == [
        ("record 4 (line 6)", True), ("record 5 (line 7)", True)]


def test_a_rejects_file_is_mended_and_dropped_again(site):
    site.sql("CREATE TABLE t (amt int, note text, account text, day date)")
    site.configure(MATCH + """records = "Stmt/Ntry"; max_rejects = 5; mode = "append"; columns = (
        { name = "account"; from = "../Acct/Id"; }, { name = "day"; from = "../../@Day"; });""")
    site.load("""<Doc Day="2024-01-31">
        <Stmt><Acct><Id>A&amp;B</Id></Acct><Ntry><Amt>1</Amt><Note>n</Note></Ntry>
          <Ntry><Amt>two</Amt></Ntry></Stmt>
        <Stmt><Ntry><Amt>three</Amt></Ntry><Acct><Id>C</Id></Acct></Stmt></Doc>""", "a.xml")

    rejects, = (path for path in site.files("processed") if ".rejected" in path.name)
    assert [amount.text for amount in ElementTree.parse(rejects).iter("Amt")] == ["two", "three"]
    mended = site.load(rejects.read_text().replace("two", "2").replace("three", "3"), rejects.name)
    assert (mended.status, mended.rows_loaded) == ("loaded", 2), mended
    assert site.psql("SELECT amt, account, day FROM t ORDER BY amt").splitlines() == [
        "1|A&B|2024-01-31", "2|A&B|2024-01-31", "3|C|2024-01-31"]


def test_a_dtd_beside_the_file_is_not_read(site):
    site.sql("CREATE TABLE t (a text)")
    site.configure(MATCH)
    dtd = site.root / "r.dtd"
    dtd.write_text('<!ENTITY e "from the DTD">')
    status = site.load(f'<!DOCTYPE r SYSTEM "{dtd}"><r><i><a>&e;</a></i></r>', "a.xml")
    assert status.status == "failed" and "never fetched" in status.reason
    assert site.rows() == []


def test_a_statement_without_entries_has_no_rows_but_a_misspelled_path_fails(site):
    site.sql("CREATE TABLE t (amt numeric, ref text)")
    statement = "<Doc><Stmt><Id>7</Id><Bal><Amt>5</Amt></Bal>{}</Stmt></Doc>"
    site.configure(MATCH + 'records = "Stmt/Ntry";')
    empty = site.load(statement.format(""), "a.xml")

    assert (empty.status, empty.rows_read) == ("loaded", 0)
    assert site.load("<Doc><Fault>busy</Fault></Doc>", "b.xml").status == "failed"
    misspelled = statement.format("<Entry><Amt>1</Amt><Ref>a</Ref></Entry>")
    assert "nothing at `records`" in site.load(misspelled, "c.xml").reason
