#include "ssis/expression.h"

#include "ssis/functions.h"

#include "base/text.h"

typedef struct {
    const ExpressionScope *scope;
    TermRules rules; /* the scope's, and inside ?: also its condition */
    Arena *arena;
    const char *at;
    const char *error_at; /* where the syntax first went wrong, or NULL */
    unsigned depth;
} ExpressionParser;

typedef struct {
    const char *spelling;
    unsigned level; /* in SSIS: a higher one binds more tightly */
    const char *pattern;
    Precedence precedence;
} Operator;

/* A spelling comes before any that it begins with. */
static const Operator OPERATORS[] = {
    {"||", 1, "%1 OR %2", BINDS_OR},         {"&&", 2, "%1 AND %2", BINDS_AND},
    {"|", 3, "%1 | %2", BINDS_OTHER},        {"^", 4, "%1 # %2", BINDS_OTHER},
    {"&", 5, "%1 & %2", BINDS_OTHER},        {"==", 6, "%1 = %2", BINDS_COMPARISON},
    {"!=", 6, "%1 <> %2", BINDS_COMPARISON}, {"<=", 7, "%1 <= %2", BINDS_COMPARISON},
    {">=", 7, "%1 >= %2", BINDS_COMPARISON}, {"<", 7, "%1 < %2", BINDS_COMPARISON},
    {">", 7, "%1 > %2", BINDS_COMPARISON},   {"+", 8, "%1 + %2", BINDS_SUM},
    {"-", 8, "%1 - %2", BINDS_SUM},          {"*", 9, "%1 * %2", BINDS_PRODUCT},
    {"/", 9, "%1 / %2", BINDS_PRODUCT},      {"%", 9, "%1 % %2", BINDS_PRODUCT},
};

static Term parse_conditional(ExpressionParser *parser);

/* From here on the parser sees the end of the text, so that every loop and recursion ends. */
static Term fail(ExpressionParser *parser)
{
    parser->error_at = parser->error_at ? parser->error_at : parser->at;
    parser->at += strlen(parser->at);
    return term_problem(parser->arena, "syntax");
}

static bool sees(ExpressionParser *parser, const char *token)
{
    parser->at += strspn(parser->at, " \t\r\n");
    return g_ascii_strncasecmp(parser->at, token, strlen(token)) == 0;
}

static bool accept(ExpressionParser *parser, const char *token)
{
    bool seen = sees(parser, token);
    parser->at += seen ? strlen(token) : 0;
    return seen;
}

static void expect(ExpressionParser *parser, const char *token)
{
    if (!accept(parser, token))
        fail(parser);
}

static const char *take(ExpressionParser *parser, size_t length)
{
    parser->at += length;
    return arena_keep(parser->arena, g_strndup(parser->at - length, length));
}

static const char *take_until(ExpressionParser *parser, const char *closing)
{
    const char *text = take(parser, strcspn(parser->at, closing));
    expect(parser, closing);
    return text;
}

/* In brackets, or else letters, digits and underscores. It may be empty. */
static const char *take_name(ExpressionParser *parser)
{
    if (accept(parser, "["))
        return take_until(parser, "]");
    size_t length = 0;
    while (g_ascii_isalnum(parser->at[length]) || parser->at[length] == '_' ||
           parser->at[length] & 0x80)
        length++;
    return take(parser, length);
}

static Term parse_string(ExpressionParser *parser)
{
    static const char LETTERS[] = "abfnrtv";
    g_autoptr(GString) text = g_string_new(NULL);
    const char *at = parser->at;
    for (; *at && *at != '"'; at++) {
        bool escaped = *at == '\\' && at[1];
        at += escaped;
        const char *letter = escaped ? strchr(LETTERS, *at) : NULL;
        if (escaped && *at == 'x' && code_unit_from_hex(at + 1) >= 0) {
            gunichar character = (gunichar)code_unit_from_hex(at + 1);
            if (character == 0 || !g_unichar_validate(character))
                return fail(parser);
            g_string_append_unichar(text, character);
            at += 4;
        } else {
            g_string_append_c(text, *(letter ? &"\a\b\f\n\r\t\v"[letter - LETTERS] : at));
        }
    }
    parser->at = at;
    expect(parser, "\"");
    return term_constant(parser->arena, arena_keep(parser->arena, g_strdup(text->str)),
                         data_type_of_kind(KIND_TEXT));
}

