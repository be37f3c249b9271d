/* One connection to PostgreSQL, and its transactions. A Db belongs to one thread. */
#pragma once

#include "base/error.h"
#include "model/feed.h"

typedef struct Db Db;

/* Copies `database`. Once `stop_fd` (or -1) is readable, waiting ends with FAULT_STOPPED. */
Db *db_new(const Database *database, int stop_fd);

/* Another connection to the same database. */
Db *db_new_like(const Db *db);

void db_free(Db *db);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Db, db_free)

/* Fails with FAULT_USAGE if no connection could be tried with this string. */
MUST_CHECK bool db_check_conninfo(const char *conninfo, GError **error);

/* Does nothing while the connection is good. */
MUST_CHECK bool db_connect(Db *db, GError **error);

/* The same, and replaces one that the server has closed. It costs no round trip. */
MUST_CHECK bool db_revive(Db *db, GError **error);

/* The status tables' schema, as set and as SQL; the role that logged in. The last two need a
 * connection. */
const char *db_schema(const Db *db);
const char *db_quoted_schema(const Db *db);
const char *db_user(const Db *db);

/* Whether the server ran with fsync = off when the connection was made. */
bool db_skips_fsync(const Db *db);

/* Until the transaction ends, {schema} in a statement stands for the temporary schema. */
void db_use_temporary_schema(Db *db);

/* Whether this connection has seen the status tables at the right version. A new one has not. */
bool db_schema_is_ready(const Db *db);
void db_set_schema_ready(Db *db, bool ready);

/* Connects if need be, and starts a transaction at READ COMMITTED whose commit will be durable. */
MUST_CHECK bool db_begin(Db *db, GError **error);

/* False also once the transaction has been lost with its connection. */
bool db_in_transaction(const Db *db);

/* Gives Citus's workers the transaction's settings, and lifts its limit on the size of staged rows.
 * `sequential` uses one connection to each, without which a reference table cannot be changed after
 * a table that refers to it. */
MUST_CHECK bool db_prepare_citus(Db *db, bool sequential, GError **error);

/* Notes that the transaction is about to keep a savepoint's changes, and says how often it has. */
unsigned db_count_subtransaction(Db *db);

/* How long a load waits for a lock before its connection turns to other tables. */
typedef enum {
    YIELD_NEVER,
    YIELD_AT_ONCE,
    YIELD_LATE, /* late enough for the server to cancel an autovacuum that is in the way */
} LockYield;

void db_yield_to_locks(Db *db, LockYield yield);

/* As db_begin. But until db_stop_yielding, a lock that is not to be had in that time fails with
 * FAULT_LOCKED. */
MUST_CHECK bool db_begin_yielding(Db *db, GError **error);
void db_stop_yielding(Db *db);

/* Checks deferred constraints now, and from now on at once. */
MUST_CHECK bool db_check_constraints(Db *db, GError **error);

/* True only if the server says that it committed. After FAULT_PASSING or FAULT_STOPPED it may
 * have done so all the same. */
MUST_CHECK bool db_commit(Db *db, GError **error);

/* Ends any transaction, in whatever state, if need be by closing the connection. */
void db_rollback(Db *db);

/* Commits if the work `succeeded`, and leaves no transaction open. Returns whether it committed. */
MUST_CHECK bool db_end(Db *db, bool succeeded, GError **error);
