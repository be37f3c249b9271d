#include "write/copy_stream.h"

#include "db/copy.h"
#include "db/refusal.h"

/* In binary COPY the server holds this many rows in memory, however large they are. */
#define SERVER_BUFFER_ROWS 1000
#define SERVER_BUFFER_BYTES ((size_t)16 << 20)

/* We are sure to hear of a refused row only when its statement ends. */
#define STATEMENT_BYTES ((uint64_t)1 << 30)

/* Each send wakes the server, which costs more than a small file's rows do. */
#define MIN_SEND_BYTES ((size_t)32 << 10)

bool copy_stream_fail(CopyStream *stream, GError *cause, GError **error)
{
    g_autoptr(GError) owned = cause;
    if (error_failure(cause) == FAILURE_AMBIGUOUS_VALUE ||
        (!error_is(cause, FAULT_FILE) && !refusal_may_be_of_a_value(stream->db)))
        return error_pass(error, &owned);
    stream->refused = true;
    return error_fail(error, FAILURE_DATABASE_REFUSED, "%s", cause->message);
}

static bool send_waiting(CopyStream *stream, GError **error)
{
    g_auto(Buffer) waiting = stream->waiting;
    stream->waiting = (Buffer){0};
    return copy_send(stream->db, (Text){waiting.data, waiting.length}, error);
}

bool copy_stream_close(CopyStream *stream, GError **error)
{
    if (!g_steal_pointer(&stream->sql))
        return true;
    if (!send_waiting(stream, error))
        return false;

    GError *cause = NULL;
    int64_t stored = 0;
    if (!copy_end(stream->db, &stored, &cause))
        return copy_stream_fail(stream, cause, error);
    stream->withheld += stream->rows - stored;
    return true;
}

static bool start(CopyStream *stream, const char *sql, GError **error)
{
    if (!copy_stream_close(stream, error) || !copy_begin(stream->db, sql, error))
        return false;
    *stream = (CopyStream){stream->db, sql, stream->withheld, stream->refused};
    return true;
}

bool copy_stream_send(CopyStream *stream, const char *sql, Text tuples, size_t count,
                      GError **error)
{
    if (stream->sql != sql && !start(stream, sql, error))
        return false;
    bool waits = stream->waiting.length + tuples.length < MIN_SEND_BYTES;
    if (waits)
        buffer_append(&stream->waiting, tuples.data, tuples.length);
    else if (!send_waiting(stream, error) || !copy_send(stream->db, tuples, error))
        return false;

    stream->rows += (int64_t)count;
    stream->bytes += tuples.length;
    stream->window_rows += count;
    stream->window_bytes += tuples.length;
    if (stream->window_bytes > SERVER_BUFFER_BYTES || stream->bytes > STATEMENT_BYTES ||
        (!waits && copy_may_have_failed(stream->db)))
        return copy_stream_close(stream, error);
    if (stream->window_rows >= SERVER_BUFFER_ROWS)
        stream->window_rows = stream->window_bytes = 0;
    return true;
}

void copy_stream_abandon(CopyStream *stream)
{
    buffer_clear(&stream->waiting);
    if (g_steal_pointer(&stream->sql))
        copy_abandon(stream->db);
}
