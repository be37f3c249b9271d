"""Filters from standard input to standard output: `documents.py jsonl`, `xml`, `xlsx` and `zip`
turn a CSV file of orders into that, and `iterparse` is a rival that turns the XML back."""

import csv
import json
import sys
import zipfile
from datetime import date
from xml.etree import ElementTree
from xml.sax.saxutils import escape

NUMBERS = ("id", "quantity", "price")
BOOLEANS = {"t": "true", "f": "false"}


def json_value(name: str, text: str) -> str:
    return text if name in NUMBERS else BOOLEANS[text] if name == "paid" else json.dumps(text)


def to_jsonl() -> None:
    for row in csv.DictReader(sys.stdin):
        print("{" + ",".join(f'"{name}":{json_value(name, row[name])}' for name in row) + "}")


def to_xml() -> None:
    print('<?xml version="1.0" encoding="UTF-8"?>\n<orders>')
    for row in csv.DictReader(sys.stdin):
        fields = "".join(f"<{name}>{escape(text)}</{name}>" for name, text in row.items())
        print(f"<order>{fields}</order>")
    print("</orders>")


def to_xlsx() -> None:
    # The rival's own start is timed, so it must not pay for the harness.
    from harness.workbook import workbook
    header, *rows = csv.reader(sys.stdin)
    cells = [[int(key), date.fromisoformat(day), customer, int(quantity), float(price), paid == "t"]
             for key, day, customer, quantity, price, paid in rows]
    sys.stdout.buffer.write(workbook([header, *cells]))


def to_zip() -> None:
    content = sys.stdin.buffer.read()
    with zipfile.ZipFile(sys.stdout.buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("t.csv", content)
        archive.writestr("u.csv", content)


def iterparse() -> None:
    writer = csv.writer(sys.stdout)
    for _, element in ElementTree.iterparse(sys.stdin.buffer):
        if element.tag == "order":
            writer.writerow([child.text for child in element])
            element.clear()


if __name__ == "__main__":
    {"jsonl": to_jsonl, "xml": to_xml, "xlsx": to_xlsx, "zip": to_zip,
     "iterparse": iterparse}[sys.argv[1]]()
