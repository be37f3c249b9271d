/* The text is cut into tokens. From each `value`, a span of them grows outwards through whatever
 * hands the value on, until it meets a cast or anything else. */
#include "db/value_mentions.h"

#include <string.h>

#define IDENTIFIER "(?:\\w+|\"[^\"]+\")"
#define INTERVAL_FIELD "(?:year|month|day|hour|minute|second)\\b"
#define MODIFIER "(?:\\s*\\([\\w\\s,-]+\\))?"
#define TYPE_NAME                                                                                  \
    "(?:double\\s+precision|\\w+\\s+varying|(?:" IDENTIFIER "\\.)?" IDENTIFIER ")" MODIFIER        \
    "(?:\\s+with(?:out)?\\s+time\\s+zone|\\s+" INTERVAL_FIELD "(?:\\s+to\\s+" INTERVAL_FIELD       \
    ")?" MODIFIER ")?(?:\\s*\\[\\d*\\]|\\s+array\\b)*"
#define COMMENT "(?:--[^\\n]*|(/\\*(?:(?-1)|.)*?\\*/))"
#define STRING "E'(?:[^'\\\\]|\\\\.|'')*'|(?:'[^']*')+|(?<!\\w)(\\$\\w*\\$).*?\\g{-1}"
#define TOKEN COMMENT "(*SKIP)(*FAIL)|" STRING "|" IDENTIFIER "|::|\\S"
#define REGEX_FLAGS (G_REGEX_CASELESS | G_REGEX_DOTALL)

#define OPENERS "( [ case"
#define CLOSERS ") ] end"

typedef struct {
    int start;
    int end;
} TokenExtent;

/* A run of the tokens of `sql`. */
typedef struct {
    const char *sql;
    const TokenExtent *tokens;
    int count;
    int first;
    int last;
} TokenSpan;

/* Whether there is such a token, and it is one of `words`, which spaces separate. */
static bool is_one_of(const TokenSpan *span, int index, const char *words)
{
    if (index < 0 || index >= span->count)
        return false;
    TokenExtent token = span->tokens[index];
    for (size_t length; *words; words += length + (words[length] == ' ')) {
        length = strcspn(words, " ");
        if (length == (size_t)(token.end - token.start) &&
            g_ascii_strncasecmp(span->sql + token.start, words, length) == 0)
            return true;
    }
    return false;
}

static char initial_of(const TokenSpan *span, int index)
{
    if (index < 0 || index >= span->count)
        return '\0';
    return span->sql[span->tokens[index].start];
}

/* The bracket, CASE or END that encloses the span on its left (-1) or its right (1). */
static int find_enclosing(const TokenSpan *span, int step)
{
    int index = (step < 0 ? span->first : span->last) + step;
    for (int depth = 0; index >= 0 && index < span->count; index += step) {
        depth += step * (is_one_of(span, index, OPENERS) - is_one_of(span, index, CLOSERS));
        if (depth < 0)
            break;
    }
    return index;
}

static bool names_function(const TokenSpan *span, int index)
{
    char initial = initial_of(span, index);
    return (g_ascii_isalpha(initial) || initial == '_' || initial == '"' || initial & 0x80) &&
           !is_one_of(span, index, "select where case when then else and or not");
}

static void add_null_spelling(const TokenSpan *span, int index, ValueMention *mention)
{
    TokenExtent token = span->tokens[index];
    g_autoptr(GString) spelling =
        g_string_new_len(span->sql + token.start + 1, token.end - token.start - 2);
    g_string_replace(spelling, "''", "'", 0);
    if (spelling->len)
        g_ptr_array_add(mention->null_spellings, g_strdup(spelling->str));
}

/* Whether the call between these brackets, of which the span is an argument, may return it. */
static bool pass_call(const TokenSpan *span, int open, int close, ValueMention *mention)
{
    bool is_first = span->first == open + 1;
    bool is_alone = is_first && span->last == close - 1;
    bool has_literal = is_first && span->last == close - 3 && initial_of(span, close - 1) == '\'';
    bool is_nullif = is_first && is_one_of(span, open - 1, "nullif");
    if (is_nullif && has_literal)
        add_null_spelling(span, close - 1, mention);
    if (is_nullif || is_one_of(span, open - 1, "coalesce"))
        mention->path = MAX(mention->path, has_literal ? PATH_WRAPPED : PATH_INDIRECT);
    else if (is_alone && is_one_of(span, open - 1, "trim btrim ltrim rtrim"))
        mention->path = MAX(mention->path, PATH_WRAPPED);
    else if (is_alone && is_one_of(span, open - 1, "upper lower"))
        mention->path = PATH_INDIRECT;
    else
        return is_alone && !names_function(span, open - 1);
    return true;
}

