/* The rows of one file > the table. A route is chosen once per file, by the plan and the
 * bisection. */
#pragma once

#include "write/chunk.h"
#include "write/row_counts.h"
#include "write/writer.h"

typedef struct {
    int64_t ordinal;
    Place place;
    size_t field;       /* or NO_FIELD */
    const char *column; /* or NULL */
    const char *reason;
    Text raw;
} BadRow;

/* Is given each bad row, in the order of the file. */
typedef bool RejectFunction(void *context, const BadRow *row, GError **error);

typedef struct Route Route;

/* The start of every route's own structure. */
struct Route {
    bool (*send)(Route *route, const Chunk *chunk, GError **error);
    bool (*finish)(Route *route, GError **error);
    void (*clear)(Route *route); /* may be NULL */

    /* Keeps a bad row until those above it have been tried, and says whether it can keep more.
     * NULL where the server rejects none. */
    bool (*hold)(Route *route, const BadRow *row);

    Writer *writer;
    RejectFunction *reject;
    void *reject_context;
    Chunk chunk; /* the caller appends each tuple to its `tuples` */
    RowCounts counts;
};

/* For the writer's present plan. */
Route *route_new(Writer *writer, RejectFunction *reject, void *reject_context, GError **error);
void route_free(Route *route);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Route, route_free)

/* Sends the rows that are waiting. */
MUST_CHECK bool route_flush(Route *route, GError **error);

/* Each chunk of the bisecting route costs a savepoint, and perhaps a scan of the table. */
#define BISECT_CHUNK_BYTES ((size_t)8 << 20)

/* Takes the record whose tuple was just appended, at `tuple_start`. */
MUST_CHECK static inline bool route_add(Route *route, const Record *record, size_t tuple_start,
                                        GError **error)
{
    Chunk *chunk = &route->chunk;
    chunk_add(chunk, tuple_start, record->ordinal, record->place);
    if (G_LIKELY(!route->hold))
        return chunk->tuples.length < CHUNK_BYTES || route_flush(route, error);
    buffer_append(&chunk->raw, record->raw.data, record->raw.length);
    return chunk->tuples.length + chunk->raw.length + chunk->rows.length < BISECT_CHUNK_BYTES ||
           route_flush(route, error);
}

/* Takes a record that could not be made a tuple. */
MUST_CHECK bool route_add_bad(Route *route, const BadRow *row, GError **error);

/* After this the counts are complete, and every bad row has been rejected. */
MUST_CHECK bool route_finish(Route *route, GError **error);

/* The rest is for the routes themselves. */

/* For `unique` and `upsert`, if the keys are known here. Drops repeats and sorts before sending. */
bool route_knows_keys(const Writer *writer);
Route *route_keyed_new(Writer *writer);

/* Finds each row that the server refuses. */
Route *route_bisect_new(Writer *writer, GError **error);

/* Whether even a row with a new key must go through the stage. */
bool route_is_staged(const Writer *writer);

/* Sends rows [from, to) straight to the table, and counts them as loaded. */
MUST_CHECK bool route_copy(Route *route, const Chunk *chunk, size_t from, size_t to,
                           GError **error);

/* Ends the COPY statement, and corrects the count by what the server stored. */
MUST_CHECK bool route_end_copy(Route *route, GError **error);
