#include "ssis/term.h"

#include <inttypes.h>

/* Each Derived Column can double the SQL of the one before it. */
#define MAX_SQL_BYTES 32768

Term term_problem(Arena *arena, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    Term term = {"NULL", BINDS_ATOM, data_type_of_kind(KIND_TEXT),
                 arena_keep(arena, g_strdup_vprintf(format, arguments))};
    va_end(arguments);
    return term;
}

static const char *quote_literal(Arena *arena, const char *text)
{
    GString *body = g_string_new(NULL);
    bool escapes = false;
    for (const char *at = text; *at; at++)
        escapes |= g_ascii_iscntrl(*at);
    for (; *text; text++) {
        if (*text == '\'' || (escapes && *text == '\\'))
            g_string_append_c(body, *text);
        if (g_ascii_iscntrl(*text))
            g_string_append_printf(body, "\\x%02x", *text);
        else
            g_string_append_c(body, *text);
    }
    g_string_append_c(g_string_prepend(body, escapes ? "E'" : "'"), '\'');
    return arena_keep(arena, g_string_free(body, FALSE));
}

Term term_constant(Arena *arena, const char *text, DataType type)
{
    if (strlen(text) > MAX_SQL_BYTES)
        return term_problem(arena, "a value is too long");
    Term term = {quote_literal(arena, text), BINDS_ATOM, type, .constant = text};
    if (data_kind_is_number(type.kind) &&
        g_regex_match_simple("\\A-?(\\d+\\.?\\d*|\\.\\d+)([eE][-+]?\\d+)?\\z", text, G_REGEX_RAW,
                             0)) {
        term.sql = text;
        term.precedence = *text == '-' ? BINDS_SUM : BINDS_ATOM;
    } else if (type.kind == KIND_BOOLEAN) {
        term.sql = g_str_equal(text, "0") || !g_ascii_strcasecmp(text, "false") ? "false" : "true";
    } else if (type.kind != KIND_TEXT) {
        term.sql = arena_printf(arena, "%s::%s", term.sql, type.sql);
    }
    return term;
}

Term term_null(Arena *arena, DataType type)
{
    return (Term){arena_printf(arena, "NULL::%s", type.sql), BINDS_ATOM, type, .may_be_null = true};
}

Term term_field(Arena *arena, const char *name, const char *source, DataType type)
{
    const char *sql = arena_printf(
        arena, FIELD_MARK "%s" FIELD_MARK "%s" FIELD_MARK "%s" FIELD_MARK, name, source, type.sql);
    return (Term){sql, BINDS_ATOM, type, .name = name, .source = source, .may_be_null = true};
}

Term term_build(Arena *arena, const char *pattern, Precedence precedence, DataType type,
                const Term *parts, size_t count)
{
    Term term = {.precedence = precedence, .type = type};
    for (size_t i = 0; i < count; i++) {
        term.problem = term.problem ? term.problem : parts[i].problem;
        term.may_be_null |= parts[i].may_be_null;
        term.may_fail |= parts[i].may_fail;
        term.uses_file |= parts[i].uses_file;
    }
    g_autoptr(GString) sql = g_string_new(NULL);
    for (const char *at = pattern; *at; at++) {
        size_t number = *at == '$' || *at == '%' ? (size_t)(at[1] - '1') : count;
        if (number >= count) {
            g_string_append_c(sql, *at);
            continue;
        }
        /* Operators bind from the left, but for comparisons, which do not chain. */
        bool chains = at == pattern && precedence != BINDS_COMPARISON;
        Precedence inner = parts[number].precedence;
        bool encloses = *at++ == '%' && inner != BINDS_ATOM &&
                        (chains ? inner < precedence : inner <= precedence);
        g_string_append_printf(sql, encloses ? "(%s)" : "%s", parts[number].sql);
    }
    if (sql->len > MAX_SQL_BYTES)
        return term_problem(arena, "an expression is too long");
    term.sql = arena_keep(arena, g_strdup(sql->str));
    return term;
}

static Term cast_to_text(const TermRules *rules, Term term, DataType type)
{
    static const char *const PATTERNS[KIND_OTHER + 1] = {
        [KIND_BOOLEAN] = "initcap(%1::text)",
        [KIND_DATE] = "to_char($1, 'YYYY-MM-DD')",
        [KIND_TIMESTAMP] = "to_char($1, 'YYYY-MM-DD HH24:MI:SS')",
    };
    Arena *arena = rules->arena;
    const char *pattern = PATTERNS[term.type.kind];
    if (term.constant && term.type.kind == KIND_INTEGER)
        term = term_constant(arena, term.constant, data_type_of_kind(KIND_TEXT));
    else if (term.type.kind != KIND_TEXT)
        term = TERM_BUILD(arena, pattern ? pattern : "%1::text", BINDS_ATOM,
                          data_type_of_kind(KIND_TEXT), term);

    int64_t length = term.constant ? g_utf8_strlen(term.constant, -1) : term.type.length;
    if (!rules->cuts_text || type.length == 0 ||
        ((length > 0 || term.constant) && length <= type.length))
        return term;
    return TERM_BUILD(arena, arena_printf(arena, "left($1, %" PRId64 ")", type.length), BINDS_ATOM,
                      type, term);
}

