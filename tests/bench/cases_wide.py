"""Every other feature, large and small, against the obvious psql pipeline."""

from dataclasses import replace

from cases import KEYED, ONE_SESSION, Case, small_files, through_temporary_table
from contenders import COPY, Psql, piped
from contest import Contest
from dataset import Column, Dataset
from layouts import ID, MOMENT, NAME, ORDERS, amount, changed, pick, whole
from work import Work

LARGE_ROWS = 300_000
SMALL_SHARE = 1 / 300

ORDERS_FILE = Dataset(ORDERS, LARGE_ROWS)


def orders_with(*columns: Column) -> Dataset:
    return replace(ORDERS_FILE, columns=changed(ORDERS, *columns))


def after(setting: str) -> Psql:
    return Psql(script=f"SET {setting};\n{COPY}")


def spellings() -> list[Contest]:
    def day(type_name: str, pattern: str) -> Dataset:
        return orders_with(Column("day", type_name, f"to_char({MOMENT}, '{pattern}')"))

    semicolons = "FORMAT csv, HEADER, DELIMITER ';'"
    commas = orders_with(
        Column("price", "numeric(12,2)", f"translate({amount(5000)}::text, '.', ',')"))
    dollars = orders_with(
        Column("price", "numeric(12,2)", f"to_char({amount(50_000)}, 'FM\"$\"99,990.00')"))
    floats = (ID, *(Column(f"x{n}", "float8", "random() * 1000") for n in range(5)))
    documents = (
        ID, Column("body", "jsonb", f"json_build_object('n', {whole(999)}, 'at', {MOMENT})"))
    return [
        Contest("decimal-comma", "semicolons and decimal commas",
                Work(replace(commas, options=semicolons)), piped("tr , .", semicolons)),
        Contest("currency", "dollar signs and thousands commas",
                Work(replace(dollars, options=semicolons)), piped("tr -d $,", semicolons)),
        Contest("day-first", "day-first dates", Work(day("date", "DD/MM/YYYY")),
                after("datestyle = dmy")),
        Contest("am-pm", "month-first times with AM and PM",
                Work(day("timestamp", "FMMM/FMDD/YYYY FMHH12:MI:SS AM"))),
        Contest("month-names", "dates with month names", Work(day("date", "DD-Mon-YY"))),
        Contest("format", "dates read by `format`",
                Work(day("timestamp", "YYYYMMDD HH24MISS"),
                     'columns = ({ name = "day"; format = "%Y%m%d %H%M%S"; });')),
        Contest("offsets", "timestamptz with offsets",
                Work(day("timestamptz", "YYYY-MM-DD\"T\"HH24:MI:SS.MS+05:30"))),
        Contest("timezone", "timestamptz in local time",
                Work(day("timestamptz", "YYYY-MM-DD HH24:MI:SS"), 'timezone = "Europe/Paris";'),
                after("timezone = 'Europe/Paris'")),
        Contest("floats", "doubles of 17 digits", Work(Dataset(floats, LARGE_ROWS))),
        Contest("jsonb", "jsonb", Work(Dataset(documents, LARGE_ROWS))),
    ]


def containers() -> list[Contest]:
    def packed(name: str, command: str, suffix: str, target: float = 1) -> Contest:
        data = replace(ORDERS_FILE, pipe=command, suffix=f".csv.{suffix}")
        return Contest(name, f"`{command}`", Work(data), piped(f"{command.split()[0]} -dc"), target)

    def encoded(name: str) -> Work:
        return Work(replace(ORDERS_FILE, pipe=f"iconv -f UTF-8 -t {name}"), f'encoding = "{name}";')

    widths = (ID._replace(sql="lpad(i::text, 9)"), ORDERS[1],
              Column("code", "text", "left(md5(i::text), 12)"),
              Column("price", "numeric(12,2)", f"lpad({amount(5000)}::text, 10)"))
    spans = ", ".join(f'{{ name = "{column.name}"; start = {start}; width = {width}; }}'
                      for column, start, width in zip(widths, (1, 10, 20, 32), (9, 10, 12, 10)))
    return [
        Contest("utf-16", "UTF-16", encoded("UTF-16"), piped("iconv -f UTF-16 -t UTF-8")),
        Contest("code-page", "Windows-1252", encoded("WINDOWS-1252"),
                after("client_encoding = win1252")),
        packed("gzip", "gzip -1", "gz"), packed("zstd", "zstd -1", "zst"),
        packed("xz", "xz -1 -T1", "xz", 1.2), packed("xz-blocks", "xz -1 -T2", "xz", 1.2),
        packed("bzip2", "bzip2 -9", "bz2", 1.2), packed("bzip2-fast", "bzip2 -1", "bz2", 1.2),
        Contest("fixed-width", "fixed width",
                Work(Dataset(widths, LARGE_ROWS, options="FORMAT csv", pipe="tr -d ,"),
                     f"header = false; columns = ({spans});"),
                piped("cut -b 1-9,10-19,20-31,32-41 --output-delimiter=,", "FORMAT csv")),
    ]


