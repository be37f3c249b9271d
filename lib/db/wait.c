/* Waiting for the server without ever being deaf to a stop, or fooled by a dead connection. */
#include "db/internal.h"

#include "base/fd.h"
#include "db/query.h"
#include "db/sql.h"

#include <errno.h>
#include <poll.h>
#include <string.h>

#define SILENCE_SECONDS 15

/* Asks over a second connection what our backend is doing. If it is only waiting for us, it is
 * ended, to free its locks. `copied_bytes`, unless NULL, is how far its COPY was at the last call.
 */
static bool end_if_hung(const Db *db, int64_t *copied_bytes)
{
    g_autoptr(Db) witness = db_new_like(db);
    Params params = PARAMS(db->backend_pid, db->transaction_start,
                           PARAM_INT(copied_bytes ? *copied_bytes : INT64_MAX));
    g_autoptr(Rows) verdict = db_query(witness, SQL_END_IF_HUNG, params, NULL);
    if (verdict && copied_bytes)
        *copied_bytes = rows_int(verdict, 0, "copied_bytes");
    return verdict && rows_bool(verdict, 0, "hung");
}

bool db_lost(Db *db, GError **error)
{
    const char *message = db->connection ? PQerrorMessage(db->connection) : "it is closed";
    error_set(error, FAULT_PASSING, "lost the database connection: %.*s",
              (int)strcspn(message, "\n"), message);
    /* Behind a proxy, the backend may never learn of it. */
    if (db->backend_pid)
        end_if_hung(db, NULL);
    db_disconnect(db);
    return false;
}

/* A statement may take any time, and so may data on a slow link: silence alone proves nothing. */
static bool is_hung(const Db *db, int64_t *copied_bytes)
{
    return !db->backend_pid || end_if_hung(db, copied_bytes);
}

static bool wait_for_socket(Db *db, short events, GError **error)
{
    struct pollfd watched[] = {{PQsocket(db->connection), events, 0}, {db->stop_fd, POLLIN, 0}};
    for (int64_t copied_bytes = 0;;) {
        int ready = poll(watched, 2, SILENCE_SECONDS * 1000);
        db->heard |= ready > 0 && (watched[0].revents & POLLIN);
        if (ready > 0)
            return !watched[1].revents || fd_check_stop(db->stop_fd, error);
        if (ready < 0 && errno != EINTR)
            return error_set_errno(error, "cannot wait for the database");
        if (ready == 0 && is_hung(db, &copied_bytes) && poll(watched, 2, 0) == 0)
            return error_set(error, FAULT_PASSING,
                             "the database connection hangs: no answer for %d seconds",
                             SILENCE_SECONDS);
    }
}

static bool exchange(Db *db, short events, GError **error)
{
    if (!wait_for_socket(db, events, error)) {
        db_disconnect(db);
        return false;
    }
    return PQconsumeInput(db->connection) || db_lost(db, error);
}

bool db_read(Db *db, GError **error)
{
    return exchange(db, POLLIN, error);
}

bool db_flush(Db *db, GError **error)
{
    int pending = 0;
    while ((pending = PQflush(db->connection)) > 0)
        if (!exchange(db, POLLIN | POLLOUT, error))
            return false;
    return pending == 0 || db_lost(db, error);
}

static bool await_result(Db *db, GError **error)
{
    while (PQisBusy(db->connection))
        if (!db_read(db, error))
            return false;
    return true;
}

static bool starts_copy(const PGresult *result)
{
    return PQresultStatus(result) == PGRES_COPY_IN || PQresultStatus(result) == PGRES_COPY_OUT;
}

PGresult *db_result(Db *db, GError **error)
{
    g_autoptr(PGresult) last = NULL;
    g_autoptr(GError) cause = NULL;
    bool refused = false;
    bool open = db_flush(db, &cause);
    while (open && !(last && starts_copy(last)) && await_result(db, &cause)) {
        g_autoptr(PGresult) next = PQgetResult(db->connection);
        if (!next)
            break;
        /* Only the first error has the cause. */
        if (refused)
            continue;
        refused = PQresultStatus(next) == PGRES_FATAL_ERROR;
        PQclear(last);
        last = g_steal_pointer(&next);
    }

    if (refused)
        db_refused(db, g_steal_pointer(&last), error);
    else if (cause)
        g_propagate_error(error, g_steal_pointer(&cause));
    else if (!last)
        db_lost(db, error);
    else
        return g_steal_pointer(&last);
    return NULL;
}
