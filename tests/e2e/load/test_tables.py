"""Several tables from one delivery, whatever its format."""

import json
import random
from pathlib import Path

import pytest

from harness import gnupg
from harness.workbook import pack, workbook

SCHEMA = """CREATE TABLE orders (id int PRIMARY KEY, total int, file_id bigint);
            CREATE TABLE lines (id int REFERENCES orders, qty int, file_id bigint)"""
FILE_ID = '{ name = "file_id"; meta = "file_id"; }'
MARKS = {"orders": "O", "lines": "L"}
HEADERS = {"orders": ("id", "total"), "lines": ("id", "qty")}


def csv(table, rows):
    return "".join(f"{a},{b}\n" for a, b in [HEADERS[table], *rows])


def as_zip(tables):
    return pack({f"{table}_1.csv": csv(table, rows) for table, rows in tables.items()})


def objects(table, rows):
    return [dict(zip(HEADERS[table], row)) for row in rows]


def as_zip_of_json(tables):
    return pack({f"{table}.json": json.dumps(objects(table, rows))
                 for table, rows in tables.items()})


def as_json(tables):
    return json.dumps({table: objects(table, rows) for table, rows in tables.items()})


def as_xml(tables):
    return "<r>" + "".join(f'<{table} id="{a}" {HEADERS[table][1]}="{b}"/>'
                           for table, rows in tables.items() for a, b in rows) + "</r>"


def as_workbook(tables):
    return workbook({table: [HEADERS[table], *rows] for table, rows in tables.items()})


def as_record_types(tables):
    return "".join(f"{MARKS[table]},{a},{b}\n" for table, rows in tables.items() for a, b in rows)


def by_mark(table):
    return (f'only_lines = "^{MARKS[table]},"; header = false; columns = ({FILE_ID}, '
            f'{{ name = "id"; position = 2; }}, '
            f'{{ name = "{HEADERS[table][1]}"; position = 3; }});')


# The file's extension, how it is written, and how a group picks its rows.
FORMATS = {
    "zip": ("zip", as_zip, lambda table: f'member = "{table}_*.csv";'),
    "zip of JSON": ("zip", as_zip_of_json, lambda table: f'member = "{table}.json";'),
    "sheets": ("xlsx", as_workbook, lambda table: f'sheet = "{table}";'),
    "JSON": ("json", as_json, lambda table: f'records = "{table}";'),
    "XML": ("xml", as_xml, lambda table: f'records = "{table}";'),
    "record types": ("txt", as_record_types, by_mark),
}


class Shop:
    def __init__(self, site, kind="zip"):
        self.site = site
        self.extension, self.write, self.pick = FORMATS[kind]
        site.sql(SCHEMA)

    def configure(self, settings="", **own):
        groups = ", ".join(f'{{ table = "{table}"; {self.pick(table)} {own.get(table, "")} }}'
                           for table in HEADERS)
        self.site.configure(f'match = "*.{self.extension}"; columns = ({FILE_ID}); {settings} '
                            f"tables = ({groups});")

    def load(self, name, **tables):
        return self.site.load(self.write(tables), f"{name}.{self.extension}")

    def rows(self):
        return [sorted(row[:2] for row in self.site.rows(table)) for table in HEADERS]

    def rejects_files(self):
        return [path for path in self.site.files("processed") if ".rejected" in path.name]


@pytest.fixture(params=FORMATS)
def any_shop(site, request):
    return Shop(site, request.param)


def test_all_tables_load_or_none_does(site, any_shop):
    shop = any_shop
    shop.configure(lines="optional = true;")
    first = shop.load("a", orders=[(1, 10), (2, 20)], lines=[(1, 1), (1, 2), (2, 3)])
    assert (first.status, first.rows_loaded) == ("loaded", 5), first.reason
    assert site.sql("SELECT table_name, rows_loaded FROM pgchute.file_load_table ORDER BY 2") == [
        ("orders", 2), ("lines", 3)]

    orphan = shop.load("b", orders=[(3, 30)], lines=[(3, 4), (9, 5)])
    assert orphan.status == "failed" and "lines" in orphan.reason
    assert shop.load("c", lines=[(1, 6)]).failure_code == "not_found"
    assert shop.load("d", orders=[(9, 90)]).status == "loaded"
    assert shop.rows() == [[(1, 10), (2, 20), (9, 90)], [(1, 1), (1, 2), (2, 3)]]

    assert site.command("retry", orphan.id).returncode == 0
    assert site.command("undo", first.id).returncode == 0
    assert shop.rows() == [[(3, 30), (9, 90)], [(3, 4), (9, 5)]]


