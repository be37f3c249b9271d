#include "db/catalog.h"

#include "db/sql.h"
#include "db/type_lookup.h"

void table_free(Table *table)
{
    for (size_t i = 0; i < table->column_count; i++) {
        value_type_clear(&table->columns[i].type);
        if (table->columns[i].is_field)
            g_free((char *)table->columns[i].quoted);
    }
    g_clear_pointer(&table->value_types, g_array_unref);
    g_free(table->columns);
    rows_free(table->facts);
    rows_free(table->column_facts);
    rows_free(table->type_facts);
    g_free(table);
}

static bool report_missing(Db *db, const char *name, GError **error)
{
    g_autoptr(Rows) similar = db_query(db, SQL_SIMILAR_TABLE, PARAMS(name), error);
    if (!similar)
        return false;

    const char *database = rows_text(similar, 0, "database");
    const char *other = rows_text(similar, 0, "name");
    if (other)
        return error_set(error, FAULT_SETUP,
                         "table %s does not exist in database %s, but %s does: put that in `table`",
                         name, database, other);
    return error_set(error, FAULT_SETUP,
                     "table %s does not exist in database %s: create it (`pgchute init SAMPLE` "
                     "prints the SQL), or correct `table`",
                     name, database);
}

static bool read_facts(Db *db, Table *table, const char *name, GError **error)
{
    Rows *facts = table->facts = db_query_often(db, SQL_TABLE, PARAMS(name), error);
    if (!facts)
        return false;
    if (rows_count(facts) == 0)
        return report_missing(db, name, error);

    table->name = rows_text(facts, 0, "name");
    table->oid = rows_int(facts, 0, "oid");
    table->is_view = rows_bool(facts, 0, "is_view");
    table->privileges = (unsigned)rows_int(facts, 0, "privileges");
    table->role = rows_text(facts, 0, "role");
    table->database = rows_text(facts, 0, "database");
    table->time_zone = rows_text(facts, 0, "time_zone");

    const char *flaw = rows_text(facts, 0, "flaw");
    if (flaw)
        return error_set(error, FAULT_SETUP, "%s %s", table->name, flaw);
    if (!(table->privileges & MAY_INSERT))
        return error_set(error, FAULT_SETUP,
                         "permission denied for %s. Run: GRANT INSERT ON %s TO %s", table->name,
                         table->name, table->role);
    return true;
}

static const Rows *base_types(const Table *table)
{
    return table->type_facts ? table->type_facts : table->column_facts;
}

static Column column_of(const Table *table, size_t row)
{
    const Rows *rows = table->column_facts;
    const Rows *types = table->type_facts;
    const Rows *base = base_types(table);
    const char *labels = types ? rows_text(types, row, "labels") : NULL;
    const char *identity = rows_text(rows, row, "identity");
    return (Column){
        .name = rows_text(rows, row, "name"),
        .quoted = rows_text(rows, row, "quoted"),
        .type = {.oid = (uint32_t)rows_int(base, row, "type_oid"),
                 .typmod = (int32_t)rows_int(base, row, "typmod"),
                 .is_string = rows_bool(rows, row, "is_string"),
                 .labels = labels ? (const char *const *)g_strsplit(labels, "\1", -1) : NULL},
        .type_name = rows_text(rows, row, "type_name"),
        .cast_type = rows_text(base, row, "cast_type"),
        .collation = rows_text(rows, row, "collation"),
        .equals = types ? rows_text(types, row, "equals") : "=",
        .loose_equality = types && rows_bool(types, row, "loose_equality"),
        .not_null = rows_bool(rows, row, "not_null"),
        .has_default = rows_bool(rows, row, "has_default"),
        .default_sql = rows_text(rows, row, "default_sql"),
        .identity = identity[0] != '\0',
        .identity_always = identity[0] == 'a',
        .generated = rows_bool(rows, row, "generated"),
        .primary_key_place = (int)rows_int(rows, row, "primary_key_place"),
    };
}

static bool report_replaced(const Table *table, GError **error)
{
    return error_set(error, FAULT_PASSING, "%s was replaced just now", table->name);
}

static bool read_type_facts(Db *db, Table *table, GError **error)
{
    size_t count = rows_count(table->column_facts);
    bool needed = false;
    for (size_t i = 0; i < count; i++)
        needed |= rows_bool(table->column_facts, i, "needs_column_types");
    if (!needed)
        return true;
    table->type_facts = db_query_often(db, SQL_COLUMN_TYPES, PARAMS(PARAM_INT(table->oid)), error);
    return table->type_facts &&
           (rows_count(table->type_facts) == count || report_replaced(table, error));
}

static bool read_triggers(Db *db, Table *table, GError **error)
{
    if (!rows_bool(table->column_facts, 0, "needs_table_triggers"))
        return true;
    g_autoptr(Rows) rows =
        db_query_often(db, SQL_TABLE_TRIGGERS, PARAMS(PARAM_INT(table->oid)), error);
    if (!rows || rows_count(rows) == 0)
        return rows && report_replaced(table, error);
    table->is_distributed = rows_bool(rows, 0, "is_distributed");
    /* See writer_prepare_commit. */
    table->needs_insert = table->is_distributed && !rows_bool(rows, 0, "may_read_all");
    table->has_rules = rows_bool(rows, 0, "has_rules");
    table->may_withhold = rows_bool(rows, 0, "has_user_triggers");
    return true;
}

