#include "db/refusal.h"

#include "db/internal.h"
#include "db/query.h"
#include "db/sql.h"

#include <string.h>

/* SQLSTATEs, or their classes. The first that fits decides. */
static const struct {
    const char *prefix;
    Fault fault;
} FAULTS[] = {
    {"22P03", FAULT_SETUP},   /* binary data that the column's type does not expect */
    {"22P04", FAULT_SETUP},   /* the same, for a whole row */
    {"2200H", FAULT_SETUP},   /* a sequence has run out */
    {"20", FAULT_FILE},       /* a CASE that has no branch for a value */
    {"21", FAULT_FILE},       /* a lookup found several rows */
    {"22", FAULT_FILE},       /* a bad value */
    {"23", FAULT_FILE},       /* a constraint */
    {"44", FAULT_FILE},       /* a view's check option */
    {"54000", FAULT_FILE},    /* too large to store or index */
    {"54001", FAULT_FILE},    /* nested too deeply */
    {"P0", FAULT_FILE},       /* RAISE, ASSERT and STRICT in a trigger */
    {"08", FAULT_PASSING},    /* the connection */
    {"25", FAULT_PASSING},    /* read-only after a failover, or a timeout */
    {"40", FAULT_PASSING},    /* a deadlock */
    {"53", FAULT_PASSING},    /* disk, memory or connections ran out */
    {"55P03", FAULT_PASSING}, /* a lock */
    {"57", FAULT_PASSING},    /* cancelled, or shutting down */
    {"58", FAULT_PASSING},    /* the server's disk */
    {"XX", FAULT_PASSING},    /* the server's own trouble */
};

static const char *field(const PGresult *result, int code)
{
    const char *value = PQresultErrorField(result, code);
    return value ? value : "";
}

static bool has_state(const PGresult *result, const char *prefix)
{
    return g_str_has_prefix(field(result, PG_DIAG_SQLSTATE), prefix);
}

static bool comes_from(const PGresult *result, const char *routine)
{
    return g_str_equal(field(result, PG_DIAG_SOURCE_FUNCTION), routine);
}

static bool is_raised(const PGresult *result)
{
    return comes_from(result, "exec_stmt_raise");
}

/* It points into a statement, or PL/pgSQL objects to a function's text. */
static bool is_about_code(const PGresult *result)
{
    return PQresultErrorField(result, PG_DIAG_STATEMENT_POSITION) ||
           PQresultErrorField(result, PG_DIAG_INTERNAL_POSITION) ||
           (g_str_has_prefix(field(result, PG_DIAG_SOURCE_FILE), "pl_") && !is_raised(result));
}

/* Its code is that of a CHECK, but the row is sound: the table has no place for it yet. */
static bool lacks_partition(const PGresult *result)
{
    return comes_from(result, "ExecFindPartition");
}

static Fault fault_of(const PGresult *result)
{
    if (lacks_partition(result))
        return FAULT_SETUP;
    for (size_t i = 0; i < G_N_ELEMENTS(FAULTS); i++)
        if (has_state(result, FAULTS[i].prefix))
            return FAULTS[i].fault;

    /* A policy refuses a row with the code for a missing privilege, a trigger may raise any code
     * that it likes, and many a type calls a bad value a syntax error. */
    bool about_a_row = comes_from(result, "ExecWithCheckOptions") ||
                       (is_raised(result) && !has_state(result, "42")) ||
                       (has_state(result, "42601") && !is_about_code(result));
    return about_a_row ? FAULT_FILE : FAULT_SETUP;
}

bool refusal_may_be_of_a_value(const Db *db)
{
    const PGresult *result = db->refusal;
    if (!db->connection || !result || lacks_partition(result))
        return false;
    /* A value may itself be parsed as SQL, as a type's name is. */
    if (is_about_code(result))
        return has_state(result, "42601");
    if (refusal_is_internal(db))
        return true;
    if (is_raised(result))
        return fault_of(result) != FAULT_PASSING;
    for (size_t i = 0; i < G_N_ELEMENTS(FAULTS); i++)
        if (has_state(result, FAULTS[i].prefix))
            return false;
    return fault_of(result) == FAULT_SETUP && !has_state(result, "42501") &&
           !has_state(result, "55");
}

