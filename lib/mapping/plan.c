#include "mapping/plan.h"

#include "mapping/header.h"
#include "value/copy_text.h"

/* The header, while columns are matched to it. */
typedef struct {
    const Layout *layout;
    GPtrArray *folded;
    GPtrArray *lacking; /* of Binding */
} Matching;

static void matching_clear(Matching *matching)
{
    g_ptr_array_unref(matching->folded);
    g_ptr_array_unref(matching->lacking);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Matching, matching_clear)

void plan_free(Plan *plan)
{
    g_free(plan->sources);
    g_free(plan->taken);
    g_ptr_array_unref(plan->defaulted);
    g_free(plan->ignored);
    g_free(plan->lacking);
    g_array_unref(plan->unnamed);
    g_clear_pointer(&plan->extra, g_array_unref);
    g_strfreev(plan->header);
    g_free(plan);
}

bool plan_fits(const Plan *plan, const Layout *layout)
{
    if (plan->is_sparse != layout->is_sparse)
        return false;
    if (!plan->header || !layout->header)
        return !plan->header && !layout->header && layout->carried_count == 0 && !plan->extra;
    size_t same = 0;
    while (same < layout->field_count && g_strcmp0(plan->header[same], layout->header[same]) == 0)
        same++;
    return same == layout->field_count && !plan->header[same];
}

/* No file can do without such a column. */
static bool selects_rows(const Binding *binding)
{
    return binding->key_place || binding->in_replace_by;
}

/* A field from the file's name that no SQL can use only tells deliveries apart. Left out, it spares
 * the rows a stage. */
static bool only_names_delivery(const Target *target, const Binding *binding)
{
    if (!binding->column->is_field || binding->origin != ORIGIN_NAME || selects_rows(binding))
        return false;
    bool has_sql = target->where || target->delete_when;
    for (size_t i = 0; i < target->column_count; i++)
        has_sql |= target->columns[i].sql != NULL;
    return !has_sql;
}

static bool add_source(Plan *plan, const Mapping *mapping, Matching *matching,
                       const Binding *binding, GError **error)
{
    ColumnSource source = {binding, binding->origin == ORIGIN_POSITION ? binding->field : NO_FIELD};
    if (binding->origin == ORIGIN_HEADER && !matching->layout) {
        source.field = 0;
    } else if (binding->origin == ORIGIN_HEADER) {
        if (!header_find(mapping, binding, matching->layout->header, matching->folded,
                         &source.field, error))
            return false;
        if (source.field == NO_FIELD) {
            if (binding->column->has_default && !selects_rows(binding))
                g_ptr_array_add(plan->defaulted, (void *)binding);
            else if (selects_rows(binding) ||
                     (mapping->target->missing_columns != MISSING_NULL && !plan->is_sparse))
                g_ptr_array_add(matching->lacking, (void *)binding);
            return true;
        }
    } else if (binding->origin == ORIGIN_LINE) {
        const Layout *layout = matching->layout;
        if (layout && layout->carried_count == 0)
            return error_fail(error, FAILURE_LAYOUT,
                              "column \"%s\" has `from_line`, but the file is not made of lines",
                              binding->column->name);
        source.field = binding->field + (layout ? layout->field_count : 0);
    } else if ((binding->origin == ORIGIN_NONE && !binding->settings->sql) ||
               only_names_delivery(mapping->target, binding)) {
        return true;
    }

    if (source.field < matching->folded->len)
        plan->taken[source.field] = true;
    plan->sources[plan->count++] = source;
    return true;
}

/* The headers that no column takes and none of the globs covers, or NULL. Spreadsheets leave empty
 * ones behind. */
static char *list_untaken(const Plan *plan, const char *const *globs)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    for (size_t i = 0; plan->header && plan->header[i]; i++)
        if (!plan->taken[i] && plan->header[i][0] &&
            !(globs && header_matches(plan->header[i], globs)))
            g_ptr_array_add(names, plan->header[i]);
    return header_list(names);
}

static char *describe_lacking(const Matching *matching, const char *extra, bool *lacks_key)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    bool needed = false;
    for (guint i = 0; i < matching->lacking->len; i++) {
        const Binding *binding = matching->lacking->pdata[i];
        g_ptr_array_add(names, (void *)binding->header);
        *lacks_key |= binding->key_place > 0;
        needed |= selects_rows(binding);
    }
    g_autofree char *list = header_list(names);
    return g_strdup_printf("the header lacks %s%s%s%s. Give %s a source in `columns` (`from` for "
                           "another header, `meta` for a fact about the file)%s",
                           list, extra ? " (unmatched: " : "", extra ? extra : "", extra ? ")" : "",
                           names->len == 1 ? "it" : "each",
                           *lacks_key ? ", or change `key`"
                           : needed   ? ", or change `replace_by`"
                                      : ", or set missing_columns = \"null\"");
}

static bool lacks_field(const Matching *matching)
{
    return ((const Binding *)matching->lacking->pdata[matching->lacking->len - 1])
        ->column->is_field;
}

static bool check_columns(Plan *plan, const Mapping *mapping, const Matching *matching,
                          GError **error)
{
    const Target *target = mapping->target;
    g_autofree char *extra = list_untaken(plan, target->ignorable_columns);
    if (matching->lacking->len) {
        bool lacks_key = false;
        plan->lacking = describe_lacking(matching, extra, &lacks_key);
        /* An unmatched header beside a missing column looks like a misspelling. */
        if (!target_rules(target)->updates || lacks_key || lacks_field(matching) || extra)
            return error_fail(error, FAILURE_MISSING_COLUMNS, "%s", plan->lacking);
    }
    if (extra && target->extra_columns == EXTRA_FAIL && !mapping->keeps_extra)
        return error_fail(error, FAILURE_EXTRA_COLUMNS, "%s takes no column %s, and %s",
                          mapping->table->name, extra,
                          target->ignorable_columns ? "`extra_columns` does not list that name"
                                                    : "extra_columns = \"fail\"");
    if (plan->count == 0)
        return error_fail(error, FAILURE_MISSING_COLUMNS,
                          "no field of the file fills a column of %s: see `header` and `columns`",
                          mapping->table->name);
    plan->ignored = mapping->keeps_extra ? NULL : list_untaken(plan, NULL);
    return true;
}

