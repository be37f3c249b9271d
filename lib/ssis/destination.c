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

static bool has_column(const GArray *columns, const char *name)
{
    for (guint i = 0; i < columns->len; i++)
        if (g_str_equal(g_array_index(columns, ImportedColumn, i).name, name))
            return true;
    return false;
}

static GArray *read_columns(Arena *arena, const Element *input)
{
    GArray *columns = g_array_new(FALSE, FALSE, sizeof(ImportedColumn));
    for (const Element *external = element_first(input, "externalMetadataColumn"); external;
         external = element_next(external)) {
        const char *numbered = arena_printf(arena, "column_%u", columns->len + 1);
        ImportedColumn column = {tsql_column_name(arena, element_title(external), numbered),
                                 data_type_of_column(external)};
        if (has_column(columns, column.name))
            column.name = numbered;
        g_array_append_val(columns, column);
    }
    return columns;
}

static bool same_columns(const GArray *a, const GArray *b)
{
    bool same = a->len == b->len;
    for (guint i = 0; same && i < a->len; i++)
        same = tsql_same_name(g_array_index(a, ImportedColumn, i).name,
                              g_array_index(b, ImportedColumn, i).name);
    return same;
}

/* Two destinations may have seen one table at different times. Then it is listed twice. */
static const ImportedTable *find_table(const Import *import, const char *name, const Element *input)
{
    g_autoptr(GArray) columns = read_columns(import->arena, input);
    GPtrArray *tables = import->translation->tables;
    for (guint i = 0; i < tables->len; i++) {
        const ImportedTable *table = tables->pdata[i];
        if (!tsql_same_name(table->name, name))
            continue;
        if (same_columns(table->columns, columns))
            return table;
        name = table->name;
        import_remark(import, REMARK_UNTRANSLATED, port_component(input),
                      "an earlier destination gives %s other columns: make one table of the two",
                      name);
    }
    ImportedTable *table = arena_keep(import->arena, g_new(ImportedTable, 1));
    *table = (ImportedTable){name, g_steal_pointer(&columns)};
    g_ptr_array_add(tables, table);
    return table;
}

/* The server converts what SSIS leaves as text, and here the column's type does. */
static Term stored_value(const Branch *branch, Term value, DataType type)
{
    TermRules rules = {branch->import->arena, branch->decimal_comma};
    type.truncates = false;
    bool both_numbers = data_kind_is_number(value.type.kind) && data_kind_is_number(type.kind);
    return both_numbers ? value : term_cast(&rules, value, type);
}

static void fill_values(const Branch *branch, const Element *input, ImportedLoad *load,
                        Term *originals)
{
    for (const Element *column = element_first(input, "inputColumn"); column;
         column = element_next(column)) {
        const Element *external = column_external(input, column);
        guint index = 0;
        for (const Element *other = element_first(input, "externalMetadataColumn");
             other != external; other = element_next(other))
            index++;
        if (!external)
            continue;
        Term value = originals[index] = branch_column(branch, element_get(column, "lineageId"));
        const ImportedColumn *stored = &g_array_index(load->table->columns, ImportedColumn, index);
        if (!value.problem)
            load->values[index] = stored_value(branch, value, stored->type);
        else if (branch->feed->obstacles->len == 0)
            import_obstruct(branch->import, branch->feed, port_component(input), "column %s: %s",
                            stored->name, value.problem);
    }
}

static void find_key(const Branch *branch, ImportedLoad *load, const Term *originals)
{
    const GArray *columns = load->table->columns;
    for (const TermList *key = branch->key; key; key = key->next) {
        guint i = 0;
        while (i < columns->len && g_strcmp0(originals[i].sql, key->term.sql) != 0 &&
               !(key->term.source && !g_strcmp0(originals[i].source, key->term.source)))
            i++;
        const char *name = i < columns->len ? g_array_index(columns, ImportedColumn, i).name : NULL;
        if (!name)
            import_obstruct(branch->import, branch->feed, branch->keyed_by,
                            "it keeps one row for each value of a column that is not stored");
        else if (!g_ptr_array_find(load->key, name, NULL))
            g_ptr_array_insert(load->key, 0, (void *)name);
    }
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
    ImportedLoad *load = import_add_load(import, branch->feed, find_table(import, name, input));
    load->task = branch->task;
    load->title = branch->title;
    if (!branch->condition.problem)
        load->condition = branch->condition;
    else if (branch->feed->obstacles->len == 0)
        import_obstruct(import, branch->feed, destination, "%s", branch->condition.problem);
    for (const TermList *check = branch->checks; check; check = check->next)
        g_array_prepend_val(load->checks, check->term);

    g_autofree Term *originals = g_new0(Term, load->table->columns->len);
    fill_values(branch, input, load, originals);
    find_key(branch, load, originals);
}
