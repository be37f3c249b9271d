#include "format/xlsx/grid.h"

#include <inttypes.h>

#define HEAD_ROWS (HEADER_SEARCH_ROWS + 8)
#define HEAD_MAX_BYTES (32 << 20)

void grid_free(Grid *grid)
{
    g_strfreev(grid->header);
    g_free(grid->fields);
    g_ptr_array_unref(grid->top);
    g_ptr_array_unref(grid->footer_rows);
    filter_free(grid->filter);
    g_queue_clear_full(&grid->ahead, (GDestroyNotify)sheet_row_free);
    g_clear_pointer(&grid->row, sheet_row_free);
    g_clear_pointer(&grid->above, sheet_row_free);
    g_clear_pointer(&grid->spare, sheet_row_free);
    g_clear_pointer(&grid->carried, carried_free);
    g_clear_pointer(&grid->merges, merges_free);
    g_clear_pointer(&grid->sheet, sheet_free);
    footer_clear(&grid->footer);
    g_free(grid);
}

/* Adds a row to those `ahead`, unless there are no more. */
static bool read_row(Grid *grid, GError **error)
{
    if (grid->sheet_ended)
        return true;
    if (!grid->spare)
        grid->spare = g_new0(SheetRow, 1);
    ReadStep step = sheet_next(grid->sheet, grid->spare, error);
    if (step == READ_RECORD)
        g_queue_push_tail(&grid->ahead, g_steal_pointer(&grid->spare));
    grid->sheet_ended = step == READ_END;
    return step != READ_ERROR;
}

static void recycle(Grid *grid, SheetRow *row)
{
    g_clear_pointer(&grid->spare, sheet_row_free);
    grid->spare = row;
}

LineOwner grid_line_owner(const Grid *grid, Text line)
{
    return grid->filter ? filter_owner(grid->filter, line) : LINE_OWN;
}

static bool begins_footer(const Grid *grid, Text line)
{
    return grid->footer.pattern && pattern_matches(grid->footer.first_line, line);
}

/* Reads the first rows, and lists those that may be the header or data. */
static bool read_head(Grid *grid, GPtrArray *candidates, GError **error)
{
    for (size_t bytes = 0; candidates->len < HEAD_ROWS && bytes < HEAD_MAX_BYTES;) {
        if (!read_row(grid, error))
            return false;
        if (grid->sheet_ended)
            break;
        SheetRow *row = g_queue_peek_tail(&grid->ahead);
        Text line = sheet_row_line(row, row->count);
        bytes += sizeof *row + row->text.capacity + row->capacity * sizeof(Field);
        LineOwner owner = grid_line_owner(grid, line);
        if (row->number <= grid->options->dialect->skip_rows || owner == LINE_SKIPPED ||
            owner == LINE_OTHERS)
            continue;
        if (begins_footer(grid, line))
            break;
        g_ptr_array_add(candidates, row);
    }
    grid->is_empty = g_queue_is_empty(&grid->ahead);
    return true;
}

static size_t widest(const GPtrArray *rows, size_t first)
{
    size_t width = 0;
    for (size_t i = first; i < rows->len; i++)
        width = MAX(width, cells_count(sheet_row_cells(rows->pdata[i])).used);
    return width;
}

static size_t narrowest_margin(const GPtrArray *rows)
{
    size_t margin = SIZE_MAX;
    for (size_t i = 0; i < rows->len; i++) {
        const SheetRow *row = rows->pdata[i];
        margin = MIN(margin, row->text.length - sheet_row_line(row, row->count).length);
    }
    return margin;
}

/* A value may turn up further right than any at the top. Where columns go by name it gets one more
 * field with no name, so that it counts as an extra column. */
static void keep_header(Grid *grid, SheetRow *row)
{
    Cells cells = sheet_row_widen(row, grid->width);
    grid->header = g_new0(char *, grid->width + 2);
    for (size_t i = 0; i < grid->width; i++)
        grid->header[i] = g_strndup(cells.fields[i].text.data, cells.fields[i].text.length);
    grid->header[grid->width] = grid->options->name_count > 0 ? g_strdup("") : NULL;
    grid->layout.header = (const char *const *)grid->header;
    grid->layout.header_line = row->number;
    grid->margin = row->text.length - sheet_row_line(row, row->count).length;
}

