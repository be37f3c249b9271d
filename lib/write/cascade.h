/* What a deletion does to other rows, by foreign keys that cascade or set NULL. */
#pragma once

#include "write/writer.h"

typedef struct {
    char *columns;
    Rows *reached;   /* the tables that the deletion could reach */
    int64_t *before; /* a count for each */

    /* After cascade_end. */
    int64_t rows;      /* that were deleted or changed in the first such table; 0 if none was */
    const char *table; /* which may be the writer's own */
} Cascade;

void cascade_clear(Cascade *cascade);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Cascade, cascade_clear)

/* Before a deletion from the writer's table. Unless `key` is NULL, only the tables that refer to
 * that key are watched. */
MUST_CHECK bool cascade_begin(Cascade *cascade, Writer *writer, const UniqueKey *key,
                              GError **error);

/* After it. `deleted` is how many rows it was meant to take. */
MUST_CHECK bool cascade_end(Cascade *cascade, Writer *writer, int64_t deleted, GError **error);
