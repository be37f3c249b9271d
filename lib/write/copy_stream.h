/* Tuples > as few COPY statements as is safe. Small files in a row can share one. */
#pragma once

#include "base/buffer.h"
#include "base/text.h"
#include "db/db.h"

typedef struct {
    Db *db;
    const char *sql;  /* of the statement that is open, or NULL */
    int64_t withheld; /* rows sent that a trigger or `where` kept out; the caller resets it */
    bool refused;     /* a statement has failed because of its rows */

    int64_t rows;
    uint64_t bytes;
    size_t window_rows;
    size_t window_bytes;
    Buffer waiting; /* tuples of the open statement that were too few to send yet */
} CopyStream;

/* `sql` is borrowed until the statement ends; another pointer starts another statement. */
MUST_CHECK bool copy_stream_send(CopyStream *stream, const char *sql, Text tuples, size_t count,
                                 GError **error);

/* Ends any statement and hears the server's answer. Only then is the connection free. */
MUST_CHECK bool copy_stream_close(CopyStream *stream, GError **error);

/* Passes on `cause`, which it takes over, as the error of a statement that wrote rows. If one of
 * the rows may be at fault, it is FAULT_FILE and sets `refused`. Always returns false. */
bool copy_stream_fail(CopyStream *stream, GError *cause, GError **error);

/* Makes any open statement fail. */
void copy_stream_abandon(CopyStream *stream);
