"""Several types of record in one text file."""

import gzip

import pytest

SETTINGS = r"""
    match = "*.txt"; header = false; skip_lines = "^#"; footer = "^T,(\\d+)";
    tables = (
      { table = "batch"; only_lines = "^H,";
        columns = ({ name = "id"; position = 2; }, { name = "day"; position = 3; }); },
      { table = "entry"; only_lines = "^D,";
        columns = ({ name = "batch"; from_line = "^H,(\\d+)"; },
                   { name = "day"; from_line = "^H,\\d+,(.*)"; },
                   { name = "amount"; position = 2; }); },
      { table = "memo"; only_lines = "^M,"; optional = true;
        columns = ({ name = "text"; position = 2; }); });"""
FILE = "# sent by the bank\nH,1,01/02/2024\nD,10\nD,20\nH,2,25/02/2024\nD,30\nT,5\n"


@pytest.fixture(autouse=True)
def tables(site):
    site.sql("""CREATE TABLE batch (id int PRIMARY KEY, day date);
                CREATE TABLE entry (batch int NOT NULL REFERENCES batch, day date, amount int);
                CREATE TABLE memo (text text)""")
    site.configure(SETTINGS)


@pytest.mark.parametrize("name, content", [("a.txt", FILE),
                                           ("a.txt.gz", gzip.compress(FILE.encode()))],
                         ids=["plain", "compressed"])
def test_each_type_fills_its_table_and_details_take_their_parents_values(site, name, content):
    status = site.load(content, name)

    assert (status.status, status.rows_loaded) == ("loaded", 5), status.reason
    assert site.psql("SELECT * FROM entry ORDER BY amount") == (
        "1|2024-02-01|10\n1|2024-02-01|20\n2|2024-02-25|30")


def test_a_file_that_does_not_fit_loads_nothing(site):
    for content, words in [
        (FILE.replace("D,20", "X,20"), 'line 4, "X,20", matches no `only_lines`'),
        (FILE.replace("T,5", "T,3"), "counts 3 rows, but the file has 5"),
        ("H,1,25/02/2024\nT,1\n", "table entry: no line matches `only_lines`"),
        ("D,5\nH,1,25/02/2024\nT,2\n", "no earlier line matches `from_line`"),
    ]:
        status = site.load(content, f"{len(site.statuses())}.txt")
        assert status.status == "failed" and words in status.reason, status.reason
    assert site.rows("batch") == []


def test_a_mended_row_finds_its_title_and_its_group_again(site):
    site.sql("CREATE TABLE t (account int, region text, amount int)")
    site.configure(r"""max_rejects = 1; skip_lines = "^Region";
        columns = ({ name = "account"; from_line = "^Account (\\d+)"; },
                   { name = "region"; from_line = "^Region (.*)"; });""")
    site.load("Account 42\namount\nRegion North\n1\nRegion South\nx\n", "a.csv")
    rejects, = [path for path in site.files("processed") if "rejected" in path.name]
    site.load(rejects.read_text().replace("x", "2"), rejects.name)

    assert site.psql("SELECT * FROM t ORDER BY amount") == "42|North|1\n42|South|2"


def test_mended_details_load_without_their_parents_loading_again(site):
    site.configure(SETTINGS.replace('"*.txt"', '["*.txt", "*.csv"]; max_rejects = 2'))
    site.load(FILE.replace("D,20", "D,x").replace("D,30", "D,y"), "a.txt")
    rejects, = [path for path in site.files("processed") if "rejected" in path.name]
    status = site.load(rejects.read_text().replace("x", "20").replace("y", "30"), rejects.name)

    assert status.status == "loaded", status.reason
    assert site.psql("SELECT batch, amount FROM entry ORDER BY amount") == "1|10\n1|20\n2|30"
    assert site.value("SELECT count(*) FROM batch") == 2