static void take_extra(Plan *plan, const Layout *layout)
{
    plan->extra = g_array_new(FALSE, FALSE, sizeof(size_t));
    for (size_t field = 0; layout && field < layout->field_count; field++) {
        size_t source = 0;
        while (source < plan->count && plan->sources[source].field != field)
            source++;
        if (source == plan->count)
            g_array_append_val(plan->extra, field);
        if (layout->header)
            plan->taken[field] = true;
    }
}

static size_t rank(const ColumnSource *source)
{
    if (source->binding->key_place)
        return source->binding->key_place;
    bool from_record = source->field != NO_FIELD || source->binding->settings->meta == META_EXTRA;
    return from_record && !source->binding->column->is_field ? SIZE_MAX - 1 : SIZE_MAX;
}

static int compare_sources(const void *left, const void *right)
{
    const ColumnSource *a = left;
    const ColumnSource *b = right;
    if (rank(a) != rank(b))
        return rank(a) < rank(b) ? -1 : 1;
    return a->binding < b->binding ? -1 : 1;
}

/* It errs on the side of yes, which only costs time. */
static bool has_subquery(const char *condition)
{
    return condition &&
           g_regex_match_simple("\\b(select|table|values)\\b", condition, G_REGEX_CASELESS, 0);
}

/* COPY takes a WHERE, but no subquery, and reads its literals by the session's conventions.
 * Citus's takes none. */
static bool copy_can_filter(const Plan *plan, const Mapping *mapping)
{
    const Target *target = mapping->target;
    return !plan->queries && !plan->key_count && !mapping->table->may_withhold &&
           !mapping->table->is_distributed && !target->timezone && !target->date_order;
}

/* Whether COPY's text format can carry the value, with no need of the feed's conventions. */
static bool fits_text_copy(const Target *target, const Binding *binding)
{
    const ValueType *type = binding->type;
    if (binding->settings->sql || binding->settings->type)
        return false;
    if (!binding->encoder->staged_as)
        return copy_text_can_spell(type);
    return !value_type_contains(type, OID_DATE) && !value_type_contains(type, OID_TIMESTAMP) &&
           !value_type_contains(type, OID_TIMESTAMPTZ) &&
           !(target->timezone && value_type_contains(type, OID_TIMETZ));
}

static void arrange(Plan *plan, const Mapping *mapping)
{
    const Target *target = mapping->target;
    qsort(plan->sources, plan->count, sizeof *plan->sources, compare_sources);
    plan->key_count = mapping->key_count;
    plan->queries = has_subquery(target->where) || has_subquery(target->delete_when);
    plan->server_keys = target->where != NULL;
    bool has_fields = false;
    bool computes_values = false;
    bool fits_text = !target->where;
    for (size_t i = 0; i < plan->count; i++) {
        const Binding *binding = plan->sources[i].binding;
        plan->compared_count += rank(&plan->sources[i]) < SIZE_MAX;
        plan->queries |= binding->settings->sql != NULL;
        plan->server_keys |=
            binding->key_place && (binding->settings->sql || binding->settings->type);
        has_fields |= binding->column->is_field;
        computes_values |= binding_is_computed(binding);
        fits_text &= fits_text_copy(target, binding);
    }
    plan->computes = computes_values || target->where || target->delete_when;
    plan->staged = mapping->table->needs_insert || (computes_values && !fits_text) || has_fields ||
                   target->delete_when || (target->where && !copy_can_filter(plan, mapping));
    plan->copies_text = computes_values && !plan->staged;
}

Plan *plan_new(const Mapping *mapping, const Layout *layout, GError **error)
{
    size_t header_count = layout && layout->header ? layout->field_count : 0;
    g_auto(Matching) matching = {layout, g_ptr_array_new_with_free_func(g_free), g_ptr_array_new()};
    g_autoptr(Plan) plan = g_new0(Plan, 1);
    plan->sources = g_new(ColumnSource, mapping->table->column_count);
    plan->is_sparse = layout && layout->is_sparse;
    plan->taken = g_new0(bool, header_count + 1);
    plan->defaulted = g_ptr_array_new();
    plan->unnamed = g_array_new(FALSE, FALSE, sizeof(size_t));
    plan->header = header_count ? g_new0(char *, header_count + 1) : NULL;
    for (size_t i = 0; i < header_count; i++) {
        plan->header[i] = g_strdup(layout->header[i]);
        g_ptr_array_add(matching.folded, text_fold_name(text_of(layout->header[i])));
    }

    for (size_t i = 0; i < mapping->table->column_count; i++)
        if (!add_source(plan, mapping, &matching, &mapping->bindings[i], error))
            return NULL;
    if (!check_columns(plan, mapping, &matching, error))
        return NULL;
    if (mapping->keeps_extra)
        take_extra(plan, layout);
    for (size_t i = 0; i < header_count; i++)
        if (!plan->taken[i] && !plan->header[i][0])
            g_array_append_val(plan->unnamed, i);
    arrange(plan, mapping);
    return !plan->staged || mapping_require(mapping, MAY_STAGE, error) ? g_steal_pointer(&plan)
                                                                       : NULL;
}
