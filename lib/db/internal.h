/* What the files of lib/db share, and nobody else sees. */
#pragma once

#include "db/db.h"

#include <libpq-fe.h>

struct Db {
    char *conninfo;
    char *password_file;
    char *schema;
    int stop_fd;
    LockYield lock_yield;

    PGconn *connection; /* NULL when there is none */
    char *quoted_schema;
    char *begin_sql;
    /* SQL constant > statement name, from its second use; NULL behind a pooler. */
    GHashTable *prepared;
    unsigned prepared_count;
    unsigned planned_bits; /* of the row count that db_replan_at_doubling last acted on */
    bool schema_ready;
    bool skips_fsync;

    bool uses_temporary_schema;
    bool yielding;     /* see db_begin_yielding */
    char *backend_pid; /* these two identify the open transaction; NULL outside one */
    char *transaction_start;
    unsigned subtransactions;
    GHashTable *constraint_columns; /* as asked for in this transaction */
    GString *deferred;              /* statements to send with the next */
    bool heard;                     /* the server has sent something since the latest COPY began */
    bool copies_binary;             /* that COPY is not in text format */
    PGresult *refusal;              /* the server's latest error */
};

G_DEFINE_AUTOPTR_CLEANUP_FUNC(PGresult, PQclear)

/* connect.c */

void db_disconnect(Db *db);

/* query.c */

MUST_CHECK bool db_send_deferred(Db *db, GError **error);

/* wait.c: all of these close the connection if they fail. */

/* Sends all that libpq has buffered. */
MUST_CHECK bool db_flush(Db *db, GError **error);

/* Waits for more from the server. */
MUST_CHECK bool db_read(Db *db, GError **error);

/* Reports that a libpq call failed, as FAULT_PASSING. Always returns false. */
bool db_lost(Db *db, GError **error);

/* The last result of what was sent, or the one that starts a COPY; NULL after any error. The
 * connection stays open after an error of the server's. */
PGresult *db_result(Db *db, GError **error);

/* refusal.c */

/* Takes over the server's error, and sorts it into the file's, the set-up's or a passing one. */
void db_refused(Db *db, PGresult *result, GError **error);
