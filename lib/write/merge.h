/* Staged rows > the table, as the mode says. */
#pragma once

#include "write/row_counts.h"
#include "write/writer.h"

/* What the caller knows of the staged rows' keys. */
typedef enum {
    KEYS_MAY_REPEAT,
    KEYS_DISTINCT,
    KEYS_ALL_STORED, /* and distinct */
    KEYS_ALL_NEW,    /* and distinct, for a table that withholds no rows */
} KnownKeys;

/* Converts and merges the rows that were sent since stage_reset, and adds to the counts. While the
 * writer collects keys, it only notes theirs. */
MUST_CHECK bool merge_stage(Writer *writer, KnownKeys known, RowCounts *counts, GError **error);

/* What an UPDATE sets from the staged row `s`, to free; or NULL if there is nothing. */
char *merge_assignments(const Writer *writer);

/* Has the server check the statements of merge_stage, without running them. */
MUST_CHECK bool merge_rehearse(Writer *writer, GError **error);