def test_each_table_has_a_rejects_file_that_only_it_reads_again(site, any_shop):
    shop = any_shop
    shop.configure("max_rejects = 3;")
    site.sql("ALTER TABLE orders ADD CONSTRAINT small CHECK (total < 100)")
    first = shop.load("a", orders=[(1, 10), (2, 200)], lines=[(1, 1), (2, 2), (2, 3)])
    assert (first.rows_loaded, first.rows_rejected) == (2, 3), first.reason
    lines, orders = shop.rejects_files()
    assert orders.name.startswith(f"a.{shop.extension}.orders.rejected.")

    site.sql("ALTER TABLE orders DROP CONSTRAINT small")
    for path, count in ((orders, 1), (lines, 2)):
        mended = site.load(path.read_bytes(), path.name)
        assert mended.mends_id == first.id, mended.reason
        assert (mended.rows_read, mended.rows_loaded) == (count, count)
    assert shop.rows() == [[(1, 10), (2, 200)], [(1, 1), (2, 2), (2, 3)]]
    assert site.command("undo", first.id).returncode == 0
    assert shop.rows() == [[], []]


def test_the_rejects_file_of_a_zip_with_one_table_comes_back_too(site):
    site.sql("CREATE TABLE t (k int)")
    site.configure('match = "day.*.zip"; max_rejects = 1;')
    site.load(pack({"a.jsonl": '{"k": 1}\n{"k": "x"}\n'}), "day.0105.zip")
    assert site.names("processed") == ["day.0105.rejected.jsonl", "day.0105.zip"]
    site.load('{"k": 2}\n', "day.0105.rejected.jsonl")
    assert site.rows() == [(1,), (2,)]


def test_a_mended_detail_line_does_not_load_its_parent_again(site):
    site.sql("CREATE TABLE batch (mark text, id int); CREATE TABLE entry (batch int, qty int)")
    site.configure("""header = false; max_rejects = 1; tables = (
        { table = "batch"; only_lines = "^B"; },
        { table = "entry"; only_lines = "^E"; columns = ({ name = "qty"; position = 2; },
            { name = "batch"; from_line = "^B,(.*)"; }); });""")
    site.load("B,1\nE,5\nB,2\nE,six\n", "a.txt")
    rejects = site.files("processed")[1]
    site.load(rejects.read_text().replace("six", "6"), rejects.name)
    assert (site.rows("batch"), site.rows("entry")) == ([("B", 1), ("B", 2)], [(1, 5), (2, 6)])


def test_a_mended_file_leaves_every_snapshot_standing(site):
    shop = Shop(site)
    shop.configure('mode = "replace"; max_rejects = 1;')
    shop.load("a", orders=[(1, 10)], lines=[(1, 1)])
    shop.load("b", orders=[(2, 20)], lines=[(2, 2), (2, "three")])
    rejects, = shop.rejects_files()
    site.load(rejects.read_text().replace("three", "3"), rejects.name)
    assert shop.rows() == [[(2, 20)], [(2, 2), (2, 3)]]


def test_each_table_has_its_own_mode(site):
    shop = Shop(site)
    shop.configure(orders='mode = "upsert";')
    shop.load("a", orders=[(1, 10)], lines=[(1, 1)])
    shop.load("b", orders=[(1, 11), (2, 20)], lines=[(1, 2)])
    assert shop.rows() == [[(1, 11), (2, 20)], [(1, 1), (1, 2)]]


