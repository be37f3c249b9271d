#include "ssis/data_flow.h"

#include "ssis/destination.h"
#include "ssis/expression.h"
#include "ssis/file_source.h"
#include "ssis/lookup.h"
#include "ssis/pipeline.h"
#include "ssis/tsql.h"

/* Each Multicast into a Union All doubles the paths, and a damaged package can have a circle. */
#define MAX_PATH_LENGTH 100
#define MAX_STEPS 5000

#define LOWER_CASE_FLAG 0x100
#define UPPER_CASE_FLAG 0x200

static void enter(Branch branch, const Element *input, unsigned *steps);

static Term find_column(void *branch, const char *reference)
{
    return branch_column(branch, reference);
}

static Term find_variable(void *context, const char *name)
{
    const Branch *branch = context;
    return package_variable(branch->import->package, branch->task, name);
}

/* The expression of a column or an output. */
static Term translate(const Branch *branch, const Element *owner)
{
    ExpressionScope scope = {branch_rules(branch, owner), find_column, find_variable,
                             (void *)branch};
    Term term = expression_translate(&scope, element_get(owner, "Expression"));
    if (term.problem && output_reaches_table(element_first(port_component(owner), "output")))
        import_obstruct(branch->import, branch->feed, port_component(owner), "%s", term.problem);
    return term;
}

static Term map_characters(const Branch *branch, const Element *column, Term value)
{
    Arena *arena = branch->import->arena;
    int64_t flags = element_number(column, "MapFlags");
    if (flags != LOWER_CASE_FLAG && flags != UPPER_CASE_FLAG) {
        import_obstruct(branch->import, branch->feed, port_component(column),
                        "it does more than change the letter case");
        return value;
    }
    return TERM_BUILD(arena, flags == UPPER_CASE_FLAG ? "upper($1)" : "lower($1)", BINDS_ATOM,
                      value.type, value);
}

/* New columns, and those that are replaced in place, are all computed from the incoming ones. */
static void compute_columns(Branch *branch, const Branch *before, const Element *port,
                            const char *tag)
{
    static const char *const COPIED_FROM[] = {"SourceInputColumnLineageID", "copyColumnId",
                                              "SortColumnId", "InputColumnLineageId"};
    for (const Element *column = element_first(port, tag); column; column = element_next(column)) {
        bool maps = element_is_set(column, "MapFlags");
        const char *from = maps ? element_get(column, "lineageId") : "";
        for (size_t i = 0; i < G_N_ELEMENTS(COPIED_FROM); i++)
            from =
                *element_get(column, COPIED_FROM[i]) ? element_get(column, COPIED_FROM[i]) : from;
        if (*element_get(column, "Expression"))
            branch_set_column(branch, column, translate(before, column));
        else if (maps)
            branch_set_column(branch, column,
                              map_characters(branch, column, branch_column(before, from)));
        else if (*from)
            branch_set_column(branch, column, branch_column(before, from));
    }
}

/* An input that lacks one of the union's columns has NULL there. */
static void unite(Branch *branch, const Element *input, const Element *output)
{
    Arena *arena = branch->import->arena;
    Branch before = *branch;
    for (const Element *column = element_first(output, "outputColumn"); column;
         column = element_next(column))
        term_list_push(arena, &branch->columns, element_get(column, "lineageId"),
                       term_null(arena, data_type_of_column(column)));
    for (const Element *column = element_first(input, "inputColumn"); column;
         column = element_next(column))
        term_list_push(arena, &branch->columns,
                       lineage_reference(arena, element_get(column, "OutputColumnLineageID")),
                       branch_column(&before, element_get(column, "lineageId")));
}

static bool has_term(const TermList *list, Term term)
{
    while (list && !g_str_equal(list->term.sql, term.sql))
        list = list->next;
    return list != NULL;
}

/* An earlier key says nothing more if it has all of this one's columns. */
static void remove_duplicates(Branch *branch, const Element *input)
{
    const Element *sort = port_component(input);
    const TermList *earlier = branch->key;
    import_comment(branch->import, branch->feed,
                   "\"%s\" removes duplicates. `unique` also drops keys that the table has.",
                   element_title(sort));
    branch->key = NULL;
    branch->keyed_by = sort;
    for (const Element *column = element_first(input, "inputColumn"); column;
         column = element_next(column)) {
        if (!element_is_set(column, "NewSortKeyPosition"))
            continue;
        if (element_is_set(column, "NewComparisonFlags"))
            import_obstruct(branch->import, branch->feed, sort,
                            "it ignores letter case or the like when it removes duplicates");
        Term part = branch_column(branch, element_get(column, "lineageId"));
        if (earlier && !has_term(earlier, part))
            import_obstruct(branch->import, branch->feed, sort,
                            "rows can be unique by one key only");
        term_list_push(branch->import->arena, &branch->key, NULL, part);
    }
}

