/* BEGIN, COMMIT and ROLLBACK. */
#include "db/internal.h"

#include "db/query.h"
#include "db/sql.h"

static bool begin(Db *db, GError **error)
{
    if (!db_connect(db, error))
        return false;
    g_autoptr(Rows) begun = db_run(db, db->begin_sql, error);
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
    g_clear_pointer(&db->backend_pid, g_free);
    g_clear_pointer(&db->transaction_start, g_free);
}

bool db_commit(Db *db, GError **error)
{
    if (!db_send_deferred(db, error))
        return false;

    /* COMMIT succeeds both outside a transaction and in a failed one. */
    if (PQtransactionStatus(db->connection) != PQTRANS_INTRANS)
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
