"""The work for which pgchute has a target of its own."""

from dataclasses import replace

import probes
from contenders import COPY, Pgchute, PgchuteLoad, Psql, ServerLimit
from contest import Contest
from dataset import Column, Dataset
from layouts import INTEGERS, ORDERS, SHORT, TEXT, TYPED, changed, employees, shuffled_key
from probes import Probe
from work import Work

Case = Contest | Probe

KEYED = "CREATE TABLE t ({columns}, PRIMARY KEY (id))"

TRIGGER = ("CREATE FUNCTION f() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN RETURN NEW; END';"
           "CREATE TRIGGER f BEFORE INSERT OR UPDATE ON t FOR EACH ROW EXECUTE FUNCTION f()")

ONE_SESSION = Psql("one psql session: per file, a name insert and `\\copy` in a transaction",
                   f"BEGIN; INSERT INTO loaded VALUES ('{{name}}');\n{COPY}\nCOMMIT;")


def through_temporary_table(label: str, insert: str, columns: str = "LIKE t") -> Psql:
    return Psql(f"temporary table, {label}",
                f"BEGIN; CREATE TEMP TABLE s ({columns}) ON COMMIT DROP;\n"
                f"\\copy s FROM '{{path}}' (FORMAT csv, HEADER)\n{insert}; COMMIT;")


ANTI_JOIN = through_temporary_table(
    "DISTINCT ON, anti-join", "ANALYZE s; INSERT INTO t SELECT DISTINCT ON (id) * FROM s "
    "WHERE NOT EXISTS (SELECT FROM t WHERE t.id = s.id)")
OR_UPDATE = ("ON CONFLICT (id) DO UPDATE SET last_name = excluded.last_name, "
             "first_name = excluded.first_name, title = excluded.title")
ON_CONFLICT = through_temporary_table("ON CONFLICT", f"INSERT INTO t SELECT * FROM s {OR_UPDATE}")


def small_files(count: int, scale: float) -> Dataset:
    return Dataset(ORDERS, 50 * count, files=count).scaled(scale)


