#include "admin/named_table.h"

#include "admin/sql.h"
#include "ledger/schema.h"

bool named_table_find(Db *db, const char *name, NamedTable *table, GError **error)
{
    g_autoptr(GError) cause = NULL;
    if (!db_connect(db, error))
        return false;
    Rows *rows = db_query(db, SQL_FIND_TABLE, PARAMS(name), &cause);
    if (!rows)
        return error_set(error, error_is(cause, FAULT_PASSING) ? FAULT_PASSING : FAULT_USAGE,
                         "--table: %s", cause->message);
    *table = (NamedTable){rows_bool(rows, 0, "exists"), rows_text(rows, 0, "sql_name"),
                          rows_text(rows, 0, "feed_name"), rows};
    return true;
}

void named_table_clear(NamedTable *table)
{
    g_clear_pointer(&table->columns, rows_free);
}

bool named_table_create(Db *db, const NamedTable *table, const char *sql, GError **error)
{
    bool created = schema_ensure(db, error) && db_begin(db, error) && db_execute(db, sql, error) &&
                   rows_discard(db_query(db, SQL_FORGET_LOADS, PARAMS(table->feed_name), error)) &&
                   db_commit(db, error);
    db_rollback(db);
    if (!created)
        g_prefix_error(error, "cannot create %s: ", table->sql_name);
    return created;
}

static bool has_column(const NamedTable *table, const char *pattern, bool only_plain_bigint)
{
    for (size_t row = 0; row < rows_count(table->columns); row++) {
        const char *name = rows_text(table->columns, row, "attname");
        if (name && g_pattern_match_simple(pattern, name) &&
            (!only_plain_bigint || rows_bool(table->columns, row, "plain_bigint")))
            return true;
    }
    return false;
}

bool named_table_has_file_id(const NamedTable *table)
{
    return has_column(table, "*file_id*", true);
}

bool named_table_narrow(const NamedTable *table, Inference *inference)
{
    for (guint i = inference->columns->len; i-- > 0;)
        if (!has_column(table, ((InferredColumn *)inference->columns->pdata[i])->name, false))
            g_ptr_array_remove_index(inference->columns, i);
    return has_column(table, inference->file_id_name, true);
}
