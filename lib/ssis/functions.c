#include "ssis/functions.h"

#define KIND_OF_FIRST KIND_OTHER

/* The delimiters become the first of them, and empty tokens do not count. */
#define TOKENS                                                                                     \
    "array_remove(string_to_array(translate($1, $2, repeat(left($2, 1), length($2))), "            \
    "left($2, 1)), '')"

static const struct {
    const char *name;
    const char *arguments; /* a letter each: text, integer, number, date or any */
    DataKind result;
    const char *pattern;
} FUNCTIONS[] = {
    {"ABS", "n", KIND_OF_FIRST, "abs($1)"},
    {"CEILING", "n", KIND_OF_FIRST, "ceil($1)"},
    {"CODEPOINT", "t", KIND_INTEGER, "ascii($1)"},
    {"DAY", "d", KIND_INTEGER, "extract(day FROM $1)::integer"},
    {"EXP", "n", KIND_FLOAT, "exp($1)"},
    {"FINDSTRING", "tti", KIND_INTEGER,
     "coalesce((SELECT ref_at FROM generate_series(1, length($1)) AS ref_at WHERE "
     "starts_with(substr($1, ref_at), $2) ORDER BY 1 OFFSET %3 - 1 LIMIT 1), 0 * strpos($1, $2))"},
    {"FLOOR", "n", KIND_OF_FIRST, "floor($1)"},
    {"GETDATE", "", KIND_TIMESTAMP, "localtimestamp"},
    {"GETUTCDATE", "", KIND_TIMESTAMP, "timezone('UTC', now())"},
    {"HEX", "i", KIND_TEXT, "upper(to_hex($1))"},
    {"LEFT", "ti", KIND_TEXT, "left($1, $2)"},
    {"LEN", "t", KIND_INTEGER, "length($1)"},
    {"LN", "n", KIND_FLOAT, "ln($1)"},
    {"LOG", "n", KIND_FLOAT, "log($1)"},
    {"LOWER", "t", KIND_TEXT, "lower($1)"},
    {"LTRIM", "t", KIND_TEXT, "ltrim($1)"},
    {"MONTH", "d", KIND_INTEGER, "extract(month FROM $1)::integer"},
    {"POWER", "nn", KIND_FLOAT, "power($1, $2)"},
    {"REPLACE", "ttt", KIND_TEXT, "replace($1, $2, $3)"},
    {"REPLACENULL", "aa", KIND_OF_FIRST, "coalesce($1, $2)"},
    {"REPLICATE", "ti", KIND_TEXT, "repeat($1, $2)"},
    {"REVERSE", "t", KIND_TEXT, "reverse($1)"},
    {"RIGHT", "ti", KIND_TEXT, "right($1, $2)"},
    {"ROUND", "ni", KIND_DECIMAL, "round(%1::numeric, $2)"},
    {"RTRIM", "t", KIND_TEXT, "rtrim($1)"},
    {"SIGN", "n", KIND_INTEGER, "sign($1)::integer"},
    {"SQRT", "n", KIND_FLOAT, "sqrt($1)"},
    {"SQUARE", "n", KIND_FLOAT, "power($1, 2)"},
    {"SUBSTRING", "tii", KIND_TEXT, "substr($1, $2, $3)"},
    {"TOKEN", "tti", KIND_TEXT, "coalesce((" TOKENS ")[$3], left($1, 0))"},
    {"TOKENCOUNT", "tt", KIND_INTEGER, "cardinality(" TOKENS ")"},
    {"TRIM", "t", KIND_TEXT, "btrim($1)"},
    {"UPPER", "t", KIND_TEXT, "upper($1)"},
    {"YEAR", "d", KIND_INTEGER, "extract(year FROM $1)::integer"},
};

/* DATEDIFF counts the boundaries between two moments, and weeks begin on Sunday. */
#define CALENDAR_DIFFERENCE(per_year, unit)                                                        \
    "((extract(year FROM $3) - extract(year FROM $2)) * " per_year " + extract(" unit              \
    " FROM $3) - extract(" unit " FROM $2))::integer"
#define CLOCK_DIFFERENCE(unit, scale)                                                              \
    "(extract(epoch FROM date_trunc('" unit "', $3) - date_trunc('" unit "', $2)) " scale          \
    ")::integer"
#define DAY_DIFFERENCE "(%3::date - %2::date)"
#define SUNDAY(date) "(" date "::date - extract(dow FROM " date ")::integer)"

