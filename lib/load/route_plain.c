#include "load/route.h"

#include "load/stage.h"

typedef struct {
    Route route;
    int64_t staged;
} Plain;

bool route_copy(Route *route, const Chunk *chunk, size_t from, size_t to, GError **error)
{
    Session *session = route->session;
    route->tally.loaded += (int64_t)(to - from);
    route->tally.inserted += (int64_t)(to - from);
    return stream_send(&session->stream, session->copy_sql, chunk_tuples(chunk, from, to),
                       to - from, error);
}

bool route_end_copy(Route *route, GError **error)
{
    Stream *stream = &route->session->stream;
    if (!stream_close(stream, error))
        return false;
    route->tally.loaded -= stream->withheld;
    route->tally.withheld += stream->withheld;
    stream->withheld = 0;
    return true;
}

static bool send_direct(Route *route, const Chunk *chunk, GError **error)
{
    return route_copy(route, chunk, 0, chunk->count, error);
}

static bool finish_direct(Route *route, GError **error)
{
    return route->session->shares_copy || route_end_copy(route, error);
}

static bool send_staged(Route *route, const Chunk *chunk, GError **error)
{
    Plain *plain = (Plain *)route;
    bool is_first = plain->staged == 0;
    plain->staged += (int64_t)chunk->count;
    return (!is_first || stage_reset(route->session, error)) &&
           stage_send(route->session, chunk, 0, chunk->count, error);
}

static bool finish_staged(Route *route, GError **error)
{
    Staged staged = {.count = ((Plain *)route)->staged};
    return stage_merge(route->session, staged, &route->tally, error);
}

Route *route_plain_new(Session *session)
{
    bool staged = session->plan->staged;
    Plain plain = {.route = {.send = staged ? send_staged : send_direct,
                             .finish = staged ? finish_staged : finish_direct,
                             .session = session}};
    return g_memdup2(&plain, sizeof plain);
}