/* Grows the span over what encloses it, if that hands it on. */
static bool widen(TokenSpan *span, ValueMention *mention)
{
    int open = find_enclosing(span, -1);
    int close = find_enclosing(span, 1);
    if (is_one_of(span, span->first - 1, "then else") &&
        is_one_of(span, span->last + 1, "when else end"))
        mention->path = PATH_INDIRECT;
    else if (is_one_of(span, open, "(") && is_one_of(span, span->first - 1, "( ,") &&
             is_one_of(span, span->last + 1, ", )") && pass_call(span, open, close, mention))
        open -= names_function(span, open - 1);
    else
        return false;
    span->first = open;
    span->last = close;
    return true;
}

static char *find_cast(const TokenSpan *span)
{
    bool is_cast =
        is_one_of(span, span->last + 1, "::") ||
        (is_one_of(span, span->last + 1, "as") && is_one_of(span, span->first - 2, "cast"));
    if (!is_cast || span->last + 2 >= span->count)
        return NULL;
    g_autoptr(GRegex) regex = g_regex_new("^" TYPE_NAME, REGEX_FLAGS, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    return g_regex_match(regex, span->sql + span->tokens[span->last + 2].start, 0, &match)
               ? g_match_info_fetch(match, 0)
               : NULL;
}

static bool is_tested_for_null(const TokenSpan *span)
{
    int word = span->last + 2;
    return is_one_of(span, word - 1, "is") &&
           is_one_of(span, word + is_one_of(span, word, "not"), "null");
}

static bool is_in_condition(const TokenSpan *span)
{
    for (int index = span->first - 1, depth = 0; index >= 0; index--) {
        if (depth == 0 && is_one_of(span, index, "case when then else"))
            return is_one_of(span, index, "case when");
        depth += is_one_of(span, index, "end") - is_one_of(span, index, "case");
    }
    return false;
}

static bool is_argument(const TokenSpan *span)
{
    int open = find_enclosing(span, -1);
    return is_one_of(span, open, "(") && names_function(span, open - 1);
}

static void mention_clear(void *data)
{
    ValueMention *mention = data;
    g_free(mention->cast);
    g_ptr_array_unref(mention->null_spellings);
}

static void add_mention(GArray *mentions, TokenSpan span)
{
    TokenExtent token = span.tokens[span.first];
    ValueMention mention = {(size_t)token.start, (size_t)token.end,
                            .null_spellings = g_ptr_array_new_with_free_func(g_free)};
    while (widen(&span, &mention))
        continue;
    mention.cast = find_cast(&span);
    mention.is_result = span.first == 0 && span.last == span.count - 1;
    mention.is_reworked = !mention.cast && is_argument(&span) && !is_in_condition(&span);
    if (is_tested_for_null(&span))
        mention_clear(&mention);
    else
        g_array_append_val(mentions, mention);
}

static GArray *cut_tokens(const char *sql)
{
    g_autoptr(GRegex) regex = g_regex_new(TOKEN, REGEX_FLAGS, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    GArray *tokens = g_array_new(FALSE, FALSE, sizeof(TokenExtent));
    for (g_regex_match(regex, sql, 0, &match); g_match_info_matches(match);
         g_match_info_next(match, NULL)) {
        TokenExtent token;
        g_match_info_fetch_pos(match, 0, &token.start, &token.end);
        g_array_append_val(tokens, token);
    }
    return tokens;
}

GArray *value_mentions_find(const char *sql)
{
    g_autoptr(GArray) tokens = cut_tokens(sql);
    GArray *mentions = g_array_new(FALSE, FALSE, sizeof(ValueMention));
    g_array_set_clear_func(mentions, mention_clear);
    for (int i = 0; i < (int)tokens->len; i++) {
        TokenSpan span = {sql, (const TokenExtent *)(void *)tokens->data, (int)tokens->len, i, i};
        if (is_one_of(&span, i, "value \"value\"") && !is_one_of(&span, i - 1, "."))
            add_mention(mentions, span);
    }
    return mentions;
}
