"""Workbooks, JSON, XML, several tables from one delivery, and a sender's new columns."""

import sys
from dataclasses import replace
from pathlib import Path

from contenders import COPY, Peer, Psql, ServerLimit
from contest import Contest
from dataset import Dataset
from layouts import ORDERS
from work import Work

FILTER = f"{sys.executable} {Path(__file__).with_name('documents.py')}"

# It is told the types, as pgchute is by the table.
DUCKDB = Psql("DuckDB into `psql \\copy`", (
    "\\copy t ({names}) FROM PROGRAM 'duckdb -c \"COPY (FROM read_ndjson(''{path}'', columns = "
    "{{id: ''INT'', day: ''DATE'', customer: ''TEXT'', quantity: ''INT'', "
    "price: ''DECIMAL(12,2)'', paid: ''BOOLEAN''}})) TO ''/dev/stdout'' (HEADER false)\"' "
    "(FORMAT csv)"))
CALAMINE = Psql("python-calamine into `psql \\copy`", (
    f"\\copy t ({{names}}) FROM PROGRAM 'python3 {Path(__file__).with_name('calamine_rows.py')} "
    "{path}' (FORMAT csv)"))
ITERPARSE = Psql("Python's iterparse into `psql \\copy`",
                 f"\\copy t ({{names}}) FROM PROGRAM '{FILTER} iterparse < {{path}}' (FORMAT csv)")
XMLTABLE = Psql("`XMLTABLE`", (
    "INSERT INTO t SELECT * FROM XMLTABLE('/orders/order' PASSING "
    "XMLPARSE(DOCUMENT pg_read_file('{path}')) COLUMNS "
    + ", ".join(f"{column.name} {column.type}" for column in ORDERS) + ");"))
UNZIP = Psql("`unzip -p` into `psql \\copy`, twice in one transaction", "BEGIN;\n" + "".join(
    f"\\copy {table} FROM PROGRAM 'unzip -p {{path}} {table}.csv' (FORMAT csv, HEADER)\n"
    for table in "tu") + "COMMIT;")
GREP = Psql("`grep` into `psql \\copy`, three times in one transaction", "BEGIN;\n" + "".join(
    f"\\copy {table} FROM PROGRAM 'grep ^{table}, {{path}}' (FORMAT csv)\n"
    for table in "tuv") + "COMMIT;")
ALTER = Psql("`ALTER TABLE`, then `psql \\copy`",
             "BEGIN; ALTER TABLE t ADD price text, ADD paid text;\n" + COPY + "\nCOMMIT;")
BUILD_OBJECT = Psql("temporary table, jsonb_build_object", (
    "BEGIN; CREATE TEMP TABLE s (id int, day date, customer text, quantity int, price text, "
    "paid text) ON COMMIT DROP;\n\\copy s FROM '{path}' (FORMAT csv, HEADER)\n"
    "INSERT INTO t SELECT id, day, customer, quantity, "
    "jsonb_build_object('price', price, 'paid', paid) FROM s; COMMIT;"))

NARROW = "CREATE TABLE t (id int, day date, customer text, quantity int{})"


def documents(scale: float) -> list[Contest]:
    orders = Dataset(ORDERS, 1_000_000).scaled(scale)

    def work(suffix: str, settings: str = "", table: str = Work.table) -> Work:
        data = replace(orders, pipe=f"{FILTER} {suffix}", suffix=f".{suffix}")
        return Work(data, f'match = "*.{suffix}"; {settings}', table)

    both = work("zip", 'tables = ({ table = "t"; member = "t.csv"; }, '
                       '{ table = "u"; member = "u.csv"; });',
                "CREATE TABLE t ({columns}); CREATE TABLE u (LIKE t)")
    groups = ", ".join(f'{{ table = "{table}"; only_lines = "^{table},"; }}' for table in "tuv")
    typed = Work(replace(orders, options="FORMAT csv",
                         pipe="""awk '{ print substr("tuv", NR % 3 + 1, 1) "," $0 }'"""),
                 f"header = false; tables = ({groups});",
                 "CREATE TABLE t (type text, {columns}); "
                 "CREATE TABLE u (LIKE t); CREATE TABLE v (LIKE t)")
    workbook = work("xlsx")
    workbook = replace(workbook, data=workbook.data.scaled(0.2))
    return [
        Contest("xlsx", "A workbook of 200k rows", workbook, CALAMINE, 2, limit=ServerLimit(),
                peer=Peer("the first python3 on the PATH to have python-calamine, which is on "
                          "conda-forge", "python3 -c 'import python_calamine'")),
        Contest("jsonl", "1M rows of JSON Lines", work("jsonl"), DUCKDB, 1.5, limit=ServerLimit(),
                peer=Peer("duckdb on the PATH, which is conda-forge's duckdb-cli",
                          "duckdb --version")),
        Contest("xml-iterparse", "1M rows of XML", work("xml"), ITERPARSE, 2, limit=ServerLimit()),
        Contest("xml-xmltable", "The same", work("xml"), XMLTABLE, 2),
        Contest("tables", "A zip of two tables of 1M rows", both, UNZIP),
        Contest("record-types", "1M records of three types, to three tables", typed, GREP),
        Contest("add-columns", "1M rows with two new columns, which are added",
                Work(orders, 'extra_columns = "add";', NARROW.format("")), ALTER),
        Contest("extra-json", "The same, kept as JSON",
                Work(orders, 'columns = ({ name = "other"; meta = "extra"; });',
                     NARROW.format(", other jsonb")), BUILD_OBJECT),
    ]
