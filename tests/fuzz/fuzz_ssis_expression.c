/* Any text as an SSIS expression. Beyond not crashing: its SQL is UTF-8, closes every string and
 * parenthesis that it opens, has no comment or second statement, and marks only whole fields. */
#include "ssis/expression.h"

#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* A name's first letter picks its kind. */
static Term find_column(void *arena, const char *reference)
{
    DataType type = data_type_of_kind((DataKind)((unsigned char)*reference % (KIND_OTHER + 1)));
    return term_field(arena, "field", "source", type);
}

static Term find_variable(void *arena, const char *name)
{
    DataType type = data_type_of_kind((DataKind)((unsigned char)*name % (KIND_OTHER + 1)));
    return term_constant(arena, name, type);
}

static void check_sql(const char *sql)
{
    int depth = 0;
    unsigned marks = 0;
    bool in_string = false;
    g_assert(g_utf8_validate(sql, -1, NULL));
    for (const char *at = sql; *at; at++) {
        marks += *at == *FIELD_MARK;
        in_string ^= *at == '\'';
        if (in_string)
            continue;
        depth += (*at == '(') - (*at == ')');
        g_assert(depth >= 0 && *at != ';' && strncmp(at, "--", 2) != 0 &&
                 strncmp(at, "/*", 2) != 0);
    }
    g_assert(depth == 0 && !in_string && marks % 4 == 0);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    g_autofree char *text = g_utf8_make_valid(size ? (const char *)data : "", (gssize)size);
    g_auto(Arena) arena;
    arena_init(&arena);
    ExpressionScope scope = {{&arena, size & 1, size & 2}, find_column, find_variable, &arena};
    Term term = expression_translate(&scope, text);
    if (!term.problem)
        check_sql(term.sql);
    return 0;
}
