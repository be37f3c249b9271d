#include "ssis/tsql.h"

#include "base/identifier.h"
#include "base/text.h"

#include <inttypes.h>

/* Comments and blanks, then a string, a quoted name, a word, a comparison or any other character.
 */
#define TOKEN_PATTERN                                                                              \
    "--[^\\n]*+|/\\*.*?\\*/|\\s++|(N?'(?:[^']++|'')*+'|\\[(?:[^]]++|]])*+]|\"[^\"]*+\"|"           \
    "\\d++\\.\\d++|[\\w@#$]++|[<>!]=|<>|.)"

#define RESERVED_WORDS                                                                             \
    " all analyse analyze and any array as asc asymmetric authorization binary both case cast "    \
    "check collate collation column concurrently constraint create cross current_catalog "         \
    "current_date current_role current_schema current_time current_timestamp current_user "        \
    "default deferrable desc distinct do else end except false fetch for foreign freeze from "     \
    "full grant group having ilike in initially inner intersect into is isnull join lateral "      \
    "leading left like limit localtime localtimestamp natural not notnull null offset on only or " \
    "order outer overlaps placing primary references returning right select session_user "         \
    "similar some symmetric system_user table tablesample then to trailing true union unique "     \
    "user using variadic verbose when where window with "

#define STATEMENT_STARTS                                                                           \
    " ; go begin end if else truncate delete drop create insert update select alter exec execute " \
    "declare set print merge use commit dbcc "

typedef struct {
    Arena *arena;
    const char **at; /* the last token is "" */
} TsqlTokens;

static bool is_among(const char *word, const char *list)
{
    g_autofree char *spaced = g_strconcat(" ", word, " ", NULL);
    return !strchr(word, ' ') && strcasestr(list, spaced);
}