static bool read_columns(Db *db, Table *table, const char *name, GError **error)
{
    Rows *rows = table->column_facts = db_query_often(db, SQL_COLUMNS, PARAMS(name), error);
    if (!rows)
        return false;
    if (rows_count(rows) == 0)
        return error_set(error, FAULT_SETUP, "%s has no columns", table->name);
    if (rows_int(rows, 0, "oid") != table->oid)
        return report_replaced(table, error);
    if (!read_type_facts(db, table, error) || !read_triggers(db, table, error))
        return false;

    table->column_count = rows_count(rows);
    table->columns = g_new(Column, table->column_count);
    for (size_t i = 0; i < table->column_count; i++)
        table->columns[i] = column_of(table, i);
    for (size_t i = 0; i < table->column_count; i++) {
        ValueType *type = &table->columns[i].type;
        if (rows_bool(base_types(table), i, "needs_lookup") &&
            !type_lookup(db, type->oid, type->typmod, type, error))
            return false;
    }

    char kind = rows_text(rows, 0, "kind")[0];
    table->is_plain = kind == 'r';
    if (table->is_view || table->has_rules || rows_bool(rows, 0, "row_security"))
        table->needs_insert = table->may_withhold = true;
    table->has_triggers = rows_bool(rows, 0, "has_triggers");
    return true;
}

/* A view's column has no default of its own, but an INSERT gets that of the table beneath. */
static bool read_view_defaults(Db *db, Table *table, GError **error)
{
    g_autoptr(Rows) rows = db_query_often(db, SQL_VIEW_COLUMNS, PARAMS(table->name), error);
    for (size_t i = 0; rows && i < MIN(rows_count(rows), table->column_count); i++) {
        Column *column = &table->columns[i];
        column->has_default |= rows_bool(rows, i, "has_default");
        column->identity = rows_bool(rows, i, "identity");
        column->identity_always = rows_bool(rows, i, "identity_always");
        column->generated = rows_bool(rows, i, "generated");
    }
    return rows != NULL;
}

static bool check_durable(Db *db, const Table *table, GError **error)
{
    if (table->is_plain && rows_bool(table->column_facts, 0, "logged"))
        return true;

    g_autoptr(Rows) rows = db_query_often(db, SQL_FRAGILE_PART, PARAMS(table->name), error);
    if (!rows || rows_count(rows) == 0)
        return rows != NULL;

    const char *part = rows_text(rows, 0, "name");
    if (rows_bool(rows, 0, "is_foreign"))
        return error_set(error, FAULT_SETUP,
                         "%s is a foreign table, whose rows cannot commit together with the status "
                         "row: load into its own database",
                         part);
    return error_set(error, FAULT_SETUP,
                     "%s is unlogged, so a crash would empty it while its files still counted as "
                     "loaded. Run: ALTER TABLE %s SET LOGGED",
                     part, part);
}

Table *catalog_open_table(Db *db, const char *name, GError **error)
{
    g_autoptr(Table) table = g_new0(Table, 1);
    if (!read_facts(db, table, name, error))
        return NULL;

    /* Binary COPY carries no types, so they count only if they were read under the lock. A
     * partition cannot change them without its parent, and a view is never given a COPY. */
    g_autofree char *lock =
        g_strdup_printf("LOCK TABLE ONLY %s IN ROW EXCLUSIVE MODE", table->name);
    if (!table->is_view && !db_execute(db, lock, error)) {
        g_prefix_error(error, "cannot lock %s: ", table->name);
        return NULL;
    }
    if (!read_columns(db, table, name, error) || !check_durable(db, table, error))
        return NULL;

    return !table->is_view || read_view_defaults(db, table, error) ? g_steal_pointer(&table) : NULL;
}

bool table_equal(const Table *a, const Table *b)
{
    return rows_equal(a->facts, b->facts) && rows_equal(a->column_facts, b->column_facts) &&
           rows_equal(a->type_facts, b->type_facts) && a->has_rules == b->has_rules &&
           a->may_withhold == b->may_withhold && a->is_distributed == b->is_distributed;
}

static void add_field(const Db *db, Table *table, const char *name, const ValueType *type)
{
    table->columns = g_renew(Column, table->columns, table->column_count + 1);
    table->columns[table->column_count++] = (Column){
        .name = name,
        .quoted = db_quote_name(db, name),
        .type_name = type->name ? type->name : "text",
        .cast_type = type->name ? type->name : "text",
        .is_field = true,
    };
}

bool catalog_read_value_types(Db *db, Table *table, const Target *target, GError **error)
{
    table->value_types = g_array_new(FALSE, TRUE, sizeof(ValueType));
    g_array_set_clear_func(table->value_types, (GDestroyNotify)value_type_clear);
    g_array_set_size(table->value_types, (guint)target->column_count);
    for (size_t i = 0; i < target->column_count; i++) {
        ValueType *type = &g_array_index(table->value_types, ValueType, i);
        if (!type_lookup_value(db, &target->columns[i], type, error))
            return false;
        if (target->columns[i].is_field)
            add_field(db, table, target->columns[i].name, type);
    }
    return true;
}

bool catalog_lacks_index(Db *db, const Table *table, const Column *column, bool *answer,
                         GError **error)
{
    g_autoptr(Rows) rows =
        db_query(db, SQL_LACKS_INDEX, PARAMS(PARAM_INT(table->oid), column->name), error);
    *answer = rows && rows_bool(rows, 0, "answer");
    return rows != NULL;
}
