#include "write/writer.h"

#include "mapping/zone_rules.h"
#include "write/sql.h"

static bool is_mapped_key(const Mapping *mapping, const UniqueKey *key)
{
    size_t shared = 0;
    for (size_t i = 0; i < mapping->table->column_count; i++)
        shared +=
            mapping->bindings[i].key_place &&
            g_strv_contains((const char *const *)key->columns, mapping->table->columns[i].name);
    return shared == mapping->key_count && shared == g_strv_length(key->columns);
}

/* ON CONFLICT takes every index on the key's columns, and refuses a table that has rules. */
static bool has_arbiter(const Writer *writer)
{
    bool found = false;
    for (guint i = 0; i < writer->unique_keys->len; i++) {
        const UniqueKey *key = writer->unique_keys->pdata[i];
        if (is_mapped_key(writer->mapping, key) && !(found = key->arbitrates))
            return false;
    }
    return found && !writer->table->has_rules;
}

bool writer_list_tables_beneath(Writer *writer, GError **error)
{
    if (writer->tables_beneath)
        return true;
    g_autoptr(Rows) rows = db_query_often(writer->db, SQL_TABLES_BENEATH,
                                          PARAMS(PARAM_INT(writer->table->oid)), error);
    writer->tables_beneath = rows ? g_strdup(rows_text(rows, 0, "oids")) : NULL;
    return rows != NULL;
}

static bool map_table(Writer *writer, const Target *target, GHashTable *zones, GError **error)
{
    Zone *zone = NULL;
    if ((zones && !zone_rules_find(writer->db, target, writer->table, zones, &zone, error)) ||
        !catalog_read_value_types(writer->db, writer->table, target, error))
        return false;
    writer->mapping = mapping_new(target, writer->table, zone, error);
    if (!writer->mapping || target_rules(target)->accumulates)
        return writer->mapping != NULL;

    if (target_rules(target)->deletes && !writer_list_tables_beneath(writer, error))
        return false;
    writer->unique_keys = constraints_unique_keys(writer->db, writer->table, error);
    writer->has_arbiter = writer->unique_keys && has_arbiter(writer);
    return writer->unique_keys != NULL;
}

bool writer_open(Writer *writer, const Target *target, GHashTable *zones, GError **error)
{
    writer->stream.db = writer->db;
    writer->table = catalog_open_table(writer->db, target->table, error);
    return writer->table &&
           (!writer->table->is_distributed ||
            db_prepare_citus(writer->db, writer->deletes_ahead, error)) &&
           map_table(writer, target, zones, error);
}

void writer_forget_plan(Writer *writer)
{
    g_clear_pointer(&writer->plan, plan_free);
    g_clear_pointer(&writer->uses, g_free);
    g_clear_pointer(&writer->copy_sql, g_free);
}

void writer_clear(Writer *writer)
{
    copy_stream_abandon(&writer->stream);
    writer_forget_plan(writer);
    g_clear_pointer(&writer->unique_keys, g_ptr_array_unref);
    g_clear_pointer(&writer->tables_beneath, g_free);
    g_clear_pointer(&writer->mapping, mapping_free);
    g_clear_pointer(&writer->table, table_free);
}

bool writer_refresh(Writer *writer, GHashTable *zones, GError **error)
{
    const Target *target = writer->mapping->target;
    g_autoptr(Table) table = copy_stream_close(&writer->stream, error)
                                 ? catalog_open_table(writer->db, writer->table->name, error)
                                 : NULL;
    if (!table)
        return false;
    if (table_equal(table, writer->table))
        return true;
    if (!writer_yield(writer, error))
        return false;
    writer_clear(writer);
    writer->table = g_steal_pointer(&table);
    return map_table(writer, target, zones, error);
}

/* The lock would also keep autovacuum out, which a table that is replaced often cannot spare. So
 * `replace` takes it only when there is a writer to wait for. */
static bool needs_table_lock(Writer *writer, bool *needed, GError **error)
{
    const Table *table = writer->table;
    const ModeRules *rules = target_rules(writer->mapping->target);
    *needed = table->privileges & MAY_LOCK && (rules->deletes || !writer->has_arbiter);
    if (!*needed || !rules->deletes)
        return true;
    g_autoptr(Rows) rows =
        db_query_often(writer->db, SQL_FIND_WRITERS, PARAMS(writer->tables_beneath), error);
    *needed = rows && rows_count(rows) > 0;
    return rows != NULL;
}

bool writer_lock(Writer *writer, GError **error)
{
    const Table *table = writer->table;
    const ModeRules *rules = target_rules(writer->mapping->target);
    if (!rules->ordered)
        return true;

    /* Of two loads that both went on to the table's lock, each would wait for the other. */
    g_autoptr(Rows) rows =
        db_query_often(writer->db, SQL_LOCK_LOADS, PARAMS(PARAM_INT(table->oid)), error);
    if (!rows)
        return false;
    if (!rows_bool(rows, 0, "locked"))
        return error_set(error, FAULT_BUSY, "another load is changing the table");
    bool needed = false;
    if (!needs_table_lock(writer, &needed, error))
        return false;
    if (!needed)
        return true;
    char *lock = g_strdup_printf("LOCK TABLE %s IN SHARE ROW EXCLUSIVE MODE", table->name);
    if (writer_execute(writer, lock, NULL, error))
        return true;
    g_prefix_error(error, "cannot lock %s against other writers%s: ", table->name,
                   rules->keyed ? ", for want of a unique index on `key`" : "");
    return false;
}

