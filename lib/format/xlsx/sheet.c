/*   depth 1      2           3      4    5          6    7
 *   worksheet > sheetData > row >   c >  v
 *                                        f
 *                                        is >       t
 *                                                   r >  t
 *               mergeCells > mergeCell */
#include "format/xlsx/sheet.h"

#include "format/xlsx/cell.h"

#include <inttypes.h>

#define MAX_COLUMNS 16384
#define MAX_MERGED_RANGES (1 << 22)
#define MAX_TABLES 16 /* of one sheet, that are looked at */

enum {
    DEPTH_SECTION = 2,
    DEPTH_ROW,
    DEPTH_CELL,
    DEPTH_VALUE,
};

typedef enum {
    CELL_NUMBER,
    CELL_SHARED_STRING,
    CELL_STRING,
    CELL_BOOLEAN,
    CELL_ISO_DATE,
    CELL_ERROR,
} CellType;

typedef struct {
    CellType type;
    uint64_t style;
    bool has_value;
    bool has_formula;
} Cell;

struct Sheet {
    Part part;
    const Workbook *workbook;
    bool trim;
    SheetRow *row; /* or NULL */
    uint64_t row_number;
    size_t next_column;
    Cell cell;
    Buffer value; /* as stored */
    uint64_t text_bytes;
    GArray *merged;
};

void sheet_row_free(SheetRow *row)
{
    g_free(row->fields);
    buffer_clear(&row->text);
    g_free(row);
}

static void reserve_fields(SheetRow *row, size_t count)
{
    if (count <= row->capacity)
        return;
    row->capacity = MAX(count, row->capacity * 2);
    row->fields = g_renew(Field, row->fields, row->capacity);
}

Cells sheet_row_widen(SheetRow *row, size_t width)
{
    reserve_fields(row, width);
    for (size_t i = row->count; i < width; i++)
        row->fields[i] = (Field){{row->text.data + row->text.length, 0}, FIELD_ABSENT};
    return (Cells){row->fields, width};
}

Text sheet_row_line(const SheetRow *row, size_t margin)
{
    size_t commas = 0;
    while (commas < margin && row->fields[commas].text.length == 0)
        commas++;
    return (Text){row->text.data + commas, row->text.length - commas};
}

const char *sheet_column_name(size_t column, char name[static COLUMN_NAME_SIZE])
{
    size_t length = 0;
    for (size_t rest = column + 1; rest > 0 && length + 1 < COLUMN_NAME_SIZE;
         rest = (rest - 1) / 26)
        name[length++] = (char)('A' + (rest - 1) % 26);
    name[length] = '\0';
    return g_strreverse(name);
}

char *sheet_describe(const SheetEntry *entry, int64_t row, size_t column)
{
    char name[COLUMN_NAME_SIZE];
    if (column == NO_FIELD)
        return g_strdup_printf("%s!%" PRId64 ":%" PRId64, entry->name, row, row);
    return g_strdup_printf("%s!%s%" PRId64, entry->name, sheet_column_name(column, name), row);
}

/* Reads the letters of a reference such as C12. Returns MAX_COLUMNS if they name no column. */
static size_t take_column(const char **at)
{
    size_t column = 0;
    for (; g_ascii_isalpha(**at) && column <= MAX_COLUMNS; ++*at)
        column = column * 26 + (size_t)((**at | ' ') - 'a') + 1;
    return MIN(column - 1, MAX_COLUMNS);
}

/* Stops short of a number that 32 bits cannot hold. */
static uint32_t take_number(const char **at)
{
    uint32_t number = 0;
    for (; g_ascii_isdigit(**at) && number < UINT32_MAX / 10; ++*at)
        number = number * 10 + (uint32_t)(**at - '0');
    return number;
}

/* Returns UINT32_MAX for anything but digits. */
static uint32_t parse_number(const char *text)
{
    uint32_t number = take_number(&text);
    return *text ? UINT32_MAX : number;
}

static bool parse_range(const char *text, CellRange *range)
{
    if (!text)
        return false;
    range->first_column = (uint16_t)take_column(&text);
    range->first_row = take_number(&text);
    if (*text++ != ':')
        return false;
    range->last_column = (uint16_t)take_column(&text);
    range->last_row = take_number(&text);
    return range->first_column <= range->last_column && range->last_column < MAX_COLUMNS &&
           range->first_row <= range->last_row;
}

/* Most names here are of one letter, and there are millions of them. */
static inline bool is_letter(const char *name, char letter)
{
    return name[0] == letter && name[1] == '\0';
}

static bool start_row(Sheet *sheet, const char **attributes)
{
    uint64_t number = sheet->row_number + 1;
    for (; *attributes; attributes += 2)
        if (is_letter(*attributes, 'r'))
            number = parse_number(attributes[1]);
    if (number <= sheet->row_number || number >= UINT32_MAX)
        return part_fail(&sheet->part, FAILURE_CORRUPT,
                         "the row after row %" PRIu64 " is out of order", sheet->row_number);
    sheet->row_number = number;
    sheet->next_column = 0;
    sheet->row->number = (int64_t)number;
    sheet->row->count = sheet->row->text.length = 0;
    return true;
}

