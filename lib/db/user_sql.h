/* `before_sql` and `after_sql`. */
#pragma once

#include "db/db.h"
#include "model/outcome.h"

/* Runs any number of statements inside the transaction, which they cannot end. They can read the
 * settings pgchute.feed, pgchute.file_id and pgchute.file_name. */
MUST_CHECK bool user_sql_run(Db *db, const char *sql, const Outcome *file, GError **error);
