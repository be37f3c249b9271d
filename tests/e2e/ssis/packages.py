"""Writes SSIS packages from short descriptions, in the format of 2014 and later or of 2008."""

import itertools
import re
from xml.sax.saxutils import escape, quoteattr

ids = itertools.count(1)


def tag(name_, *children, **attributes):
    listed = "".join(f" {key}={quoteattr(str(value))}" for key, value in attributes.items())
    return f"<{name_}{listed}>{''.join(children)}</{name_}>"


def properties(**values):
    return tag("properties", *(tag("property", escape(str(value)), name=name)
                               for name, value in values.items()))


def typed(column):
    """The attributes for "Name", "Name:i4", "Name:wstr:10" or "Name:numeric:9:2"."""
    name, *kind = column.split(":")
    kind = kind or ["wstr", 50]
    sizes = ["precision", "scale"] if kind[0] == "numeric" else ["length"]
    return {"name": name, "dataType": kind[0], **dict(zip(sizes, kind[1:]))}


def encoded(text):
    return "".join(f"_x{ord(character):04X}_" for character in text)


def expressions(values):
    return "".join(tag("DTS:PropertyExpression", escape(text), Name=name)
                   for name, text in (values or {}).items())


def flat_file(columns, name="File", delimiter=",", widths=None, by=None, row_end="\r\n",
              **settings):
    """A connection manager. `by` has the expressions that set its properties."""
    ends = [delimiter if not widths else ""] * (len(columns) - 1) + [row_end]
    listed = [tag("DTS:FlatFileColumn", ObjectName=typed(column)["name"],
                  ColumnDelimiter=encoded(end), ColumnWidth=width, MaximumWidth=50)
              for column, end, width in zip(columns, ends, widths or itertools.repeat(0))]
    settings = {"Format": "RaggedRight" if widths else "Delimited", "LocaleID": 1033,
                "ColumnNamesInFirstDataRow": True, "TextQualifier": encoded('"'), "CodePage": 65001,
                "ConnectionString": "C:\\In\\data.csv", **settings}
    return connection(name, tag("DTS:FlatFileColumns", *listed), by=by, **settings)


def connection(name, *children, by=None, **settings):
    data = tag("DTS:ObjectData", tag("DTS:ConnectionManager", *children, **settings))
    return tag("DTS:ConnectionManager", expressions(by), data, ObjectName=name, DTSID=name)


