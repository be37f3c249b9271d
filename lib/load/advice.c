#include "load/advice.h"

#include "load/parallel.h"
#include "write/statement.h"

static void advise_on_columns(const Mapping *mapping, GPtrArray *advice)
{
    for (size_t i = 0; i < mapping->table->column_count; i++) {
        const Binding *binding = &mapping->bindings[i];
        const Column *column = binding->column;
        if (binding->origin == ORIGIN_HEADER && binding->encoder->staged_as && !binding->readings)
            g_ptr_array_add(advice,
                            g_strdup_printf("column \"%s\": PostgreSQL reads %s values itself, "
                                            "so rows are sent as text, which is slower",
                                            column->name, column->type_name));
    }
}

static bool advise_on_index(const Writer *writer, const Binding *binding, const char *work,
                            GPtrArray *advice, GError **error)
{
    const Table *table = writer->mapping->table;
    bool unindexed = false;
    if (!catalog_lacks_index(writer->db, table, binding->column, &unindexed, error))
        return false;
    if (unindexed)
        g_ptr_array_add(advice,
                        g_strdup_printf("%s reads all of %s. Run: CREATE INDEX ON %s (%s)", work,
                                        table->name, table->name, binding->column->quoted));
    return true;
}

static void advise_on_arbiter(const Writer *writer, GPtrArray *advice)
{
    const Table *table = writer->table;
    if (writer->has_arbiter || table->is_view || table->has_rules)
        return;
    g_autofree char *key = STATEMENT(writer, "{key: $column}");
    const char *effect = table->privileges & MAY_LOCK ? "each load locks other writers out of"
                                                      : "another writer could double a key in";
    g_ptr_array_add(advice, g_strdup_printf("with no unique index on the key, %s %s. Run: CREATE "
                                            "UNIQUE INDEX ON %s (%s)",
                                            effect, table->name, table->name, g_strchug(key)));
}

static bool advise_on_parallel(const Feed *feed, const Writer *writer, GPtrArray *advice,
                               GError **error)
{
    g_autofree char *obstacle = NULL;
    if (feed->parallel > 1 && writer->number == 0 &&
        !parallel_find_obstacle(feed, writer, &obstacle, error))
        return false;
    if (obstacle)
        g_ptr_array_add(advice, g_strdup_printf("`parallel` has no effect, since %s", obstacle));
    return true;
}

bool advice_on_table(const Feed *feed, const Writer *writer, GPtrArray *advice, GError **error)
{
    const Mapping *mapping = writer->mapping;
    advise_on_columns(mapping, advice);
    if (!advise_on_parallel(feed, writer, advice, error))
        return false;
    if (mapping->key_count)
        advise_on_arbiter(writer, advice);
    for (size_t i = 0; i < mapping->table->column_count; i++)
        if (mapping->bindings[i].in_replace_by && !mapping->target->replace_by[1] &&
            !advise_on_index(writer, &mapping->bindings[i], "`replace_by`", advice, error))
            return false;
    if (mapping->key_count && !advise_on_index(writer, writer->plan->sources[0].binding,
                                               "looking for a file's keys", advice, error))
        return false;
    return feed->resend != RESEND_REPLACE || !target_rules(mapping->target)->accumulates ||
           advise_on_index(writer, mapping->file_id, "replacing a file", advice, error);
}

void advice_on_server(const Db *db, GPtrArray *advice)
{
    if (db_skips_fsync(db))
        g_ptr_array_add(advice,
                        g_strdup("the server runs with fsync = off, so a power cut can lose "
                                 "the rows of files that are already archived"));
}
