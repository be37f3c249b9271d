#include "ssis/lookup.h"

#include "ssis/pipeline.h"
#include "ssis/tsql.h"

#include "base/text.h"

typedef struct {
    Branch *branch;
    Arena *arena;
    const Element *component;
    PlainQuery query;
    const char *key_columns; /* "a AS ref_key1, ..." */
    Term same_key;
    const TermList *keys;
} Lookup;

static bool is_table(Arena *arena, const Element *destination, const char *table)
{
    const char *name = tsql_table_name(arena, component_table(destination));
    return name && table && text_names_equal(name, table);
}

/* Whether the output's rows go to the looked-up table, and to no other. */
static bool fills_only(Arena *arena, const Element *output, const char *table)
{
    g_autoptr(GPtrArray) destinations = output_destinations(output);
    return destinations->len == 1 && is_table(arena, destinations->pdata[0], table);
}

bool lookup_passes_unmatched(const Branch *branch, const Element *lookup, const Element *output)
{
    Arena *arena = branch->import->arena;
    PlainQuery query;
    tsql_read_query(arena, element_get(lookup, "SqlCommand"), &query);
    g_autoptr(GPtrArray) unmatched = output_destinations(output);
    g_autoptr(GPtrArray) matched = output_destinations(element_first(lookup, "output"));
    for (guint i = 0; i < unmatched->len; i++)
        if (matched->len == 0 || is_table(arena, unmatched->pdata[i], query.table) ||
            g_ptr_array_find(matched, unmatched->pdata[i], NULL))
            return !element_is_set(lookup, "NoMatchBehavior");
    return false;
}

bool lookup_output_is_idle(const Element *lookup, const Element *output)
{
    return output != element_first(lookup, "output") && !element_is_set(output, "isErrorOut") &&
           !element_is_set(lookup, "NoMatchBehavior");
}

static void read_keys(Lookup *lookup)
{
    Arena *arena = lookup->arena;
    unsigned count = 0;
    for (const Element *column =
             element_first(element_first(lookup->component, "input"), "inputColumn");
         column; column = element_next(column)) {
        const char *name = element_get(column, "JoinToReferenceColumn");
        if (!*name)
            continue;
        Term key = branch_column(lookup->branch, element_get(column, "lineageId"));
        term_list_push(arena, &lookup->keys, NULL, key);
        count++;
        lookup->key_columns =
            arena_printf(arena, "%s%s%s AS ref_key%u", lookup->key_columns, count > 1 ? ", " : "",
                         plain_query_column(arena, &lookup->query, name), count);
        Term same = TERM_BUILD(arena, arena_printf(arena, "ref_key%u = %%1", count),
                               BINDS_COMPARISON, data_type_of_kind(KIND_BOOLEAN), key);
        same.may_fail = false;
        lookup->same_key = term_and_then(arena, lookup->same_key, same);
    }
}

/* The table's own columns are renamed, so that they cannot hide the file's. `column` may be NULL.
 */
static Term subquery(const Lookup *lookup, const char *column, DataType type)
{
    Arena *arena = lookup->arena;
    const char *condition = lookup->query.condition;
    const char *rows =
        arena_printf(arena, "(SELECT %s%s%s FROM %s%s%s) AS ref WHERE $1",
                     column ? plain_query_column(arena, &lookup->query, column) : "",
                     column ? " AS ref_value, " : "", lookup->key_columns, lookup->query.table,
                     condition ? " WHERE " : "", condition ? condition : "");
    const char *pattern = arena_printf(
        arena, column ? "(SELECT ref_value FROM %s LIMIT 1)" : "EXISTS (SELECT FROM %s)", rows);
    Term term = TERM_BUILD(arena, pattern, BINDS_ATOM, type, lookup->same_key);
    term.may_be_null = column != NULL;
    return term;
}

static void copy_columns(const Lookup *lookup, const Element *port, const char *tag)
{
    Branch *branch = lookup->branch;
    for (const Element *column = element_first(port, tag); column; column = element_next(column)) {
        const char *name = element_get(column, "CopyFromReferenceColumn");
        const char *lineage = element_get(column, "lineageId");
        DataType type = *element_get(column, "dataType") ? data_type_of_column(column)
                                                         : branch_column(branch, lineage).type;
        if (*name)
            term_list_push(lookup->arena, &branch->columns, lineage, subquery(lookup, name, type));
    }
}

static void take_matched(const Lookup *lookup, const Element *output, Term found)
{
    Branch *branch = lookup->branch;
    const Element *component = lookup->component;
    const Element *errors = element_with(component, "output", "isErrorOut", "true");
    bool parts = element_is_set(component, "NoMatchBehavior") ||
                 lookup_passes_unmatched(branch, component, errors);
    const char *message = arena_printf(lookup->arena, "%s has no row for ", lookup->query.table);
    if (parts)
        branch->condition = term_and_then(lookup->arena, branch->condition, found);
    else if (!element_has(output, "errorRowDisposition", "IgnoreFailure"))
        branch_require(branch, found, message, lookup->keys->term);
    copy_columns(lookup, output, "outputColumn");
    copy_columns(lookup, element_first(component, "input"), "inputColumn");
}

void lookup_apply(Branch *branch, const Element *component, const Element *output)
{
    const Import *import = branch->import;
    Lookup lookup = {branch, import->arena, component, .key_columns = ""};
    if (tsql_read_query(import->arena, element_get(component, "SqlCommand"), &lookup.query))
        read_keys(&lookup);
    if (!lookup.keys) {
        import_obstruct(import, branch->feed, component,
                        "it looks in a cache, or in more than a plain query of one table");
        return;
    }

    const Element *match_output = element_first(component, "output");
    if (output != match_output && !branch->key && !lookup.query.condition &&
        !output_reaches_table(match_output) &&
        fills_only(import->arena, output, lookup.query.table)) {
        branch->key = lookup.keys;
        branch->keyed_by = component;
        import_comment(
            import, branch->feed,
            "\"%s\" passes only new keys. `unique` also drops a key's repeats in a file.",
            element_title(component));
        return;
    }
    import_comment(import, branch->feed, "\"%s\" needs the table %s, with names in this style.",
                   element_title(component), lookup.query.table);
    Term found = subquery(&lookup, NULL, data_type_of_kind(KIND_BOOLEAN));
    if (output == match_output)
        take_matched(&lookup, output, found);
    else
        branch->condition =
            term_and_then(import->arena, branch->condition, term_not(import->arena, found));
}
