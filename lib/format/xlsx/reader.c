/*   zip > part > sheet: rows of cells > grid: records > this file, which joins the chosen sheets
 *           `> workbook: strings, styles and the list of sheets */
#include "format/xlsx/xlsx.h"

#include "format/joined_layout.h"
#include "format/xlsx/choice.h"
#include "format/xlsx/rejects.h"

/* How a sheet's fields stand in the joined layout. */
typedef struct {
    size_t *slots; /* or NULL */
    size_t width;
} SheetFields;

typedef struct {
    Reader base;
    ReadOptions options;
    Workbook *workbook;
    GPtrArray *sheets; /* of SheetEntry: those that are read */
    GArray *fields;    /* of SheetFields, one for each */
    JoinedLayout joined;
    guint current;
    Grid *grid; /* the current sheet's; NULL after the last */
} XlsxReader;

static void xlsx_free(Reader *base)
{
    XlsxReader *reader = (XlsxReader *)base;
    g_clear_pointer(&reader->grid, grid_free);
    joined_layout_clear(&reader->joined);
    g_array_unref(reader->fields);
    g_ptr_array_unref(reader->sheets);
    g_clear_pointer(&reader->workbook, workbook_free);
    g_free(reader);
}

static void sheet_fields_clear(void *fields)
{
    g_free(((SheetFields *)fields)->slots);
}

static bool refuse_unlike(const SheetEntry *first, const SheetEntry *other, GError **error)
{
    g_autofree char *one = text_quote(text_of(first->name));
    g_autofree char *two = text_quote(text_of(other->name));
    return error_fail(error, FAILURE_LAYOUT,
                      "the sheets %s and %s both match `sheet`, but have other columns: narrow it, "
                      "or give each a group of `tables`",
                      one, two);
}

/* The first sheet is left open. */
static bool add_sheet(XlsxReader *reader, const SheetEntry *entry, GError **error)
{
    g_autoptr(Grid) grid = grid_open(reader->workbook, entry, &reader->options, error);
    if (!grid || !grid_check_header(grid, error))
        return false;
    if (grid->is_empty)
        return true;
    SheetFields fields = {.width = grid->width};
    bool fits = true;
    if (reader->grid) {
        fits = joined_layout_add(&reader->joined, &grid->layout, &fields.slots);
    } else {
        reader->joined = joined_layout_new(&grid->layout, &reader->options);
        reader->grid = g_steal_pointer(&grid);
        reader->base.sheet = entry->name;
    }
    g_array_append_val(reader->fields, fields);
    g_ptr_array_add(reader->sheets, (void *)entry);
    return fits || refuse_unlike(reader->sheets->pdata[0], entry, error);
}

static Reader *xlsx_open(const Input *input, const ReadOptions *options, GError **error)
{
    XlsxReader *reader = g_new(XlsxReader, 1);
    *reader = (XlsxReader){
        .base = {&FORMAT_XLSX, &reader->joined.layout},
        .options = *options,
        .workbook = workbook_open(input, options->dialect->max_record_bytes, error),
        .sheets = g_ptr_array_new(),
        .fields = g_array_new(FALSE, FALSE, sizeof(SheetFields)),
    };
    g_autoptr(Reader) base = &reader->base;
    g_array_set_clear_func(reader->fields, sheet_fields_clear);
    if (!reader->workbook)
        return NULL;
    if (options->span_count > 0) {
        error_fail(error, FAILURE_LAYOUT,
                   "the file is a workbook, whose cells `start` and `width` cannot pick: use "
                   "`position`");
        return NULL;
    }
    g_autoptr(GPtrArray) chosen = sheets_choose(reader->workbook, options, error);
    for (guint i = 0; chosen && i < chosen->len; i++)
        if (!add_sheet(reader, chosen->pdata[i], error))
            return NULL;
    if (!reader->grid) {
        reader->joined.layout.field_count = options->field_count;
        reader->joined.layout.carried_count = options->from_line_count;
    }
    return chosen ? g_steal_pointer(&base) : NULL;
}

static bool next_sheet(XlsxReader *reader, GError **error)
{
    if (!footer_finish(&reader->grid->footer, &reader->base, error)) {
        g_autofree char *name = text_quote(text_of(reader->base.sheet));
        g_prefix_error(error, "sheet %s: ", name);
        return false;
    }
    g_clear_pointer(&reader->grid, grid_free);
    if (++reader->current == reader->sheets->len)
        return true;
    const SheetEntry *entry = reader->sheets->pdata[reader->current];
    reader->base.sheet = entry->name;
    reader->grid = grid_open(reader->workbook, entry, &reader->options, error);
    return reader->grid != NULL;
}

static bool finish(XlsxReader *reader, GError **error)
{
    const Dialect *dialect = reader->options.dialect;
    if (reader->sheets->len == 0) {
        Footer missing = footer_new(dialect->footer);
        bool is_whole = footer_finish(&missing, &reader->base, error);
        footer_clear(&missing);
        if (!is_whole)
            return false;
    }
    return !dialect->only_lines || reader->base.record_count > 0 || reader->joined.layout.header ||
           filter_refuse_none(error);
}

static ReadStep xlsx_next(Reader *base, Record *record, GError **error)
{
    XlsxReader *reader = (XlsxReader *)base;
    while (reader->grid) {
        ReadStep step = grid_next(reader->grid, record, error);
        if (G_LIKELY(step == READ_RECORD)) {
            record->place += (Place)reader->current << PLACE_LINE_BITS;
            joined_layout_arrange(&reader->joined, &reader->grid->layout,
                                  g_array_index(reader->fields, SheetFields, reader->current).slots,
                                  record);
            return READ_RECORD;
        }
        if (step == READ_ERROR || !next_sheet(reader, error))
            return READ_ERROR;
    }
    return finish(reader, error) ? READ_END : READ_ERROR;
}

static uint64_t xlsx_position(const Reader *base)
{
    const XlsxReader *reader = (const XlsxReader *)base;
    return reader->grid ? sheet_position(reader->grid->sheet)
                        : reader->workbook->package.input.size;
}

static char *xlsx_describe(const Reader *base, Place place, size_t field)
{
    const XlsxReader *reader = (const XlsxReader *)base;
    size_t index = (size_t)place >> PLACE_LINE_BITS;
    const SheetFields *fields = &g_array_index(reader->fields, SheetFields, index);
    return sheet_describe(reader->sheets->pdata[index], place_line(place),
                          joined_layout_source(fields->slots, fields->width, field));
}

static RejectsWriter *xlsx_write_rejects(const Reader *base, int fd)
{
    const XlsxReader *reader = (const XlsxReader *)base;
    return xlsx_rejects_new(reader->workbook, reader->sheets, &reader->options, fd);
}

const Format FORMAT_XLSX = {
    .is_grid = true,
    .type = FILE_TYPE_XLSX,
    .recognizes = workbook_recognizes,
    .open = xlsx_open,
    .next = xlsx_next,
    .position = xlsx_position,
    .describe = xlsx_describe,
    .write_rejects = xlsx_write_rejects,
    .free = xlsx_free,
};
