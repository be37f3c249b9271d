/* The status tables' version, and the migrations that lead to it. */
#pragma once

#include "db/db.h"

/* Creates the tables or brings them up to date, in a transaction of its own. It does nothing after
 * the first time on a connection. */
MUST_CHECK bool schema_ensure(Db *db, GError **error);

/* Gives the caller's transaction, which must be rolled back, up-to-date tables that have the status
 * rows of `feed`. It leaves older tables to the daemon that may be using them. */
MUST_CHECK bool schema_rehearse(Db *db, const char *feed, GError **error);

/* Inside a transaction that must be rolled back: fails if the role could not create the tables.
 * Sets *needs_owner if they are older and the role could not migrate them. */
MUST_CHECK bool schema_check_rights(Db *db, bool *needs_owner, GError **error);

/* For those who only read: sets *version, to 0 if there are no tables yet, and fails if they
 * are of a later one. */
MUST_CHECK bool schema_check(Db *db, int64_t *version, GError **error);

/* Fails with FAULT_SETUP unless `version` is this program's. */
MUST_CHECK bool schema_check_version(Db *db, int64_t version, GError **error);
