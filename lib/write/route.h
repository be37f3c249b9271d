/* Chunks of one file > the table. A route is chosen once per file, by the plan and the bisection.
 */
#pragma once

#include "write/chunk.h"
#include "write/row_counts.h"
#include "write/writer.h"

typedef struct Route Route;

/* The start of every route's own structure. */
struct Route {
    bool (*send)(Route *route, const Chunk *chunk, GError **error);
    bool (*finish)(Route *route, GError **error); /* after this the counts are complete */
    void (*clear)(Route *route);                  /* may be NULL */
    Writer *writer;
    RowCounts counts;
};

/* Streams rows as they come: by direct COPY, or all to the stage and then into the table. */
Route *route_plain_new(Writer *writer);

/* For `unique` and `upsert`, unless `sql` makes the key. Drops repeats and sorts before sending. */
Route *route_keyed_new(Writer *writer);

typedef struct {
    int64_t ordinal;
    Place place;
    size_t field;       /* or NO_FIELD */
    const char *column; /* or NULL */
    const char *reason;
    Text raw;
} BadRow;

typedef bool RejectFunction(void *context, const BadRow *row, GError **error);

/* Finds each row that the server refuses, and hands it to `reject`. Chunks must have raw text. */
Route *route_bisect_new(Writer *writer, RejectFunction *reject, void *context, GError **error);

static inline void route_free(Route *route)
{
    if (route->clear)
        route->clear(route);
    g_free(route);
}
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Route, route_free)

/* Sends rows [from, to) straight to the table, and counts them as loaded. */
MUST_CHECK bool route_copy(Route *route, const Chunk *chunk, size_t from, size_t to,
                           GError **error);

/* Ends the COPY statement, and corrects the count by what the server stored. */
MUST_CHECK bool route_end_copy(Route *route, GError **error);
