/* Statements and their results. Each function fails as the server's error sorts: see Fault. */
#pragma once

#include "db/db.h"

typedef struct pg_result Rows;

/* Values in PostgreSQL's text form; NULL is SQL's. */
typedef struct {
    const char *const *values;
    size_t count;
} Params;

#define PARAMS(...)                                                                                \
    ((Params){(const char *const[]){__VA_ARGS__},                                                  \
              sizeof((const char *const[]){__VA_ARGS__}) / sizeof(const char *)})
#define NO_PARAMS ((Params){NULL, 0})

/* An integer as a parameter, valid to the end of the enclosing block. */
#define PARAM_INT(value) (param_int((char[24]){0}, (value)))
const char *param_int(char text[static 24], int64_t value);

/* One statement, in which {schema} stands for the status tables' schema. Outside a transaction it
 * connects first. */
Rows *db_query(Db *db, const char *sql, Params params, GError **error);

/* The same for a constant that runs for every file, which is planned once per
 * connection, unless there is a pooler in the way. */
Rows *db_query_often(Db *db, const char *constant_sql, Params params, GError **error);

/* A plan made for a small table would scan it for ever. This has the statement planned anew
 * whenever `table_rows` has doubled. It serves one statement. */
void db_replan_at_doubling(Db *db, const char *constant_sql, int64_t table_rows);

/* Statements without parameters, exactly as given. Returns the result of the last. */
Rows *db_run(Db *db, const char *sql, GError **error);
MUST_CHECK bool db_execute(Db *db, const char *sql, GError **error);

/* Inside a transaction: saves a round trip by sending `sql` with whatever comes next, which fails
 * if it does. */
void db_defer(Db *db, const char *sql);

/* `sql` with {schema} filled in; a quoted identifier. Both need a connection, and are to free. */
char *db_expand(const Db *db, const char *sql);
char *db_quote_name(const Db *db, const char *name);

void rows_free(Rows *rows);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Rows, rows_free)

/* Frees a result that is wanted only for its success. */
MUST_CHECK bool rows_discard(Rows *rows);

bool rows_equal(const Rows *a, const Rows *b);

size_t rows_count(const Rows *rows);
int64_t rows_affected(Rows *rows);

/* SQL's NULL reads as NULL, 0 and false. */
const char *rows_text(const Rows *rows, size_t row, const char *column);
int64_t rows_int(const Rows *rows, size_t row, const char *column);
bool rows_bool(const Rows *rows, size_t row, const char *column);
