/* The staged route: COPY into a temporary table, then INSERT and
 * UPDATE from it. */
#pragma once

#include "write/chunk.h"
#include "write/row_counts.h"
#include "write/writer.h"

/* Makes the stage ready for the writer's plan, and empty. */
MUST_CHECK bool stage_reset(Writer *writer, GError **error);

/* Stages rows [from, to) of a chunk. */
MUST_CHECK bool stage_send(Writer *writer, const Chunk *chunk, size_t from, size_t to,
                           GError **error);

/* What the caller knows of the staged rows. */
typedef struct {
    int64_t count;
    bool distinct; /* no two have one key */
    bool stored;   /* the table has each one's key */
} Staged;

/* Moves them into the table as the mode says. On failure the counts are as they were. */
MUST_CHECK bool stage_merge(Writer *writer, Staged staged, RowCounts *counts, GError **error);

/* Has the server check the statements of stage_merge, without running them. */
MUST_CHECK bool stage_rehearse(Writer *writer, GError **error);
