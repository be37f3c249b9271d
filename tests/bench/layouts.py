"""The columns of the benchmark's files."""

from dataset import Column


def whole(limit: int) -> str:
    return f"(random() * {limit})::int"


def amount(limit: int) -> str:
    return f"(random() * {limit})::numeric(14,2)"


def pick(*choices: str) -> str:
    listed = ", ".join(f"'{choice}'" for choice in choices)
    return f"(ARRAY[{listed}])[1 + floor(random() * {len(choices)})]"


MOMENT = f"(timestamp '2019-01-01' + {whole(200_000_000)} * interval '1 second')"
NAME = (pick("Ana", "Bjørn", "Chloé", "Dmitri", "Elizabeth", "Femi", "Günther", "Hiro")
        + " || ' ' || " + pick("Okafor", "Müller", "Li", "Fernández", "Smith", "Kowalczyk"))
PROSE = ("The parcel came on time, but the box was wet. She said \"never again\" and asked "
         "for a refund, which was paid in March; the café next door took in the second one. ")

ID = Column("id", "int", "i")

ORDERS = (
    ID,
    Column("day", "date", f"{MOMENT}::date"),
    Column("customer", "text", NAME),
    Column("quantity", "int", whole(500)),
    Column("price", "numeric(12,2)", amount(5000)),
    Column("paid", "boolean", "random() < 0.8"),
)

TEXT = (
    Column("id", "uuid", "md5(i::text)::uuid"),
    Column("at", "timestamp", MOMENT),
    Column("body", "text", f"substr(repeat('{PROSE}', 5), "
                           f"1 + {whole(150)}, 200 + {whole(300)})"),
)

TYPED = (
    *(Column(f"at_{n}", "timestamp", MOMENT) for n in range(2)),
    *(Column(f"count_{n}", "int", whole(limit))
      for n, limit in enumerate((2, 6, 6, 5, 265, 265, 1_000_000))),
    *(Column(f"amount_{n}", "numeric(10,2)", amount(limit))
      for n, limit in enumerate((30, 100, 3, 1, 20, 10, 1, 150, 2000))),
)

INTEGERS = (
    ID,
    Column("customer", "int", whole(10_000)),
    Column("item", "int", whole(100_000)),
    Column("quantity", "int", whole(100)),
    Column("price", "numeric(18,6)", amount(1000)),
)

SHORT = (
    Column("region", "char(2)", pick("AS", "EU", "NA", "AF")),
    Column("seller", "varchar(50)", pick("Aamir", "Raza", "Sukhjeet", "Mike", "Robert", "Lisa")),
    Column("amount", "int", whole(2000)),
)


def employees(key: str, title: str = "Clerk") -> tuple[Column, ...]:
    """Rows with one key are alike, as when a sender repeats them."""
    return (
        Column("id", "int", key),
        Column("last_name", "varchar(50)", f"initcap(left(md5(({key})::text), 9))"),
        Column("first_name", "varchar(50)", f"initcap(right(md5(({key})::text), 6))"),
        Column("title", "varchar(50)", f"'{title} ' || ({key}) % 7"),
    )


def shuffled_key(distinct: int) -> str:
    """Goes through `distinct` keys in no order, and then through them again."""
    return f"(i % {distinct})::bigint * 1000000007 % 1999999973"


def changed(columns: tuple[Column, ...], *replacements: Column) -> tuple[Column, ...]:
    by_name = {column.name: column for column in replacements}
    return tuple(by_name.get(column.name, column) for column in columns)