def unique_work(rows: int) -> Work:
    data = Dataset(employees(shuffled_key(rows * 55 // 100)), rows)
    return Work(data, 'mode = "unique";', KEYED)


def targets(scale: float) -> list[Case]:
    text = Work(Dataset(TEXT, 500_000).scaled(scale))
    typed = Work(Dataset(TYPED, 1_000_000).scaled(scale))
    unique = unique_work(round(2_000_000 * scale))
    half = replace(unique.data, rows=unique.data.rows * 55 // 100, where="i % 2 = 0")
    identity = "CREATE TABLE t (id int GENERATED ALWAYS AS IDENTITY, {columns})"
    plain = {"limit": ServerLimit(), "suits_pgloader": True}
    return [
        Contest("small-files", "2,000 files of 50 rows", Work(small_files(2000, scale)),
                ONE_SESSION, 2, memory_mb=128),
        Contest("one-file", "One file of 1,000 rows", Work(Dataset(ORDERS, 1000)), target=0.8),
        Contest("load", "The same with `pgchute load`", Work(Dataset(ORDERS, 1000)), target=0.8,
                own=PgchuteLoad()),
        Contest("unique", "2M rows, 45% repeats, `unique`, empty table", unique, ANTI_JOIN, 2,
                limit=ServerLimit("SELECT * FROM t ORDER BY id"), memory_mb=256),
        Contest("unique-half", "The same, with half the keys already there",
                replace(unique, before=half), ANTI_JOIN, 1.3, memory_mb=256),
        Contest("text", "500k rows of uuid, timestamp and long quoted text", text, target=2,
                **plain),
        Contest("typed", "1M rows of 18 timestamps, numerics and integers", typed, target=1.7,
                **plain),
        Contest("integers", "2M rows of four integers and a numeric",
                Work(Dataset(INTEGERS, 2_000_000).scaled(scale)), target=1.2, **plain),
        Contest("identity", "2M short rows with an identity column",
                Work(Dataset(SHORT, 2_000_000).scaled(scale), table=identity), target=0.95,
                **plain),
        Contest("four-files", "Four typed files of 500k rows at once",
                Work(Dataset(TYPED, 2_000_000, files=4).scaled(scale)),
                Psql("two `psql \\copy` at a time", sessions=2), 1.5,
                limit=ServerLimit(sessions=2), memory_mb=128),
        Probe("latency", Work(small_files(301, scale)), probes.latency),
        Probe("split-text", text, probes.throughput("text", 1000)),
        Probe("split-typed", typed, probes.throughput("typed data", 500)),
    ]


def parallel(scale: float) -> list[Case]:
    def contests(name: str, data: Dataset, target: float) -> list[Contest]:
        work = Work(data.scaled(scale), "parallel = 2;")
        title = f"{data.rows:,} {name} rows, `parallel = 2`"
        return [Contest(f"parallel-{name}", title, work, target=target,
                        limit=ServerLimit(sessions=2)),
                Contest(f"parallel-{name}-split", title, work,
                        Psql("two `psql \\copy` on the file split beforehand", sessions=2),
                        rival_work=Work(replace(work.data, files=2)))]

    return [*contests("typed", Dataset(TYPED, 1_000_000), 2.2),
            *contests("text", Dataset(TEXT, 500_000), 2.2),
            *contests("narrow", Dataset(INTEGERS, 2_000_000), 1.7)]


def modes(scale: float) -> list[Case]:
    rows = round(1_000_000 * scale)
    key = shuffled_key(rows + 1)
    old = Dataset(employees(key), rows)
    new = Dataset(employees(key, "Manager"), rows)
    orders = Dataset(ORDERS, rows)
    return [
        Contest("upsert", "1M rows, `upsert`: half change a row, half are new",
                Work(new, 'mode = "upsert";', KEYED, before=replace(old, where="i % 2 = 0")),
                ON_CONFLICT, 1.3, memory_mb=256),
        Contest("replace", "1M rows, `replace`, over as many",
                Work(orders, 'mode = "replace";', KEYED, before=replace(orders, seed=0.25)),
                Psql("DELETE and `\\copy`", f"BEGIN; DELETE FROM t;\n{COPY}\nCOMMIT;")),
    ]


def changes(scale: float) -> list[Case]:
    rows = round(1_000_000 * scale)
    orders = Dataset(ORDERS, rows)
    key = shuffled_key(rows + 1)
    old = Dataset(employees(key), rows)
    operation = Column("op", "text", "CASE WHEN i % 10 = 0 THEN 'D' ELSE 'U' END")
    regional = Dataset((*ORDERS, Column("region", "int", "i % 20")), 2 * rows)
    parts = [(f"t{n or ''}", f"mod(id, 8) = {n}") for n in range(8)]
    stock = Dataset(employees("i"), rows // 10)
    return [
        Contest("where", "1M rows, of which `where` keeps 80%", Work(orders, 'where = "paid";'),
                Psql("`\\copy` with WHERE", f"{COPY} WHERE paid")),
        Contest("split", "1M rows, split among eight tables by `where`",
                Work(orders, "tables = (" + ", ".join(
                    f'{{ table = "{name}"; where = "{test}"; }}' for name, test in parts) + ");",
                    "".join(f"CREATE TABLE {name} ({{columns}});" for name, _ in parts)),
                through_temporary_table("eight INSERTs", ";".join(
                    f"INSERT INTO {name} SELECT * FROM s WHERE {test}" for name, test in parts))),
        Contest("fields", "1M rows, with a column computed from two `fields`",
                Work(orders, 'fields = ({ name = "quantity"; type = "int"; }, { name = "price"; '
                             'type = "numeric"; }); columns = ({ name = "total"; '
                             'sql = "quantity * price"; });',
                     "CREATE TABLE t (id int, day date, customer text, paid bool, total numeric)"),
                through_temporary_table(
                    "INSERT",
                    "INSERT INTO t SELECT id, day, customer, paid, quantity * price FROM s",
                    orders.definitions())),
        Contest("delete-when", "1M changes: 10% delete a row, 40% change one, half are new",
                Work(Dataset((*employees(key, "Manager"), operation), rows),
                     'mode = "upsert"; fields = ({ name = "op"; }); delete_when = "op = \'D\'";',
                     KEYED.format(columns=old.definitions()), replace(old, where="i % 2 = 0")),
                through_temporary_table(
                    "DELETE, ON CONFLICT",
                    "ANALYZE s; DELETE FROM t USING s WHERE t.id = s.id AND op = 'D';"
                    f"INSERT INTO t SELECT {old.names()} FROM s WHERE op <> 'D' {OR_UPDATE}",
                    "LIKE t, op text"), memory_mb=256),
        Contest("replace-by", "1M rows, `replace_by`, for 10 of a table's 20 regions",
                Work(replace(regional, where="i % 2 = 0"),
                     'mode = "replace"; replace_by = ["region"];', KEYED,
                     replace(regional, seed=0.25)),
                through_temporary_table(
                    "DELETE, INSERT", "ANALYZE s; DELETE FROM t WHERE region IN "
                    "(SELECT DISTINCT region FROM s); INSERT INTO t TABLE s")),
        Contest("small-upserts", "200 files of 50 rows, `upsert`, among 100k rows",
                Work(Dataset(employees(f"i * 7919 % {stock.rows}", "Manager"), stock.rows // 10,
                             files=max(round(200 * scale), 5)), 'mode = "upsert";', KEYED, stock),
                ON_CONFLICT),
        Contest("first-upserts", "3,000 files of 50 rows, `upsert`, into an empty table",
                Work(Dataset(employees("i"), 150_000, files=3000).scaled(scale),
                     'mode = "upsert";', KEYED), ON_CONFLICT),
    ]


def rejects(scale: float) -> list[Case]:
    """The clean file is the other one less its bad rows, so that both leave the same rows."""
    def contest(name: str, finder: str, column: Column, table: str, slowdown: float) -> Contest:
        data = Dataset(changed(ORDERS, column), 1_000_000).scaled(scale)
        work = Work(data, "max_rejects = 1000;", table)
        return Contest(f"rejects-{name}", f"1M rows, 1,000 of them refused by {finder}", work,
                       Pgchute("pgchute on the clean file"), 1 / slowdown,
                       replace(work, data=replace(data, where="i % 1000 <> 50")))

    def quantity(bad: str) -> Column:
        return Column("quantity", "int",
                      f"CASE i % 1000 WHEN 50 THEN '{bad}' ELSE (i % 499)::text END")

    def keyed(name: str, title: str, work: Work) -> Contest:
        data = replace(work.data, where="i % 100 <> 50")
        return Contest(f"rejects-{name}", title, work, Pgchute("pgchute on the clean file"), 1 / 4,
                       replace(work, data=data), memory_mb=128)

    checked = "CREATE TABLE t ({columns}, CHECK (quantity >= 0)"
    blemished = Dataset(changed(ORDERS, Column("quantity", "int", "i % 499 - (i % 100 = 50)::int "
                                               "* 500")), 50_000)
    coded = Dataset((*ORDERS, Column("code", "int", "i - (i % 100 = 50)::int")), 50_000)
    twice_unique = "CREATE TABLE t ({columns}, PRIMARY KEY (id), UNIQUE (code));"
    repeated_id = Column("id", "int", "i - (i % 1000 = 50)::int")
    return [
        contest("value", "pgchute", quantity("many"), "CREATE TABLE t ({columns})", 1.5),
        contest("check", "a CHECK", quantity("-1"),
                "CREATE TABLE t ({columns}, CHECK (quantity >= 0))", 5),
        contest("unique", "a unique index", repeated_id, KEYED, 4),
        contest("foreign", "a foreign key", quantity("-1"),
                "CREATE TABLE parent (id int PRIMARY KEY);"
                "INSERT INTO parent SELECT generate_series(0, 500);"
                "CREATE TABLE t ({columns}, FOREIGN KEY (quantity) REFERENCES parent)", 5),
        *(keyed(f"mode-{mode}", f"50k rows, `{mode}`, 1% of them refused by a CHECK",
                Work(blemished.scaled(scale), f'mode = "{mode}"; max_rejects = "2%";',
                     checked + ", PRIMARY KEY (id))")) for mode in ("unique", "upsert")),
        *(keyed(f"second-{mode}", f"50k rows, `{mode}`, 1% of them refused by a second index",
                Work(coded.scaled(scale), f'mode = "{mode}"; max_rejects = "2%";', twice_unique))
          for mode in ("unique", "upsert")),
        keyed("trigger", "The same in `upsert`, for a table with a trigger",
              Work(coded.scaled(scale), 'mode = "upsert"; max_rejects = "2%";',
                   twice_unique + TRIGGER)),
        keyed("unindexed", "1,000 rows, 10 of them refused, `upsert` among 1M with no index",
              Work(replace(blemished, rows=1000),
                   'mode = "upsert"; key = ["id"]; max_rejects = 10;',
                   checked + ")", Dataset(ORDERS, 1_000_000).scaled(scale))),
    ]


def footprint(scale: float) -> list[Case]:
    return [
        Probe("idle", Work(Dataset(TYPED, 400_000, files=4).scaled(scale)), probes.idle),
        Probe("markers", Work(small_files(1, 1), 'done_file = ".done";'), probes.markers),
        Probe("locked-tables", Work(small_files(60, scale)), probes.locked_tables),
        Probe("big-file", Work(Dataset(TEXT, 500_000, copies=10).scaled(scale)), probes.memory),
    ]


def scaling(scale: float) -> list[Case]:
    def contest(name: str, title: str, large: Work, small: Work, size_ratio: int = 10,
                memory_mb: int = 64) -> Contest:
        return Contest(f"scale-{name}", title, large, Pgchute("pgchute with a tenth"), 1 / 1.2,
                       small, size_ratio, memory_mb=memory_mb)

    rows = Dataset(INTEGERS, 1_000_000).scaled(scale)
    files = small_files(2000, scale)
    keyed = 100 * round(5000 * scale)
    return [
        contest("rows", "10M rows, per row", Work(replace(rows, copies=10)), Work(rows)),
        contest("unique", "5M rows, `unique`, per row", unique_work(10 * keyed), unique_work(keyed),
                memory_mb=256),
        contest("files", "20,000 files, per file", Work(small_files(10 * files.files, 1)),
                Work(files), memory_mb=128),
        contest("history", "2,000 files after 1M earlier ones",
                Work(files, history=round(1_000_000 * scale)),
                Work(files, history=round(100_000 * scale)), size_ratio=1, memory_mb=128),
    ]