static Term parse_number(ExpressionParser *parser)
{
    char *end = NULL;
    bool is_hex = sees(parser, "0x");
    double number = g_ascii_strtod(parser->at, &end);
    if (end == parser->at)
        return fail(parser);
    const char *text = take(parser, (size_t)(end - parser->at));
    parser->at += strspn(parser->at, "uUlLfF");
    if (is_hex)
        text = arena_printf(parser->arena, "%.0f", number);
    DataKind kind = strpbrk(text, ".eE") ? KIND_DECIMAL : KIND_INTEGER;
    return term_constant(parser->arena, text,
                         kind == KIND_INTEGER && number <= G_MAXINT32
                             ? (DataType){KIND_INTEGER, "integer"}
                             : data_type_of_kind(kind));
}

/* DT_STR, 30, 1252) */
static DataType parse_type(ExpressionParser *parser)
{
    const char *name = take_name(parser);
    int64_t numbers[2] = {0};
    for (size_t i = 0; i < 2 && accept(parser, ","); i++)
        numbers[i] = g_ascii_strtoll(take_name(parser), NULL, 10);
    DataType type = data_type_of_kind(KIND_TEXT);
    if (!data_type_from_name(name, numbers, &type))
        fail(parser);
    expect(parser, ")");
    return type;
}

static Term parse_call(ExpressionParser *parser, const char *name)
{
    if (g_ascii_strcasecmp(name, "NULL") == 0)
        return term_null(parser->arena, parse_type(parser));
    Term arguments[FUNCTION_MAX_ARGUMENTS];
    size_t count = 0;
    while (!sees(parser, ")") && count < FUNCTION_MAX_ARGUMENTS && (!count || accept(parser, ",")))
        arguments[count++] = parse_conditional(parser);
    expect(parser, ")");
    return function_call(&parser->rules, name, arguments, count);
}

static Term find_column(ExpressionParser *parser, const char *reference)
{
    const ExpressionScope *scope = parser->scope;
    return scope->column && *reference ? scope->column(scope->context, reference) : fail(parser);
}

static Term parse_primary(ExpressionParser *parser)
{
    if (accept(parser, "\""))
        return parse_string(parser);
    if (accept(parser, "#"))
        return find_column(parser,
                           accept(parser, "{") ? take_until(parser, "}") : take_name(parser));
    if (accept(parser, "@"))
        return parser->scope->variable(parser->scope->context, take_name(parser));
    if (g_ascii_isdigit(*parser->at) || *parser->at == '.')
        return parse_number(parser);

    const char *name = take_name(parser);
    if (*name && accept(parser, "("))
        return parse_call(parser, name);
    if (g_ascii_strcasecmp(name, "true") == 0 || g_ascii_strcasecmp(name, "false") == 0)
        return term_constant(parser->arena, name, data_type_of_kind(KIND_BOOLEAN));
    return find_column(parser, name);
}

static Term parse_unary(ExpressionParser *parser)
{
    if (++parser->depth > EXPRESSION_MAX_DEPTH)
        fail(parser);
    Term term;
    if (accept(parser, "!")) {
        term = term_not(parser->arena, parse_unary(parser));
    } else if (sees(parser, "-") || sees(parser, "~")) {
        const char *pattern = *parser->at++ == '-' ? "-%1" : "(~ %1)";
        term = parse_unary(parser);
        term = TERM_BUILD(parser->arena, pattern, BINDS_SIGN, term.type, term);
    } else if (!accept(parser, "(")) {
        term = parse_primary(parser);
    } else if (sees(parser, "DT_")) {
        DataType type = parse_type(parser);
        term = term_cast(&parser->rules, parse_unary(parser), type);
    } else {
        term = parse_conditional(parser);
        expect(parser, ")");
    }
    parser->depth--;
    return term;
}