static CellType parse_type(const char *name)
{
    switch (*name) {
    case 's':
        return name[1] ? CELL_STRING : CELL_SHARED_STRING;
    case 'i':
        return CELL_STRING;
    case 'b':
        return CELL_BOOLEAN;
    case 'd':
        return CELL_ISO_DATE;
    case 'e':
        return CELL_ERROR;
    default:
        return CELL_NUMBER;
    }
}

static bool start_cell(Sheet *sheet, const char **attributes)
{
    size_t column = sheet->next_column;
    sheet->cell = (Cell){CELL_NUMBER};
    sheet->value.length = 0;
    for (; *attributes; attributes += 2) {
        const char *value = attributes[1];
        if (is_letter(*attributes, 'r'))
            column = take_column(&value);
        else if (is_letter(*attributes, 's'))
            sheet->cell.style = take_number(&value);
        else if (is_letter(*attributes, 't'))
            sheet->cell.type = parse_type(value);
    }
    if (column < sheet->next_column || column >= MAX_COLUMNS)
        return part_fail(&sheet->part, FAILURE_CORRUPT,
                         "a cell of row %" PRIu64 " is out of order, or beyond column XFD",
                         sheet->row_number);
    sheet->next_column = column + 1;
    return true;
}

static bool start_value(Sheet *sheet, const char *name)
{
    if (is_letter(name, 'v')) {
        sheet->cell.has_value = true;
        sheet->part.text = &sheet->value;
        return false;
    }
    sheet->cell.has_formula |= is_letter(name, 'f');
    if (!g_str_equal(name, "is"))
        return false;
    sheet->cell.type = CELL_STRING;
    sheet->cell.has_value = true;
    sheet->value.length = 0;
    return true;
}

static bool add_merged_range(Sheet *sheet, const char **attributes)
{
    CellRange range;
    if (sheet->merged->len == MAX_MERGED_RANGES)
        return part_fail(&sheet->part, FAILURE_TOO_LARGE, "there are more than %d merged ranges",
                         MAX_MERGED_RANGES);
    if (parse_range(attribute_find(attributes, "ref"), &range))
        g_array_append_val(sheet->merged, range);
    return false;
}

static bool on_start(Part *part, const char *name, const char **attributes)
{
    Sheet *sheet = (Sheet *)part;
    switch (part->depth) {
    case 1:
        return true;
    case DEPTH_SECTION:
        return g_str_equal(name, "sheetData") || g_str_equal(name, "mergeCells");
    case DEPTH_ROW:
        if (g_str_equal(name, "row"))
            return sheet->row && start_row(sheet, attributes);
        return g_str_equal(name, "mergeCell") && add_merged_range(sheet, attributes);
    case DEPTH_CELL:
        return is_letter(name, 'c') && start_cell(sheet, attributes);
    case DEPTH_VALUE:
        return start_value(sheet, name);
    default:
        return rich_text_start(part, name, &sheet->value);
    }
}

/* A program that cannot calculate stores no result, or a zero and a plea to Excel to calculate. */
static bool lacks_result(const Sheet *sheet, const char *stored)
{
    const Cell *cell = &sheet->cell;
    return cell->has_formula && (!cell->has_value || (!*stored && cell->type != CELL_STRING) ||
                                 (sheet->workbook->is_uncalculated && cell->type == CELL_NUMBER &&
                                  is_letter(stored, '0')));
}

static FieldKind put_value(Sheet *sheet, Buffer *out)
{
    const Workbook *workbook = sheet->workbook;
    const Cell *cell = &sheet->cell;
    *buffer_reserve(&sheet->value, 1) = '\0';
    char *stored = sheet->value.data;
    if (cell->type != CELL_STRING && sheet->value.length > 0 &&
        (*stored <= ' ' || stored[sheet->value.length - 1] <= ' '))
        g_strstrip(stored);
    if (lacks_result(sheet, stored))
        return cell_put_error("the cell has a formula but no result: open the workbook in Excel, "
                              "and save it",
                              out);
    if (cell->type == CELL_STRING)
        return cell_put_string((Text){stored, sheet->value.length}, sheet->trim, out);
    if (!*stored)
        return FIELD_ABSENT;

    NumberFormat format = cell->style < workbook->formats->len
                              ? g_array_index(workbook->formats, NumberFormat, cell->style)
                              : (NumberFormat){SHOWN_AS_NUMBER};
    switch (cell->type) {
    case CELL_SHARED_STRING: {
        uint32_t index = parse_number(stored);
        if (index < workbook->string_ends->len)
            return cell_put_string(workbook_string(workbook, index), sheet->trim, out);
        part_fail(&sheet->part, FAILURE_CORRUPT,
                  "row %" PRIu64 " refers to a shared string that is not there", sheet->row_number);
        return FIELD_ABSENT;
    }
    case CELL_BOOLEAN:
        return cell_put_boolean(stored, out);
    case CELL_ISO_DATE:
        return cell_put_iso_date(stored, format, out);
    case CELL_ERROR:
        buffer_append_string(out, stored);
        return FIELD_ERROR_CODE;
    default:
        return cell_put_number(stored, format, workbook->is_1904, out);
    }
}

