#include "write/violations.h"

#include "write/sql.h"
#include "write/stage.h"
#include "write/statement.h"

struct Violations {
    Writer *writer;
    GPtrArray *constraints; /* of RowConstraint: those on columns that the plan fills */
};

static bool is_worth_checking(const Writer *writer, const RowConstraint *constraint)
{
    /* No NULL gets as far as the stage for a value that is required. */
    for (size_t i = 0; constraint->is_not_null && i < writer->plan->count; i++) {
        const Binding *binding = writer->plan->sources[i].binding;
        if (binding->required && g_str_equal(binding->column->name, constraint->columns[0]))
            return false;
    }
    return writer_fills(writer, constraint->columns);
}

bool violations_open(Writer *writer, Violations **violations, GError **error)
{
    *violations = NULL;
    g_autoptr(GPtrArray) constraints = constraints_on_rows(writer->db, writer->table, error);
    if (!constraints)
        return false;
    for (guint i = constraints->len; i-- > 0;)
        if (!is_worth_checking(writer, constraints->pdata[i]))
            g_ptr_array_remove_index(constraints, i);
    if (constraints->len)
        *violations =
            g_memdup2(&(Violations){writer, g_steal_pointer(&constraints)}, sizeof(Violations));
    return true;
}

void violations_free(Violations *violations)
{
    g_ptr_array_unref(violations->constraints);
    g_free(violations);
}

char *violations_sql(const Violations *violations)
{
    const Writer *writer = violations->writer;
    g_autoptr(GString) violating = g_string_new(NULL);
    for (guint i = 0; i < violations->constraints->len; i++) {
        const RowConstraint *constraint = violations->constraints->pdata[i];
        g_autofree char *rows = STATEMENT(writer, SQL_VIOLATING_ROWS, "number", PARAM_INT(i),
                                          "violated", constraint->violated);
        g_string_append_printf(violating, "%s%s", i ? " UNION ALL " : "", rows);
    }
    return STATEMENT(writer, SQL_VIOLATIONS, "violating", violating->str);
}

static char *query_sql(const Writer *writer, const void *violations)
{
    g_autofree char *all = violations_sql(violations);
    if (!writer->plan->key_count)
        return g_strconcat(all, " ORDER BY line", NULL);
    g_autofree char *unless_stored =
        STATEMENT(writer, target_rules(writer->mapping->target)->updates
                              ? "WHERE true"
                              : "LEFT JOIN {stored_rows} AS t ON {same_key} WHERE {key_missing}");
    return STATEMENT(writer, SQL_VIOLATIONS_OF_WINNERS, "violations", all, "unless_stored",
                     unless_stored);
}

GArray *violations_find(const Violations *violations, const Chunk *chunk, GError **error)
{
    g_autoptr(Rows) rows = NULL;
    if (!stage_inspect(violations->writer, chunk, 0, query_sql, violations, &rows, error))
        return NULL;
    GArray *found = g_array_new(FALSE, FALSE, sizeof(Violation));
    for (size_t row = 0; rows && row < rows_count(rows); row++) {
        const RowConstraint *constraint =
            violations->constraints->pdata[rows_int(rows, row, "number")];
        Violation violation = {(size_t)rows_int(rows, row, "line") - 1, constraint->column_list,
                               constraint->reason};
        g_array_append_val(found, violation);
    }
    return found;
}
