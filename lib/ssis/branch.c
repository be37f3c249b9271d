#include "ssis/branch.h"

#include "ssis/pipeline.h"

#include <inttypes.h>

void term_list_push(Arena *arena, const TermList **list, const char *lineage, Term term)
{
    *list = arena_keep(arena, g_memdup2(&(TermList){lineage, term, *list}, sizeof(TermList)));
}

Term branch_column(const Branch *branch, const char *reference)
{
    Arena *arena = branch->import->arena;
    const char *lineage = lineage_reference(arena, reference);
    for (const TermList *column = branch->columns; column; column = column->next)
        if (g_str_equal(column->lineage, lineage))
            return column->term;
    return term_problem(arena, "a column comes from a component that is not translated");
}

TermRules branch_rules(const Branch *branch, const Element *column)
{
    return (TermRules){branch->import->arena, branch->decimal_comma,
                       element_has(column, "truncationRowDisposition", "IgnoreFailure"),
                       branch->condition.sql};
}

void branch_require(Branch *branch, Term condition, const char *message, Term shown)
{
    Arena *arena = branch->import->arena;
    branch->condition =
        term_and_then(arena, branch->condition, term_true_or_bad(arena, condition, message, shown));
}

/* A row that SSIS would redirect must be bad here too, even if the value is never stored. */
static void check_length(Branch *branch, Term value, DataType type)
{
    Arena *arena = branch->import->arena;
    value.type = type;
    const char *pattern = arena_printf(arena, "coalesce(length($1), 0) <= %" PRId64, type.length);
    if (value.source && !value.uses_file)
        term_list_push(arena, &branch->checks, NULL, value);
    else if (strstr(value.sql, FIELD_MARK))
        branch_require(branch, TERM_BUILD(arena, pattern, BINDS_COMPARISON, type, value),
                       "too long: ", value);
}

/* The same for text that does not convert. Only a source can make a value of an empty string. */
static void check_conversion(Branch *branch, const Element *column, Term text, DataType type)
{
    Arena *arena = branch->import->arena;
    Term field = term_field(arena, text.name, text.source, type);
    term_list_push(arena, &branch->checks, NULL, field);
    if (text.type.kind == KIND_TEXT && !text.may_be_null &&
        element_first(port_component(column), "input"))
        branch_require(branch, term_not(arena, term_is_null(arena, field)),
                       arena_printf(arena, "%s is empty", text.name), field);
}

void branch_set_column(Branch *branch, const Element *column, Term value)
{
    const Import *import = branch->import;
    DataType type = *element_get(column, "dataType") ? data_type_of_column(column) : value.type;
    TermRules rules = branch_rules(branch, column);
    Term converted = term_cast(&rules, value, type);
    if (type.kind == KIND_TEXT && type.length &&
        element_has(column, "truncationRowDisposition", "RedirectRow"))
        check_length(branch, converted, type);
    if (type.kind != KIND_TEXT && value.name && !converted.may_fail &&
        element_has(column, "errorRowDisposition", "RedirectRow"))
        check_conversion(branch, column, value, type);
    if (type.kind != value.type.kind && type.kind != KIND_TEXT &&
        element_has(column, "errorRowDisposition", "IgnoreFailure"))
        import_remark(import, REMARK_UNTRANSLATED, port_component(column),
                      "it stores NULL for a value that does not convert; here that is a bad row, "
                      "unless `null_values` lists the value");
    term_list_push(import->arena, &branch->columns, element_get(column, "lineageId"), converted);
}
