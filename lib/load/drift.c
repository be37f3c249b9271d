#include "load/drift.h"

#include "mapping/header.h"

static bool is_new_header(const LastLayout *last, const char *header)
{
    if (!*header || !last->field_names ||
        g_strv_contains((const char *const *)last->field_names, header))
        return false;
    for (char **known = last->field_names; *known; known++)
        if (header_equal(*known, header))
            return false;
    return true;
}

/* A default that is computed, such as a serial number or now(), is there to fill the column. */
static bool has_constant_default(const Column *column)
{
    return column->default_sql &&
           g_regex_match_simple(
               "^\\(*('([^']|'')*'|[-+.\\de]+|true|false|ARRAY\\[\\])\\)*(::[^|]*)?$",
               column->default_sql, 0, 0);
}

static bool check_first_file(const Writer *writer, GError **error)
{
    const Plan *plan = writer->plan;
    const Target *target = writer->mapping->target;
    if (!plan->ignored || target->extra_columns != EXTRA_UNSET ||
        target->missing_columns != MISSING_UNSET)
        return true;

    g_autoptr(GPtrArray) names = g_ptr_array_new();
    for (guint i = 0; i < plan->defaulted->len; i++) {
        const Binding *binding = plan->defaulted->pdata[i];
        if (has_constant_default(binding->column))
            g_ptr_array_add(names, (void *)binding->column->name);
    }
    g_autofree char *unfilled = header_list(names);
    return !unfilled ||
           error_fail(error, FAILURE_MISSING_COLUMNS,
                      "no column takes %s and no header fills %s, which would get the default. If "
                      "one is the other by another name, say so with `from` in `columns`; if not, "
                      "set extra_columns = \"ignore\"",
                      plan->ignored, unfilled);
}

/* Returns whether one of the new headers goes to no column. */
static bool announce_new_headers(const Plan *plan, const LastLayout *last, Outcome *outcome)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    bool ignored = false;
    for (size_t i = 0; plan->header && plan->header[i]; i++) {
        if (!is_new_header(last, plan->header[i]))
            continue;
        g_ptr_array_add(names, plan->header[i]);
        ignored |= plan->ignored && !plan->taken[i];
    }
    g_autofree char *list = header_list(names);
    g_autofree char *earlier = list ? outcome->drift : NULL;
    if (list)
        outcome->drift = g_strdup_printf("%s%sthe header has %s, which the last file had not%s",
                                         earlier ? earlier : "", earlier ? "; " : "", list,
                                         ignored ? " and the table does not take" : "");
    return ignored;
}

/* Adds to `filled` the columns that the last file filled and this one does not, and lists them. */
static char *find_dropped(const Plan *plan, const LastLayout *last, GPtrArray *filled)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    for (guint i = 0; i < plan->defaulted->len; i++) {
        const Binding *binding = plan->defaulted->pdata[i];
        if (!g_strv_contains((const char *const *)last->filled_columns, binding->column->name))
            continue;
        g_ptr_array_add(names, (void *)binding->header);
        g_ptr_array_add(filled, (void *)binding->column->name);
    }
    return header_list(names);
}

static bool check_later_file(const Writer *writer, const LastLayout *last, const FileLoad *file,
                             GPtrArray *filled, char **lacking, GError **error)
{
    const Plan *plan = writer->plan;
    const Target *target = writer->mapping->target;
    bool maybe_renamed = announce_new_headers(plan, last, file->outcome);
    bool excused = target->missing_columns == MISSING_NULL || file->delivery->force;
    g_autofree char *dropped = excused ? NULL : find_dropped(plan, last, filled);
    if (!dropped)
        return true;

    *lacking = g_strdup_printf(
        "the header lacks %s, which the feed's last file had%s%s%s. For a new name, set `from` in "
        "`columns`; to store the default from now on, use `pgchute retry --force`",
        dropped, plan->ignored ? " (unmatched: " : "", plan->ignored ? plan->ignored : "",
        plan->ignored ? ")" : "");
    return (target_rules(target)->updates && !maybe_renamed) ||
           error_fail(error, FAILURE_MISSING_COLUMNS, "%s", *lacking);
}

bool drift_check(const LoadContext *context, const Writer *writer, const FileLoad *file,
                 char **lacking, GError **error)
{
    const Plan *plan = writer->plan;
    size_t target = writer->number;
    g_autoptr(GPtrArray) filled = g_ptr_array_new();
    for (size_t i = 0; i < plan->count; i++)
        if (plan->sources[i].field != NO_FIELD)
            g_ptr_array_add(filled, (void *)plan->sources[i].binding->column->name);

    const LastLayout *last = layouts_get(context->layouts, target);
    if (last ? !check_later_file(writer, last, file, filled, lacking, error)
             : !layouts_unrecorded(context->layouts) && !file->delivery->force &&
                   !check_first_file(writer, error))
        return false;

    g_ptr_array_add(filled, NULL);
    layouts_set(context->layouts, target, (const char *const *)plan->header,
                (const char *const *)filled->pdata);
    return true;
}