bool writer_uses(const Writer *writer, unsigned uses)
{
    for (size_t i = 0; i < writer->plan->count; i++)
        if (writer->uses[i] & uses)
            return true;
    return false;
}

size_t writer_source_of(const Writer *writer, const char *column)
{
    size_t source = 0;
    while (source < writer->plan->count &&
           !g_str_equal(writer->plan->sources[source].binding->column->name, column))
        source++;
    return source;
}

bool writer_fills(const Writer *writer, char *const *columns)
{
    while (*columns && writer_source_of(writer, *columns) < writer->plan->count)
        columns++;
    return !*columns;
}

References writer_key_references(const Writer *writer, const UniqueKey *key)
{
    return MAX(key->from_others, writer->mapping->target->replace_by ? key->from_itself : 0);
}

References writer_references(const Writer *writer)
{
    const Target *target = writer->mapping->target;
    References worst = REFERENCES_NONE;
    for (guint i = 0; target_rules(target)->deletes && i < writer->unique_keys->len; i++)
        worst = MAX(worst, writer_key_references(writer, writer->unique_keys->pdata[i]));
    return worst;
}

static bool is_in_cascading_key(const Writer *writer, const Column *column)
{
    for (guint i = 0; i < writer->unique_keys->len; i++) {
        const UniqueKey *key = writer->unique_keys->pdata[i];
        if (writer_key_references(writer, key) == REFERENCES_CASCADE &&
            g_strv_contains((const char *const *)key->columns, column->name))
            return true;
    }
    return false;
}

/* The unique key by which `replace` must tell which stored rows the file still has, or NULL. */
static const UniqueKey *key_for_replacing(const Writer *writer)
{
    for (guint i = 0; writer_references(writer) && i < writer->unique_keys->len; i++) {
        const UniqueKey *key = writer->unique_keys->pdata[i];
        if (writer_fills(writer, key->columns))
            return key;
    }
    return NULL;
}

static unsigned *find_uses(const Writer *writer)
{
    const Plan *plan = writer->plan;
    const UniqueKey *key = key_for_replacing(writer);
    unsigned *uses = g_new(unsigned, plan->count);
    for (size_t i = 0; i < plan->count; i++) {
        const Binding *binding = plan->sources[i].binding;
        const Column *column = binding->column;
        uses[i] = USE_SENT | (column->is_field ? 0 : USE_STORED) |
                  (binding->in_replace_by ? USE_SCOPE : 0) |
                  (key && is_in_cascading_key(writer, column) ? USE_REFERRED : 0);
        if (binding->key_place ||
            (key && g_strv_contains((const char *const *)key->columns, column->name)))
            uses[i] |= USE_KEY;
        else if (!column->is_field)
            uses[i] |= (column->identity_always ? 0 : USE_UPDATED) |
                       (i < plan->compared_count ? USE_COMPARED : 0);
    }
    return uses;
}

bool writer_plan(Writer *writer, const Layout *layout, GError **error)
{
    if (writer->plan && plan_fits(writer->plan, layout))
        return true;
    if (!writer_yield(writer, error))
        return false;

    writer_forget_plan(writer);
    writer->plan = plan_new(writer->mapping, layout, error);
    if (!writer->plan)
        return false;
    writer->uses = find_uses(writer);
    return true;
}

bool writer_yield(Writer *writer, GError **error)
{
    bool has_stage = writer->stage.exists;
    writer->stage = (Stage){0};
    return copy_stream_close(&writer->stream, error) &&
           (!has_stage || db_execute(writer->db, SQL_DROP_STAGE, error));
}

/* Citus 14 takes a connection that has read a shard for a reader's, even after a COPY to that
 * shard, and leaves it out of the two-phase commit: if the worker dies, the status row commits
 * alone. An INSERT on every shard puts that right, though it has no rows. That takes the SELECT
 * privilege, so a role without it has `needs_insert`, and its rows never go by COPY. */
bool writer_prepare_commit(Writer *writer, GError **error)
{
    const Table *table = writer->table;
    if (!table->is_distributed || table->needs_insert)
        return true;
    g_autoptr(GString) columns = g_string_new(NULL);
    for (const Column *column = table->columns; column < table->columns + table->column_count;
         column++)
        if (!column->generated && !column->is_field)
            g_string_append_printf(columns, "%s%s", columns->len ? ", " : "", column->quoted);
    char *sql = g_strdup_printf(
        "INSERT INTO %s (%s) OVERRIDING SYSTEM VALUE SELECT %s FROM %s WHERE (SELECT false)",
        table->name, columns->str, columns->str, table->name);
    return writer_execute(writer, sql, NULL, error);
}

Rows *writer_query(Writer *writer, char *sql, GError **error)
{
    g_autofree char *statement = sql;
    return copy_stream_close(&writer->stream, error) ? db_run(writer->db, statement, error) : NULL;
}

bool writer_execute(Writer *writer, char *sql, int64_t *count, GError **error)
{
    g_autoptr(Rows) result = writer_query(writer, sql, error);
    if (result && count)
        *count = rows_affected(result);
    return result != NULL;
}