bool refusal_is_internal(const Db *db)
{
    return has_state(db->refusal, "XX000");
}

bool refusal_is_of_foreign_key(const Db *db)
{
    return has_state(db->refusal, FOREIGN_KEY_VIOLATION);
}

void refusal_forget(Db *db)
{
    g_clear_pointer(&db->refusal, PQclear);
}

void db_refused(Db *db, PGresult *result, GError **error)
{
    PQclear(db->refusal);
    db->refusal = result;
    if (!PQresultErrorField(result, PG_DIAG_SQLSTATE)) {
        db_lost(db, error);
        return;
    }

    /* DETAIL can quote stored values, so it is left out of what the sender sees. */
    const char *message = field(result, PG_DIAG_MESSAGE_PRIMARY);
    Fault fault = fault_of(result);
    if (fault == FAULT_FILE)
        error_fail(error, FAILURE_DATABASE_REFUSED, "%s", message);
    else if (db->yielding && has_state(result, "55P03"))
        error_set(error, FAULT_LOCKED, "another session holds a lock that the load needs");
    else if (lacks_partition(result))
        error_set(error, fault, "%s. %s Create a partition for it, or a DEFAULT partition", message,
                  field(result, PG_DIAG_MESSAGE_DETAIL));
    else
        error_set(error, fault, "%s", message);

    /* After a failover, only a new connection can find the new primary. */
    if (PQstatus(db->connection) != CONNECTION_OK || has_state(result, "25006"))
        db_disconnect(db);
}

/* What follows the table in `COPY t, line 12, column c`, whose words are in the server's
 * language. */
static const char *copy_context(const Db *db)
{
    const char *context = field(db->refusal, PG_DIAG_CONTEXT);
    const char *last_line = strrchr(context, '\n');
    /* A value in text format is quoted after it, and may have lines of its own. */
    bool is_first = g_str_has_prefix(context, "COPY");
    const char *copy = strstr(last_line && !is_first ? last_line : context, "COPY");
    const char *comma = copy ? strchr(copy, ',') : NULL;
    return comma ? comma : "";
}

size_t refusal_row(const Db *db)
{
    const char *context = copy_context(db);
    return g_ascii_strtoull(context + strcspn(context, "0123456789"), NULL, 10);
}

bool refusal_column(Db *db, const char *table, char **column, GError **error)
{
    static const char LABEL[] = ", column ";
    const char *context = copy_context(db);
    const char *quoted = strstr(context, ": \"");
    g_autofree char *place =
        g_strndup(context, quoted ? (size_t)(quoted - context) : strlen(context));
    const char *labelled = strstr(place, LABEL);
    RefusalNames names = {
        .schema = field(db->refusal, PG_DIAG_SCHEMA_NAME),
        .table = field(db->refusal, PG_DIAG_TABLE_NAME),
        .column = labelled ? labelled + strlen(LABEL) : field(db->refusal, PG_DIAG_COLUMN_NAME),
        .constraint = field(db->refusal, PG_DIAG_CONSTRAINT_NAME),
        .domain = field(db->refusal, PG_DIAG_DATATYPE_NAME),
    };
    return refusal_column_by_names(db, &names, table, column, error);
}

bool refusal_column_by_names(Db *db, const RefusalNames *names, const char *table, char **column,
                             GError **error)
{
    *column = names->column[0] ? g_strdup(names->column) : NULL;
    if (*column || (!names->constraint[0] && !names->domain[0]))
        return true;

    g_autofree char *key =
        g_strjoin("\n", names->schema, names->table, names->constraint, names->domain, NULL);
    if (!g_hash_table_contains(db->constraint_columns, key)) {
        Params params =
            PARAMS(names->schema, names->table, names->constraint, names->domain, table);
        g_autoptr(Rows) found = db_query(db, SQL_CONSTRAINT_COLUMNS, params, error);
        if (!found)
            return false;
        g_hash_table_insert(db->constraint_columns, g_strdup(key),
                            g_strdup(rows_text(found, 0, "names")));
    }
    *column = g_strdup(g_hash_table_lookup(db->constraint_columns, key));
    return true;
}
