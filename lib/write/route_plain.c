#include "write/route.h"

#include "write/stage.h"

typedef struct {
    Route route;
    int64_t staged;
} Plain;

bool route_copy(Route *route, const Chunk *chunk, size_t from, size_t to, GError **error)
{
    Writer *writer = route->writer;
    route->counts.loaded += (int64_t)(to - from);
    route->counts.inserted += (int64_t)(to - from);
    return copy_stream_send(&writer->stream, writer->copy_sql, chunk_tuples(chunk, from, to),
                            to - from, error);
}

bool route_end_copy(Route *route, GError **error)
{
    CopyStream *stream = &route->writer->stream;
    if (!copy_stream_close(stream, error))
        return false;
    route->counts.loaded -= stream->withheld;
    route->counts.withheld += stream->withheld;
    stream->withheld = 0;
    return true;
}

static bool send_direct(Route *route, const Chunk *chunk, GError **error)
{
    return route_copy(route, chunk, 0, chunk->count, error);
}

static bool finish_direct(Route *route, GError **error)
{
    return route->writer->shares_copy || route_end_copy(route, error);
}

static bool send_staged(Route *route, const Chunk *chunk, GError **error)
{
    Plain *plain = (Plain *)route;
    bool is_first = plain->staged == 0;
    plain->staged += (int64_t)chunk->count;
    return (!is_first || stage_reset(route->writer, error)) &&
           stage_send(route->writer, chunk, 0, chunk->count, error);
}

static bool finish_staged(Route *route, GError **error)
{
    Staged staged = {.count = ((Plain *)route)->staged};
    return stage_merge(route->writer, staged, &route->counts, error);
}

Route *route_plain_new(Writer *writer)
{
    bool staged = writer->plan->staged;
    Plain plain = {.route = {.send = staged ? send_staged : send_direct,
                             .finish = staged ? finish_staged : finish_direct,
                             .writer = writer}};
    return g_memdup2(&plain, sizeof plain);
}