def test_retry_leaves_only_the_rejects_files_that_are_still_true(site):
    shop = Shop(site)
    shop.configure("max_rejects = 2;")
    first = shop.load("a", orders=[(1, 10), (2, 2 ** 40)], lines=[(1, 1), (1, "x")])
    assert len(shop.rejects_files()) == 2
    site.command("undo", first.id)
    site.sql("ALTER TABLE orders ALTER total TYPE bigint")
    assert site.command("retry", first.id).returncode == 0

    rejects, = shop.rejects_files()
    assert rejects.name == Path(site.statuses()[0].archive_path).name + ".lines.rejected.csv"
    assert rejects.read_text() == "id,qty\n1,x\n"
    assert not [name for name in site.names("work") if "rejected" in name]


def test_the_rejects_files_of_an_encrypted_delivery_are_encrypted(site):
    shop = Shop(site)
    gnupg.install_keys(site)
    shop.configure(f"max_rejects = 2; {gnupg.DECRYPT}")
    site.load(gnupg.encrypt(as_zip({"orders": [(1, 10), (2, "x")], "lines": [(1, "y")]})),
              "a.zip.gpg")
    assert {path.name: gnupg.decrypt(path.read_bytes()) for path in shop.rejects_files()} == {
        "a.zip.lines.rejected.csv.gpg": b"id,qty\n1,y\n",
        "a.zip.orders.rejected.csv.gpg": b"id,total\n2,x\n"}
    site.load(gnupg.encrypt("id,qty\n1,1\n"), "a.zip.lines.rejected.csv.gpg")
    assert shop.rows() == [[(1, 10)], [(1, 1)]]


def test_check_and_show_name_each_table(site):
    shop = Shop(site)
    shop.configure("max_rejects = 1;")
    tables = {"orders": [(1, 10)], "lines": [(1, 1), (1, "x")]}
    report = site.command("check", site.drop("a.zip", as_zip(tables), site.root)).stdout
    assert (report.index("table orders:") < report.index("-> total")
            < report.index("table lines:") < report.index("-> qty"))
    shown = json.loads(site.command("show", shop.load("a", **tables).id, "--json").stdout)
    assert [(table["rows_loaded"], table["rows_rejected"]) for table in shown["tables"]] == [
        (1, 0), (1, 1)]


@pytest.mark.parametrize("kind", ["zip", "JSON"])
def test_any_history_leaves_the_rows_of_the_loaded_deliveries(site, kind):
    """The model: both tables hold exactly the good rows of the deliveries that stand, and the
    mended rows of those."""
    chance = random.Random(kind)
    shop = Shop(site, kind)
    shop.configure('resend = "replace"; max_rejects = 1;')
    standing, sent = {}, {}  # orders and lines by status row; and name, orders and lines

    def deliver(number):
        name, bad_rows = chance.choice("abcd"), chance.choice([0, 0, 1, 1, 2])
        orders, lines = [(number, 1)], [(number, 1)]
        status = shop.load(name, orders=orders, lines=lines + [(number, "x")] * bad_rows)
        assert status.status == ("failed" if bad_rows > 1 else "loaded"), status.reason
        if bad_rows <= 1:
            for namesake in [each for each in standing if sent[each][0] == name]:
                del standing[namesake]
            standing[status.id] = (orders, lines)
            sent[status.id] = (name, number, Path(status.archive_path) if bad_rows else None)

    def mend(_):
        for file in [each for each in standing if sent[each][2]][-1:]:
            name, number, archived = sent[file]
            rejects, = archived.parent.glob(f"{archived.name}.lines.rejected.*")
            mended = site.load(rejects.read_text().replace("x", "2"), rejects.name)
            assert (mended.status, mended.mends_id) == ("loaded", file), mended.reason
            standing[file][1].append((number, 2))
            sent[file] = (name, number, None)

    def undo(_):
        for file in chance.sample(list(standing), min(1, len(standing))):
            assert site.command("undo", file).returncode == 0
            del standing[file]

    for number in range(25):
        chance.choice([deliver, deliver, deliver, mend, undo])(number)
        assert shop.rows() == [sorted(row for rows in standing.values() for row in rows[table])
                               for table in (0, 1)]
