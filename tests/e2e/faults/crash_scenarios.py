"""What test_crash_points.py interrupts. Whatever changes a table or a folder in a new way gets a
row in SCENARIOS."""

import hashlib
from collections.abc import Callable
from dataclasses import dataclass, field, replace

from harness import gnupg
from harness.workbook import workbook


@dataclass(frozen=True)
class Scenario:
    """Files are a dictionary from name to text, to bytes, or to a function that returns either."""

    name: str
    statuses: str  # of all deliveries at the end, in any order
    rows: list  # what `query` returns at the end, in any order
    settings: str = ""
    schema: str = "CREATE TABLE t (k int, v text)"
    query: str = "SELECT k, v FROM t"
    prepare: Callable = lambda site: None  # runs before anything is loaded
    earlier: dict = field(default_factory=dict)  # files that are handled undisturbed
    mend: str = ""  # SQL that runs after them
    files: dict = field(default_factory=dict)  # files for the run that is interrupted
    command: str = ""  # or a command that is, which gets the last earlier file's id
    across: bool = False  # the archive is on another filesystem
    in_parts: bool = False  # some of a file's rows may show before the rest
    sample: int = 5  # how many points are drawn for the slice, besides those around COMMIT


def csv(*lines):
    return "".join(f"{line}\n" for line in ("k,v", *lines))


FILE_ID = 'columns = ({ name = "file_id"; meta = "file_id"; });'
WITH_FILE_ID = "CREATE TABLE t (k int, v text, file_id bigint)"
GOOD, GOOD_ROWS = csv("1,a", "2,b"), [(1, "a"), (2, "b")]
BLEMISHED = csv("1,a", "one,x", "2,b")
BAD = csv("3,c", "one,x", "two,x")
CHANGES = csv("2,c", "3,d", "3,e")

LOADED = Scenario("loaded", "loaded", GOOD_ROWS, files={"a.csv": GOOD})
DUPLICATE = Scenario("duplicate", "loaded duplicate", GOOD_ROWS,
                     earlier={"a.csv": GOOD}, files={"b.csv": GOOD})
FAILED = Scenario("failed", "failed", [], files={"a.csv": BAD})
REJECTS = Scenario("rejects", "loaded", GOOD_ROWS, "max_rejects = 1;", files={"a.csv": BLEMISHED},
                   sample=30)
MIXED_BATCH = Scenario("mixed-batch", "loaded duplicate failed loaded", [*GOOD_ROWS, (9, "z")],
                       "max_rejects = 1;", files={"a.csv": csv("9,z"), "b.csv": csv("9,z"),
                                                  "c.csv": BAD, "d.csv": BLEMISHED})
RETRY = Scenario("retry", "loaded", GOOD_ROWS, "max_rejects = 1;",
                 "CREATE TABLE t (k int CONSTRAINT small CHECK (k < 2), v text)",
                 earlier={"a.csv": BLEMISHED}, mend="ALTER TABLE t DROP CONSTRAINT small",
                 command="retry")

TABLES = Scenario(
    "tables", "loaded", [(1, "a"), (2, "b")],
    'match = "*.json"; max_rejects = 2; '
    'tables = ({ table = "t"; records = "t"; }, { table = "u"; records = "u"; });',
    "CREATE TABLE t (k int, v text); CREATE TABLE u (LIKE t)", "TABLE t UNION ALL TABLE u",
    sample=15,
    files={"a.json": '{"t": [{"k": 1, "v": "a"}, {"k": "x"}], '
                     '"u": [{"k": 2, "v": "b"}, {"k": "y"}]}'})


def changes(mode, rows):
    return Scenario(mode, "loaded loaded", rows, f'mode = "{mode}";',
                    "CREATE TABLE t (k int PRIMARY KEY, v text)",
                    earlier={"a.csv": GOOD}, files={"b.csv": CHANGES})