/* Whether all of a split's conditions are on one column, so that a NULL there shows in the first,
 * if that is a comparison. */
static bool first_condition_finds_null(const Branch *branch, const Element *output)
{
    const Element *split = port_component(output);
    const Element *first = element_with(split, "output", "EvaluationOrder", "0");
    if (!first || first == output || element_has(first, "errorRowDisposition", "IgnoreFailure") ||
        element_next(element_first(element_first(split, "input"), "inputColumn")))
        return false;
    Term condition = translate(branch, first);
    return condition.may_be_null && condition.precedence == BINDS_COMPARISON;
}

/* A condition that is NULL is an error in SSIS. One path that tests it is enough to find that. */
static Term split_condition(const Branch *branch, const Element *output, bool checks_null)
{
    Arena *arena = branch->import->arena;
    Term condition = translate(branch, output);
    if (condition.problem)
        import_obstruct(branch->import, branch->feed, port_component(output), "%s",
                        condition.problem);
    if (!condition.may_be_null)
        return condition;
    if (element_has(output, "errorRowDisposition", "IgnoreFailure"))
        return TERM_BUILD(arena, "coalesce($1, false)", BINDS_ATOM, condition.type, condition);
    const Element *column =
        element_first(element_first(port_component(output), "input"), "inputColumn");
    Term shown = branch_column(branch, element_get(column, "lineageId"));
    if (!checks_null || !strstr(shown.sql, FIELD_MARK) ||
        first_condition_finds_null(branch, output))
        return condition;
    const char *message = arena_printf(arena, "the condition %s is NULL ", element_title(output));
    return term_known_or_bad(arena, condition, message, shown);
}

/* The first condition that a row meets takes it, and the default output takes the rest. */
static void split(Branch *branch, const Element *output)
{
    Arena *arena = branch->import->arena;
    bool is_default = !*element_get(output, "Expression");
    int64_t order = is_default ? G_MAXINT64 : element_number(output, "EvaluationOrder");
    for (int64_t turn = 0; turn < order; turn++) {
        const Element *earlier = element_with(port_component(output), "output", "EvaluationOrder",
                                              arena_printf(arena, "%" G_GINT64_FORMAT, turn));
        if (!earlier)
            break;
        Term met = split_condition(branch, earlier, !output_reaches_table(earlier));
        branch->condition = term_and_then(arena, branch->condition, term_not(arena, met));
    }
    if (!is_default)
        branch->condition =
            term_and_then(arena, branch->condition, split_condition(branch, output, true));
}

static void transform(Branch *branch, const Element *input, const Element *output)
{
    const Element *component = port_component(output);
    Branch before = *branch;
    switch (component_kind(component)) {
    case COMPONENT_LOOKUP:
        lookup_apply(branch, component, output);
        break;
    case COMPONENT_CONDITIONAL_SPLIT:
        split(branch, output);
        import_read_all_lines(branch->feed);
        break;
    case COMPONENT_UNION:
        unite(branch, input, output);
        break;
    case COMPONENT_ROW_COUNT:
        import_comment(branch->import, branch->feed,
                       "\"%s\": file_load_status has each file's counts of rows.",
                       element_title(component));
        break;
    case COMPONENT_OTHER:
        break;
    default:
        if (element_is_set(component, "EliminateDuplicates"))
            remove_duplicates(branch, input);
        compute_columns(branch, &before, output, "outputColumn");
        compute_columns(branch, &before, input, "inputColumn");
    }
}

static void redirect_errors(const Branch *branch, const Element *output)
{
    const Element *component = port_component(output);
    g_autoptr(GPtrArray) of_errors = output_destinations(output);
    g_autoptr(GPtrArray) of_rows = output_destinations(element_first(component, "output"));
    for (guint i = 0; i < of_errors->len && component_kind(component) != COMPONENT_DESTINATION; i++)
        if (g_ptr_array_find(of_rows, of_errors->pdata[i], NULL))
            import_obstruct(branch->import, branch->feed, component,
                            "its error rows are loaded after all");
    setting_list_set_text(branch->feed->settings, NULL, "max_rejects", "100%");
    import_read_all_lines(branch->feed);
    import_comment(branch->import, branch->feed,
                   "\"%s\" redirects its errors: bad rows go to rejected_row, by max_rejects.",
                   element_title(component));
}

