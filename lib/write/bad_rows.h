/* Bad rows, which are found in any order, until they can be rejected in that of the file. */
#pragma once

#include "write/route.h"

typedef struct {
    GTree *rows; /* of BadRow, by ordinal */
    size_t bytes;
} BadRows;

BadRows bad_rows_new(void);
void bad_rows_clear(BadRows *held);

/* Copies the row. */
void bad_rows_add(BadRows *held, const BadRow *row);

/* Gives the rows up to this ordinal to the route's `reject`. */
MUST_CHECK bool bad_rows_reject(BadRows *held, const Route *route, int64_t ordinal, GError **error);
