#include "write/statements.h"

#include <inttypes.h>

/* Appends `pattern` for sources [from, to), with `separator` between. In the pattern, # is the
 * source's number, @ its column, ~ that column's base type and ^ its COLLATE clause. */
static void append_each(GString *sql, const Plan *plan, size_t from, size_t to, const char *pattern,
                        const char *separator)
{
    for (size_t i = from; i < to; i++) {
        const Column *column = plan->sources[i].binding->column;
        g_string_append(sql, i > from ? separator : "");
        for (const char *at = pattern; *at; at++) {
            if (*at == '#')
                g_string_append_printf(sql, "%zu", i);
            else if (*at == '@' || *at == '~')
                g_string_append(sql, *at == '@' ? column->quoted : column->cast_type);
            else if (*at != '^')
                g_string_append_c(sql, *at);
            else if (column->collation)
                g_string_append_printf(sql, " COLLATE %s", column->collation);
        }
    }
}

static void append_keys(GString *sql, const Plan *plan)
{
    append_each(sql, plan, 0, plan->key_count, "v#", ", ");
}

static void append_key_join(GString *sql, const Plan *plan)
{
    /* A domain over an enum has no = of its own. Any other cast could hide the column's index. */
    for (size_t i = 0; i < plan->key_count; i++) {
        g_string_append(sql, i ? " AND " : "");
        append_each(sql, plan, i, i + 1,
                    plan->sources[i].binding->column->labels ? "t.@::~ = s.v#" : "t.@ = s.v#", "");
    }
}

char *statement_copy(const Mapping *mapping, const Plan *plan)
{
    GString *sql = g_string_new(NULL);
    g_string_printf(sql, "COPY %s (", mapping->table->name);
    append_each(sql, plan, 0, plan->count, "@", ", ");
    return g_string_free(g_string_append(sql, ") FROM STDIN (FORMAT binary)"), FALSE);
}

char *statement_create_stage(const Plan *plan)
{
    GString *sql = g_string_new("CREATE TEMPORARY TABLE " STAGE " (");
    for (size_t i = 0; i < plan->count; i++) {
        const Binding *binding = plan->sources[i].binding;
        const char *type = binding->settings->sql ? "text" : binding->encoder->staged_as;
        g_string_append_printf(sql, "c%zu %s, ", i, type ? type : binding->column->cast_type);
    }
    return g_string_free(g_string_append(sql, "line bigint) ON COMMIT DROP"), FALSE);
}

char *statement_analyze_stage(const Plan *plan)
{
    GString *sql = g_string_new("ANALYZE " STAGE " (");
    append_each(sql, plan, 0, plan->key_count, "c#", ", ");
    return g_string_free(g_string_append_c(sql, ')'), FALSE);
}

/* Each `sql` sees its own text as `value`, the plain columns, and those computed before it. */
static void append_expressions(GString *sql, const Mapping *mapping, const Plan *plan)
{
    const Target *target = mapping->target;
    for (const ColumnSettings *listed = target->columns;
         listed < target->columns + target->column_count; listed++)
        for (size_t i = 0; listed->sql && i < plan->count; i++) {
            if (plan->sources[i].binding->settings != listed)
                continue;
            g_string_append_printf(sql, ", LATERAL (SELECT (%s\n)", listed->sql);
            append_each(sql, plan, i, i + 1,
                        "::~ AS @ FROM (SELECT \"text #\" AS value) AS \"source\") AS \"sql #\"",
                        "");
        }
}

/* The staged rows as `s`, with columns v0, v1 and so on of the table's types, and `line`. */
static void append_staged(GString *sql, const Mapping *mapping, const Plan *plan)
{
    g_string_append(sql, "(SELECT ");
    append_each(sql, plan, 0, plan->count, "@^ AS v#, ", "");
    g_string_append(sql, "\"staged line\" AS line FROM (SELECT ");
    for (size_t i = 0; i < plan->count; i++)
        append_each(sql, plan, i, i + 1,
                    plan->sources[i].binding->settings->sql ? "c# AS \"text #\", " : "c#::~ AS @, ",
                    "");
    g_string_append(sql, "line AS \"staged line\" FROM " STAGE ") AS staged");
    append_expressions(sql, mapping, plan);
    g_string_append(sql, ") AS s");
}

/* The same with one row per key: the first in `unique`, the last in `upsert`. */
static void append_winners(GString *sql, const Mapping *mapping, const Plan *plan, bool repeats)
{
    if (!repeats || !plan->key_count) {
        append_staged(sql, mapping, plan);
        return;
    }
    g_string_append(sql, "(SELECT DISTINCT ON (");
    append_keys(sql, plan);
    g_string_append(sql, ") * FROM ");
    append_staged(sql, mapping, plan);
    g_string_append(sql, " ORDER BY ");
    append_keys(sql, plan);
    g_string_append_printf(sql, ", line%s) AS s",
                           target_rules(mapping->target)->updates ? " DESC" : "");
}

