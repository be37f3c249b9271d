/* Merged cells. Only the first of a range has the value, and the others must not pass for NULL. */
#pragma once

#include "format/xlsx/sheet.h"

typedef struct Merges Merges;

/* Borrows its arguments. Only the columns that have a name in `header` count, or all `width` if
 * that is NULL. */
Merges *merges_new(const Workbook *workbook, const SheetEntry *entry, char *const *header,
                   size_t width);
void merges_free(Merges *merges);

/* For each row of data, widened. An empty cell below a range's first gets that one's value until
 * the next call, and one beside it becomes an error. `above` is the row before, or NULL. */
MUST_CHECK bool merges_fill(Merges *merges, SheetRow *row, const SheetRow *above, GError **error);

/* After the sheet's last row. Fails if cells of a range were not filled. */
MUST_CHECK bool merges_finish(const Merges *merges, const Sheet *sheet, GError **error);
