#include "db/copy.h"

#include "db/internal.h"
#include "db/query.h"

#include <poll.h>

/* The signature, no flags and no extension. */
static const Text HEADER = {"PGCOPY\n\377\r\n\0\0\0\0\0\0\0\0\0", 19};
static const Text TRAILER = {"\377\377", 2};

/* libpq moves all that is still unsent to the front of its buffer after every write. */
#define PIECE_BYTES ((size_t)128 << 10)

static bool put(Db *db, Text data, GError **error)
{
    return PQputCopyData(db->connection, data.data, (int)data.length) == 1 || db_lost(db, error);
}

bool copy_begin(Db *db, const char *sql, GError **error)
{
    g_autoptr(Rows) begun = db_run(db, sql, error);
    db->heard = false;
    db->copies_binary = begun && PQbinaryTuples(begun);
    return begun && (!db->copies_binary || put(db, HEADER, error));
}

/* Notices are turned off, so the server has little else to say in the middle of a COPY. */
bool copy_may_have_failed(const Db *db)
{
    struct pollfd server = {.fd = PQsocket(db->connection), .events = POLLIN};
    return db->heard || poll(&server, 1, 0) > 0;
}

bool copy_send(Db *db, Text tuples, GError **error)
{
    for (size_t done = 0; done < tuples.length; done += PIECE_BYTES) {
        Text piece = {tuples.data + done, MIN(PIECE_BYTES, tuples.length - done)};
        if (!put(db, piece, error) || !db_flush(db, error))
            return false;
    }
    return true;
}

bool copy_end(Db *db, int64_t *stored, GError **error)
{
    if (db->copies_binary && !put(db, TRAILER, error))
        return false;
    if (PQputCopyEnd(db->connection, NULL) != 1)
        return db_lost(db, error);

    g_autoptr(Rows) result = db_result(db, error);
    if (result)
        *stored = rows_affected(result);
    return result != NULL;
}

void copy_abandon(Db *db)
{
    if (PQputCopyEnd(db->connection, "pgchute withdrew the rows") != 1 ||
        rows_discard(db_result(db, NULL)))
        db_disconnect(db);
}

bool copy_fetch(Db *db, const char *sql, TupleVisitor *visit, void *context, GError **error)
{
    if (!db_execute(db, sql, error))
        return false;

    /* Each message is one tuple or the trailer; the first has the header before it. */
    for (size_t skip = HEADER.length;;) {
        char *message = NULL;
        int length = PQgetCopyData(db->connection, &message, 1);
        if (length < 0)
            return rows_discard(db_result(db, error));
        if (length == 0) {
            if (!db_read(db, error))
                return false;
            continue;
        }
        if ((size_t)length > skip + TRAILER.length)
            visit(context, (Text){message + skip, (size_t)length - skip});
        PQfreemem(message);
        skip = 0;
    }
}
