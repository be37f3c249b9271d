/* What the server's latest error says about the row that caused it. */
#pragma once

#include "db/db.h"

void refusal_forget(Db *db);

/* Types and functions refuse values under any code, such as that for a missing table or an internal
 * error. This is whether an error that did not sort as FAULT_FILE could be one of those. */
bool refusal_may_be_of_a_value(const Db *db);

/* Whether it has the code of an internal error, which Citus also gives to whatever a worker has
 * answered to a COPY. */
bool refusal_is_internal(const Db *db);

#define FOREIGN_KEY_VIOLATION "23503"
bool refusal_is_of_foreign_key(const Db *db);

/* Which row of the COPY statement, from 1, or 0. Only a hint: an earlier row may be bad too. */
size_t refusal_row(const Db *db);

/* Sets *column to the column or columns concerned, or NULL; the caller frees it. It may ask the
 * server, so the transaction must be usable again. `table` is the target's SQL name. */
MUST_CHECK bool refusal_column(Db *db, const char *table, char **column, GError **error);

/* The names that an error gives. Those that it lacks are empty. */
typedef struct {
    const char *schema;
    const char *table;
    const char *column;
    const char *constraint;
    const char *domain;
} RefusalNames;

/* As refusal_column, for an error that was caught on the server. */
MUST_CHECK bool refusal_column_by_names(Db *db, const RefusalNames *names, const char *table,
                                        char **column, GError **error);
