#include "write/statement.h"

#include <inttypes.h>

static const struct {
    const char *name;
    unsigned uses;
} LISTS[] = {
    {"sent", USE_SENT},         {"stored", USE_STORED}, {"key", USE_KEY},
    {"scope", USE_SCOPE},       {"noted", USE_NOTED},   {"updated", USE_UPDATED},
    {"compared", USE_COMPARED},
};

static const Binding *binding_of(const Writer *writer, size_t source)
{
    return writer->plan->sources[source].binding;
}

/* The type as which the source is read, before it becomes the column's. */
static const char *read_type(const Binding *binding)
{
    if (binding->settings->sql || binding->settings->type)
        return binding->type->name ? binding->type->name : "text";
    return binding->column->cast_type;
}

static const char *sent_type(const Binding *binding)
{
    return binding->encoder->staged_as ? binding->encoder->staged_as : read_type(binding);
}

static void append_for_source(GString *sql, const Writer *writer, size_t source, const char *text)
{
    const Binding *binding = binding_of(writer, source);
    const char *const variables[][2] = {
        {"$n", PARAM_INT((int64_t)source)},    {"$column", binding->column->quoted},
        {"$type", binding->column->type_name}, {"$base", binding->column->cast_type},
        {"$sent", sent_type(binding)},
    };
    while (*text) {
        size_t i = 0;
        while (i < G_N_ELEMENTS(variables) && !g_str_has_prefix(text, variables[i][0]))
            i++;
        if (i == G_N_ELEMENTS(variables)) {
            g_string_append_c(sql, *text++);
        } else {
            g_string_append(sql, variables[i][1]);
            text += strlen(variables[i][0]);
        }
    }
}

static void append_list(GString *sql, const Writer *writer, unsigned uses, const char *text)
{
    const char *separator = "";
    for (size_t i = 0; i < writer->plan->count; i++) {
        if (!(writer->uses[i] & uses))
            continue;
        g_string_append(sql, separator);
        append_for_source(sql, writer, i, text);
        separator = g_str_has_suffix(text, ",") ? "" : ",";
    }
}

static void append_cast(GString *sql, const Column *column, const char *value)
{
    g_string_append_printf(sql, "%s::%s", value, column->cast_type);
    if (column->collation)
        g_string_append_printf(sql, " COLLATE %s", column->collation);
}

/* The stage under the names that the user's SQL knows. */
static void append_named_stage(GString *sql, const Writer *writer)
{
    const Mapping *mapping = writer->mapping;
    g_string_append(sql, "(SELECT ");
    for (size_t i = 0; i < writer->plan->count; i++) {
        const Binding *binding = binding_of(writer, i);
        g_autofree char *value = g_strdup_printf("c%zu::%s", i, read_type(binding));
        if (binding->readings) {
            append_for_source(sql, writer, i, "c$n[1] AS \"value $n\", c$n AS \"readings $n\", ");
        } else if (binding->settings->sql) {
            g_string_append_printf(sql, "%s%s AS \"value %zu\", ", value,
                                   binding->value_is_respelled ? "::text" : "", i);
        } else {
            append_cast(sql, binding->column, value);
            append_for_source(sql, writer, i, " AS $column, ");
        }
    }

    /* What the file lacks is NULL, unless the table has a default or a stored value for it. */
    for (size_t i = 0; i < mapping->table->column_count; i++) {
        const Column *column = &mapping->table->columns[i];
        if (!writer_fills(writer, (char *const[]){(char *)column->name, NULL}) &&
            !column->has_default && (column->is_field || !target_rules(mapping->target)->updates))
            g_string_append_printf(sql, "NULL::%s AS %s, ", column->cast_type, column->quoted);
    }
    g_string_append(sql, "line AS \"staged line\" FROM pg_temp.pgchute_stage) AS staged");
}

/* Each `sql` sees its own source as `value`, the plain columns, and those computed before it. A
 * line end follows the user's text, which may end in a comment. */
