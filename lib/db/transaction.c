/* BEGIN, COMMIT and ROLLBACK. */
#include "db/internal.h"

#include "db/query.h"
#include "db/sql.h"

/* A worker that waits for a lock serves no other feed. The load is tried again. */
#define LOCK_TIMEOUT "SET LOCAL lock_timeout = '5s';"

static const char *const LOCK_TIMEOUTS[] = {
    [YIELD_NEVER] = LOCK_TIMEOUT,
    [YIELD_AT_ONCE] = "SET LOCAL lock_timeout = '100ms';",
    [YIELD_LATE] = "SET LOCAL lock_timeout = '1500ms';",
};

static bool begin(Db *db, GError **error)
{
    if (!db_connect(db, error))
        return false;
    g_autofree char *sql = g_strconcat(
        db->begin_sql, LOCK_TIMEOUTS[db->yielding ? db->lock_yield : YIELD_NEVER], SQL_BEGUN, NULL);
    g_autoptr(Rows) begun = db_run(db, sql, error);
    if (!begun)
        return false;
    g_hash_table_remove_all(db->constraint_columns);
    db->subtransactions = 0;
    db->backend_pid = g_strdup(rows_text(begun, 0, "pid"));
    db->transaction_start = g_strdup(rows_text(begun, 0, "start"));
    return true;
}

bool db_begin(Db *db, GError **error)
{
    /* A connection that died while it was idle is no news: try a fresh one before complaining. */
    if (db->connection) {
        if (begin(db, NULL))
            return true;
        db_disconnect(db);
    }
    if (begin(db, error))
        return true;
    db_disconnect(db);
    return false;
}

bool db_in_transaction(const Db *db)
{
    return PQtransactionStatus(db->connection) == PQTRANS_INTRANS;
}

void db_use_temporary_schema(Db *db)
{
    db->uses_temporary_schema = true;
}

void db_yield_to_locks(Db *db, LockYield yield)
{
    db->lock_yield = yield;
}

bool db_begin_yielding(Db *db, GError **error)
{
    db->yielding = db->lock_yield != YIELD_NEVER;
    return db_begin(db, error);
}

void db_stop_yielding(Db *db)
{
    if (db->yielding)
        db_defer(db, LOCK_TIMEOUT);
    db->yielding = false;
}

/* Citus forwards the whole text of a message that has a SET LOCAL, so ours go in one by themselves,
 * and the user's not at all. */
bool db_prepare_citus(Db *db, bool sequential, GError **error)
{
    if (sequential)
        db_defer(db, "SET LOCAL citus.multi_shard_modify_mode = 'sequential'");
    db_defer(db, "SET LOCAL citus.max_intermediate_result_size = -1");
    return db_execute(db, "SET LOCAL citus.propagate_set_commands = 'local'", error) &&
           db_execute(db, SQL_WORKER_SETTINGS, error) &&
           db_execute(db, "SET LOCAL citus.propagate_set_commands = 'none'", error);
}

unsigned db_count_subtransaction(Db *db)
{
    return ++db->subtransactions;
}

bool db_check_constraints(Db *db, GError **error)
{
    return db_execute(db, "SET CONSTRAINTS ALL IMMEDIATE", error);
}

static void forget_transaction(Db *db)
{
    db->yielding = db->uses_temporary_schema = false;
    g_clear_pointer(&db->backend_pid, g_free);
    g_clear_pointer(&db->transaction_start, g_free);
}

bool db_commit(Db *db, GError **error)
{
    if (!db_send_deferred(db, error))
        return false;

    /* COMMIT succeeds both outside a transaction and in a failed one. */
    if (!db_in_transaction(db))
        return error_set(error, FAULT_PASSING, "the transaction ended before its commit");

    g_autoptr(Rows) result = db_run(db, "COMMIT", error);
    forget_transaction(db);
    return result && (g_str_equal(PQcmdStatus(result), "COMMIT") ||
                      error_set(error, FAULT_PASSING, "the server rolled the transaction back"));
}

void db_rollback(Db *db)
{
    g_string_truncate(db->deferred, 0);
    PGTransactionStatusType state = PQtransactionStatus(db->connection);
    bool is_open = state == PQTRANS_INTRANS || state == PQTRANS_INERROR;
    if (is_open ? !db_execute(db, "ROLLBACK", NULL) : state != PQTRANS_IDLE)
        db_disconnect(db);
    forget_transaction(db);
}

bool db_end(Db *db, bool succeeded, GError **error)
{
    bool committed = succeeded && db_commit(db, error);
    db_rollback(db);
    return committed;
}
