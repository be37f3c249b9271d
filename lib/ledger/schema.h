/* The status tables' version, and the migrations that lead to it. */
#pragma once

#include "db/db.h"

/* Inside the caller's transaction: creates the tables or brings them up to date. */
MUST_CHECK bool schema_migrate(Db *db, GError **error);

/* The same in a transaction of its own; it does nothing after the first time on a connection. */
MUST_CHECK bool schema_ensure(Db *db, GError **error);

/* For those who only read: sets *version, to 0 if there are no tables yet, and fails if they
 * are of a later one. */
MUST_CHECK bool schema_check(Db *db, int64_t *version, GError **error);

/* Fails with FAULT_SETUP unless `version` is this program's. */
MUST_CHECK bool schema_check_version(Db *db, int64_t version, GError **error);
