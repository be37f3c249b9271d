"""One small file of orders gives the same rows however it was saved."""

import bz2
import gzip
import io
import lzma
import zipfile
from datetime import date
from decimal import Decimal

TABLE = "CREATE TABLE t (id int, customer text, day date, amount numeric, paid boolean, file text)"
FILE_COLUMN = 'columns = ({ name = "file"; meta = "file_name"; }); dedupe = "name";'
HEADER = ["id", "customer", "day", "amount", "paid"]
ORDERS = [
    (1, "Smith, Ann", date(2024, 1, 5), Decimal("1234.50"), True),
    (2, 'Zoë "Z" O\'Neil', date(2024, 2, 20), Decimal("12.00"), False),
    (3, "North; South", date(2024, 3, 25), Decimal("-7.25"), True),
    (4, None, date(2023, 12, 31), Decimal("0.00"), False),
]


def save(delimiter=",", end="\n", header=HEADER, quote_all=False, cells=list, pad="", above=(),
         below=(), number=str, day=str, amount=str, paid=lambda paid: str(paid).lower()):
    def field(text):
        quoted = quote_all or delimiter in text or '"' in text
        return '"' + text.replace('"', '""') + '"' if quoted else text

    rows = [header, *([number(a), b or "", day(c), amount(d), paid(e)] for a, b, c, d, e in ORDERS)]
    lines = [(delimiter + pad).join(map(field, cells(row))) for row in rows]
    return "".join(line + end for line in [*above, *lines, *below])


def days(pattern):
    return save(day=lambda day: day.strftime(pattern))


def amounts(pattern, marks=",.", delimiter=","):
    swap = str.maketrans(dict(zip(",.", marks)))
    return save(delimiter, amount=lambda amount: pattern.format(amount).translate(swap))


def accounting(amount):
    return " $ -   " if not amount else f" $ {amount:,} " if amount > 0 else f" $ ({-amount:,})"


def zipped(*members):
    out = io.BytesIO()
    with zipfile.ZipFile(out, "w", zipfile.ZIP_DEFLATED) as archive:
        for name in members:
            archive.writestr(name, PLAIN)
    return out.getvalue()


def zstd_stored(data):
    """A frame of one raw block of under 256 bytes."""
    return b"\x28\xb5\x2f\xfd\x20" + bytes([len(data)]) + (len(data) << 3 | 1).to_bytes(
        3, "little") + data


PLAIN = save()
LINES = PLAIN.splitlines(keepends=True)

