/* Waiting for the server without ever being deaf to a stop, or fooled by a dead connection. */
#include "db/internal.h"

#include "base/fd.h"
#include "db/query.h"
#include "db/sql.h"

#include <errno.h>
#include <poll.h>
#include <string.h>

#define SILENCE_SECONDS 15

bool db_lost(Db *db, GError **error)
{
    const char *message = db->connection ? PQerrorMessage(db->connection) : "it is closed";
    error_set(error, FAULT_PASSING, "lost the database connection: %.*s",
              (int)strcspn(message, "\n"), message);
    db_disconnect(db);
    return false;
}

/* A statement may take any time, so silence alone proves nothing. A second connection asks whether
 * our backend is working; if it is waiting for us instead, it is ended, to free its locks. */
static bool is_hung(const Db *db)
{
    if (!db->backend_pid)
        return true;

    Database database = {db->conninfo, db->password_file, db->schema};
    g_autoptr(Db) witness = db_new(&database, db->stop_fd);
    g_autoptr(Rows) verdict =
        db_query(witness, SQL_END_IF_HUNG, PARAMS(db->backend_pid, db->transaction_start), NULL);
    return verdict && rows_bool(verdict, 0, "hung");
}

static bool wait_for_socket(Db *db, short events, GError **error)
{
    struct pollfd watched[] = {{PQsocket(db->connection), events, 0}, {db->stop_fd, POLLIN, 0}};
    for (;;) {
        int ready = poll(watched, 2, SILENCE_SECONDS * 1000);
        if (ready > 0)
            return !watched[1].revents || fd_check_stop(db->stop_fd, error);
        if (ready < 0 && errno != EINTR)
            return error_set_errno(error, "cannot wait for the database");
        if (ready == 0 && is_hung(db) && poll(watched, 2, 0) == 0)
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