SCENARIOS = [
    LOADED, DUPLICATE, FAILED, REJECTS, MIXED_BATCH, RETRY,
    *(replace(scenario, name=f"{scenario.name}-across", across=True, sample=5)
      for scenario in (LOADED, DUPLICATE, FAILED, REJECTS, MIXED_BATCH, RETRY)),
    replace(LOADED, name="long-name", files={f"{0:0240}.csv": GOOD}),
    replace(LOADED, name="marked", settings='done_file = ".sha256";',
            files={"a.csv": GOOD, "a.csv.sha256": hashlib.sha256(GOOD.encode()).hexdigest()}),
    Scenario("batch", "loaded " * 8, [(k, "a") for k in range(8)],
             files={f"{k}.csv": csv(f"{k},a") for k in range(8)}),
    Scenario("conflict", "loaded conflict", GOOD_ROWS,
             earlier={"a.csv": GOOD}, files={"a.csv": CHANGES}),
    Scenario("grown", "loaded loaded", [*GOOD_ROWS, (3, "c")],
             earlier={"a.csv": GOOD}, files={"a.csv": GOOD + "3,c\n"}),
    Scenario("refused-row", "loaded", GOOD_ROWS, "max_rejects = 1;",
             "CREATE TABLE t (k int CHECK (k < 9), v text)",
             files={"a.csv": csv("1,a", "9,z", "2,b")}),
    changes("unique", [*GOOD_ROWS, (3, "d")]),
    changes("upsert", [(1, "a"), (2, "c"), (3, "e")]),
    Scenario("replace", "loaded loaded", [(2, "c"), (3, "d"), (3, "e")], 'mode = "replace";',
             earlier={"a.csv": GOOD}, files={"b.csv": CHANGES}),
    Scenario("replace-by", "loaded loaded", [(1, "a"), (2, "c"), (3, "d"), (3, "e")],
             'mode = "replace"; replace_by = ["k"];',
             earlier={"a.csv": GOOD}, files={"b.csv": CHANGES}),
    Scenario("replace-referenced", "loaded loaded", [(2, "c"), (3, "d"), (2, "child")],
             'mode = "replace"; after_sql = "INSERT INTO child SELECT k FROM t WHERE v < \'c\'";',
             "CREATE TABLE t (k int PRIMARY KEY, v text);"
             "CREATE TABLE child (k int REFERENCES t ON DELETE CASCADE)",
             "TABLE t UNION ALL SELECT k, 'child' FROM child",
             earlier={"a.csv": GOOD}, files={"b.csv": csv("2,c", "3,d")}),
    Scenario("delete-when", "loaded loaded", [(1, "a"), (3, "d")],
             """mode = "upsert"; key = ["k"]; where = "v <> 'e'"; delete_when = "v = 'c'";""",
             earlier={"a.csv": GOOD}, files={"b.csv": CHANGES}),
    Scenario("resend", "loaded replaced loaded", [(9, "z"), (2, "c"), (3, "d"), (3, "e")],
             f'resend = "replace"; {FILE_ID}', WITH_FILE_ID,
             earlier={"z.csv": csv("9,z"), "a.csv": GOOD}, files={"a.csv": CHANGES}),
    replace(REJECTS, name="encrypted", settings=f"max_rejects = 1; {gnupg.DECRYPT} {gnupg.VERIFY}",
            prepare=gnupg.install_keys, sample=8,
            files={"a.csv.gpg": lambda: gnupg.encrypt(BLEMISHED, signer="bank")}),
    replace(REJECTS, name="workbook", settings='max_rejects = 1; match = "*.xlsx";', sample=5,
            files={"a.xlsx": workbook([["k", "v"], [1, "a"], ["one", "x"], [2, "b"]])}),
    replace(REJECTS, name="converted", settings='max_rejects = 1; convert = ["tr", "#", ","];',
            sample=5, files={"a.csv": BLEMISHED.replace(",", "#")}),
    Scenario("hold", "failed loaded loaded", [(1, "a"), (2, "c"), (3, "e")],
             'mode = "upsert"; hold_on_failure = true;',
             "CREATE TABLE t (k int PRIMARY KEY, v text)",
             earlier={"b.csv": BAD}, files={"a.csv": CHANGES, "b.csv": GOOD}),
    TABLES,
    replace(TABLES, name="tables-retry", earlier=TABLES.files, files={}, command="retry", sample=8,
            schema=TABLES.schema + "; ALTER TABLE u ADD CONSTRAINT small CHECK (k < 2)",
            mend="ALTER TABLE u DROP CONSTRAINT small"),
    Scenario("added-column", "loaded", GOOD_ROWS, 'extra_columns = "add";',
             "CREATE TABLE t (k int)", "SELECT k, to_jsonb(t) ->> 'v' FROM t",
             files={"a.csv": GOOD}),
    Scenario("parallel", "loaded", [(k, 10_000) for k in range(300)],
             "parallel = 3; max_rejects = 1;", query="SELECT k, length(v) FROM t", in_parts=True,
             files={"a.csv": csv(*(f"{k},{'v' * 10_000}" for k in range(300)), "one,x")}),
    Scenario("undo", "loaded undone", GOOD_ROWS, FILE_ID, WITH_FILE_ID,
             earlier={"a.csv": GOOD, "b.csv": CHANGES}, command="undo"),
]
