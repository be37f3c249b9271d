/* Chunks of one file > the table. A route is chosen once per file, by the plan and the care. */
#pragma once

#include "load/chunk.h"
#include "load/rejects.h"

typedef struct Route Route;

/* The start of every route's own structure. */
struct Route {
    bool (*send)(Route *route, const Chunk *chunk, GError **error);
    bool (*finish)(Route *route, GError **error); /* after this the tally is complete */
    void (*clear)(Route *route);                  /* may be NULL */
    Session *session;
    Tally tally;
};

/* Streams rows as they come: by direct COPY, or all to the stage and then into the table. */
Route *route_plain_new(Session *session);

/* For `unique` and `upsert`, unless `sql` makes the key. Drops repeats and sorts before sending. */
Route *route_keyed_new(Session *session);

/* Finds each row that the server refuses, and hands it to `rejects`. Chunks must have raw text. */
Route *route_careful_new(Session *session, Rejects *rejects, GError **error);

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