SAME = {
    "plain.csv": PLAIN,
    "CAPITALS.CSV": PLAIN,
    "windows.csv": "\ufeff" + save(end="\r\n"),
    "old-mac.csv": save(end="\r"),
    "converted-twice.csv": save(end="\r\r\n"),
    "mixed-ends.csv": PLAIN.replace("\n", "\r\n", 2),
    "no-last-end.csv": PLAIN.rstrip(),
    "control-z.csv": save(end="\r\n") + "\x1a",
    "blank-lines.csv": "\n" + PLAIN.replace("\n", "\n\n   \n"),
    "empty-rows.csv": save(below=[",,,,"] * 30),
    "semicolons.csv": save(";"),
    "tabs.tsv": save("\t"),
    "pipes.txt": save("|"),
    "sep-line.csv": save(";", above=["sep=;"]),
    "all-quoted.csv": save(quote_all=True),
    "spaced.csv": save(pad=" "),
    "trailing-delimiter.csv": save(cells=lambda row: [*row, ""]),
    "trailing-delimiter-in-rows.csv": LINES[0] + "".join(LINES[1:]).replace("\n", ",\n"),
    "trailing-delimiter-in-header.csv": PLAIN.replace("\n", ",\n", 1),
    "title.csv": save(above=["Orders by customer,,,,", ",,,,"]),
    "export-details.csv": save(above=["Day,2024-04-01", "Customer,All", "# 4 rows", ""]),
    "group-names.csv": save(above=["Order,,,Amount,"]),
    "other-names.csv": save(header=["ID", " Customer ", "DAY", "Amount ($)", "Paid?"]),
    "reversed.csv": save(cells=lambda row: row[::-1]),
    "extra-column.csv": save(cells=lambda row: ["note", *row]),
    "joined.csv": "".join([*LINES[:3], "\ufeff", LINES[0], *LINES[3:]]),
    "excel-text.csv": "".join([LINES[0], *(f'="{line[0]}"{line[1:]}' for line in LINES[1:])]),
    "whole-floats.csv": save(number="{:.1f}".format),
    "exponents.csv": amounts("{:.5E}"),
    "thousands.csv": amounts("{:,}"),
    "decimal-comma.csv": amounts("{}", ".,", ";"),
    "thousands-points.csv": amounts("{:,}", ".,", ";"),
    "thousands-spaces.csv": amounts("{:,} €", "\u00a0,", ";"),
    "thousands-apostrophes.csv": amounts("{:,}", "'.", ";"),
    "dollars.csv": amounts("${}"),
    "accounting.csv": save(amount=accounting),
    "trailing-minus.csv": PLAIN.replace("-7.25", "7.25-"),
    "typographic-minus.csv": PLAIN.replace("-7.25", "\u22127.25"),
    "day-first.csv": days("%d/%m/%Y"),
    "month-first.csv": days("%-m/%-d/%y"),
    "dotted.csv": days("%d.%m.%Y"),
    "year-first.csv": days("%Y/%m/%d"),
    "month-names.csv": days("%d-%b-%y"),
    "long-dates.csv": days("%B %-d, %Y"),
    "midnights.csv": days("%Y-%m-%d 00:00:00.000"),
    "capital-booleans.csv": save(paid=lambda paid: str(paid).upper()),
    "yes-no.csv": save(paid=lambda paid: "Yes" if paid else "No"),
    "bits.csv": save(paid=lambda paid: str(int(paid))),
    "packed.csv.gz": gzip.compress(PLAIN.encode()),
    "packed.csv.bz2": bz2.compress(PLAIN.encode()),
    "packed.csv.xz": lzma.compress(PLAIN.encode()),
    "packed.csv.zst": zstd_stored(PLAIN.encode()),
    "packed.csv.zip": zipped("Bestellungen März.csv"),
    "packed-without-suffix.csv": gzip.compress(PLAIN.encode()),
}

REFUSED = {
    "totals.csv": (save(below=["Total,,,1239.25,"]), "`footer`"),
    "units.csv": (LINES[0] + ",,,EUR,\n" + "".join(LINES[1:]), "line 2"),
    "fenced.csv": (save(above=["```csv"], below=["```"]), "line 7"),
    "serial-dates.csv": (save(day=lambda day: str(day.toordinal() - 693594)), "day"),
    "no-header.csv": ("".join(LINES[1:]), "`header = false`"),
    "code-page.csv": (PLAIN.encode("cp1252"), "`encoding`"),
    "utf-16.txt": (save("\t").encode("utf-16"), "`encoding`"),
    "workbook.csv": (zipped("[Content_Types].xml", "xl/workbook.xml"), "Excel workbook"),
    "two-files.csv.zip": (zipped("a.csv", "b.csv"), "2 files"),
    "cut.csv.gz": (gzip.compress((PLAIN * 3000).encode())[:-4], "cut short"),
    "cut.csv.zip": (zipped("a.csv")[:-30], "cut short"),
}


def load_all(site, files):
    site.sql(TABLE)
    site.configure(FILE_COLUMN)
    for name, content in files.items():
        site.drop(name, content)
    site.run_once()
    return {row.file_name: row for row in site.statuses()}


def test_every_way_of_saving_gives_the_same_rows(site):
    statuses = load_all(site, SAME)
    assert {name: row.reason for name, row in statuses.items()} == dict.fromkeys(SAME)
    rows = site.rows()
    for name in SAME:
        assert [row[:-1] for row in rows if row[-1] == name] == ORDERS, name


def test_what_cannot_be_read_is_refused_with_its_cause(site):
    statuses = load_all(site, {name: content for name, (content, _) in REFUSED.items()})
    for name, (_, cause) in REFUSED.items():
        assert statuses[name].status == "failed", name
        assert cause in statuses[name].reason, name
    assert site.rows() == []