class Rows:
    """One output in a data flow. Each method adds a component after it, and returns its output."""

    def __init__(self, flow, output, lineage):
        self.flow, self.output, self.lineage = flow, output, lineage

    def expression(self, text):
        return re.sub(r"\[(\w+)]", lambda name: f"#{{{self.lineage[name[1]]}}}", text)

    def column(self, name, settings=None, **attributes):
        return tag("inputColumn", properties(**settings or {}), lineageId=self.lineage[name],
                   **attributes)

    def input(self, *children):
        return self.flow.input(self, *children)

    def add(self, kind, new=(), taken=(), name=None, on_error="FailComponent", **settings):
        """`new` has pairs of a column and its properties."""
        output, xml, lineage = self.flow.output(new, on_error=on_error)
        _, errors_xml, _ = self.flow.output(isErrorOut="true")
        self.flow.add(kind, name, [self.input(*taken)], [xml, errors_xml], **settings)
        return Rows(self.flow, output, {**self.lineage, **lineage})

    def derive(self, columns):
        return self.add("DerivedColumn", [(column, {"Expression": self.expression(text)})
                                          for column, text in columns.items()])

    def convert(self, columns, **options):
        return self.add("DataConvert", [
            (column, {"SourceInputColumnLineageID": self.expression(f"[{source}]")})
            for column, source in columns.items()], **options)

    def distinct(self, *key):
        taken = [self.column(name, {"NewSortKeyPosition": 1}) for name in key]
        return self.add("Sort", taken=taken, EliminateDuplicates="true")

    def fan_out(self, kind, outputs, taken=(), new=(), **settings):
        made = [self.flow.output(new if place == 0 else (), output, name=f"Case {place}")
                for place, output in enumerate(outputs)]
        self.flow.add(kind, None, [self.input(*taken)], [xml for _, xml, _ in made], **settings)
        return [Rows(self.flow, output, {**self.lineage, **lineage}) for output, _, lineage in made]

    def split(self, *conditions):
        """Returns an output for each condition, and then the default one."""
        cases = [{"Expression": self.expression(text), "EvaluationOrder": order}
                 for order, text in enumerate(conditions)]
        return self.fan_out("ConditionalSplit", [*cases, {"IsDefaultOut": "true"}],
                            [self.column(name) for name in
                             dict.fromkeys(re.findall(r"\[(\w+)]", " ".join(conditions)))])

    def lookup(self, query, join, copy=None, unmatched_fail=False):
        """Returns the outputs for rows with and without a match."""
        taken = [self.column(name, {"JoinToReferenceColumn": other})
                 for name, other in join.items()]
        new = [(column, {"CopyFromReferenceColumn": other})
               for column, other in (copy or {}).items()]
        return self.fan_out("Lookup", [{}, {}], taken, new, SqlCommand=query,
                            NoMatchBehavior=int(not unmatched_fail))

    def into(self, table, *columns):
        """Each column is filled from the one of its name, if there is one."""
        external = [{"refId": next(ids), **typed(column)} for column in columns]
        taken = [self.column(column["name"], externalMetadataColumnId=column["refId"])
                 for column in external if column["name"] in self.lineage]
        listed = tag("externalMetadataColumns",
                     *(tag("externalMetadataColumn", **column) for column in external))
        self.flow.add("OLEDBDestination", table, [self.input(*taken, listed)], [], OpenRowset=table)
        return self.flow


class Flow:
    def __init__(self, name="Load"):
        self.name, self.components, self.paths = name, [], []

    def add(self, kind, name, inputs, outputs, *more, **settings):
        self.components.append(tag(
            "component", properties(**settings), tag("inputs", *inputs), tag("outputs", *outputs),
            *more, componentClassID=f"Microsoft.{kind}", name=name or kind))

    def input(self, rows, *children):
        number = next(ids)
        self.paths.append(tag("path", startId=rows.output, endId=number))
        return tag("input", *children, refId=number)

    def output(self, columns=(), settings=None, on_error="FailComponent", **attributes):
        lineage = {typed(column)["name"]: next(ids) for column, _ in columns}
        listed = [tag("outputColumn", properties(**values), **typed(column),
                      lineageId=lineage[typed(column)["name"]], errorRowDisposition=on_error,
                      truncationRowDisposition=on_error) for column, values in columns]
        number = next(ids)
        return number, tag("output", properties(**settings or {}), tag("outputColumns", *listed),
                           refId=number, **attributes), lineage

    def read(self, columns, manager="File", kind="FlatFileSource", on_error="FailComponent",
             **settings):
        """With on_error="RedirectRow", `errors` is then the error output."""
        output, xml, lineage = self.output([(column, {}) for column in columns], on_error=on_error)
        errors, errors_xml, _ = self.output(isErrorOut="true")
        use = tag("connections", tag("connection", connectionManagerID=manager,
                                     connectionManagerRefId=manager))
        self.add(kind, "Source", [], [xml, errors_xml], use, **settings)
        self.errors = Rows(self, errors, {})
        return Rows(self, output, lineage)

    def union(self, branches, *columns):
        output, xml, lineage = self.output([(column, {}) for column in columns])
        inputs = [rows.input(*(rows.column(name, {"OutputColumnLineageID": f"#{{{number}}}"})
                               for name, number in lineage.items() if name in rows.lineage))
                  for rows in branches]
        self.add("UnionAll", None, inputs, [xml])
        return Rows(self, output, lineage)

    def task(self, **attributes):
        pipeline = tag("pipeline", tag("components", *self.components), tag("paths", *self.paths))
        return task("Microsoft.Pipeline", self.name, pipeline, **attributes)


