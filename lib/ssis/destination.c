#include "ssis/destination.h"

#include "ssis/pipeline.h"
#include "ssis/tsql.h"

const char *destination_table(const Import *import, const Element *task, const Element *destination)
{
    enum {
        BY_VARIABLE = 1,
        BY_COMMAND = 2,
        FAST_BY_VARIABLE = 4
    };
    int64_t mode = element_number(destination, "AccessMode");
    const char *name = component_table(destination);
    if (mode == BY_VARIABLE || mode == FAST_BY_VARIABLE)
        name =
            package_variable(import->package, task, element_get(destination, "OpenRowsetVariable"))
                .constant;
    PlainQuery query;
    if (mode == BY_COMMAND)
        return tsql_read_query(import->arena, element_get(destination, "SqlCommand"), &query)
                   ? query.table
                   : NULL;
    return name ? tsql_table_name(import->arena, name) : NULL;
}

static ImportedTable *find_table(const Import *import, const char *name)
{
    ImportedTable *table = import_find_table(import, name);
    if (table)
        return table;
    table = arena_keep(import->arena, g_new(ImportedTable, 1));
    *table = (ImportedTable){name, g_array_new(FALSE, FALSE, sizeof(ImportedColumn))};
    g_ptr_array_add(import->translation->tables, table);
    return table;
}

static bool has_column(const ImportedTable *table, const char *name)
{
    for (guint i = 0; i < table->columns->len; i++)
        if (g_str_equal(g_array_index(table->columns, ImportedColumn, i).name, name))
            return true;
    return false;
}

/* Two destinations may have seen one table at different times, so it gets the columns of both. */
static guint find_column(Arena *arena, ImportedTable *table, const Element *external)
{
    GArray *columns = table->columns;
    const char *title = element_title(external);
    for (guint i = 0; i < columns->len; i++)
        if (g_ascii_strcasecmp(g_array_index(columns, ImportedColumn, i).title, title) == 0)
            return i;
    const char *numbered = arena_printf(arena, "column_%u", columns->len + 1);
    const char *name = tsql_column_name(arena, title, numbered);
    ImportedColumn column = {has_column(table, name) ? numbered : name, title,
                             data_type_of_column(external)};
    g_array_append_val(columns, column);
    return columns->len - 1;
}

/* The server converts what SSIS leaves as text, and here the column's type does. */
static Term stored_value(const Branch *branch, Term value, DataType type)
{
    TermRules rules = branch_rules(branch, NULL);
    type.truncates = false;
    bool both_numbers = data_kind_is_number(value.type.kind) && data_kind_is_number(type.kind);
    return both_numbers ? value : term_cast(&rules, value, type);
}

/* The key's columns are those that store its values as they were when the rows were compared. */
static void note_key(const Branch *branch, ImportedLoad *load, Term value, const char *column,
                     GPtrArray *stored_keys)
{
    for (const TermList *key = branch->key; key; key = key->next) {
        bool same = g_str_equal(value.sql, key->term.sql) ||
                    !g_strcmp0(value.label_of, key->term.sql) ||
                    (value.source && g_strcmp0(value.source, key->term.source) == 0);
        if (!same || g_ptr_array_find(stored_keys, key, NULL))
            continue;
        g_ptr_array_add(stored_keys, (void *)key);
        if (!g_ptr_array_find(load->key, column, NULL))
            g_ptr_array_add(load->key, (void *)column);
    }
}

static void fill_values(const Branch *branch, const Element *input, ImportedTable *table,
                        ImportedLoad *load)
{
    const Import *import = branch->import;
    g_autoptr(GPtrArray) stored_keys = g_ptr_array_new();
    for (const Element *external = element_first(input, "externalMetadataColumn"); external;
         external = element_next(external))
        find_column(import->arena, table, external);
    for (const Element *column = element_first(input, "inputColumn"); column;
         column = element_next(column)) {
        const Element *external = column_external(input, column);
        if (!external)
            continue;
        guint index = find_column(import->arena, table, external);
        const ImportedColumn *stored = &g_array_index(table->columns, ImportedColumn, index);
        Term value = branch_column(branch, element_get(column, "lineageId"));
        note_key(branch, load, value, stored->name, stored_keys);
        if (value.type.truncates && value.type.scale == 0 && stored->type.scale > 0)
            import_remark(import, REMARK_DIFFERENCE, port_component(input),
                          "the package drops the decimals of values for columns that could hold "
                          "them, and so does the feed: remove trunc() to keep them");
        if (!value.problem)
            *load_value(load, index) = stored_value(branch, value, stored->type);
        else if (branch->feed->obstacles->len == 0)
            import_obstruct(import, branch->feed, port_component(input), "column %s: %s",
                            stored->name, value.problem);
    }
    for (const TermList *key = branch->key; key; key = key->next)
        if (!g_ptr_array_find(stored_keys, key, NULL))
            import_obstruct(import, branch->feed, branch->keyed_by,
                            "it keeps one row for each value of a column that is not stored");
}

void destination_add_load(const Branch *branch, const Element *input)
{
    const Import *import = branch->import;
    const Element *destination = port_component(input);
    const char *name = destination_table(import, branch->task, destination);
    if (!name || !element_first(input, "externalMetadataColumn")) {
        import_obstruct(import, branch->feed, destination, "the package does not say its table");
        return;
    }
    ImportedTable *table = find_table(import, name);
    ImportedLoad *load = import_add_load(import, branch->feed, table);
    load->task = branch->task;
    load->title = branch->title;
    if (!branch->condition.problem)
        load->condition = branch->condition;
    else if (branch->feed->obstacles->len == 0)
        import_obstruct(import, branch->feed, destination, "%s", branch->condition.problem);
    for (const TermList *check = branch->checks; check; check = check->next)
        g_array_prepend_val(load->checks, check->term);
    fill_values(branch, input, table, load);
}
