/* What all routes share, and the two that stream rows as they come: by direct COPY, or all to the
 * stage and then into the table. */
#include "write/route.h"

#include "value/copy_text.h"
#include "value/types.h"
#include "write/merge.h"
#include "write/stage.h"
#include "write/statement.h"

/* On average, with the four bytes of its length. */
#define SHORT_FIELD_BYTES 15

bool route_is_staged(const Writer *writer)
{
    return writer->plan->staged || writer->collects_keys || writer->updates_in_place ||
           writer->shares_stage || writer->inherited_stage.exists;
}

bool route_knows_keys(const Writer *writer)
{
    return writer->plan->key_count && !writer->plan->server_keys && !writer->collects_keys;
}

static Text spell_as_text(const Plan *plan, Text tuples, Buffer *rows)
{
    g_autofree const ValueType **types = g_new(const ValueType *, plan->count);
    for (size_t i = 0; i < plan->count; i++) {
        const Binding *binding = plan->sources[i].binding;
        types[i] = binding->encoder->staged_as ? NULL : binding->type;
    }
    buffer_reserve(rows, tuples.length);
    copy_text_append(types, tuples, rows);
    return (Text){rows->data, rows->length};
}

/* The server takes binary for less work than text, but for short strings. An integer or a boolean
 * costs it the same either way. A file's first rows decide, if it has enough for that to matter. */
static bool is_quicker_as_text(const Writer *writer, const Chunk *chunk)
{
    const Plan *plan = writer->plan;
    size_t strings = 0;
    for (size_t i = 0; i < plan->count; i++) {
        const ValueType *type = plan->sources[i].binding->type;
        if (type->is_string || type->labels)
            strings++;
        else if (!value_type_is_integer(type) && type->oid != OID_BOOLEAN)
            return false;
    }
    return writer->bisection == BISECT_OFF && chunk->tuples.length >= CHUNK_BYTES &&
           2 * strings > plan->count &&
           chunk->tuples.length <= chunk->count * plan->count * SHORT_FIELD_BYTES;
}

bool route_copy(Route *route, const Chunk *chunk, size_t from, size_t to, GError **error)
{
    Writer *writer = route->writer;
    if (!writer->copy_sql) {
        writer->copies_text = writer->plan->copies_text || is_quicker_as_text(writer, chunk);
        writer->copy_sql = STATEMENT(
            writer, "COPY {table} ({stored: $column}) FROM STDIN (FORMAT {format}) {where}",
            "format", writer->copies_text ? "text" : "binary");
    }
    route->counts.loaded += (int64_t)(to - from);
    route->counts.inserted += (int64_t)(to - from);
    g_auto(Buffer) text = {0};
    Text rows = chunk_tuples(chunk, from, to);
    if (writer->copies_text)
        rows = spell_as_text(writer->plan, rows, &text);
    return copy_stream_send(&writer->stream, writer->copy_sql, rows, to - from, error);
}

bool route_end_copy(Route *route, GError **error)
{
    CopyStream *stream = &route->writer->stream;
    if (!copy_stream_close(stream, error))
        return false;

    /* A COPY has a WHERE only if nothing else can keep rows out. */
    RowCounts *counts = &route->counts;
    counts->loaded -= stream->withheld;
    *(route->writer->mapping->target->where ? &counts->skipped : &counts->withheld) +=
        stream->withheld;
    stream->withheld = 0;
    return true;
}

static bool send_direct(Route *route, const Chunk *chunk, GError **error)
{
    return route_copy(route, chunk, 0, chunk->count, error);
}

static bool finish_direct(Route *route, GError **error)
{
    const Writer *writer = route->writer;
    return (writer->shares_copy && !writer->mapping->target->where) || route_end_copy(route, error);
}

static bool send_staged(Route *route, const Chunk *chunk, GError **error)
{
    return stage_send(route->writer, chunk, 0, chunk->count, error);
}

static bool finish_staged(Route *route, GError **error)
{
    return merge_stage(route->writer, KEYS_MAY_REPEAT, &route->counts, error);
}

static Route *choose(Writer *writer, GError **error)
{
    if (writer->bisection != BISECT_OFF)
        return route_bisect_new(writer, error);
    if (route_knows_keys(writer))
        return route_keyed_new(writer);

    Route route = {.send = send_direct, .finish = finish_direct, .writer = writer};
    if (route_is_staged(writer)) {
        route.send = send_staged;
        route.finish = finish_staged;
        if (writer->inherited_stage.exists)
            writer->stage = writer->inherited_stage;
        else if (!stage_reset(writer, error))
            return NULL;
        writer->inherited_stage = (Stage){0};
    }
    return g_memdup2(&route, sizeof route);
}

Route *route_new(Writer *writer, RejectFunction *reject, void *reject_context, GError **error)
{
    Route *route = choose(writer, error);
    if (route) {
        route->reject = reject;
        route->reject_context = reject_context;
    }
    return route;
}

void route_free(Route *route)
{
    if (route->clear)
        route->clear(route);
    chunk_clear(&route->chunk);
    g_free(route);
}

bool route_flush(Route *route, GError **error)
{
    bool sent =
        (route->chunk.count == 0 && !route->hold) || route->send(route, &route->chunk, error);
    chunk_empty(&route->chunk);
    return sent;
}

bool route_add_bad(Route *route, const BadRow *row, GError **error)
{
    if (!route->hold)
        return route->reject(route->reject_context, row, error);
    return route->hold(route, row) || route_flush(route, error);
}

bool route_finish(Route *route, GError **error)
{
    return route_flush(route, error) && route->finish(route, error);
}
