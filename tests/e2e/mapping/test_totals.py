"""Lines that are not rows fail a file by name, and a footer's control totals are verified."""

import pytest

TRAILER = r'footer = "^END,(?<rows>\\d+),(?<qty>[^,]*),(?<amount>.*)";'


def load_all(site, files):
    for name, text in files.items():
        site.drop(name, text)
    site.run_once()
    return {row.file_name: row.reason or row.status for row in site.statuses()}


def test_totals_notes_and_second_headers_name_the_setting_that_helps(site):
    site.sql("CREATE TABLE t (shop text, qty int, amount numeric)")
    rows = "shop,qty,amount\nNorth,1,10.5\nSouth,5,20\nEast,2,4\n"
    ended = load_all(site, {
        "total.csv": rows + "Celkem,8,34.5\n", "subtotal.csv": rows + "Sum A,8,34.5\nWest,1,1\n",
        "note.csv": rows + ",,\nNot audited,,\n", "header.csv": rows + "qty,shop,amount\n1,2,3\n",
        "ordinary.csv": rows + "Total Wine,9,3\nWest,9,4\n"})
    assert ended["total.csv"].startswith("line 5") and "`footer`" in ended["total.csv"]
    assert ended["subtotal.csv"].startswith("line 5") and "`skip_lines`" in ended["subtotal.csv"]
    assert ended["note.csv"].startswith("line 6") and "`footer`" in ended["note.csv"]
    assert ended["header.csv"].startswith("line 5: a second header")
    assert ended["ordinary.csv"] == "loaded" and len(site.rows()) == 5


def test_subtotals_are_left_out_or_loaded_as_skip_lines_says(site):
    site.sql("CREATE TABLE t (shop text, amount numeric)")
    text = "shop,amount\nA,3\nB,8\nTotal,11\nC,1\nEND\n"
    site.configure('footer = "^END"; skip_lines = "^Total";')
    assert site.load(text).rows_loaded == 3
    site.configure('footer = "^END"; skip_lines = "";')
    assert site.load(text + "\n").rows_loaded == 4


def test_control_totals_are_exact_and_a_mismatch_gives_both_figures(site):
    site.sql("CREATE TABLE t (id int, qty smallint, amount numeric(20,2))")
    site.configure(TRAILER)
    rows = "id,qty,amount\n1,30000,900719925474099301.01\n2,30000,0.10\n3,,(0.30)\n"
    ended = load_all(site, {
        "right.csv": rows + "END,3,60000,900719925474099300.810\n",
        "cent.csv": rows + "END,3,60000,900719925474099300.82\n",
        "qty.csv": rows + "END,3,6000,900719925474099300.81\n",
        "word.csv": rows + "END,3,60000,n/a\n",
        "negative.csv": "id,qty,amount\n4,0,-10000\n5,0,0.5\nEND,2,0,-9999.4\n",
        "grouped.csv": "id,qty,amount\n6,1,1000\n7,1,234\nEND,2,2,1,234\n",
        "none.csv": "id,qty,amount\nEND,0,0,0.00\n"})
    assert ended == {
        "right.csv": "loaded", "grouped.csv": "loaded", "none.csv": "loaded",
        "cent.csv": 'line 5: the `footer` says that "amount" adds up to 900719925474099300.82, '
                    "but the rows add up to 900719925474099300.81",
        "qty.csv": 'line 5: the `footer` says that "qty" adds up to 6000, '
                   "but the rows add up to 60000",
        "word.csv": 'line 5: the `footer`\'s total for "amount" is "n/a", which is not a number',
        "negative.csv": 'line 4: the `footer` says that "amount" adds up to -9999.4, '
                        "but the rows add up to -9999.5"}
    assert [row[0] for row in site.rows()] == [1, 2, 3, 6, 7]


def test_a_total_is_read_as_its_column_is_and_may_have_a_line_of_its_own(site):
    site.sql("CREATE TABLE t (id int, amount numeric(5,2))")
    site.configure(r'''header = false; footer = "^N(\\d+)|^S(?<amount>.*)";
        columns = ({name = "id"; start = 1; width = 1;},
            {name = "amount"; start = 2; width = 5; implied_decimals = 2; overpunch = true;});''')
    ended = load_all(site, {"a.txt": "10123E\n20010J\nN2\nS00001134\n",
                            "b.txt": "10123E\n20010J\nN2\nS00001336\n",
                            "c.txt": "10123E\n20010J\nN2\n"})
    assert ended["a.txt"] == "loaded"
    assert "13.36" in ended["b.txt"] and "11.34" in ended["b.txt"]
    assert 'no total for "amount"' in ended["c.txt"]


def test_rows_that_are_set_aside_count_and_their_file_loads_once_mended(site):
    site.sql("CREATE TABLE t (id int, qty int, amount numeric)")
    site.configure(TRAILER + "max_rejects = 1;")
    assert site.load("id,qty,amount\n1,1,2.5\nx,4,7\nEND,2,5,9.5\n", "a.csv").rows_rejected == 1
    rejects, = [path for path in site.files("") if ".rejected" in path.name]
    assert site.load(rejects.read_text().replace("x", "2"), rejects.name).rows_loaded == 1
    unreadable = site.load("id,qty,amount\n3,1,2.5\n4,4,7O\nEND,2,5,72.5\n")
    assert unreadable.reason.endswith("2.5, without 1 that cannot be read")


@pytest.mark.parametrize("tables", ["", 'tables = ({table = "t";}, {table = "u";});'])
def test_a_group_that_names_no_column_is_a_fault_of_the_set_up(site, tables):
    site.sql("CREATE TABLE t (id int, amount numeric); CREATE TABLE u (id int)")
    site.configure(tables + 'footer = "^END,(?<amout>.*)";')
    result = site.command("check")
    assert result.returncode != 0 and '"amout"' in result.stdout + result.stderr
    site.configure(tables + 'footer = "^END,(?<amount>.*)";')
    assert site.load("id,amount\n1,2\nEND,2\n").status == "loaded"
    assert site.load("id,amount\n1,2\nEND,3\n").status == "failed"
