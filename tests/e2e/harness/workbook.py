"""Writes .xlsx files, well made or with a chosen oddity."""

import datetime
import io
import zipfile
from xml.sax.saxutils import escape, quoteattr

MAIN = "http://schemas.openxmlformats.org/spreadsheetml/2006/main"
LINKS = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
CONTENT = "application/vnd.openxmlformats-officedocument.spreadsheetml"
DAY_ZERO = datetime.datetime(1899, 12, 30)


class Cell:
    """A cell as its XML has it: `stored` is the value, and `inner` any other content."""

    def __init__(self, stored=None, shown=None, type=None, inner=""):
        self.stored, self.shown, self.type, self.inner = stored, shown, type, inner


class Sheet:
    """A row is a list of values and Cells, with None for a gap, or else a string of XML."""

    def __init__(self, rows, merged=(), state="visible", table=None):
        self.rows, self.merged, self.state, self.table = rows, merged, state, table


def links(*targets):
    listed = "".join(f'<Relationship Id="r{number}" Type="{LINKS}/{kind}" Target="{path}"/>'
                     for number, (kind, path) in enumerate(targets, 1))
    return ('<Relationships xmlns="http://schemas.openxmlformats.org/package/2006/relationships">'
            f"{listed}</Relationships>")


def column_name(index):
    return (column_name(index // 26 - 1) if index >= 26 else "") + chr(ord("A") + index % 26)


class Builder:
    """Gathers the strings and the number formats that the sheets share."""

    def __init__(self):
        self.strings, self.formats = {}, {0: 0}

    def as_cell(self, value):
        if isinstance(value, bool):
            return Cell(int(value), type="b")
        if isinstance(value, str):
            return Cell(self.strings.setdefault(value, len(self.strings)), type="s")
        if isinstance(value, datetime.datetime):
            return Cell(f"{(value - DAY_ZERO).total_seconds() / 86400:.17g}", 22)
        if isinstance(value, datetime.date):
            return Cell((value - DAY_ZERO.date()).days, 14)
        return value if isinstance(value, Cell) else Cell(f"{value:.17g}")

    def cell(self, value, reference):
        cell = self.as_cell(value)
        style = cell.shown and self.formats.setdefault(cell.shown, len(self.formats))
        attributes = (f' s="{style}"' if style else "") + (f' t="{cell.type}"' if cell.type else "")
        stored = "" if cell.stored is None else f"<v>{cell.stored}</v>"
        return f'<c r="{reference}"{attributes}>{cell.inner}{stored}</c>'

    def row(self, row, number):
        if isinstance(row, str):
            return row
        cells = "".join(self.cell(value, f"{column_name(index)}{number}")
                        for index, value in enumerate(row) if value is not None)
        return f'<row r="{number}">{cells}</row>'

    def sheet(self, sheet):
        rows = "".join(self.row(row, number) for number, row in enumerate(sheet.rows, 1))
        merged = "".join(f'<mergeCell ref="{cells}"/>' for cells in sheet.merged)
        return (f'<worksheet xmlns="{MAIN}"><dimension ref="A1"/><sheetData>{rows}</sheetData>'
                + (merged and f"<mergeCells>{merged}</mergeCells>") + "</worksheet>")

    def shared_strings(self):
        items = "".join(f'<si><t xml:space="preserve">{escape(text)}</t></si>'
                        for text in self.strings)
        return f'<sst xmlns="{MAIN}">{items}</sst>'

    def styles(self):
        """A format is a built-in id or a code. The cellStyleXfs are there to mislead."""
        ids = {shown: 200 + index if isinstance(shown, str) else shown
               for shown, index in self.formats.items()}
        codes = "".join(f'<numFmt numFmtId="{number}" formatCode={quoteattr(shown)}/>'
                        for shown, number in ids.items() if isinstance(shown, str))
        styles = "".join(f'<xf numFmtId="{number}"/>' for number in ids.values())
        return (f'<styleSheet xmlns="{MAIN}"><numFmts>{codes}</numFmts><fonts><font/></fonts>'
                "<fills><fill><patternFill/></fill></fills><borders><border/></borders>"
                '<cellStyleXfs><xf numFmtId="14"/></cellStyleXfs>'
                f"<cellXfs>{styles}</cellXfs></styleSheet>")


def content_types(kinds):
    listed = "".join(f'<Override PartName="/xl/{path}" ContentType="{CONTENT}.{kind}+xml"/>'
                     for kind, path in [("sheet.main", "workbook.xml"), *kinds])
    return ('<Types xmlns="http://schemas.openxmlformats.org/package/2006/content-types">'
            '<Default Extension="rels" ContentType="application/vnd.openxmlformats-package.'
            f'relationships+xml"/>{listed}</Types>')


def parts(sheets, properties=""):
    """A workbook's XML by path. `sheets` is one, or a dictionary by name; a list is a Sheet's rows.
    The sheets' parts are numbered backwards, so that only their links tell which is which."""
    sheets = sheets if isinstance(sheets, dict) else {"Sheet1": sheets}
    builder, made, targets, tabs = Builder(), {}, [], ""
    for number, (name, sheet) in enumerate(sheets.items(), 1):
        sheet = sheet if isinstance(sheet, Sheet) else Sheet(sheet)
        part = f"sheet{len(sheets) + 1 - number}.xml"
        made[f"xl/worksheets/{part}"] = builder.sheet(sheet)
        targets.append(("worksheet", f"worksheets/{part}"))
        tabs += (f'<sheet name={quoteattr(name)} sheetId="{number}" state="{sheet.state}" '
                 f'r:id="r{number}"/>')
        if sheet.table:
            made[f"xl/worksheets/_rels/{part}.rels"] = links(("table", f"../tables/{part}"))
            made[f"xl/tables/{part}"] = (
                f'<table xmlns="{MAIN}" ref="{sheet.table}" totalsRowCount="1"/>')
    targets += [("sharedStrings", "sharedStrings.xml"), ("styles", "styles.xml")]
    return {**made, "[Content_Types].xml": content_types(targets),
            "_rels/.rels": links(("officeDocument", "xl/workbook.xml")),
            "xl/workbook.xml": f'<workbook xmlns="{MAIN}" xmlns:r="{LINKS}">{properties}'
                               f"<sheets>{tabs}</sheets></workbook>",
            "xl/_rels/workbook.xml.rels": links(*targets),
            "xl/sharedStrings.xml": builder.shared_strings(), "xl/styles.xml": builder.styles()}


def pack(files, method=zipfile.ZIP_DEFLATED, zip64=False):
    """A zip, of the same bytes each time. A file is text, bytes, or a list of pieces of those."""
    archive = io.BytesIO()
    with zipfile.ZipFile(archive, "w") as writer:
        for path, content in files.items():
            entry = zipfile.ZipInfo(path)
            entry.compress_type = method
            with writer.open(entry, "w", force_zip64=zip64) as file:
                for piece in content if isinstance(content, list) else [content]:
                    file.write(piece.encode() if isinstance(piece, str) else piece)
    return archive.getvalue()


def workbook(sheets, properties=""):
    return pack(parts(sheets, properties))
