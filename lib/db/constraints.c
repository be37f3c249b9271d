#include "db/constraints.h"

#include "db/sql.h"

static char **columns_of(const Rows *rows, size_t row)
{
    return g_strsplit(rows_text(rows, row, "columns"), "\1", -1);
}

static void unique_key_free(void *pointer)
{
    UniqueKey *key = pointer;
    g_strfreev(key->columns);
    g_free(key);
}

GPtrArray *constraints_unique_keys(Db *db, const Table *table, GError **error)
{
    g_autoptr(Rows) rows =
        db_query_often(db, SQL_UNIQUE_KEYS, PARAMS(PARAM_INT(table->oid)), error);
    if (!rows)
        return NULL;
    GPtrArray *keys = g_ptr_array_new_with_free_func(unique_key_free);
    for (size_t row = 0; row < rows_count(rows); row++) {
        UniqueKey key = {
            .columns = columns_of(rows, row),
            .arbitrates = rows_bool(rows, row, "arbitrates"),
            .from_others = (References)rows_int(rows, row, "from_others"),
            .from_itself = (References)rows_int(rows, row, "from_itself"),
        };
        g_ptr_array_add(keys, g_memdup2(&key, sizeof key));
    }
    return keys;
}

static void row_constraint_free(void *pointer)
{
    RowConstraint *constraint = pointer;
    g_strfreev(constraint->columns);
    g_free(constraint->column_list);
    g_free(constraint->violated);
    g_free(constraint->reason);
    g_free(constraint);
}

GPtrArray *constraints_on_rows(Db *db, const Table *table, GError **error)
{
    g_autoptr(Rows) rows = db_query(db, SQL_ROW_CONSTRAINTS, PARAMS(PARAM_INT(table->oid)), error);
    if (!rows)
        return NULL;
    GPtrArray *constraints = g_ptr_array_new_with_free_func(row_constraint_free);
    for (size_t row = 0; row < rows_count(rows); row++) {
        RowConstraint constraint = {
            .columns = columns_of(rows, row),
            .is_not_null = rows_int(rows, row, "turn") == 1,
            .violated = g_strdup(rows_text(rows, row, "violated")),
            .reason = g_strdup(rows_text(rows, row, "reason")),
        };
        constraint.column_list = g_strjoinv(", ", constraint.columns);
        g_ptr_array_add(constraints, g_memdup2(&constraint, sizeof constraint));
    }
    return constraints;
}