def tables() -> list[Contest]:
    many = tuple(Column(f"c{n}", "int", whole(10_000)) for n in range(500))
    partitioned = "CREATE TABLE t ({columns}) PARTITION BY RANGE (day);" + "".join(
        f"CREATE TABLE t{year} PARTITION OF t FOR VALUES FROM ('{year}-01-01') "
        f"TO ('{year + 1}-01-01');" for year in range(2019, 2026))
    return [
        Contest("500-columns", "500 columns", Work(Dataset(many, LARGE_ROWS // 30))),
        Contest("partitioned", "a partitioned table", Work(ORDERS_FILE, table=partitioned)),
        Contest("indexed", "a table with two indexes",
                Work(ORDERS_FILE, table=KEYED + "; CREATE INDEX ON t (day)")),
        Contest("sql", "an `sql` expression",
                Work(ORDERS_FILE, 'columns = ({ name = "customer"; sql = "upper(value)"; });'),
                through_temporary_table("INSERT", "INSERT INTO t SELECT id, day, upper(customer), "
                                                  "quantity, price, paid FROM s")),
        Contest("tcp", "over TCP", Work(ORDERS_FILE), tcp=True),
    ]


def types() -> list[Contest]:
    def contest(name: str, title: str, *columns: Column, target: float = 1.3) -> Contest:
        return Contest(name, title, Work(Dataset((ID, *columns), LARGE_ROWS)), target=target)

    point = f"point({whole(9999)}, {amount(5000)})"
    return [
        contest("network", "inet, cidr and macaddr",
                Column("host", "inet", f"inet '10.0.0.0' + {whole(16_000_000)}"),
                Column("net", "cidr", f"set_masklen(cidr(inet '10.0.0.0' + {whole(999_999)}), 24)"),
                Column("card", "macaddr", "left(md5(i::text), 12)::macaddr")),
        contest("interval", "interval and int[]",
                Column("wait", "interval", f"justify_hours({whole(9_999_999)} * interval '1 s')"),
                Column("parts", "int[]", f"ARRAY[{whole(999)}, {whole(99_999)}, i]")),
        contest("arrays", "text[] and date[]",
                Column("tags", "text[]", "ARRAY[left(md5(i::text), 6), 'in stock', 'new']"),
                Column("days", "date[]", f"ARRAY[({MOMENT})::date, ({MOMENT})::date]")),
        contest("point", "point, which the server must parse, and a range",
                Column("spot", "point", point),
                Column("span", "int4range", f"int4range(i, i + {whole(999)})"), target=0.95),
        contest("short-text", "short strings", *(
            Column(f"text_{n}", "text", sql) for n, sql in enumerate((
                whole(99_999), NAME, pick("open", "closed"), f"{MOMENT}::date", pick("Y", "N"),
                "left(md5(i::text), 8)"))), target=1),
        Contest("text-copy", "one column that the server must parse (point)",
                Work(orders_with(Column("customer", "point", point))), target=0.95),
    ]


def sized(suffix: str, scale: float) -> list[Contest]:
    cases = []
    for contest in spellings() + containers() + tables() + types():
        work = replace(contest.work, data=contest.work.data.scaled(scale))
        cases.append(replace(contest, name=contest.name + suffix, work=work,
                             title=f"{work.data.rows:,} rows: {contest.title}"))
    return cases


def wide(scale: float) -> list[Case]:
    feeds = Work(small_files(200, scale), feed_per_file=True)
    return [*sized("", scale),
            Contest("200-feeds", "200 feeds, each with a file of 50 rows", feeds, ONE_SESSION,
                    memory_mb=128)]


def wide_small(scale: float) -> list[Case]:
    return [replace(case, target=0.8) for case in sized("-small", scale * SMALL_SHARE)]
