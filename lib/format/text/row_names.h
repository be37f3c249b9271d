/* R's write.table begins each row with its name, by default its number, and leaves that field out
 * of the header. So every row has a field too many, as it has if it ends with a delimiter. */
#pragma once

#include "format/text/sample.h"

typedef enum {
    ROW_NAMES_NONE,
    ROW_NAMES_FOUND,
    ROW_NAMES_POSSIBLE, /* the last field is always empty, so either end may be the extra one */
} RowNames;

/* Walks the sample, which begins at the first row. */
RowNames row_names_find(Cells header, Sample *rows);
