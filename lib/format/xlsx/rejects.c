/* A record's text does not say what types its cells had, so the sheets are read once more. */
#include "format/xlsx/rejects.h"

#include "base/name.h"
#include "format/xlsx/grid.h"
#include "format/xlsx/writer.h"

typedef struct {
    RejectsWriter base;
    const Workbook *workbook;
    const GPtrArray *sheets;
    const ReadOptions *options;
    WorkbookWriter *writer;
    Buffer rejected; /* a bit for each ordinal */
    int64_t last;
    int64_t ordinal; /* of the second reading */
} XlsxRejects;

static bool rejects_add(RejectsWriter *base, int64_t ordinal, G_GNUC_UNUSED Text raw,
                        G_GNUC_UNUSED GError **error)
{
    XlsxRejects *rejects = (XlsxRejects *)base;
    Buffer *bits = &rejects->rejected;
    rejects->last = ordinal;
    while (bits->length <= (size_t)ordinal / 8)
        buffer_append(bits, "", 1);
    ((uint8_t *)bits->data)[ordinal / 8] |= (uint8_t)(1 << ordinal % 8);
    return true;
}

static bool is_rejected(const XlsxRejects *rejects, int64_t ordinal)
{
    return ordinal <= rejects->last && rejects->rejected.data[ordinal / 8] & 1 << ordinal % 8;
}

/* Returns the number of the last row. */
static int64_t copy_top(XlsxRejects *rejects, const Grid *grid)
{
    workbook_writer_add_sheet(rejects->writer, grid->entry->name);
    for (guint i = 0; i < grid->top->len; i++) {
        const SheetRow *row = grid->top->pdata[i];
        workbook_writer_add_row(rejects->writer, row->number, sheet_row_cells(row));
    }
    return MAX(grid->layout.header_line, MAX(rejects->options->dialect->skip_rows, 0));
}

/* The cell that has the footer's count gets that of the rejected rows. */
static void copy_footer(XlsxRejects *rejects, const Grid *grid, int64_t number, int64_t count)
{
    const Footer *footer = &grid->footer;
    g_autoptr(GString) counted = g_string_new(NULL);
    size_t passed = 0;
    for (guint i = 0; i < grid->footer_rows->len; i++) {
        SheetRow *row = grid->footer_rows->pdata[i];
        Text line = sheet_row_line(row, grid->margin);
        for (Field *field = row->fields; field < row->fields + row->count; field++) {
            size_t at = footer->count_at - passed - (size_t)(field->text.data - line.data);
            if (footer->count_length == 0 || at >= field->text.length)
                continue;
            g_autofree char *digits = footer_spell_count(footer, count);
            g_string_append_len(counted, field->text.data, (gssize)field->text.length);
            g_string_erase(counted, (gssize)at,
                           (gssize)MIN(footer->count_length, counted->len - at));
            g_string_insert(counted, (gssize)at, digits);
            field->text = (Text){counted->str, counted->len};
        }
        passed += line.length;
        workbook_writer_add_row(rejects->writer, ++number, sheet_row_cells(row));
    }
}

/* Each goes in one cell, since only its text is read. Returns how many count as rows. */
static int64_t copy_carried_lines(XlsxRejects *rejects, Grid *grid, int64_t *number)
{
    g_auto(GStrv) lines = grid_take_carried_lines(grid);
    g_autofree Field *fields = g_new0(Field, grid->margin + 1);
    int64_t count = 0;
    for (char **line = lines; *line; line++) {
        fields[grid->margin] = (Field){text_of(*line), FIELD_BARE};
        workbook_writer_add_row(rejects->writer, ++*number, (Cells){fields, grid->margin + 1});
        count += grid_line_owner(grid, text_of(*line)) == LINE_OTHERS;
    }
    return count;
}

static bool copy_sheet(XlsxRejects *rejects, const SheetEntry *entry, GError **error)
{
    g_autoptr(Grid) grid = grid_open(rejects->workbook, entry, rejects->options, error);
    int64_t number = 0;
    int64_t count = 0;
    Record record;
    ReadStep step = grid ? READ_RECORD : READ_ERROR;
    while (grid && (step = grid_next(grid, &record, error)) == READ_RECORD) {
        if (!is_rejected(rejects, ++rejects->ordinal))
            continue;
        if (count++ == 0)
            number = copy_top(rejects, grid);
        count += copy_carried_lines(rejects, grid, &number);
        Cells cells = {grid->row->fields, MAX(grid->row->count, grid->width)};
        workbook_writer_add_row(rejects->writer, ++number, cells);
    }
    if (step == READ_END && count > 0)
        copy_footer(rejects, grid, number, count);
    return step == READ_END;
}

static bool rejects_finish(RejectsWriter *base, GError **error)
{
    XlsxRejects *rejects = (XlsxRejects *)base;
    for (guint i = 0; i < rejects->sheets->len && rejects->ordinal < rejects->last; i++)
        if (!copy_sheet(rejects, rejects->sheets->pdata[i], error))
            return false;
    return workbook_writer_finish(rejects->writer, error);
}

static void rejects_free(RejectsWriter *base)
{
    XlsxRejects *rejects = (XlsxRejects *)base;
    workbook_writer_free(rejects->writer);
    buffer_clear(&rejects->rejected);
    g_free(rejects);
}

RejectsWriter *xlsx_rejects_new(const Workbook *workbook, const GPtrArray *sheets,
                                const ReadOptions *options, int fd)
{
    bool has_macros = name_has_extension(workbook->package.input.name, ".xlsm");
    XlsxRejects *rejects = g_new(XlsxRejects, 1);
    *rejects = (XlsxRejects){
        .base = {rejects_add, rejects_finish, rejects_free, has_macros ? ".xlsm" : ".xlsx"},
        .workbook = workbook,
        .sheets = sheets,
        .options = options,
        .writer = workbook_writer_new(fd, has_macros),
    };
    return &rejects->base;
}
