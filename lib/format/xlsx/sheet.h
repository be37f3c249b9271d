/* A worksheet's XML > its rows, one at a time, and the ranges that it declares. */
#pragma once

#include "format/cells.h"
#include "format/xlsx/workbook.h"

/* A row that has a value. Field N is column N, from A. */
typedef struct {
    int64_t number;
    Field *fields;
    size_t count; /* as far as the last cell with a value */
    size_t capacity;
    Buffer text; /* the fields' text, with a comma between each two */
} SheetRow;

void sheet_row_free(SheetRow *row);

static inline Cells sheet_row_cells(const SheetRow *row)
{
    return (Cells){row->fields, row->count};
}

/* The first `width` cells, with absent ones after `count`. */
Cells sheet_row_widen(SheetRow *row, size_t width);

/* The row as a line of text, from column `margin` or from its first value if that comes sooner. */
Text sheet_row_line(const SheetRow *row, size_t margin);

/* Rows count from 1, and columns from 0. */
typedef struct {
    uint32_t first_row;
    uint32_t last_row;
    uint16_t first_column;
    uint16_t last_column;
} CellRange;

#define COLUMN_NAME_SIZE 4

/* Spells a column as A, B, ... XFD, and returns `name`. */
const char *sheet_column_name(size_t column, char name[static COLUMN_NAME_SIZE]);

/* `Sales!C12`, or `Sales!12:12` for NO_FIELD, as Excel's Go To takes them. The caller frees it. */
char *sheet_describe(const SheetEntry *entry, int64_t row, size_t column);

typedef struct Sheet Sheet;

/* Borrows the workbook. */
Sheet *sheet_open(const Workbook *workbook, const SheetEntry *entry, bool trim, GError **error);
void sheet_free(Sheet *sheet);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Sheet, sheet_free)

/* Fills `row`, which is zeroed or has been filled before. With no `row`, passes over all the
 * rest. */
MUST_CHECK ReadStep sheet_next(Sheet *sheet, SheetRow *row, GError **error);

/* How many of the file's bytes lie before those that are next. */
uint64_t sheet_position(const Sheet *sheet);

/* The merged CellRanges. They follow the rows, so they are known only after READ_END. */
GArray *sheet_merged_ranges(const Sheet *sheet);

/* Finds the totals row of the table whose header is in row `header`: 0 if there is none. */
MUST_CHECK bool sheet_find_totals_row(const Workbook *workbook, const SheetEntry *entry,
                                      int64_t header, int64_t *totals, GError **error);