static const struct {
    const char *names;
    const char *interval;
    const char *part;       /* of $2 */
    const char *difference; /* from $2 to $3 */
} DATE_PARTS[] = {
    {" year yy yyyy ", "1 year", "extract(year FROM $2)",
     "(extract(year FROM $3) - extract(year FROM $2))::integer"},
    {" quarter qq q ", "3 months", "extract(quarter FROM $2)", CALENDAR_DIFFERENCE("4", "quarter")},
    {" month mm m ", "1 month", "extract(month FROM $2)", CALENDAR_DIFFERENCE("12", "month")},
    {" dayofyear dy y ", "1 day", "extract(doy FROM $2)", DAY_DIFFERENCE},
    {" day dd d ", "1 day", "extract(day FROM $2)", DAY_DIFFERENCE},
    {" week wk ww ", "7 days",
     "ceil((extract(doy FROM $2) + extract(dow FROM date_trunc('year', $2))) / 7)",
     "((" SUNDAY("%3") " - " SUNDAY("%2") ") / 7)"},
    {" weekday dw w ", "1 day", "(extract(dow FROM $2) + 1)", DAY_DIFFERENCE},
    {" hour hh ", "1 hour", "extract(hour FROM $2)", CLOCK_DIFFERENCE("hour", "/ 3600")},
    {" minute mi n ", "1 minute", "extract(minute FROM $2)", CLOCK_DIFFERENCE("minute", "/ 60")},
    {" second ss s ", "1 second", "floor(extract(second FROM $2))",
     CLOCK_DIFFERENCE("second", "* 1")},
    {" millisecond ms ", "1 millisecond", "mod(floor(extract(milliseconds FROM $2)), 1000)",
     CLOCK_DIFFERENCE("milliseconds", "* 1000")},
};

static Term adapt(const TermRules *rules, Term argument, char wanted)
{
    DataKind kind = argument.type.kind;
    if (wanted == 't' && kind != KIND_TEXT)
        return term_cast(rules, argument, data_type_of_kind(KIND_TEXT));
    if (wanted == 'd' && kind != KIND_DATE && kind != KIND_TIMESTAMP)
        return term_cast(rules, argument, data_type_of_kind(KIND_TIMESTAMP));
    if (wanted == 'i' && !argument.constant && !g_str_equal(argument.type.sql, "integer"))
        return term_cast(rules, argument, (DataType){KIND_INTEGER, "integer"});
    return argument;
}

static Term apply(const TermRules *rules, const char *pattern, const char *wanted, DataKind result,
                  const Term *arguments)
{
    Term parts[FUNCTION_MAX_ARGUMENTS];
    size_t count = strlen(wanted);
    for (size_t i = 0; i < count; i++)
        parts[i] = adapt(rules, arguments[i], wanted[i]);
    DataType type = result == KIND_OF_FIRST  ? arguments[0].type
                    : result == KIND_INTEGER ? (DataType){KIND_INTEGER, "integer"}
                                             : data_type_of_kind(result);
    type.length = 0;
    return term_build(rules->arena, pattern, BINDS_ATOM, type, parts, count);
}

static Term call_with_date_part(const TermRules *rules, const char *name, const Term *arguments,
                                size_t count)
{
    Arena *arena = rules->arena;
    const char *part = arguments[0].constant ? arguments[0].constant : "?";
    for (size_t i = 0; i < G_N_ELEMENTS(DATE_PARTS); i++) {
        if (!strcasestr(DATE_PARTS[i].names, arena_printf(arena, " %s ", part)))
            continue;
        if (g_str_equal(name, "DATEPART") && count == 2)
            return apply(rules, arena_printf(arena, "%s::integer", DATE_PARTS[i].part), "ad",
                         KIND_INTEGER, arguments);
        if (g_str_equal(name, "DATEADD") && count == 3)
            return apply(rules,
                         arena_printf(arena, "(%%3 + %%2 * interval '%s')", DATE_PARTS[i].interval),
                         "aid", KIND_TIMESTAMP, arguments);
        if (g_str_equal(name, "DATEDIFF") && count == 3)
            return apply(rules, DATE_PARTS[i].difference, "add", KIND_INTEGER, arguments);
    }
    return term_problem(arena, "%s has a date part that is not known", name);
}

Term function_call(const TermRules *rules, const char *name, const Term *arguments, size_t count)
{
    g_autofree char *upper = g_ascii_strup(name, -1);
    if (g_str_has_prefix(upper, "DATE") && count > 1)
        return call_with_date_part(rules, upper, arguments, count);
    if (g_str_equal(upper, "FINDSTRING") && count == 3 && !g_strcmp0(arguments[2].constant, "1"))
        return apply(rules, "strpos($1, $2)", "tt", KIND_INTEGER, arguments);
    if (g_str_equal(upper, "ISNULL") && count == 1)
        return term_is_null(rules->arena, arguments[0]);

    for (size_t i = 0; i < G_N_ELEMENTS(FUNCTIONS); i++) {
        if (!g_str_equal(FUNCTIONS[i].name, upper) || strlen(FUNCTIONS[i].arguments) != count)
            continue;
        Term term = apply(rules, FUNCTIONS[i].pattern, FUNCTIONS[i].arguments, FUNCTIONS[i].result,
                          arguments);
        if (g_str_equal(upper, "REPLACENULL"))
            term.may_be_null = arguments[0].may_be_null && arguments[1].may_be_null;
        return term;
    }
    return term_problem(rules->arena, "the function %.40s is not known with these arguments",
                        upper);
}
