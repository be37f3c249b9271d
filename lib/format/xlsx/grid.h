/* One worksheet as a table: which row is its header, which are data, and which are its footer. */
#pragma once

#include "format/carried.h"
#include "format/filter.h"
#include "format/footer.h"
#include "format/header.h"
#include "format/xlsx/merges.h"

typedef struct {
    /* Known once it is open. */
    const SheetEntry *entry;
    bool is_empty;
    const HeaderProblem *header_problem; /* or NULL */
    Layout layout;
    size_t width;   /* the layout's fields that are columns of the sheet */
    size_t margin;  /* the columns to the left of the header */
    GPtrArray *top; /* of SheetRow: the titles, and the header */

    SheetRow *row; /* the latest of data, widened */

    /* Known at the end. */
    Footer footer;
    GPtrArray *footer_rows; /* of SheetRow */

    /* The rest is for grid.c alone. */
    const ReadOptions *options;
    char **header;
    Carried *carried; /* or NULL */
    Field *fields;
    char problem[128];
    Sheet *sheet;
    bool sheet_ended;
    GQueue ahead; /* of SheetRow, read but not yet looked at */
    SheetRow *above;
    SheetRow *spare;
    LineFilter *filter; /* or NULL */
    Merges *merges;
    int64_t totals_row; /* that a table declares, or 0 */
    int64_t row_count;  /* of those that any table takes */
} Grid;

/* Reads as far as it takes to find the header. Borrows its arguments. */
Grid *grid_open(const Workbook *workbook, const SheetEntry *entry, const ReadOptions *options,
                GError **error);
void grid_free(Grid *grid);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Grid, grid_free)

/* Fails if the grid has a `header_problem`. */
MUST_CHECK bool grid_check_header(const Grid *grid, GError **error);

/* The lines other than titles from which the latest row's `from_line` values come, unless they were
 * given for an earlier row. The caller frees them. */
char **grid_take_carried_lines(Grid *grid);

LineOwner grid_line_owner(const Grid *grid, Text line);

/* A record's place is its row's number. After READ_END, the footer is yet to be finished. */
MUST_CHECK ReadStep grid_next(Grid *grid, Record *record, GError **error);