static void find_header(Grid *grid, const GPtrArray *rows)
{
    const ReadOptions *options = grid->options;
    if (rows->len == 0) {
        grid->header_problem = grid->is_empty ? NULL : &HEADER_NOT_FOUND;
        return;
    }
    /* Empty columns on the left would make every row look half empty. */
    size_t margin = narrowest_margin(rows);
    size_t width = MAX(widest(rows, 0), margin + 1);
    g_autofree Cells *cells = g_new(Cells, rows->len);
    for (size_t i = 0; i < rows->len; i++)
        cells[i] = (Cells){sheet_row_widen(rows->pdata[i], width).fields + margin, width - margin};
    HeaderRow found;
    grid->header_problem = header_find_row(options, cells, rows->len, &found);
    grid->width = MAX(widest(rows, found.index), options->field_count);
    if (grid->header_problem != &HEADER_NOT_FOUND)
        keep_header(grid, rows->pdata[found.index]);
}

char **grid_take_carried_lines(Grid *grid)
{
    static const char NOT_IN_UTF8[] = "\xff";
    g_auto(Buffer) lines = {0};
    size_t count =
        grid->carried ? carried_write_lines(grid->carried, NOT_IN_UTF8, true, &lines) : 0;
    g_autofree char *joined = count > 0 ? g_strndup(lines.data, lines.length - 1) : NULL;
    return g_strsplit(joined ? joined : "", NOT_IN_UTF8, -1);
}

/* Moves the rows down to the header, or those that `skip_rows` covers, to `top`. */
static void pass_top(Grid *grid)
{
    int64_t last = MAX(grid->layout.header_line, grid->options->dialect->skip_rows);
    for (SheetRow *row; (row = g_queue_peek_head(&grid->ahead)) && row->number <= last;) {
        Text line = sheet_row_line(row, row->count);
        if (grid->carried)
            carried_note(grid->carried, line, false);
        grid->row_count += row->number > grid->options->dialect->skip_rows &&
                           grid_line_owner(grid, line) == LINE_OTHERS;
        g_ptr_array_add(grid->top, g_queue_pop_head(&grid->ahead));
    }
    g_strfreev(grid_take_carried_lines(grid));
}

Grid *grid_open(const Workbook *workbook, const SheetEntry *entry, const ReadOptions *options,
                GError **error)
{
    const Dialect *dialect = options->dialect;
    g_autoptr(Grid) grid = g_new(Grid, 1);
    *grid = (Grid){
        .entry = entry,
        .top = g_ptr_array_new_with_free_func((GDestroyNotify)sheet_row_free),
        .carried = carried_new(options),
        .footer = footer_new(dialect->footer),
        .footer_rows = g_ptr_array_new_with_free_func((GDestroyNotify)sheet_row_free),
        .options = options,
        .sheet = sheet_open(workbook, entry, dialect->trim, error),
        .filter = filter_new(dialect, workbook->package.input.name, entry->name),
    };
    g_autoptr(GPtrArray) candidates = g_ptr_array_new();
    if (!grid->sheet || !read_head(grid, candidates, error))
        return NULL;
    if (dialect->header)
        find_header(grid, candidates);
    else
        grid->width = options->field_count > 0 ? options->field_count : widest(candidates, 0);
    pass_top(grid);
    grid->layout.sheet = entry->name;
    grid->layout.field_count = grid->header ? g_strv_length(grid->header) : grid->width;
    grid->layout.carried_count = options->from_line_count;
    grid->fields = g_new(Field, MAX(grid->layout.field_count + grid->layout.carried_count, 1));
    grid->merges = merges_new(workbook, entry, grid->header, grid->width);
    bool totals_are_data = dialect->footer && !grid->footer.pattern;
    if (!totals_are_data &&
        !sheet_find_totals_row(workbook, entry, grid->layout.header_line, &grid->totals_row, error))
        return NULL;
    return g_steal_pointer(&grid);
}

bool grid_check_header(const Grid *grid, GError **error)
{
    if (!grid->header_problem)
        return true;
    const SheetRow *first = grid->top->len > 0 ? grid->top->pdata[0] : grid->ahead.head->data;
    g_autofree char *name = text_quote(text_of(grid->entry->name));
    g_autofree char *shown = text_quote(sheet_row_line(first, first->count));
    return error_fail(error, FAILURE_LAYOUT, "sheet %s: %s (row %" PRId64 " is %s): %s", name,
                      grid->header_problem->problem, first->number, shown,
                      grid->header_problem->advice);
}

