"""`pgchute import`: what it prints loads the rows that the package would."""

import re
import subprocess

import pytest

from harness import BINARY
from harness.workbook import workbook
from packages import (Flow, Rows, as_2008, connection, file_task, flat_file, for_each_file,
                      in_order, package, sql_task, tag, task, variable)

COLUMNS = ["ID", "Name", "Amount"]
SALES = ["ID:i4", "Name", "Amount:numeric:9:2"]
FILE = flat_file(COLUMNS)
DATA = "id,name,amount\n1,Ann,12.50\n2,,7\n3, NULL ,100\n"


def run_import(*arguments):
    return subprocess.run([BINARY, "import", *arguments], capture_output=True, text=True)


def install(site, xml, status=0):
    """Imports a package, creates its tables and configures its feed. Returns the run for that."""
    path = site.root / "Package.dtsx"
    path.write_text(xml, encoding="utf-8")
    site.sql(run_import("--sql", path).stdout)
    result = run_import("--conf", "--folder", site.folder, path)
    print(result.stdout)
    assert result.returncode == status, result.stderr
    site.config.write_text(
        f'database = "{site.conninfo}"; defaults = {{ settle = "0s"; }};\n{result.stdout}')
    return result


def plain_flow(table="[dbo].[Sales]"):
    return Flow().read(COLUMNS).into(table, *SALES).task()


@pytest.mark.parametrize("written", [str, as_2008])
def test_fields_load_by_position_and_as_they_are_written(site, written):
    flow = Flow().read(COLUMNS).derive({"Label": 'UPPER([Name]) + "!"'}).into(
        "[Shop].[stage].[OrderLines]", *SALES, "Label", "End:dbDate")
    install(site, written(package([FILE], in_order(
        sql_task("TRUNCATE TABLE stage.orderlines\nGO"), flow.task()))))
    site.load("a,b,c\n9,gone,1\n")
    assert site.load(DATA).status == "loaded"
    assert site.psql('SELECT id, name, amount, label, "end" FROM stage.order_lines') == (
        "1|Ann|12.50|ANN!|\n2||7.00|!|\n3| NULL |100.00| NULL !|")
    assert site.value("SELECT count(name) FROM stage.order_lines") == 3


def test_the_connection_says_how_the_file_is_written(site):
    columns = ["Day", "Town", "Price"]
    manager = flat_file(columns, delimiter=";", LocaleID=1031, CodePage=1252, HeaderRowsToSkip=1,
                        TextQualifier="_x003C_none_x003E_", ConnectionString="D:\\prices.DAT")
    flow = Flow().read(columns, RetainNulls="true").convert({"Cut:numeric:9:1": "Price"}).into(
        "t", "Day:dbDate", "Town", "Cut:numeric:9:2")
    install(site, package([manager], in_order(flow.task())))
    site.load('Preise\nTag;Ort;Preis\n01.02.2024;"Köln";1,299\n02.02.2024;;\n'.encode("cp1252"),
              "a.dat")
    assert site.psql("SELECT *, town IS NULL FROM t") == '2024-02-01|"Köln"|1.20|f\n2024-02-02|||t'


@pytest.mark.parametrize("stored, expected", [
    (["ID", "Amount"], [("1", "a,b"), ("2", None)]), (["ID", "Name"], [("1", "Ann"), ("2", "Bo")])])
def test_the_last_column_takes_the_rest_of_a_row_and_a_short_row_is_filled(site, stored, expected):
    flow = Flow().read(COLUMNS, RetainNulls="true").into("t", *stored)
    install(site, package([FILE], in_order(flow.task())))
    site.load("id,name,amount\n1,Ann,a,b\n2,Bo\n")
    assert site.rows() == expected


def test_ragged_right_columns_have_their_widths(site):
    columns = ["ID:i4", "Name"]
    manager = flat_file(columns, widths=[3, 0], ColumnNamesInFirstDataRow=False)
    install(site, package([manager], in_order(Flow().read(columns).into("t", *columns).task())))
    site.load("001Ann\n   Bo\n")
    assert site.rows() == [(0, "Bo"), (1, "Ann")]