/* The fields get their addresses when the row ends, since until then its text may move. */
static void end_cell(Sheet *sheet)
{
    if (!sheet->cell.has_value && !sheet->cell.has_formula)
        return;
    SheetRow *row = sheet->row;
    size_t column = sheet->next_column - 1;
    reserve_fields(row, column + 1);
    for (; row->count <= column; row->count++) {
        row->fields[row->count] = (Field){.kind = FIELD_ABSENT};
        if (row->count > 0)
            buffer_append(&row->text, ",", 1);
    }
    size_t start = row->text.length;
    row->fields[column].kind = put_value(sheet, &row->text);
    row->fields[column].text.length = row->text.length - start;
    if (row->text.length > sheet->workbook->package.max_record_bytes)
        part_fail(&sheet->part, FAILURE_TOO_LARGE, "row %" PRIu64 " is longer than `max_record`",
                  sheet->row_number);
}

static void end_row(Sheet *sheet)
{
    SheetRow *row = sheet->row;
    /* A short part can repeat a long shared string many times. */
    sheet->text_bytes += row->text.length;
    if (!package_check_unpacked(&sheet->workbook->package, sheet->text_bytes,
                                &sheet->part.parser.error)) {
        xml_parser_abort(&sheet->part.parser);
        return;
    }
    size_t commas = row->count - (row->count > 0);
    if (row->text.length == commas) {
        row->count = 0;
        return;
    }
    buffer_pad(&row->text, TEXT_PADDING);
    const char *at = row->text.data;
    for (size_t i = 0; i < row->count; at += row->fields[i++].text.length + 1)
        row->fields[i].text.data = at;
    xml_parser_pause(&sheet->part.parser);
}

static void on_end(Part *part)
{
    if (part->depth == DEPTH_CELL)
        end_cell((Sheet *)part);
    else if (part->depth == DEPTH_ROW)
        end_row((Sheet *)part);
}

Sheet *sheet_open(const Workbook *workbook, const SheetEntry *entry, bool trim, GError **error)
{
    static const PartHandlers HANDLERS = {on_start, on_end};
    g_autoptr(Sheet) sheet = g_new0(Sheet, 1);
    sheet->workbook = workbook;
    sheet->trim = trim;
    sheet->merged = g_array_new(FALSE, FALSE, sizeof(CellRange));
    return part_open(&sheet->part, &workbook->package, entry->path, &HANDLERS, error)
               ? g_steal_pointer(&sheet)
               : NULL;
}

void sheet_free(Sheet *sheet)
{
    part_close(&sheet->part);
    buffer_clear(&sheet->value);
    g_array_unref(sheet->merged);
    g_free(sheet);
}

ReadStep sheet_next(Sheet *sheet, SheetRow *row, GError **error)
{
    sheet->row = row;
    if (!part_continue(&sheet->part, error))
        return READ_ERROR;
    return xml_parser_is_paused(&sheet->part.parser) ? READ_RECORD : READ_END;
}

uint64_t sheet_position(const Sheet *sheet)
{
    return stream_position(sheet->part.stream);
}

GArray *sheet_merged_ranges(const Sheet *sheet)
{
    return sheet->merged;
}

typedef struct {
    Part part;
    int64_t header;
    int64_t totals;
} TablePart;

static bool start_table(Part *part, G_GNUC_UNUSED const char *name, const char **attributes)
{
    TablePart *table = (TablePart *)part;
    CellRange range;
    if (attribute_is_true(attributes, "totalsRowCount") &&
        parse_range(attribute_find(attributes, "ref"), &range) && range.first_row == table->header)
        table->totals = range.last_row;
    return false;
}

bool sheet_find_totals_row(const Workbook *workbook, const SheetEntry *entry, int64_t header,
                           int64_t *totals, GError **error)
{
    const XlsxPackage *package = &workbook->package;
    g_autoptr(GArray) links = relationships_read(package, entry->path, error);
    TablePart table = {.header = header};
    for (guint i = 0, count = 0; links && i < links->len && count < MAX_TABLES; i++) {
        const Relationship *link = &g_array_index(links, Relationship, i);
        if (!g_str_equal(link->type, "table"))
            continue;
        count++;
        if (!part_parse(&table.part, package, link->path, &(PartHandlers){start_table}, error))
            return false;
    }
    *totals = table.totals;
    return links != NULL;
}
