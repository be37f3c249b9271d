#include "format/xlsx/writer.h"

#include "format/xlsx/sheet.h"
#include "format/zip_writer.h"

#include <inttypes.h>

#define FLUSH_BYTES 65536

#define SCHEMAS "http://schemas.openxmlformats.org/"
#define MAIN_XMLNS "xmlns='" SCHEMAS "spreadsheetml/2006/main'"
#define LINK_TYPES SCHEMAS "officeDocument/2006/relationships"
#define LINKS "<Relationships xmlns='" SCHEMAS "package/2006/relationships'>"
#define CONTENT_TYPE "application/vnd.openxmlformats-officedocument.spreadsheetml."

/* In the order of cellXfs below. */
typedef enum {
    STYLE_GENERAL,
    STYLE_DATE,
    STYLE_DATE_TIME,
    STYLE_DURATION,
} Style;

static const char STYLES[] =
    "<styleSheet " MAIN_XMLNS "><fonts><font><sz val='11'/><name val='Calibri'/></font></fonts>"
    "<fills><fill><patternFill/></fill><fill><patternFill patternType='gray125'/></fill></fills>"
    "<borders><border/></borders><cellStyleXfs><xf/></cellStyleXfs><cellXfs><xf/>"
    "<xf numFmtId='14' applyNumberFormat='1'/><xf numFmtId='22' applyNumberFormat='1'/>"
    "<xf numFmtId='46' applyNumberFormat='1'/></cellXfs>"
    "<cellStyles><cellStyle name='Normal' xfId='0' builtinId='0'/></cellStyles></styleSheet>";

struct WorkbookWriter {
    ZipWriter *zip;
    bool has_macros;
    GPtrArray *sheet_names;
    GString *xml; /* of the open part, yet to be written */
};

WorkbookWriter *workbook_writer_new(int fd, bool has_macros)
{
    WorkbookWriter writer = {zip_writer_new(fd), has_macros, g_ptr_array_new_with_free_func(g_free),
                             g_string_new(NULL)};
    return g_memdup2(&writer, sizeof writer);
}

void workbook_writer_free(WorkbookWriter *writer)
{
    zip_writer_free(writer->zip);
    g_ptr_array_unref(writer->sheet_names);
    g_string_free(writer->xml, TRUE);
    g_free(writer);
}

static void flush(WorkbookWriter *writer)
{
    zip_writer_append(writer->zip, (Text){writer->xml->str, writer->xml->len});
    g_string_truncate(writer->xml, 0);
}

static void begin_part(WorkbookWriter *writer, const char *path, const char *xml)
{
    flush(writer);
    zip_writer_begin_file(writer->zip, path);
    g_string_append_printf(writer->xml, "<?xml version='1.0' encoding='UTF-8'?>\n%s", xml);
}

static void end_sheet(WorkbookWriter *writer)
{
    if (writer->sheet_names->len > 0)
        g_string_append(writer->xml, "</sheetData></worksheet>");
}

void workbook_writer_add_sheet(WorkbookWriter *writer, const char *name)
{
    end_sheet(writer);
    g_ptr_array_add(writer->sheet_names, g_strdup(name));
    g_autofree char *path = g_strdup_printf("xl/worksheets/sheet%u.xml", writer->sheet_names->len);
    begin_part(writer, path, "<worksheet " MAIN_XMLNS "><sheetData>");
}

static void put_string(GString *xml, Text text)
{
    g_string_append(xml, " t='inlineStr'><is><t xml:space='preserve'>");
    const char *end = text.data + text.length;
    for (const char *at = text.data; at < end; at = g_utf8_next_char(at)) {
        gunichar letter = g_utf8_get_char(at);
        if (letter == '&' || letter == '<' || letter == '>')
            g_string_append_printf(xml, "&#%u;", letter);
        else if ((letter < ' ' && letter != '\n') || letter == 0xfffe || letter == 0xffff ||
                 (letter == '_' && at + 1 < end && at[1] == 'x'))
            g_string_append_printf(xml, "_x%04X_", letter);
        else
            g_string_append_unichar(xml, letter);
    }
    g_string_append(xml, "</t></is>");
}

static void put_value(GString *xml, const char *type, Style style, const char *value)
{
    g_autofree char *escaped = g_markup_escape_text(value, -1);
    g_string_append_printf(xml, " t='%s' s='%d'><v>%s</v>", type, style, escaped);
}