@pytest.mark.parametrize("columns, widths, data", [
    (["ID:i4", "Name"], [3, 4], "001Ann 022Zoë "),
    (["ID:i4", "Name", "Row delimiter column"], [3, 4, 2], "001Ann \r\n022Zoë \r\n"),
    (["ID:i4", "Name", "Rest"], [3, 4, 3], "001Ann x\r\n022Zoë y\r\n"),
])
@pytest.mark.parametrize("has_header", [False, True])
def test_fixed_width_records_may_have_a_line_end_or_none(site, columns, widths, data, has_header):
    manager = flat_file(columns, widths=widths, row_end="", Format="FixedWidth", CodePage=1252,
                        ColumnNamesInFirstDataRow=has_header)
    install(site, package([manager], in_order(Flow().read(columns).into("t", *columns[:2]).task())))
    header = "ID Name" + data[7:len(data) // 2] if has_header else ""
    assert site.load((header + data).encode("cp1252")).reason is None
    assert site.rows() == [(1, "Ann "), (22, "Zoë ")]


def test_a_project_has_the_connection_and_a_parameter(site):
    (site.root / "Shared.conmgr").write_text(flat_file(COLUMNS, "Shared"))
    (site.root / "Project.params").write_text(tag("SSIS:Parameters", tag(
        "SSIS:Parameter", tag("SSIS:Properties", tag("SSIS:Property", "2", Name="Value"),
                              tag("SSIS:Property", "9", Name="DataType")), Name="Rate")))
    flow = Flow().read(COLUMNS, "Project.ConnectionManagers[Shared]").derive(
        {"Due:i4": "(DT_I4)[ID] * @[$Project::Rate]"}).into("t", "Due:i4")
    install(site, package([], in_order(flow.task())))
    site.load(DATA)
    assert site.rows() == [(2,), (4,), (6,)]


EXPRESSIONS = [
    ('[Empty] == ""', "bool", True),
    ('[Number] < "9"', "bool", True),
    ("(DT_I4)[Number] < 9", "bool", False),
    ("7 / 2 + 7 % 4 * -2 - (1 - 2)", "i4", -2),
    ("!(1 < 2) || 2 >= 2 && 0x10 != 16", "bool", False),
    ("(5 & 3 | 8) ^ 1", "i4", 8),
    ('NULL(DT_I4) > 1 ? "a" : "b"', "wstr", None),
    ('[Word] + NULL(DT_WSTR, 5)', "wstr", None),
    ('FALSE ? 1 : TRUE ? 2 : 3', "i4", 2),
    (r'"it' "'" r's \"\x00e9\"\t\\"', "wstr", 'it\'s "é"\t\\'),
    ('REPLACENULL(NULL(DT_WSTR, 1), "x") + (ISNULL([Word]) ? "y" : "n")', "wstr", "xn"),
    ('SUBSTRING([Word], 2, 3) + LEFT([Word], 1) + RIGHT("00" + [Number], 3)', "wstr", ",,ba010"),
    ('TRIM("  a ") + REVERSE("ab") + REPLICATE("-", 2) + LOWER("X")', "wstr", "aba--x"),
    ('FINDSTRING([Word], ",", 1) * 100 + FINDSTRING([Word], ",", 2) * 10'
     ' + FINDSTRING([Word], ",", 3)', "i4", 230),
    ('TOKEN([Word], ",;", 2) + TOKEN([Word], ",;", 3) + TOKEN([Word], ",", 9)', "wstr", "bc"),
    ('TOKENCOUNT([Word], ";,") + len([Word])', "i4", 9),
    ("(DT_WSTR, 9)(DT_NUMERIC, 5, 1)1.99 + (DT_STR, 5, 1252)(DT_I4)TRUE", "wstr", "1.9-1"),
    ("(DT_I4)2.6 + ROUND(1.25, 1) * 10 + ABS(-1) + POWER(2, 3)", "i4", 25),
    ("YEAR((DT_DBDATE)[Day]) * 100 + MONTH((DT_DATE)[Day]) + DAY(GETDATE()) * 0", "i4", 202312),
    ('(DT_WSTR, 20)(DT_DBDATE)DATEADD("mm", 2, (DT_DATE)[Day])', "wstr", "2024-02-29"),
    ('DATEDIFF("yyyy", (DT_DATE)[Day], (DT_DATE)"2024-01-01")', "i4", 1),
    ('DATEDIFF("wk", (DT_DATE)"2023-12-30", (DT_DATE)[Day])', "i4", 1),
    ('DATEDIFF("Hour", (DT_DATE)"2023-12-30 23:59", (DT_DATE)[Day])', "i4", 1),
    ('DATEPART("dw", (DT_DATE)[Day]) * 100 + DATEPART("wk", (DT_DATE)[Day])', "i4", 153),
    ("@[User::Greeting] + (DT_WSTR, 9)@Count", "wstr", "Hello 33"),
]


def test_expressions_mean_what_they_do_in_ssis(site):
    columns = ["Empty", "Number", "Word", "Day"]
    derived = {f"C{n}:{kind}": text for n, (text, kind, _) in enumerate(EXPRESSIONS)}
    flow = Flow().read(columns).derive(derived).into("t", *derived)
    variables = [variable("Count", 3, 3), variable(
        "Greeting", EvaluateAsExpression=True, Expression='"Hello " + (DT_WSTR, 2)@[User::Count]')]
    install(site, package([flat_file(columns)], in_order(flow.task()), variables))
    assert site.load('a,b,c,d\n,10,"a,,b;c",12/31/2023\n').reason is None
    assert dict(zip(derived.values(), site.rows()[0])) == {
        text: value for text, _, value in EXPRESSIONS}


def test_a_split_sends_each_row_to_the_first_output_that_fits(site):
    flow = Flow()
    rows = flow.read(COLUMNS).convert({"Sum:cy": "Amount"})
    large, nameless, _, rest = rows.split("[Sum] > 50", '[Name] == ""', "[Sum] > 10000")
    large.into("large", "ID:i4")
    for copy, table in zip(nameless.fan_out("Multicast", [{}, {}]), ["one", "two"]):
        copy.into(table, "ID:i4")
    rest.into("rest", "ID:i4")
    emptying = sql_task("DELETE large; DELETE FROM rest")
    install(site, package([FILE], in_order(emptying, flow.task())))

    site.load(DATA + "4,,60\n")
    tables = ["large", "one", "two", "rest"]
    assert [site.rows(table) for table in tables] == [[(3,), (4,)], [(2,)], [(2,)], [(1,)]]
    site.load("id,name,amount\n5,Cy,1\n")
    assert [site.rows(table) for table in tables] == [[], [(2,)], [(2,)], [(5,)]]
    assert "2 fields" in site.load("id,name,amount\n6,Di\n").reason
    assert "is NULL" in site.load("id,name,amount\n6,Di,\n").reason


def test_a_split_on_one_stored_number_reads_as_it_was_written(site):
    flow = Flow()
    rows = flow.read(["ID", "Name", "Text"]).convert({"Amount:numeric:9:2": "Text"})
    for table, output in zip("ab", rows.split("[Amount] > 50", "[Amount] >= 10 && [Amount] < 20")):
        output.into(table, *SALES)
    result = install(site, package([flat_file(["ID", "Name", "Text"])], in_order(flow.task())))
    assert 'where = "NOT (amount > 50) AND amount >= 10 AND amount < 20"' in result.stdout
    assert 'name = "data";' in result.stdout and "fields" not in result.stdout
    site.load(DATA + "4,Di,50.009\n")
    assert [[row[0] for row in site.rows(table)] for table in "ab"] == [[3], [1]]


def test_words_that_the_package_tests_for_are_never_converted(site):
    rows, _ = Flow().read(COLUMNS).split('UPPER([ID]) != "TOTAL"')
    flow = rows.derive({"Sum:i4": '[Amount] == "n/a" ? NULL(DT_I4) : (DT_I4)[Amount]'}).into(
        "t", "ID:i4", "Sum:i4")
    install(site, package([FILE], in_order(flow.task())))
    assert site.load("id,name,amount\n1,Ann,120\n2,Bo,n/a\n3,Cy,75\nTotal,,195\n").reason is None
    assert site.rows() == [(1, 120), (2, None), (3, 75)]


def test_a_union_brings_branches_back_to_one_table(site):
    flow = Flow()
    named, nameless = flow.read(COLUMNS).split('[Name] != ""')
    flow.union([named, nameless.derive({"Name": '"?"', "Note": '"filled"'})], "ID", "Name",
               "Note").into("t", "ID:i4", "Name", "Note")
    install(site, package([FILE], in_order(sql_task("truncate table t"), flow.task())))
    site.load("id,name,amount\n9,Old,1\n")
    site.load(DATA)
    assert site.rows() == [(1, "Ann", None), (2, "?", "filled"), (3, " NULL ", None)]


def test_a_sort_that_removes_duplicates_keeps_one_row_of_each_key(site):
    flow = Flow().read(COLUMNS).distinct("Name").into("t", *SALES)
    install(site, package([FILE], in_order(flow.task())))
    site.load(DATA + "4,Ann,1\n5,,1\n")
    assert [row[0] for row in site.rows()] == [1, 2, 3]


def test_a_key_may_be_narrowed_and_then_get_a_prefix(site):
    flow = Flow().read(COLUMNS).distinct("ID", "Name").distinct("ID").derive(
        {"ID": '"A-" + [ID]'}).into("t", "ID", "Name")
    install(site, package([FILE], in_order(flow.task())))
    site.load("id,name,amount\n1,Ann,1\n1,Bo,1\n2,Ann,1\n")
    assert site.rows() == [("A-1", "Ann"), ("A-2", "Ann")]


def test_a_table_that_the_package_creates_keeps_its_identity_and_defaults(site):
    script = """IF OBJECT_ID('t') IS NOT NULL DROP TABLE t
        GO
        CREATE TABLE [dbo].[t] ([No] [numeric](9, 0) IDENTITY(10, 5) NOT NULL, Name varchar(50),
            Live [bit] CONSTRAINT d DEFAULT ((1)), Note nvarchar(9) DEFAULT N'it''s', Step int,
            CONSTRAINT k PRIMARY KEY CLUSTERED ([No] ASC) WITH (IGNORE_DUP_KEY = OFF)) ON [PRIMARY]
        ALTER TABLE t ADD Seen datetime DEFAULT (getdate());
        ALTER TABLE t ADD CONSTRAINT e DEFAULT -1 FOR Step
        CREATE UNIQUE INDEX i ON t (Name)"""
    flow = Flow().read(COLUMNS).into("t", "No:numeric:9:0", "Name", "Live:bool", "Note", "Step:i4",
                                     "Seen:dbTimeStamp")
    install(site, package([FILE], in_order(sql_task(script), flow.task())))
    site.load("id,name,amount\n1,Ann,1\n2,Bo,1\n")
    assert site.psql("SELECT no, name, live, note, step, seen > now() - interval '1h' FROM t") == (
        "10|Ann|t|it's|-1|t\n15|Bo|t|it's|-1|t")


@pytest.mark.parametrize("unmatched_fail", [False, True])
def test_a_lookup_takes_values_from_a_plain_query(site, unmatched_fail):
    site.sql("CREATE TABLE people (name text, person_id int, state text, value text);"
             "INSERT INTO people VALUES ('Ann', 7, 'on'), ('Bo', 8, 'off')")
    query = "SELECT p.[Name] AS Who, PersonID FROM dbo.People p WHERE [State] IN (N'on', 'new')"
    matched, _ = Flow().read(COLUMNS).lookup(query, {"Name": "Who"}, {"Person:i4": "PersonID"},
                                             unmatched_fail)
    install(site, package([FILE], in_order(matched.into("t", "ID:i4", "Person:i4").task())))
    status = site.load("id,name,amount\n1,Ann,1\n2,Bo,1\n")
    if unmatched_fail:
        assert "line 3" in status.reason and "people has no row for Bo" in status.reason
    else:
        assert site.rows() == [(1, 7)]


def test_a_lookup_that_treats_misses_as_errors_sends_none_to_their_output(site):
    site.sql("CREATE TABLE people AS SELECT 'Ann' AS name")
    flow = Flow()
    outputs = flow.read(COLUMNS).lookup("SELECT * FROM people", {"Name": "Name"}, None, True)
    flow.union(outputs, "ID").into("t", "ID:i4")
    result = install(site, package([FILE], in_order(flow.task())))
    assert 'none reaches "UnionAll"' in result.stderr and "tables" not in result.stdout
    assert "people has no row for Bo" in site.load("id,name,amount\n1,Ann,1\n2,Bo,1\n").reason


def test_a_lookup_that_passes_only_new_rows_is_unique(site):
    _, new = Flow().read(SALES).lookup("select * from [dbo].[Sales]", {"ID": "ID"})
    result = install(site, package([FILE], in_order(new.into("[dbo].[Sales]", *SALES).task())))
    assert 'mode = "unique"' in result.stdout
    site.load(DATA)
    assert site.load(DATA + "4,Di,1\n").rows_loaded == 1


def test_redirected_rows_are_rejected_also_for_a_source_width(site):
    flow = Flow()
    columns = ["ID:i4", "Name:wstr:3", "Amount:i4"]
    flow.read(columns, on_error="RedirectRow").into("t", "ID:i4", "Name")
    flow.errors.into("errors", "ErrorCode:i4")
    install(site, package([FILE], in_order(flow.task())))
    status = site.load("id,name,amount\n1,Ann,1\nx,Bo,1\n3,Cyril,1\n4,Di,y\n")
    assert (site.rows(), status.rows_rejected) == ([(1, "Ann")], 3)


def test_an_empty_string_does_not_convert_and_an_error_output_need_not_be_joined(site):
    flow = Flow().read(COLUMNS).convert({"Sum:i4": "Amount"}, on_error="RedirectRow").into(
        "t", "ID:i4", "Sum:i4")
    install(site, package([FILE], in_order(flow.task())))
    status = site.load("id,name,amount\n1,Ann,5\n2,Bo,\n3,Cy,x\n")
    assert (site.rows(), status.rows_rejected) == ([(1, 5)], 2)


def test_a_loop_loads_copies_and_known_names_and_has_the_archive_folders(site):
    tasks = in_order(plain_flow("t"), file_task("Keep", "RenameFile", "User::Kept"), on_failure=[
        file_task("Make", "CreateDirectory"), file_task("Copy", "CopyFile", "User::Bad")])
    variables = [variable("Path"), variable("Bad", "C:\\In\\Bad Files"), variable(
        "Kept", EvaluateAsExpression=True,
        Expression=r'"C:\\Archive" + "\\sales_" + (DT_WSTR, 4)YEAR(GETDATE())')]
    install(site, package([flat_file(COLUMNS, by={"ConnectionString": "@[User::Path]"})],
                          in_order(for_each_file("*.csv", tasks)), variables))
    deliveries = [("a.csv", "1"), ("b.csv", "1"), ("a.csv", "2"), ("a.csv", "2"), ("c.csv", "x")]
    assert [site.load(f"id,name,amount\n{number},Ann,1\n", name).status
            for name, number in deliveries] == [*["loaded"] * 3, "duplicate", "failed"]
    assert len(list((site.folder / "archive").rglob("*.csv"))) == 3
    assert len(list((site.folder / "bad_files").rglob("c.csv"))) == 1


def test_a_loop_loads_every_file_that_it_would_find(site):
    flow = Flow().read(COLUMNS).derive(
        {"File": r'RIGHT(@[User::Path], FINDSTRING(REVERSE(@[User::Path]), "\\", 1) - 1)',
         "Path:wstr:200": "@[User::Path]"}).into("t", "File", "Path:wstr:200")
    seen = sql_task("SELECT count(*) FROM FileLog WHERE Name = ?",
                    tag("ParameterBinding", DtsVariableName="User::Path",
                        ParameterDirection="Input"),
                    tag("ResultBinding", DtsVariableName="User::Seen"), name="Seen?")
    tasks = in_order(seen, flow.task(), sql_task("INSERT INTO FileLog VALUES (?)", name="Log"),
                     file_task("Archive", "MoveFile"),
                     task("Microsoft.SendMailTask", "Tell"), conditions={"Load": "@Seen == 0"})
    result = install(site, package(
        [flat_file(COLUMNS, by={"ConnectionString": "@[User::Path]"})],
        in_order(sql_task("TRUNCATE TABLE t"), for_each_file("Sales*.txt", tasks)),
        [variable("Path"), variable("Seen", 0, 3)]))
    assert "once for all files" in result.stderr
    assert all(f'# "{name}": ' in result.stdout for name in ["Seen?", "Log", "Archive", "Tell"])

    for name in ["sales1.txt", "north/SALES2.TXT", "other.txt"]:
        site.drop(name, "id,name,amount\n1,Ann,1\n")
    site.run_once()
    assert [path for _, path in site.rows()] == [
        str(site.incoming / name) for name, _ in site.rows()]
    assert len(site.rows()) == 2


def obstructed_flow(kind, **settings):
    return Flow().read(COLUMNS).add(kind, name="Culprit", **settings).into("t", *SALES).task()


@pytest.mark.parametrize("tasks", [
    in_order(obstructed_flow("ManagedComponentHost", UserComponentTypeName="ScriptComponentHost")),
    in_order(obstructed_flow("Aggregate")),
    in_order(obstructed_flow("Lookup", SqlCommand="SELECT * FROM a JOIN b ON a.x = b.x")),
    in_order(obstructed_flow("DerivedColumn", new=[("Name", {"Expression": "SOUNDEX(1)"})])),
    in_order(task("Microsoft.ScriptTask", "Culprit"), plain_flow("t")),
    in_order(plain_flow("t"), sql_task("UPDATE a SET x = 1 FROM dbo.t a", name="Culprit")),
    in_order(sql_task("DELETE FROM t WHERE id < 0", name="Culprit"), plain_flow("t")),
    in_order(plain_flow("t"), sql_task("EXEC dbo.Tidy", name="Culprit")),
    in_order(plain_flow("t"), sql_task("TRUNCATE TABLE t", name="Culprit")),
    in_order(sql_task("CREATE TABLE t (ID int, Amount AS ID * 2)", name="Culprit"),
             plain_flow("t")),
    in_order(sql_task("CREATE UNIQUE INDEX i ON t (ID) WITH (IGNORE_DUP_KEY = ON)", name="Culprit"),
             plain_flow("t")),
    in_order(sql_task("SELECT 1"), Flow("Culprit").read(COLUMNS).into("t", *SALES).task(),
             conditions={"Culprit": "@[User::Go] == 1"}),
], ids=range(12))
def test_what_would_change_the_rows_stops_the_feed_until_it_is_dealt_with(site, tasks):
    result = install(site, package([FILE], tasks), status=1)
    assert '"Culprit"' in result.stderr and '# Not translated: Package: "Culprit"' in result.stdout
    site.drop("a.csv", DATA)
    paused = site.run_once()
    assert paused.returncode == 3 and "dealt with: Culprit" in paused.stderr
    site.config.write_text(re.sub(r".*Remove this line.*\n", "", site.config.read_text()))
    assert site.run_once().returncode == 0


def test_what_leaves_the_rows_alone_is_listed_but_stops_nothing(site):
    tasks = in_order(task("Microsoft.ScriptTask", "Off", Disabled=True), plain_flow(),
                     task("Microsoft.ScriptTask", "Report"), sql_task("UPDATE other SET x = 1"))
    result = install(site, package([FILE], tasks), status=1)
    assert re.findall(r'"(\w+)"', result.stderr) == ["Report", "SQL"]
    assert site.load(DATA).rows_loaded == 3


def test_a_sheet_is_read_by_its_headers(site):
    manager = connection("File", ConnectionString="Data Source=C:\\a.xlsx;Password=hunter2;HDR=YES")
    rows = Flow().read(["No#:r8", "Name"], kind="ExcelSource", OpenRowset="'My sales$'")
    flow = Rows(rows.flow, rows.output, {"ID": rows.lineage["No#"], "Name": rows.lineage["Name"]})
    result = install(site, package([manager], in_order(flow.into("t", "ID:i4", "Name").task())))
    assert "hunter2" not in result.stdout
    site.load(workbook({"Other": [["No.", "Name"], [9, "Zed"]],
                        "My sales": [["Name", "No."], ["Ann", 1]]}), "b.xlsx")
    assert site.rows() == [(1, "Ann")]


@pytest.mark.parametrize("opened, header, columns, expected", [
    ({"OpenRowset": "Sales$B3:C"}, "YES", ["ID", "Name"], [1, 2, 3]),
    ({"OpenRowset": "'Sales$B4:C5'"}, "NO", ["F1", "F2"], [1, 2]),
    ({"AccessMode": 2, "SqlCommand": "SELECT ID, [Name]\nFROM [Sales$B3:C4];"}, "YES",
     ["ID", "Name"], [1]),
])
def test_a_range_of_a_sheet_has_its_rows_and_columns(site, opened, header, columns, expected):
    manager = connection("File", ConnectionString=f"Data Source=C:\\a.xlsx;HDR={header}")
    rows = Flow().read(columns, kind="ExcelSource", **opened)
    flow = Rows(rows.flow, rows.output, dict(zip(["ID", "Name"], rows.lineage.values())))
    install(site, package([manager], in_order(flow.into("t", "ID:i4", "Name").task())))
    sheet = [["Report"], ["", "ID", "Name"], ["", "ID", "Name"],
             *(["x", number, "Ann"] for number in [1, 2, 3])]
    assert site.load(workbook({"Sales": sheet}), "b.xlsx").reason is None
    assert site.rows() == [(number, "Ann") for number in expected]


def test_no_password_and_no_control_character_is_printed(tmp_path):
    variables = [variable("Key", "hunter2", Sensitive=True), variable("Password", "hunter2"),
                 variable("Link", "Server=a;Pwd=hunter2")]
    derived = {name: f"@[User::{name}]" for name in ["Key", "Password", "Link"]}
    flow = Flow("Two\nlines\x9b").read(COLUMNS).derive(derived).into("t", *derived)
    (tmp_path / "a.dtsx").write_text(package(
        [FILE, connection("Server", ConnectionString="Password=hunter2")],
        in_order(flow.task(), sql_task("ALTER LOGIN a WITH PASSWORD = 'hunter2'")), variables))
    result = run_import(tmp_path / "a.dtsx")
    assert result.returncode == 1 and "may hold a password" in result.stderr
    assert not re.search("hunter2|\x9b|\nlines", result.stdout + result.stderr)


def test_many_packages_end_with_a_table_of_how_far_each_got(site):
    files = {"good": package([FILE], in_order(plain_flow())),
             "again": package([FILE], in_order(plain_flow())),
             "hard": package([FILE], in_order(obstructed_flow("Aggregate"))),
             "empty": package([], ""), "locked": "<EncryptedData/>", "other": "<a/>",
             "deep": "<a>" * 500, "broken": "PK"}
    for name, text in files.items():
        (site.root / name).write_text(text)
    result = run_import("--conf", "--folder", site.root, *(site.root / name for name in files))
    assert result.returncode == 1
    assert all(words in result.stderr for words in ["is encrypted", "no SSIS package", "200 deep"])
    assert [re.split(r"\d\s+|\s{2,}", line)[-1] for line in result.stderr.splitlines()[-8:]] == [
        "translated", "translated", "needs work before it loads", "no feed", *["not read"] * 4]
    assert re.findall(r'folder = ".*/(\w+)"', result.stdout) == ["sales", "sales_2", "t"]
