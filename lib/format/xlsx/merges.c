/* The ranges are listed after the rows, so filling them takes a second reading of the sheet, which
 * starts at the first empty cell. Merged cells are made by hand and empty ones are common, so a
 * large workbook is spared that reading, and fails at the end if it turns out to have needed it. */
#include "format/xlsx/merges.h"

#include <inttypes.h>

#define FILL_MAX_MB 2

typedef struct {
    const CellRange *range; /* the latest to begin in this column, or NULL */
    bool has_value;
    Field value; /* of that range */
    Buffer text;
} MergedColumn;

struct Merges {
    const Workbook *workbook;
    const SheetEntry *entry;
    char *const *header;
    size_t width;
    int64_t first_gap_row; /* or 0 */
    int64_t last_gap_row;
    GArray *ranges; /* by their first rows; NULL until they are read */
    guint next_range;
    MergedColumn columns[];
};

Merges *merges_new(const Workbook *workbook, const SheetEntry *entry, char *const *header,
                   size_t width)
{
    Merges *merges = g_malloc0(sizeof(Merges) + width * sizeof(MergedColumn));
    *merges = (Merges){workbook, entry, header, width};
    return merges;
}

void merges_free(Merges *merges)
{
    for (size_t i = 0; i < merges->width; i++)
        buffer_clear(&merges->columns[i].text);
    g_clear_pointer(&merges->ranges, g_array_unref);
    g_free(merges);
}

static bool counts(const Merges *merges, size_t column)
{
    return !merges->header || *merges->header[column];
}

static int compare_ranges(const void *a, const void *b)
{
    uint32_t first = ((const CellRange *)a)->first_row;
    uint32_t second = ((const CellRange *)b)->first_row;
    return (first > second) - (first < second);
}

static bool read_ranges(Merges *merges, GError **error)
{
    g_autoptr(Sheet) sheet = sheet_open(merges->workbook, merges->entry, false, error);
    if (!sheet || sheet_next(sheet, NULL, error) != READ_END)
        return false;
    merges->ranges = g_array_ref(sheet_merged_ranges(sheet));
    g_array_sort(merges->ranges, compare_ranges);
    return true;
}

static bool covers(const MergedColumn *column, int64_t row)
{
    return column->range && column->range->last_row >= row;
}

static void begin_ranges(Merges *merges, int64_t row)
{
    for (; merges->next_range < merges->ranges->len; merges->next_range++) {
        const CellRange *range = &g_array_index(merges->ranges, CellRange, merges->next_range);
        if (range->first_row > row)
            return;
        size_t end = range->last_row < row ? 0 : MIN(range->last_column + 1U, merges->width);
        for (size_t i = range->first_column; i < end && !covers(&merges->columns[i], row); i++) {
            merges->columns[i].range = range;
            merges->columns[i].has_value = false;
        }
    }
}

/* The value of the range that covers this column: from the row above if the range began there. */
static Field range_value(Merges *merges, size_t index, const SheetRow *row, const SheetRow *above)
{
    MergedColumn *column = &merges->columns[index];
    const Field *own = &row->fields[index];
    if (!column->has_value) {
        const Field *first =
            above && above->number >= column->range->first_row ? &above->fields[index] : own;
        column->text.length = 0;
        buffer_append(&column->text, first->text.data, first->text.length);
        buffer_pad(&column->text, TEXT_PADDING);
        column->value = (Field){{column->text.data, column->text.length}, first->kind};
        column->has_value = true;
    }
    return column->value;
}

static void fill_row(Merges *merges, SheetRow *row, const SheetRow *above)
{
    static const char BESIDE[2 * TEXT_PADDING + 1] = "the cell is merged with one to its left";
    for (size_t i = 0; i < merges->width; i++) {
        const MergedColumn *column = &merges->columns[i];
        if (!covers(column, row->number) || row->fields[i].text.length > 0)
            continue;
        size_t first = column->range->first_column;
        if (i == first)
            row->fields[i] = range_value(merges, i, row, above);
        else if (counts(merges, i) && row->fields[first].text.length > 0)
            row->fields[i] = (Field){text_of(BESIDE), FIELD_ERROR};
    }
}

bool merges_fill(Merges *merges, SheetRow *row, const SheetRow *above, GError **error)
{
    size_t gap = 0;
    while (gap < merges->width && (row->fields[gap].text.length > 0 || !counts(merges, gap)))
        gap++;
    if (gap == merges->width)
        return true;
    if (merges->workbook->package.input.size > (uint64_t)FILL_MAX_MB << 20) {
        merges->first_gap_row = merges->first_gap_row ? merges->first_gap_row : row->number;
        merges->last_gap_row = row->number;
        return true;
    }
    if (!merges->ranges && !read_ranges(merges, error))
        return false;
    begin_ranges(merges, row->number);
    fill_row(merges, row, above);
    return true;
}

static bool hides_cells(const Merges *merges, const CellRange *range)
{
    if (range->last_row < merges->first_gap_row || range->first_row > merges->last_gap_row)
        return false;
    size_t first = range->first_column + (range->first_row == range->last_row ? 1U : 0U);
    for (size_t i = first; i <= range->last_column && i < merges->width; i++)
        if (counts(merges, i))
            return true;
    return false;
}

bool merges_finish(const Merges *merges, const Sheet *sheet, GError **error)
{
    const GArray *ranges = sheet_merged_ranges(sheet);
    for (guint i = 0; i < ranges->len; i++) {
        const CellRange *range = &g_array_index(ranges, CellRange, i);
        char first[COLUMN_NAME_SIZE];
        char last[COLUMN_NAME_SIZE];
        if (hides_cells(merges, range))
            return error_fail(error, FAILURE_LAYOUT,
                              "%s!%s%" PRIu32 ":%s%" PRIu32 ": these cells are merged, which in a "
                              "workbook of more than %d MB they must not be: give each its value",
                              merges->entry->name, sheet_column_name(range->first_column, first),
                              range->first_row, sheet_column_name(range->last_column, last),
                              range->last_row, FILL_MAX_MB);
    }
    return true;
}