static void append_expressions(GString *sql, const Writer *writer)
{
    const Target *target = writer->mapping->target;
    for (size_t turn = 0; turn < target->column_count; turn++)
        for (size_t i = 0; target->columns[turn].sql && i < writer->plan->count; i++) {
            const ColumnSettings *listed = &target->columns[turn];
            const Binding *binding = binding_of(writer, i);
            if (binding->settings != listed)
                continue;
            g_autofree char *expression = g_strdup_printf("(%s\n)", binding->sql);
            g_string_append(sql, ", LATERAL (SELECT ");
            if (binding->column->is_field)
                g_string_append(sql, expression);
            else
                append_cast(sql, binding->column, expression);
            append_for_source(sql, writer, i, " AS $column FROM (SELECT \"value $n\" AS value");
            if (binding->readings)
                append_for_source(sql, writer, i, ", \"readings $n\" AS \"value readings\"");
            append_for_source(sql, writer, i, ") AS \"source\") AS \"sql $n\"");
        }
}

static void append_where(GString *sql, const Writer *writer)
{
    if (writer->mapping->target->where)
        g_string_append_printf(sql, " WHERE (%s\n)", writer->mapping->target->where);
}

static void append_evaluation(GString *sql, const Writer *writer)
{
    const Target *target = writer->mapping->target;
    g_string_append(sql, "SELECT ");
    for (size_t i = 0; i < writer->plan->count; i++) {
        /* A row that deletes needs only its key, so nothing else is worked out for it. */
        bool spared = target->delete_when && !(writer->uses[i] & USE_KEY) &&
                      binding_is_computed(binding_of(writer, i));
        if (writer->uses[i] & USE_STORED)
            append_for_source(sql, writer, i,
                              spared ? "CASE WHEN NOT \"row deletes\" THEN $column END AS v$n, "
                                     : "$column AS v$n, ");
    }
    g_string_append(sql, "\"staged line\" AS line, \"row deletes\" AS deletes FROM ");
    append_named_stage(sql, writer);
    append_expressions(sql, writer);
    g_string_append_printf(sql,
                           ", LATERAL (SELECT (%s\n) IS TRUE AS \"row deletes\") AS \"change\"",
                           target->delete_when ? target->delete_when : "false");
    append_where(sql, writer);
}

/* Citus 14 cannot plan a change to a reference table that reads a temporary one, unless a volatile
 * WITH query makes it read that first. */
static void append_local_query(GString *sql, const Writer *writer, const char *query)
{
    if (writer->table->is_distributed)
        g_string_append_printf(sql,
                               "(WITH local AS MATERIALIZED (SELECT * FROM (%s) AS s "
                               "WHERE random() < 2) TABLE local)",
                               query);
    else
        g_string_append_printf(sql, "(%s)", query);
}

static void append_noted_rows(GString *sql, const Writer *writer)
{
    append_local_query(sql, writer, "TABLE pg_temp.pgchute_keys");
}

/* The planner takes a small table that was never analyzed for one of ten pages, and would rather
 * scan the target than look so many rows up. LIMIT tells it the truth at no cost. */
static void append_rows(GString *sql, const Writer *writer)
{
    const Stage *stage = &writer->stage;
    g_autoptr(GString) query = g_string_new(NULL);
    if (stage->converted)
        g_string_append(query, "TABLE pg_temp.pgchute_converted");
    else
        append_evaluation(query, writer);
    if (stage->count > 0 && stage->count < ANALYZE_FROM_ROWS)
        g_string_append_printf(query, " LIMIT %" PRId64, stage->count);
    append_local_query(sql, writer, query->str);
}

static void append_winner_first(GString *sql, const Writer *writer)
{
    g_string_append(sql, target_rules(writer->mapping->target)->updates ? "line DESC" : "line");
}

static void append_winners(GString *sql, const Writer *writer)
{
    g_autofree char *winners = STATEMENT(
        writer, writer->stage.repeats ? "(SELECT DISTINCT ON ({key: v$n}) * FROM {rows} AS s "
                                        "ORDER BY {key: v$n}, {winner_first})"
                                      : "{rows}");
    g_string_append(sql, winners);
}

