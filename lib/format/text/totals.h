/* Rows that sum up others. */
#pragma once

#include "format/text/splitter.h"

/* Labelled as the sum of other rows. */
bool row_is_total(const Row *row);

/* A query tool's last line, such as "(2 rows affected)". */
bool row_is_tally(const Row *row);

/* Nothing follows the first field, as in a note that a spreadsheet padded with delimiters. */
static inline bool row_is_note(const Row *row)
{
    size_t used = MIN(row->count, ROW_MAX_FIELDS);
    while (used > 1 && row->fields[used - 1].text.length == 0)
        used--;
    return used == 1 && row->count > 1;
}
