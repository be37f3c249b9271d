#include "db/constraints.h"

#include "db/sql.h"

static char **names_of(const Rows *rows, size_t row, const char *column)
{
    const char *names = rows_text(rows, row, column);
    return g_strsplit(names ? names : "", "\1", -1);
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
            .columns = names_of(rows, row, "columns"),
            .arbitrates = rows_bool(rows, row, "arbitrates"),
            .from_others = (References)rows_int(rows, row, "from_others"),
            .from_itself = (References)rows_int(rows, row, "from_itself"),
        };
        g_ptr_array_add(keys, g_memdup2(&key, sizeof key));
    }
    return keys;
}

static void unique_index_free(void *pointer)
{
    UniqueIndex *index = pointer;
    g_strfreev(index->columns);
    g_strfreev(index->whole_columns);
    g_free(index->values);
    g_free(index->names);
    g_free(index->predicate);
    g_free(index);
}

GPtrArray *constraints_unique_indexes(Db *db, const Table *table, GError **error)
{
    g_autoptr(Rows) rows = db_query(db, SQL_UNIQUE_INDEXES, PARAMS(PARAM_INT(table->oid)), error);
    if (!rows)
        return NULL;
    GPtrArray *indexes = g_ptr_array_new_with_free_func(unique_index_free);
    for (size_t row = 0; row < rows_count(rows); row++) {
        UniqueIndex index = {
            .columns = names_of(rows, row, "columns"),
            .whole_columns = names_of(rows, row, "whole_columns"),
            .values = g_strdup(rows_text(rows, row, "values")),
            .names = g_strdup(rows_text(rows, row, "names")),
            .predicate = g_strdup(rows_text(rows, row, "predicate")),
        };
        g_ptr_array_add(indexes, g_memdup2(&index, sizeof index));
    }
    return indexes;
}

static void self_reference_free(void *pointer)
{
    SelfReference *reference = pointer;
    g_strfreev(reference->columns);
    g_strfreev(reference->parent_columns);
    g_free(reference);
}

GPtrArray *constraints_self_references(Db *db, const Table *table, GError **error)
{
    g_autoptr(Rows) rows = db_query(db, SQL_SELF_REFERENCES, PARAMS(PARAM_INT(table->oid)), error);
    if (!rows)
        return NULL;
    GPtrArray *references = g_ptr_array_new_with_free_func(self_reference_free);
    for (size_t row = 0; row < rows_count(rows); row++) {
        SelfReference reference = {names_of(rows, row, "columns"),
                                   names_of(rows, row, "parent_columns")};
        g_ptr_array_add(references, g_memdup2(&reference, sizeof reference));
    }
    return references;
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
            .columns = names_of(rows, row, "columns"),
            .is_not_null = rows_int(rows, row, "turn") == 1,
            .violated = g_strdup(rows_text(rows, row, "violated")),
            .reason = g_strdup(rows_text(rows, row, "reason")),
        };
        constraint.column_list = g_strjoinv(", ", constraint.columns);
        g_ptr_array_add(constraints, g_memdup2(&constraint, sizeof constraint));
    }
    return constraints;
}