/* As on each page of a printed report. Under a single name it could be a value. */
static bool repeats_header(const Grid *grid, const SheetRow *row)
{
    const SheetRow *header = grid->header ? grid->top->pdata[grid->top->len - 1] : NULL;
    return header && header->count > grid->margin + 1 &&
           text_equal(sheet_row_line(row, 0), sheet_row_line(header, 0));
}

static bool add_to_footer(Grid *grid, SheetRow *row, GError **error)
{
    g_ptr_array_add(grid->footer_rows, row);
    size_t width = grid->width - grid->margin;
    Cells cells = {sheet_row_widen(row, grid->width).fields + grid->margin, width};
    g_autofree char *place = sheet_describe(grid->entry, row->number, NO_FIELD);
    FooterLine line = {sheet_row_line(row, grid->margin), 0, cells, place};
    return footer_add_line(&grid->footer, &line, width, grid->row_count, error);
}

static void fill_record(Grid *grid, Record *record)
{
    const SheetRow *row = grid->row;
    size_t beyond = grid->width;
    while (beyond < row->count && row->fields[beyond].text.length == 0)
        beyond++;
    memcpy(grid->fields, row->fields, grid->width * sizeof(Field));
    if (grid->layout.field_count > grid->width) {
        grid->fields[grid->width] = row->fields[beyond < row->count ? beyond : grid->width];
    } else if (beyond < row->count &&
               (grid->options->field_count_exact || grid->options->field_count == 0)) {
        char name[COLUMN_NAME_SIZE];
        g_snprintf(grid->problem, sizeof grid->problem,
                   "column %s has a value, but only %zu columns are expected",
                   sheet_column_name(beyond, name), grid->width);
        record->problem = grid->problem;
    }
    if (grid->carried)
        carried_fill(grid->carried, grid->fields + grid->layout.field_count);
}

static bool take_row(Grid *grid, SheetRow *row, Record *record, GError **error)
{
    recycle(grid, grid->above);
    grid->above = grid->row;
    grid->row = row;
    sheet_row_widen(row, grid->layout.field_count);
    if (g_queue_is_empty(&grid->ahead) && !read_row(grid, error))
        return false;
    const SheetRow *next = g_queue_peek_head(&grid->ahead);
    *record =
        (Record){grid->fields, .place = row->number, .raw = sheet_row_line(row, grid->margin)};
    record->may_be_last = !next || next->number > row->number + 1 ||
                          (next->count <= grid->margin + 1 && next->count < row->count) ||
                          begins_footer(grid, sheet_row_line(next, grid->margin));
    if (!merges_fill(grid->merges, row, grid->above, error))
        return false;
    fill_record(grid, record);
    return true;
}

ReadStep grid_next(Grid *grid, Record *record, GError **error)
{
    for (;;) {
        if (g_queue_is_empty(&grid->ahead) && !read_row(grid, error))
            return READ_ERROR;
        SheetRow *row = g_queue_pop_head(&grid->ahead);
        if (!row)
            break;
        Text line = sheet_row_line(row, grid->margin);
        if (grid->footer.place || begins_footer(grid, line)) {
            if (!add_to_footer(grid, row, error))
                return READ_ERROR;
            continue;
        }
        bool is_passed = row->number == grid->totals_row || repeats_header(grid, row) ||
                         row->number <= grid->options->dialect->skip_rows;
        LineOwner owner = is_passed ? LINE_SKIPPED : grid_line_owner(grid, line);
        grid->row_count += owner != LINE_SKIPPED;
        if (grid->carried)
            carried_note(grid->carried, line, owner == LINE_OWN);
        if (owner == LINE_OWN)
            return take_row(grid, row, record, error) ? READ_RECORD : READ_ERROR;
        recycle(grid, row); /* which keeps it until the next is read */
        if (owner == LINE_UNTAKEN) {
            g_autofree char *place = sheet_describe(grid->entry, row->number, NO_FIELD);
            filter_refuse(line, place, error);
            return READ_ERROR;
        }
    }
    return merges_finish(grid->merges, grid->sheet, error) ? READ_END : READ_ERROR;
}