static TsqlTokens split_tokens(Arena *arena, const char *text)
{
    g_autoptr(GRegex) pattern = g_regex_new(TOKEN_PATTERN, G_REGEX_DOTALL, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    GPtrArray *tokens = g_ptr_array_new();
    for (g_regex_match(pattern, text, 0, &match); g_match_info_matches(match);
         g_match_info_next(match, NULL))
        if (g_match_info_get_match_count(match) > 1)
            g_ptr_array_add(tokens, arena_keep(arena, g_match_info_fetch(match, 1)));
    g_ptr_array_add(tokens, (void *)"");
    return (TsqlTokens){arena, arena_keep(arena, g_ptr_array_free(tokens, FALSE))};
}

/* Takes the next token if it is one of these, each between spaces. */
static bool accept(TsqlTokens *tokens, const char *words)
{
    bool found = **tokens->at && is_among(*tokens->at, words);
    tokens->at += found;
    return found;
}

const char *tsql_column_name(Arena *arena, const char *name, const char *fallback)
{
    g_autofree char *plain = text_unaccent(text_of(name));
    const char *styled = arena_keep(arena, identifier_from_text(plain));
    return *styled ? styled : fallback;
}

const char *tsql_quote_name(Arena *arena, const char *name)
{
    bool bare = g_str_is_ascii(name) && !g_ascii_isdigit(*name) && !is_among(name, RESERVED_WORDS);
    return bare ? name : arena_printf(arena, "\"%s\"", name);
}

static bool is_name(const char *token)
{
    return *token && !strchr(token, '\'') &&
           (g_ascii_isalpha(*token) || *token & 0x80 || strchr("[\"_#", *token));
}

/* Takes a name of several parts. Returns the last, or NULL, and the one before it. */
static const char *take_name(TsqlTokens *tokens, const char **qualifier)
{
    const char *name = NULL;
    *qualifier = NULL;
    for (bool more = true; more; more = accept(tokens, " . ")) {
        *qualifier = name;
        name = is_name(*tokens->at) ? tsql_column_name(tokens->arena, *tokens->at++, NULL) : NULL;
    }
    return name;
}

static const char *take_table(TsqlTokens *tokens)
{
    const char *schema = NULL;
    const char *name = take_name(tokens, &schema);
    name = name ? tsql_quote_name(tokens->arena, name) : NULL;
    if (!name || !schema || g_str_equal(schema, "dbo"))
        return name;
    return arena_printf(tokens->arena, "%s.%s", tsql_quote_name(tokens->arena, schema), name);
}

const char *tsql_table_name(Arena *arena, const char *text)
{
    TsqlTokens tokens = split_tokens(arena, text);
    const char *table = take_table(&tokens);
    return **tokens.at ? NULL : table;
}

static void add_table(GPtrArray *list, const char *table)
{
    if (table)
        g_ptr_array_add(list, (void *)table);
}

/* Only the test of whether a table exists leaves what follows as good as certain. */
static bool tests_existence(TsqlTokens *tokens)
{
    while (accept(tokens, " ( not "))
        continue;
    return accept(tokens, " exists object_id ");
}

/* One token, or all from a parenthesis to its partner, without blanks. */
static const char *take_group(TsqlTokens *tokens)
{
    GString *text = g_string_new(NULL);
    for (int depth = 0; **tokens->at && (depth > 0 || text->len == 0); tokens->at++) {
        depth += g_str_equal(*tokens->at, "(") - g_str_equal(*tokens->at, ")");
        g_string_append(text, *tokens->at);
    }
    return arena_keep(tokens->arena, g_string_free(text, FALSE));
}

static const char *take_identity(TsqlTokens *tokens)
{
    const char *numbers = g_str_equal(*tokens->at, "(") ? take_group(tokens) : "";
    char *comma = NULL;
    int64_t start = *numbers ? g_ascii_strtoll(numbers + 1, &comma, 10) : 1;
    int64_t step = comma && *comma == ',' ? g_ascii_strtoll(comma + 1, NULL, 10) : 1;
    if (start == 1 && step == 1)
        return "GENERATED BY DEFAULT AS IDENTITY";
    return arena_printf(tokens->arena,
                        "GENERATED BY DEFAULT AS IDENTITY (START %" PRId64 " %s %" PRId64
                        " INCREMENT %" PRId64 ")",
                        start, step < 0 ? "MAXVALUE" : "MINVALUE", start, step);
}

/* NULL if it is neither a constant nor one of a few functions. */
static const char *take_default(TsqlTokens *tokens, bool is_bit)
{
    static const char *const DEFAULTS[][2] = {
        {"getdate\\(\\)|sysdatetime\\(\\)|current_timestamp", "localtimestamp"},
        {"getutcdate\\(\\)|sysutcdatetime\\(\\)", "timezone('UTC', now())"},
        {"new(sequential)?id\\(\\)", "gen_random_uuid()"},
        {"N?('([^'[:cntrl:]]|'')*')", "\\2"},
        {"null|-?[\\d.]+", "\\1"},
    };
    Arena *arena = tokens->arena;
    const char *sign = accept(tokens, " - ") ? "-" : "";
    const char *first = take_group(tokens);
    const char *text = arena_printf(arena, "%s%s%s", sign, first,
                                    g_str_equal(*tokens->at, "(") ? take_group(tokens) : "");
    for (size_t i = 0; i < G_N_ELEMENTS(DEFAULTS); i++) {
        g_autoptr(GRegex) pattern = g_regex_new(
            arena_printf(arena, "^\\(*(%s)\\)*$", DEFAULTS[i][0]), G_REGEX_CASELESS, 0, NULL);
        if (!g_regex_match(pattern, text, 0, NULL))
            continue;
        g_autofree char *sql = g_regex_replace(pattern, text, -1, 0, DEFAULTS[i][1], 0, NULL);
        return arena_printf(arena, is_bit && g_ascii_isdigit(*sql) ? "DEFAULT '%s'" : "DEFAULT %s",
                            sql);
    }
    return NULL;
}

/* A column or a constraint, up to a token that is among `ends`. */
static void read_definition(TsqlTokens *tokens, const char *ends, TsqlColumn *column)
{
    const char *qualifier = NULL;
    if (!is_among(*tokens->at, " constraint primary unique foreign check index default "))
        column->name = take_name(tokens, &qualifier);
    bool is_bit = is_among(*tokens->at, " bit [bit] ");
    column->is_computed = accept(tokens, " as ");
    while (**tokens->at && !is_among(*tokens->at, ends)) {
        if (accept(tokens, " identity ")) {
            column->filling = take_identity(tokens);
        } else if (accept(tokens, " default ")) {
            column->filling = take_default(tokens, is_bit);
            column->is_computed = !column->filling;
            column->name = accept(tokens, " for ") ? take_name(tokens, &qualifier) : column->name;
        } else {
            take_group(tokens);
        }
    }
}

/* What follows CREATE TABLE or ALTER TABLE. Returns false if it does more than add to a table or
 * drop a constraint. */
static bool read_definitions(TsqlTokens *tokens, TsqlEffects *effects)
{
    const char *table = take_table(tokens);
    while (accept(tokens, " with check nocheck "))
        continue;
    if (accept(tokens, " drop "))
        return accept(tokens, " constraint ");
    const char *ends = g_str_equal(*tokens->at, "(") ? " , ) " : " ," STATEMENT_STARTS;
    if (!table || !accept(tokens, " ( add "))
        return false;
    do {
        TsqlColumn column = {table};
        read_definition(tokens, ends, &column);
        if (column.name)
            g_array_append_val(effects->columns, column);
    } while (accept(tokens, " , "));
    return true;
}

/* Returns whether the statement that begins here, if one does, has effects that are hard to tell.
 */
static bool read_statement(TsqlTokens *tokens, TsqlEffects *effects)
{
    if (accept(tokens, " truncate drop ")) {
        if (!accept(tokens, " table "))
            return true;
        accept(tokens, " if ");
        accept(tokens, " exists ");
        do
            add_table(effects->emptied, take_table(tokens));
        while (accept(tokens, " , "));
        return accept(tokens, " with ");
    }
    if (accept(tokens, " delete ")) {
        accept(tokens, " from ");
        add_table(effects->emptied, take_table(tokens));
        return **tokens->at && !is_among(*tokens->at, STATEMENT_STARTS);
    }
    if (accept(tokens, " insert update merge into ")) {
        accept(tokens, " into ");
        add_table(effects->written, take_table(tokens));
        return true;
    }
    if (accept(tokens, " create alter ")) {
        effects->defines = true;
        if (accept(tokens, " table "))
            return !read_definitions(tokens, effects);
        while (accept(tokens, " unique clustered nonclustered "))
            continue;
        return !accept(tokens, " schema index ");
    }
    if (accept(tokens, " if "))
        return !tests_existence(tokens);
    effects->calls |= is_among(*tokens->at++, " exec execute sp_executesql ");
    return false;
}

void tsql_read_script(Arena *arena, const char *script, TsqlEffects *effects)
{
    *effects = (TsqlEffects){g_ptr_array_new(), g_ptr_array_new(), g_ptr_array_new(),
                             g_array_new(FALSE, FALSE, sizeof(TsqlColumn))};
    TsqlTokens all = split_tokens(arena, script);
    /* A script may begin with a procedure's bare name. */
    effects->calls = **all.at && !is_among(*all.at, STATEMENT_STARTS "with ( ");
    /* With this, a key drops rows in silence. */
    bool unclear =
        g_regex_match_simple("ignore_dup_key(?!\\s*=\\s*off)", script, G_REGEX_CASELESS, 0);
    for (TsqlTokens tokens = all; **tokens.at;)
        unclear |= read_statement(&tokens, effects);
    while (unclear && **all.at) {
        const char **start = all.at;
        add_table(effects->changed, take_table(&all));
        all.at += all.at == start;
    }
}

void tsql_effects_clear(TsqlEffects *effects)
{
    g_clear_pointer(&effects->emptied, g_ptr_array_unref);
    g_clear_pointer(&effects->changed, g_ptr_array_unref);
    g_clear_pointer(&effects->written, g_ptr_array_unref);
    g_clear_pointer(&effects->columns, g_array_unref);
}

static bool take_select_list(TsqlTokens *tokens, GPtrArray *aliases)
{
    const char *qualifier = NULL;
    accept(tokens, " distinct ");
    do {
        const char *column = take_name(tokens, &qualifier);
        if (column ? is_among(column, " top case ") : !accept(tokens, " * "))
            return false;
        accept(tokens, " as ");
        if (column && is_name(*tokens->at) && !is_among(*tokens->at, " from ")) {
            g_ptr_array_add(aliases, (void *)tsql_column_name(tokens->arena, *tokens->at++, ""));
            g_ptr_array_add(aliases, (void *)column);
        }
    } while (accept(tokens, " , "));
    return accept(tokens, " from ");
}

static const char *take_condition(TsqlTokens *tokens)
{
    g_autoptr(GString) sql = g_string_new(NULL);
    while (**tokens->at && !is_among(*tokens->at, " ; order ")) {
        const char *token = *tokens->at;
        const char *qualifier = NULL;
        bool is_string = strlen(token) > 1 && g_str_has_suffix(token, "'");
        if (is_string || g_ascii_isdigit(*token) ||
            is_among(token, " and or not is null in between = <> != < <= > >= ( ) , - ")) {
            token = *tokens->at++ + (is_string && *token == 'N');
        } else if (is_among(token, " like select group having union ") ||
                   !(token = take_name(tokens, &qualifier)) || g_str_equal(*tokens->at, "(")) {
            return NULL;
        } else {
            token = tsql_quote_name(tokens->arena, token);
        }
        bool joins = sql->len == 0 || sql->str[sql->len - 1] == '(' || strchr(",)", *token);
        g_string_append_printf(sql, joins ? "%s" : " %s", token);
    }
    return strpbrk(sql->str, "\x01$%") ? NULL : arena_keep(tokens->arena, g_strdup(sql->str));
}

bool tsql_read_query(Arena *arena, const char *text, PlainQuery *query)
{
    TsqlTokens tokens = split_tokens(arena, text);
    GPtrArray *aliases = g_ptr_array_new();
    bool plain = accept(&tokens, " select ") && take_select_list(&tokens, aliases);
    g_ptr_array_add(aliases, NULL);
    *query = (PlainQuery){take_table(&tokens), NULL,
                          arena_keep(arena, g_ptr_array_free(aliases, FALSE))};
    accept(&tokens, " as ");
    tokens.at += is_name(*tokens.at) && !is_among(*tokens.at, " where order with ");
    if (accept(&tokens, " with "))
        plain = plain && accept(&tokens, " ( ") && accept(&tokens, " nolock ") &&
                accept(&tokens, " ) ");
    if (accept(&tokens, " where "))
        plain = plain && (query->condition = take_condition(&tokens));
    accept(&tokens, " ; ");
    return plain && query->table && !**tokens.at;
}

const char *plain_query_column(Arena *arena, const PlainQuery *query, const char *name)
{
    name = tsql_column_name(arena, name, "column");
    const char **pair = query->aliases;
    while (*pair && !text_names_equal(*pair, name))
        pair += 2;
    return tsql_quote_name(arena, *pair ? pair[1] : name);
}