static const char *cast_pattern(const TermRules *rules, DataKind from, DataType type)
{
    if (from == KIND_TEXT && data_kind_is_number(type.kind) && rules->decimal_comma)
        return arena_printf(rules->arena, "replace($1, ',', '.')::%s", type.sql);
    if (from == KIND_BOOLEAN && data_kind_is_number(type.kind))
        return arena_printf(rules->arena, "(-%%1::integer)::%s", type.sql);
    if (data_kind_is_number(from) && type.kind == KIND_BOOLEAN)
        return "(%1 <> 0)";
    /* A number is a count of days, as in a spreadsheet. */
    if (data_kind_is_number(from) && (type.kind == KIND_DATE || type.kind == KIND_TIMESTAMP))
        return arena_printf(rules->arena, "(timestamp '1899-12-30' + %%1 * interval '1 day')::%s",
                            type.sql);
    return arena_printf(rules->arena, "%%1::%s", type.sql);
}

static bool is_compared_with_word(const TermRules *rules, Term field)
{
    if (!rules->tested)
        return false;
    g_autofree char *escaped = g_regex_escape_string(field.sql, -1);
    g_autofree char *pattern = g_strdup_printf("%s\\)* (=|<>) '[^']", escaped);
    return g_regex_match_simple(pattern, rules->tested, G_REGEX_RAW, 0);
}

Term term_cast(const TermRules *rules, Term term, DataType type)
{
    Arena *arena = rules->arena;
    DataType from = term.type;
    if (term.problem)
        return term;
    if (type.kind == KIND_TEXT)
        return cast_to_text(rules, term, type);

    if (from.kind == KIND_TEXT && term.source && !term.uses_file &&
        !is_compared_with_word(rules, term)) {
        term = term_field(arena, term.name, term.source, type);
    } else if (!g_str_equal(from.sql, type.sql)) {
        term = TERM_BUILD(arena, cast_pattern(rules, from.kind, type), BINDS_ATOM, type, term);
        term.may_fail = true;
    }
    bool fits = from.kind == KIND_INTEGER || (from.truncates && from.scale <= type.scale);
    if (type.truncates && !fits)
        term = TERM_BUILD(arena,
                          type.scale ? arena_printf(arena, "trunc($1, %" PRId64 ")", type.scale)
                                     : "trunc($1)",
                          BINDS_ATOM, type, term);
    return term;
}

Term term_is_null(Arena *arena, Term value)
{
    Term term =
        TERM_BUILD(arena, "%1 IS NULL", BINDS_COMPARISON, data_type_of_kind(KIND_BOOLEAN), value);
    term.may_be_null = false;
    return term;
}

Term term_not(Arena *arena, Term condition)
{
    Term term = TERM_BUILD(arena, "NOT ($1)", BINDS_NOT, condition.type, condition);
    term.opposite = condition.sql;
    return term;
}

static const char *unmet(Arena *arena, Term condition)
{
    if (condition.may_be_null)
        return arena_printf(arena, "(%s) IS NOT TRUE", condition.sql);
    return condition.opposite ? condition.opposite : term_not(arena, condition).sql;
}

static const char *exits_of(Arena *arena, Term condition)
{
    return condition.exits ? condition.exits
                           : arena_printf(arena, "WHEN %s THEN false", unmet(arena, condition));
}

/* A condition that holds unless one of the exits is taken. `of` says what it is made of. */
static Term with_exits(Arena *arena, Term of, const char *exits)
{
    of.sql = exits;
    Term term = TERM_BUILD(arena, "CASE $1 ELSE true END", BINDS_ATOM, of.type, of);
    term.exits = term.problem ? NULL : exits;
    term.may_be_null = false;
    term.may_fail = true;
    return term;
}

Term term_and_then(Arena *arena, Term first, Term second)
{
    if (!first.sql)
        return second;
    Term both = TERM_BUILD(arena, second.precedence == BINDS_AND ? "%1 AND $2" : "%1 AND %2",
                           BINDS_AND, second.type, first, second);
    if (!second.may_fail && !first.exits)
        return both;
    /* SQL may try either side of AND first, but keeps to the order of a CASE. */
    return with_exits(
        arena, both, arena_printf(arena, "%s %s", exits_of(arena, first), exits_of(arena, second)));
}

/* SQL has no way to raise an error but a cast that fails, whose message quotes its text. */
static Term failure(Arena *arena, const char *message, Term shown)
{
    Term words = term_constant(arena, message, data_type_of_kind(KIND_TEXT));
    return TERM_BUILD(arena, "concat($1, $2)::boolean", BINDS_ATOM, data_type_of_kind(KIND_BOOLEAN),
                      words, shown);
}

Term term_true_or_bad(Arena *arena, Term condition, const char *message, Term shown)
{
    Term bad = failure(arena, message, shown);
    bad.problem = condition.problem ? condition.problem : bad.problem;
    return with_exits(arena, bad,
                      arena_printf(arena, "WHEN %s THEN %s", unmet(arena, condition), bad.sql));
}

Term term_known_or_bad(Arena *arena, Term condition, const char *message, Term shown)
{
    Term term = TERM_BUILD(arena, "coalesce($1, $2)", BINDS_ATOM, condition.type, condition,
                           failure(arena, message, shown));
    term.may_be_null = false;
    term.may_fail = true;
    return term;
}
