#include "db/query.h"

#include "db/internal.h"

#include <string.h>

#define SCANNED_AT_NO_COST_ROWS 128

const char *param_int(char text[static 24], int64_t value)
{
    /* A status row has a dozen numbers, and printf would take a twentieth of a small load. */
    char *start = text + 23;
    *start = '\0';
    for (int64_t rest = value; rest != 0 || !*start; rest /= 10)
        *--start = (char)('0' + ABS(rest % 10));
    if (value < 0)
        *--start = '-';
    return start;
}

char *db_expand(const Db *db, const char *sql)
{
    GString *expanded = g_string_new(sql);
    g_string_replace(expanded, "{schema}",
                     db->uses_temporary_schema ? "pg_temp" : db->quoted_schema, 0);
    return g_string_free(expanded, FALSE);
}

char *db_quote_name(const Db *db, const char *name)
{
    char *quoted = PQescapeIdentifier(db->connection, name, strlen(name));
    char *copy = g_strdup(quoted);
    PQfreemem(quoted);
    return copy;
}

static Rows *result_of(Db *db, int sent, GError **error)
{
    if (sent)
        return db_result(db, error);
    db_lost(db, error);
    return NULL;
}

void db_defer(Db *db, const char *sql)
{
    g_string_append_c(g_string_append(db->deferred, sql), ';');
}

bool db_send_deferred(Db *db, GError **error)
{
    return db->deferred->len == 0 || db_execute(db, "", error);
}

Rows *db_query(Db *db, const char *sql, Params params, GError **error)
{
    if (!db_connect(db, error) || !db_send_deferred(db, error))
        return NULL;
    g_autofree char *expanded = db_expand(db, sql);
    int sent = PQsendQueryParams(db->connection, expanded, (int)params.count, NULL, params.values,
                                 NULL, NULL, 0);
    return result_of(db, sent, error);
}

static const char *prepare(Db *db, const char *constant_sql, GError **error)
{
    g_autofree char *name = g_strdup_printf("pgchute_%u", db->prepared_count++);
    g_autofree char *expanded = db_expand(db, constant_sql);
    if (!rows_discard(result_of(db, PQsendPrepare(db->connection, name, expanded, 0, NULL), error)))
        return NULL;
    g_hash_table_insert(db->prepared, (void *)constant_sql, name);
    return g_steal_pointer(&name);
}

Rows *db_query_often(Db *db, const char *constant_sql, Params params, GError **error)
{
    if (!db->prepared || db->uses_temporary_schema)
        return db_query(db, constant_sql, params, error);

    /* A connection that loads one file would only lose a round trip by preparing. */
    const char *name = NULL;
    if (!g_hash_table_lookup_extended(db->prepared, constant_sql, NULL, (void **)&name)) {
        g_hash_table_insert(db->prepared, (void *)constant_sql, NULL);
        return db_query(db, constant_sql, params, error);
    }
    if (!db_send_deferred(db, error) || (!name && !(name = prepare(db, constant_sql, error))))
        return NULL;
    int sent =
        PQsendQueryPrepared(db->connection, name, (int)params.count, params.values, NULL, NULL, 0);
    return result_of(db, sent, error);
}

void db_replan_at_doubling(Db *db, const char *constant_sql, int64_t table_rows)
{
    unsigned bits = g_bit_storage((gulong)MAX(table_rows, SCANNED_AT_NO_COST_ROWS));
    if (db->prepared && bits > db->planned_bits)
        g_hash_table_remove(db->prepared, constant_sql);
    db->planned_bits = MAX(db->planned_bits, bits);
}

Rows *db_run(Db *db, const char *sql, GError **error)
{
    int sent = PQsendQuery(db->connection, g_string_append(db->deferred, sql)->str);
    g_string_truncate(db->deferred, 0);
    return result_of(db, sent, error);
}

bool db_execute(Db *db, const char *sql, GError **error)
{
    return rows_discard(db_run(db, sql, error));
}

void rows_free(Rows *rows)
{
    PQclear(rows);
}

bool rows_discard(Rows *rows)
{
    bool succeeded = rows != NULL;
    PQclear(rows);
    return succeeded;
}

bool rows_equal(const Rows *a, const Rows *b)
{
    bool equal = PQntuples(a) == PQntuples(b) && PQnfields(a) == PQnfields(b);
    for (int row = 0; equal && row < PQntuples(a); row++)
        for (int column = 0; equal && column < PQnfields(a); column++)
            equal = g_str_equal(PQgetvalue(a, row, column), PQgetvalue(b, row, column));
    return equal;
}

size_t rows_count(const Rows *rows)
{
    return (size_t)PQntuples(rows);
}

int64_t rows_affected(Rows *rows)
{
    return g_ascii_strtoll(PQcmdTuples(rows), NULL, 10);
}

const char *rows_text(const Rows *rows, size_t row, const char *column)
{
    int number = PQfnumber(rows, column);
    g_assert(number >= 0);
    return PQgetisnull(rows, (int)row, number) ? NULL : PQgetvalue(rows, (int)row, number);
}

int64_t rows_int(const Rows *rows, size_t row, const char *column)
{
    const char *text = rows_text(rows, row, column);
    return text ? g_ascii_strtoll(text, NULL, 10) : 0;
}

bool rows_bool(const Rows *rows, size_t row, const char *column)
{
    return g_strcmp0(rows_text(rows, row, column), "t") == 0;
}