/* An error output that is joined to nothing still takes the rows that are redirected to it. */
static bool redirects(const Element *component)
{
    for (const Element *at = component; at; at = element_following(at, component))
        if (element_has(at, "errorRowDisposition", "RedirectRow") ||
            element_has(at, "truncationRowDisposition", "RedirectRow"))
            return true;
    return false;
}

static void leave(const Branch *branch, const Element *input, const Element *component,
                  unsigned *steps)
{
    for (const Element *output = element_first(component, "output"); output;
         output = element_next(output)) {
        const Element *next = output_follow(output);
        if (!next && !(element_is_set(output, "isErrorOut") && redirects(component)))
            continue;
        if (element_is_set(output, "isErrorOut") &&
            !(component_kind(component) == COMPONENT_LOOKUP &&
              lookup_passes_unmatched(branch, component, output))) {
            redirect_errors(branch, output);
            continue;
        }
        if (component_kind(component) == COMPONENT_LOOKUP &&
            lookup_output_is_idle(component, output)) {
            import_remark(branch->import, REMARK_DIFFERENCE, component,
                          "it treats rows without a match as errors, so none reaches \"%s\"",
                          element_title(port_component(next)));
            continue;
        }
        Branch onward = *branch;
        if (input && output_reaches_table(output))
            transform(&onward, input, output);
        enter(onward, next, steps);
    }
}

/* A component that only writes rows somewhere else, such as to a file, leaves the tables alone. */
static void list_unknown(const Branch *branch, const Element *component)
{
    const char *kind = component_kind_name(branch->import->arena, component);
    bool matters = *element_get(component, "SqlCommand") && !strstr(kind, "Destination");
    for (const Element *output = element_first(component, "output"); output;
         output = element_next(output))
        matters |= output_reaches_table(output);
    import_obstruct(branch->import, matters ? branch->feed : NULL, component,
                    "this %s has no setting here", kind);
}

static void enter(Branch branch, const Element *input, unsigned *steps)
{
    const Element *component = port_component(input);
    if (++branch.length > MAX_PATH_LENGTH || ++*steps > MAX_STEPS) {
        import_obstruct(branch.import, branch.feed, branch.task, "it has too many paths");
        return;
    }
    branch.title =
        arena_printf(branch.import->arena, "%s > %s", branch.title, element_title(component));
    ComponentKind kind = component_kind(component);
    if (kind == COMPONENT_DESTINATION)
        destination_add_load(&branch, input);
    else if (kind == COMPONENT_OTHER)
        list_unknown(&branch, component);
    leave(&branch, input, component, steps);
}

static const Element *first_component(const Element *task)
{
    return element_first(element_find(task, "pipeline"), "component");
}

static bool reads_file(const Element *component)
{
    ComponentKind kind = component_kind(component);
    return kind == COMPONENT_FLAT_FILE_SOURCE || kind == COMPONENT_EXCEL_SOURCE;
}

void data_flow_translate(const Import *import, const Element *task)
{
    for (const Element *source = first_component(task); source; source = element_next(source)) {
        Branch branch = {import, task};
        branch.title =
            arena_printf(import->arena, "%s: %s", element_title(task), element_title(source));
        unsigned steps = 0;
        if (!reads_file(source) || !file_source_start(&branch, source))
            continue;
        leave(&branch, NULL, source, &steps);
        for (const Element *expression = element_first(task, "PropertyExpression"); expression;
             expression = element_next(expression))
            import_obstruct(import, branch.feed, task, "an expression sets %s",
                            element_get(expression, "Name"));
    }
}

void data_flow_list_other_sources(const Import *import, const Element *task)
{
    for (const Element *source = first_component(task); source; source = element_next(source)) {
        if (reads_file(source) || element_first(source, "input"))
            continue;
        const char *kind = component_kind_name(import->arena, source);
        g_autoptr(GPtrArray) destinations = output_destinations(element_first(source, "output"));
        import_obstruct(import, NULL, source, "this %s reads no flat file or workbook", kind);
        for (guint i = 0; i < destinations->len; i++) {
            const char *table = destination_table(import, task, destinations->pdata[i]);
            g_autoptr(GPtrArray) feeds = import_feeds_of_table(import, table);
            for (guint j = 0; j < feeds->len; j++)
                import_obstruct(import, feeds->pdata[j], source, "it also fills %s", table);
        }
    }
}