/* Gives both terms a type that SQL can compare or choose between, and returns it. */
static DataType unify(const TermRules *rules, Term *a, Term *b)
{
    if (a->type.kind == KIND_TEXT && b->type.kind != KIND_TEXT)
        *a = term_cast(rules, *a, data_type_of_kind(b->type.kind));
    else if (b->type.kind == KIND_TEXT && a->type.kind != KIND_TEXT)
        *b = term_cast(rules, *b, data_type_of_kind(a->type.kind));
    bool same = g_str_equal(a->type.sql, b->type.sql);
    DataKind kind = MAX(a->type.kind, b->type.kind);
    return same ? (DataType){kind, a->type.sql} : data_type_of_kind(kind);
}

static Term concatenate(Arena *arena, Term left, Term right)
{
    DataType text = data_type_of_kind(KIND_TEXT);
    if (left.constant && right.constant)
        return term_constant(arena, arena_printf(arena, "%s%s", left.constant, right.constant),
                             text);
    Term term = TERM_BUILD(arena, "%1 || %2", BINDS_OTHER, text, left, right);
    const Term *varying = left.constant ? &right : &left;
    if (left.constant || right.constant)
        term.label_of = varying->label_of ? varying->label_of : varying->sql;
    return term;
}

static Term combine(const TermRules *rules, const Operator *operation, Term left, Term right)
{
    Arena *arena = rules->arena;
    if (*operation->spelling == '+' && left.type.kind == KIND_TEXT && right.type.kind == KIND_TEXT)
        return concatenate(arena, left, right);

    DataType type = unify(rules, &left, &right);
    if (operation->precedence <= BINDS_COMPARISON)
        type = data_type_of_kind(KIND_BOOLEAN);
    Term term = TERM_BUILD(arena, operation->pattern, operation->precedence, type, left, right);
    term.may_fail |= operation->precedence == BINDS_PRODUCT;
    return term;
}

static Term parse_binary(ExpressionParser *parser, unsigned min_level)
{
    Term left = parse_unary(parser);
    for (;;) {
        const Operator *operation = OPERATORS;
        const Operator *end = OPERATORS + G_N_ELEMENTS(OPERATORS);
        while (operation < end && !sees(parser, operation->spelling))
            operation++;
        if (operation == end || operation->level < min_level)
            return left;
        expect(parser, operation->spelling);
        Term right = parse_binary(parser, operation->level + 1);
        if (!left.problem || right.uses_file)
            left = combine(&parser->rules, operation, left, right);
    }
}

static Term parse_conditional(ExpressionParser *parser)
{
    Term condition = parse_binary(parser, 0);
    if (!accept(parser, "?"))
        return condition;
    const char *tested = parser->rules.tested;
    parser->rules.tested =
        arena_printf(parser->arena, "%s %s", tested ? tested : "", condition.sql);
    parser->depth++;
    Term yes = parse_conditional(parser);
    expect(parser, ":");
    Term no = parse_conditional(parser);
    parser->depth--;

    DataType type = unify(&parser->rules, &yes, &no);
    parser->rules.tested = tested;

    /* A condition that is NULL gives NULL, where SQL would take the ELSE. */
    return TERM_BUILD(parser->arena,
                      condition.may_be_null ? "CASE $1 WHEN true THEN $2 WHEN false THEN $3 END"
                                            : "CASE WHEN $1 THEN $2 ELSE $3 END",
                      BINDS_ATOM, type, condition, yes, no);
}

Term expression_translate(const ExpressionScope *scope, const char *text)
{
    ExpressionParser parser = {scope, scope->rules, scope->rules.arena, text};
    Term term = parse_conditional(&parser);
    if (sees(&parser, "") && *parser.at)
        fail(&parser);
    if (!parser.error_at)
        return term;
    return term_problem(parser.arena, "an expression cannot be read from its character %ld on",
                        g_utf8_pointer_to_offset(text, parser.error_at) + 1);
}