def task(kind, name, data="", *children, **attributes):
    return tag("DTS:Executable", *children, tag("DTS:ObjectData", data), DTSID=name,
               ObjectName=name, ExecutableType=kind, **attributes)


def sql_task(script, *bindings, name="SQL"):
    return task("Microsoft.ExecuteSQLTask", name,
                tag("SqlTaskData", *bindings, SqlStatementSource=script))


def file_task(name, operation, destination=""):
    """`destination` is a variable."""
    return task("Microsoft.FileSystemTask", name, tag(
        "FileSystemData", TaskOperationType=operation, TaskDestinationPath=destination,
        TaskIsDestinationVariable=True))


def in_order(*tasks, conditions=None, on_failure=()):
    """The tasks of a container, listed backwards so that only their constraints order them.
    `conditions` has the expressions under which some of them run, by name. The tasks
    `on_failure` follow the first one if it fails."""
    names, others = ([re.search(r'ObjectName="([^"]*)"', each)[1] for each in group]
                     for group in [tasks, on_failure])
    constraints = [tag("DTS:PrecedenceConstraint", From=first, To=second,
                       **({"EvalOp": 3, "Expression": conditions[second]}
                          if second in (conditions or {}) else {}))
                   for first, second in zip(names, names[1:])]
    constraints += [tag("DTS:PrecedenceConstraint", From=first, To=second,
                        Value=int(first == names[0]))
                    for first, second in zip([names[0], *others], others)]
    return (tag("DTS:Executables", *reversed(tasks), *on_failure)
            + tag("DTS:PrecedenceConstraints", *constraints))


def for_each_file(pattern, tasks, variable_name="User::Path"):
    settings = [tag("FEFEProperty", **{name: value}) for name, value in {
        "Folder": "C:\\In", "FileSpec": pattern, "FileNameRetrievalType": 0, "Recurse": 1}.items()]
    mapping = tag("DTS:ForEachVariableMappings",
                  tag("DTS:ForEachVariableMapping", VariableName=variable_name))
    return task("STOCK:FOREACHLOOP", "Each file", "", tag("DTS:ForEachEnumerator", *settings),
                tasks, mapping)


def variable(name, value="", kind=8, **attributes):
    return tag("DTS:Variable", tag("DTS:VariableValue", escape(str(value)), DataType=kind),
               ObjectName=name, **attributes)


def package(connections, tasks, variables=()):
    return tag("DTS:Executable", tag("DTS:Property", "8", Name="PackageFormatVersion"),
               tag("DTS:ConnectionManagers", *connections), tag("DTS:Variables", *variables), tasks,
               **{"xmlns:DTS": "www.microsoft.com/SqlServer/Dts", "ObjectName": "Package"})


def as_2008(xml):
    """The same package with properties for attributes, no lists, GUIDs and plain ids."""
    def with_properties(start):
        pairs = re.findall(r"""(\w+)=(?:"([^"]*)"|'([^']*)')""", start[2])
        return f"<{start[1]}>" + "".join(
            tag("DTS:Property", {"True": "-1"}.get(a or b, a or b), Name=name)
            for name, a, b in pairs)

    xml = re.sub(r'<DTS:PrecedenceConstraint From="([^"]*)" To="([^"]*)">',
                 r'<DTS:PrecedenceConstraint><DTS:Executable IDREF="\1" IsFrom="-1"/>'
                 r'<DTS:Executable IDREF="\2" IsFrom="0"/>', xml)
    xml = re.sub(r"<(DTS:(?:Executable|ConnectionManager|FlatFileColumn|Variable)) ([^>]*[^/>])>",
                 with_properties, xml)
    xml = re.sub(r"</?DTS:\w+s>", "", xml).replace(" refId=", " id=")
    for name, guid in [("FlatFileSource", "5ACD952A"), ("DerivedColumn", "2932025B"),
                       ("OLEDBDestination", "5A0B62E8")]:
        xml = xml.replace(f"Microsoft.{name}", f"{{{guid}-0000}}")
    return re.sub(r"#\{(\d+)}", r"#\1", xml).replace("Microsoft.Pipeline", "SSIS.Pipeline.2")