/* Defaults and triggers can number the rows, and the stage does not keep them in order. */
static bool order_shows(const Mapping *mapping, const Plan *plan)
{
    const Table *table = mapping->table;
    return plan->count < table->column_count || table->has_triggers || !table->is_plain;
}

char *statement_insert(const Mapping *mapping, const Plan *plan, bool repeats)
{
    GString *sql = g_string_new(NULL);
    g_string_printf(sql, "INSERT INTO %s (", mapping->table->name);
    append_each(sql, plan, 0, plan->count, "@", ", ");
    g_string_append(sql, ") OVERRIDING SYSTEM VALUE SELECT ");
    append_each(sql, plan, 0, plan->count, "v#", ", ");
    g_string_append(sql, " FROM ");
    append_winners(sql, mapping, plan, repeats);
    if (plan->key_count) {
        g_string_append_printf(sql, " WHERE NOT EXISTS (SELECT FROM %s AS t WHERE ",
                               mapping->table->name);
        append_key_join(sql, plan);
        g_string_append_c(sql, ')');
    }

    /* The sort by key also finishes every look at the table before the first row goes in. */
    if (plan->key_count || order_shows(mapping, plan))
        g_string_append(sql, plan->key_count ? " ORDER BY " : " ORDER BY line");
    append_keys(sql, plan);
    return g_string_free(sql, FALSE);
}

char *statement_update(const Mapping *mapping, const Plan *plan, bool repeats)
{
    GString *sql = g_string_new(NULL);
    g_string_printf(sql, "UPDATE %s AS t SET ", mapping->table->name);
    size_t start = sql->len;
    for (size_t i = plan->key_count; i < plan->count; i++)
        if (!plan->sources[i].binding->column->identity_always)
            append_each(sql, plan, i, i + 1, sql->len > start ? ", @ = s.v#" : "@ = s.v#", "");
    if (sql->len == start)
        return g_string_free(sql, TRUE);

    g_string_append(sql, " FROM ");
    append_winners(sql, mapping, plan, repeats);
    g_string_append(sql, " WHERE ");
    append_key_join(sql, plan);
    return g_string_free(sql, FALSE);
}

char *statement_evaluate(const Mapping *mapping, const Plan *plan, size_t source)
{
    GString *sql = g_string_new(NULL);
    g_string_printf(sql, "SELECT count(v%zu) FROM ", source);
    append_staged(sql, mapping, plan);
    return g_string_free(sql, FALSE);
}

char *statement_count_differing(const Mapping *mapping, const Plan *plan)
{
    GString *sql = g_string_new("SELECT count(*), min(line) AS line FROM ");
    append_staged(sql, mapping, plan);
    g_string_append_printf(sql, " WHERE NOT EXISTS (SELECT FROM %s AS t WHERE ",
                           mapping->table->name);
    append_key_join(sql, plan);

    /* *= compares what is stored, so it works for types without equality, such as json. */
    g_string_append(sql, " AND ROW(");
    append_each(sql, plan, plan->key_count, plan->compared_count, "t.@::~", ", ");
    g_string_append(sql, ")::record *= ROW(");
    append_each(sql, plan, plan->key_count, plan->compared_count, "s.v#", ", ");
    return g_string_free(g_string_append(sql, ")::record)"), FALSE);
}

char *statement_count_keys(const Mapping *mapping, const Plan *plan)
{
    GString *sql = g_string_new("SELECT count(*), count(*) FILTER (WHERE num_nulls(");
    append_keys(sql, plan);
    g_string_append(sql, ") > 0) AS incomplete FROM (SELECT DISTINCT ");
    append_keys(sql, plan);
    g_string_append(sql, " FROM ");
    append_staged(sql, mapping, plan);
    return g_string_free(g_string_append(sql, ") AS keys"), FALSE);
}

char *statement_keep_keys(const Mapping *mapping, const Plan *plan, bool create)
{
    GString *sql = g_string_new(create ? "CREATE TEMPORARY TABLE " STAGED_KEYS " ON COMMIT DROP AS"
                                       : "INSERT INTO " STAGED_KEYS);
    g_string_append(sql, " SELECT ");
    append_keys(sql, plan);
    g_string_append(sql, " FROM ");
    append_staged(sql, mapping, plan);
    return g_string_free(g_string_append(sql, create ? " WITH NO DATA" : ""), FALSE);
}

char *statement_fetch(const Mapping *mapping, const Plan *plan, size_t count, const int64_t *range,
                      size_t limit)
{
    GString *sql = g_string_new("COPY (SELECT ");
    append_each(sql, plan, 0, count, "@", ", ");
    g_string_append_printf(sql, " FROM %s", mapping->table->name);
    if (range)
        g_string_append_printf(sql, " WHERE %s BETWEEN %" PRId64 " AND %" PRId64,
                               plan->sources[0].binding->column->quoted, range[0], range[1]);
    g_string_append_printf(sql, " LIMIT %zu) TO STDOUT (FORMAT binary)", limit);
    return g_string_free(sql, FALSE);
}