/* A domain over an enum has no = of its own. Any other cast could hide the column's index. */
void statement_append_equal(GString *sql, const Writer *writer, size_t source, const char *other)
{
    const Column *column = binding_of(writer, source)->column;
    append_for_source(sql, writer, source, column->type.labels ? "t.$column::$base" : "t.$column");
    g_string_append_printf(sql, " %s %s.v%zu", column->equals, other, source);
}

static void append_same_key(GString *sql, const Writer *writer)
{
    const char *separator = "";
    for (size_t i = 0; i < writer->plan->count; i++)
        if (writer->uses[i] & USE_KEY) {
            statement_append_equal(g_string_append(sql, separator), writer, i, "s");
            separator = " AND ";
        }
}

/* The planner knows an anti-join by one column. IS NULL would also hold for a composite of
 * NULLs. */
static void append_key_missing(GString *sql, const Writer *writer)
{
    size_t first = 0;
    while (!(writer->uses[first] & USE_KEY))
        first++;
    append_for_source(sql, writer, first, "t.$column IS NOT DISTINCT FROM NULL");
}

static void append_table(GString *sql, const Writer *writer)
{
    g_string_append(sql, writer->table->name);
}

/* For an outer join Citus would fetch the whole table. An inner one runs on the workers. */
static void append_stored_rows(GString *sql, const Writer *writer)
{
    g_autofree char *rows = STATEMENT(
        writer,
        writer->table->is_distributed
            ? "(SELECT {stored: t.$column} FROM {table} AS t JOIN {winners} AS s ON {same_key})"
            : "{table}");
    g_string_append(sql, rows);
}

/* Named for the target, since it lasts while others use the stage. */
static void append_matched(GString *sql, const Writer *writer)
{
    g_string_append_printf(sql, "pg_temp.pgchute_matched_%zu", writer->number);
}

static void append_matched_rows(GString *sql, const Writer *writer)
{
    g_autofree char *query = STATEMENT(writer, "TABLE {matched}");
    append_local_query(sql, writer, query);
}

static const struct {
    const char *name;
    void (*append)(GString *sql, const Writer *writer);
} PARTS[] = {
    {"table", append_table},
    {"rows", append_rows},
    {"winners", append_winners},
    {"winner_first", append_winner_first},
    {"same_key", append_same_key},
    {"key_missing", append_key_missing},
    {"noted_rows", append_noted_rows},
    {"stored_rows", append_stored_rows},
    {"where", append_where},
    {"matched", append_matched},
    {"matched_rows", append_matched_rows},
};

static void append_placeholder(GString *sql, const Writer *writer, const char *placeholder,
                               const char *const *pairs)
{
    g_auto(GStrv) halves = g_strsplit(placeholder, ":", 2);
    for (size_t i = 0; halves[1] && i < G_N_ELEMENTS(LISTS); i++)
        if (g_str_equal(halves[0], LISTS[i].name))
            append_list(sql, writer, LISTS[i].uses, halves[1]);
    for (size_t i = 0; i < G_N_ELEMENTS(PARTS); i++)
        if (g_str_equal(placeholder, PARTS[i].name))
            PARTS[i].append(sql, writer);
    for (; *pairs; pairs += 2)
        if (g_str_equal(placeholder, pairs[0]))
            g_string_append(sql, pairs[1]);
}

char *statement_new(const Writer *writer, const char *const *template_and_pairs)
{
    GString *sql = g_string_new(NULL);
    const char *rest = template_and_pairs[0];
    for (const char *open = NULL; (open = strchr(rest, '{'));) {
        const char *close = strchr(open, '}');
        g_autofree char *placeholder = g_strndup(open + 1, (size_t)(close - open) - 1);
        g_string_append_len(sql, rest, open - rest);
        append_placeholder(sql, writer, placeholder, template_and_pairs + 1);
        rest = close + 1;
    }
    return g_string_free(g_string_append(sql, rest), FALSE);
}