static void put_date(GString *xml, char *text)
{
    g_auto(GStrv) parts = g_strsplit(text + (*text == '-'), ":", 3);
    if (g_strv_length(parts) < 3 || strchr(parts[0], '-')) {
        Style style = strchr(text, ' ') ? STYLE_DATE_TIME : STYLE_DATE;
        put_value(xml, "d", style, g_strdelimit(text, " ", 'T'));
        return;
    }
    double seconds = 0;
    for (char **part = parts; *part; part++)
        seconds = seconds * 60 + g_ascii_strtod(*part, NULL);
    char days[G_ASCII_DTOSTR_BUF_SIZE];
    g_ascii_dtostr(days, sizeof days, (*text == '-' ? -seconds : seconds) / 86400);
    put_value(xml, "n", STYLE_DURATION, days);
}

static void put_cell(GString *xml, const Field *field)
{
    g_autofree char *text = g_strndup(field->text.data, field->text.length);
    bool is_padded = text[0] == '0' && g_ascii_isdigit(text[1]);
    if ((field->kind == FIELD_NUMBER && !is_padded) || field->kind == FIELD_ROUNDED)
        put_value(xml, "n", STYLE_GENERAL, text);
    else if (field->kind == FIELD_BOOLEAN)
        put_value(xml, "b", STYLE_GENERAL, *text == 't' ? "1" : "0");
    else if (field->kind == FIELD_DATE)
        put_date(xml, text);
    else if (field->kind == FIELD_ERROR_CODE || field->kind == FIELD_ERROR)
        put_value(xml, "e", STYLE_GENERAL, field->kind == FIELD_ERROR_CODE ? text : "#VALUE!");
    else
        put_string(xml, field->text);
}

void workbook_writer_add_row(WorkbookWriter *writer, int64_t number, Cells cells)
{
    g_string_append_printf(writer->xml, "<row r='%" PRId64 "'>", number);
    for (size_t i = 0; i < cells.count; i++) {
        if (cells.fields[i].text.length == 0 && cells.fields[i].kind != FIELD_QUOTED)
            continue;
        char column[COLUMN_NAME_SIZE];
        g_string_append_printf(writer->xml, "<c r='%s%" PRId64 "'", sheet_column_name(i, column),
                               number);
        put_cell(writer->xml, &cells.fields[i]);
        g_string_append(writer->xml, "</c>");
    }
    g_string_append(writer->xml, "</row>");
    if (writer->xml->len >= FLUSH_BYTES)
        flush(writer);
}

static void put_sheet_lists(WorkbookWriter *writer)
{
    GString *xml = writer->xml;
    guint count = writer->sheet_names->len;
    begin_part(writer, "xl/workbook.xml",
               "<workbook " MAIN_XMLNS " xmlns:r='" LINK_TYPES "'><sheets>");
    for (guint i = 1; i <= count; i++) {
        g_autofree char *name = g_markup_escape_text(writer->sheet_names->pdata[i - 1], -1);
        g_string_append_printf(xml, "<sheet name='%s' sheetId='%u' r:id='s%u'/>", name, i, i);
    }
    g_string_append(xml, "</sheets></workbook>");

    begin_part(writer, "xl/_rels/workbook.xml.rels", LINKS);
    for (guint i = 1; i <= count; i++)
        g_string_append_printf(xml,
                               "<Relationship Id='s%u' Type='" LINK_TYPES
                               "/worksheet' Target='worksheets/sheet%u.xml'/>",
                               i, i);
    g_string_append(xml, "<Relationship Id='t' Type='" LINK_TYPES "/styles' Target='styles.xml'/>"
                         "</Relationships>");

    begin_part(writer, "[Content_Types].xml",
               "<Types xmlns='" SCHEMAS "package/2006/content-types'><Default Extension='rels' "
               "ContentType='application/vnd.openxmlformats-package.relationships+xml'/>"
               "<Override PartName='/xl/styles.xml' ContentType='" CONTENT_TYPE "styles+xml'/>");
    for (guint i = 1; i <= count; i++)
        g_string_append_printf(
            xml,
            "<Override PartName='/xl/worksheets/sheet%u.xml' ContentType='" CONTENT_TYPE
            "worksheet+xml'/>",
            i);
    g_string_append_printf(xml, "<Override PartName='/xl/workbook.xml' ContentType='%s'/></Types>",
                           writer->has_macros
                               ? "application/vnd.ms-excel.sheet.macroEnabled.main+xml"
                               : CONTENT_TYPE "sheet.main+xml");
}

bool workbook_writer_finish(WorkbookWriter *writer, GError **error)
{
    end_sheet(writer);
    put_sheet_lists(writer);
    begin_part(writer, "xl/styles.xml", STYLES);
    begin_part(writer, "_rels/.rels",
               LINKS "<Relationship Id='w' Type='" LINK_TYPES "/officeDocument' "
                     "Target='xl/workbook.xml'/></Relationships>");
    flush(writer);
    return zip_writer_finish(writer->zip, error);
}
