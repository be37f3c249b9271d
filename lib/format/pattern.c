#include "format/pattern.h"

#include <stdint.h>

#define ASCII_COUNT 128
#define MAX_PREFIXES 32

/* What one more byte leads to, if not to a longer prefix, whose number is below these. */
enum {
    STEP_UNKNOWN = 0,
    STEP_MATCHES = MAX_PREFIXES,
    STEP_FAILS,
    STEP_ASK,
};

/* An anchored expression mostly needs a line's first few bytes. Those that have been met are kept
 * as a tree, whose root is the empty prefix. Any other is spared the lines that lack its literal.
 */
struct LinePattern {
    GRegex *regex;
    bool anchored;
    Text literal;
    uint8_t prefix_count;
    uint8_t steps[MAX_PREFIXES][ASCII_COUNT];
};

/* Text that every match holds; may be empty. */
static Text leading_literal(GRegex *regex)
{
    const char *text = g_regex_get_pattern(regex);
    bool has_choice = false;
    for (const char *at = text; *at; at += at[0] == '\\' && at[1] ? 2 : 1)
        has_choice |= *at == '|';
    if (has_choice || g_regex_get_compile_flags(regex) & (G_REGEX_CASELESS | G_REGEX_EXTENDED))
        return text_of("");
    text += *text == '^';
    size_t length = 0;
    while (g_ascii_isalnum(text[length]) || (text[length] && strchr(" ,;:#=_-\"", text[length])))
        length++;
    bool last_is_optional = length > 0 && text[length] && strchr("?*{", text[length]);
    return (Text){text, length - last_is_optional};
}

LinePattern *pattern_new(GRegex *regex)
{
    if (!regex || !*g_regex_get_pattern(regex))
        return NULL;
    LinePattern *pattern = g_new0(LinePattern, 1);
    pattern->regex = regex;
    pattern->anchored = g_regex_get_compile_flags(regex) & G_REGEX_ANCHORED;
    pattern->literal = leading_literal(regex);
    pattern->prefix_count = 1;
    return pattern;
}

void pattern_free(LinePattern *pattern)
{
    g_free(pattern);
}

/* A hard partial match is one that later bytes could still decide either way. */
static uint8_t try_prefix(LinePattern *pattern, Text prefix)
{
    g_autoptr(GMatchInfo) match = NULL;
    if (g_regex_match_full(pattern->regex, prefix.data, (gssize)prefix.length, 0,
                           G_REGEX_MATCH_PARTIAL_HARD, &match, NULL))
        return STEP_MATCHES;
    if (!g_match_info_is_partial_match(match))
        return STEP_FAILS;
    return pattern->prefix_count < MAX_PREFIXES ? pattern->prefix_count++ : STEP_ASK;
}

static inline uint8_t follow_prefixes(LinePattern *pattern, Text line)
{
    if (!pattern)
        return STEP_FAILS;
    uint8_t at = pattern->anchored ? 0 : STEP_ASK;
    for (size_t i = 0; at < MAX_PREFIXES && i < line.length && !(line.data[i] & 0x80); i++) {
        uint8_t *step = &pattern->steps[at][(size_t)line.data[i]];
        if (G_UNLIKELY(*step == STEP_UNKNOWN))
            *step = try_prefix(pattern, (Text){line.data, i + 1});
        at = *step;
    }
    return at;
}

bool pattern_is_decided_by(LinePattern *pattern, Text prefix)
{
    uint8_t at = follow_prefixes(pattern, prefix);
    return at == STEP_MATCHES || at == STEP_FAILS;
}

/* STEP_MATCHES, STEP_FAILS or STEP_ASK. */
static inline uint8_t decide_quickly(LinePattern *pattern, Text line)
{
    uint8_t at = follow_prefixes(pattern, line);
    if (at == STEP_MATCHES || at == STEP_FAILS)
        return at;
    return memmem(line.data, line.length, pattern->literal.data, pattern->literal.length)
               ? STEP_ASK
               : STEP_FAILS;
}

bool pattern_matches(LinePattern *pattern, Text line)
{
    uint8_t step = decide_quickly(pattern, line);
    return step == STEP_ASK ? g_regex_match_full(pattern->regex, line.data, (gssize)line.length, 0,
                                                 0, NULL, NULL)
                            : step == STEP_MATCHES;
}

bool pattern_find_group(LinePattern *pattern, Text line, Text *group)
{
    g_autoptr(GMatchInfo) match = NULL;
    if (decide_quickly(pattern, line) == STEP_FAILS ||
        !g_regex_match_full(pattern->regex, line.data, (gssize)line.length, 0, 0, &match, NULL))
        return false;
    int start = -1;
    int stop = -1;
    bool took_part = g_match_info_fetch_pos(match, 1, &start, &stop) && start >= 0;
    *group = took_part ? (Text){line.data + start, (size_t)(stop - start)} : (Text){line.data, 0};
    return true;
}

GPtrArray *patterns_new(GRegex *const *regexes)
{
    GPtrArray *patterns = g_ptr_array_new_with_free_func((GDestroyNotify)pattern_free);
    for (; regexes && *regexes; regexes++)
        g_ptr_array_add(patterns, pattern_new(*regexes));
    return patterns;
}

bool patterns_match(const GPtrArray *patterns, Text line)
{
    for (guint i = 0; i < patterns->len; i++)
        if (pattern_matches(patterns->pdata[i], line))
            return true;
    return false;
}
