/* The stage: a temporary table that takes rows by COPY, for statements to read as {rows}. */
#pragma once

#include "write/chunk.h"
#include "write/writer.h"

/* Makes the stage ready for the writer's plan, and empty. */
MUST_CHECK bool stage_reset(Writer *writer, GError **error);

/* Stages rows [from, to) of a chunk. */
MUST_CHECK bool stage_send(Writer *writer, const Chunk *chunk, size_t from, size_t to,
                           GError **error);

/* Makes the rows that were sent ready to be read. What the server must work out for them is worked
 * out here, once, if it would be wrong to leave it to each statement. */
MUST_CHECK bool stage_convert(Writer *writer, GError **error);

/* Runs `sql`, which it frees, under the feed's time zone and the file's date order. Those would
 * mislead defaults and triggers, so it must not write to the target. */
MUST_CHECK bool stage_evaluate(Writer *writer, char *sql, int64_t *count, GError **error);

/* Around work that may have to be undone. */
#define BEGIN_SAVEPOINT "SAVEPOINT pgchute"
#define KEEP_SAVEPOINT "RELEASE pgchute"
#define UNDO_SAVEPOINT "ROLLBACK TO pgchute; RELEASE pgchute"

/* Returns SQL, to free, that reads the stage as it is now. */
typedef char *StageQuery(const Writer *writer, const void *context);

/* Stages the chunk's rows from `from` on, runs a query, and undoes both. Each row's `line` is its
 * number in the chunk, from 1. Sets *answer to NULL if the server refuses any of it. */
MUST_CHECK bool stage_inspect(Writer *writer, const Chunk *chunk, size_t from, StageQuery *query,
                              const void *context, Rows **answer, GError **error);

/* Several targets that pick different rows of one file by `where` can share one reading of it. The
 * first function says whether `next` would stage the very same rows as `writer`. The second gives
 * it the stage, once `writer` has merged them. */
bool stage_suits(const Writer *writer, const Writer *next);
MUST_CHECK bool stage_hand_on(Writer *writer, Writer *next, GError **error);

/* The table pgchute_keys outlives stage_reset. The first function empties it, and the second adds
 * the keys, scopes and lines of the staged rows. */
MUST_CHECK bool stage_forget_keys(Writer *writer, GError **error);
MUST_CHECK bool stage_note_keys(Writer *writer, GError **error);
