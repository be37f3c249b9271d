#include "mapping/prose.h"

#define SENTENCE_WORDS 5

static bool ends_with(Text text, const char *end)
{
    size_t length = strlen(end);
    return text.length > length && memcmp(text.data + text.length - length, end, length) == 0;
}

static bool contains(Text text, const char *part)
{
    return memmem(text.data, text.length, part, strlen(part)) != NULL;
}

size_t prose_count_words(Text text)
{
    size_t words = text.length > 0;
    for (size_t i = 1; i < text.length; i++)
        words += text.data[i] == ' ' && text.data[i - 1] != ' ';
    /* Chinese and Japanese have no spaces, but their full stop shows a sentence. */
    return ends_with(text, "。") ? MAX(words, SENTENCE_WORDS) : words;
}

bool prose_has_digit(Text text)
{
    for (size_t i = 0; i < text.length; i++)
        if (g_ascii_isdigit(text.data[i]))
            return true;
    return false;
}

bool prose_looks_like_name(Text text)
{
    size_t capitals = 0;
    for (size_t i = 0; i + 1 < text.length; i++)
        capitals += (i == 0 || text.data[i - 1] == ' ') && g_ascii_isupper(text.data[i]) &&
                    !g_ascii_isupper(text.data[i + 1]);
    return capitals * 2 > prose_count_words(text);
}

bool prose_is_caption(Text text)
{
    return (ends_with(text, ":") && text.length > strlen("C:")) || ends_with(text, "ed by") ||
           ends_with(text, "ed on") || ends_with(text, "ed at");
}

bool prose_is_row_count(Text text)
{
    if (*text.data != '(')
        return false;
    g_autofree char *line = g_strndup(text.data, text.length);
    return g_regex_match_simple("^\\(\\d+ row(s|\\(s\\))?( affected)?\\) *$", line, 0, 0);
}

bool prose_is_remark(Text text, size_t usual)
{
    size_t words = prose_count_words(text);
    if (strchr("*#(", *text.data) || contains(text, ": ") || contains(text, "©"))
        return words > usual;
    return words >= SENTENCE_WORDS && words > 2 * usual &&
           (usual <= 1 || !prose_looks_like_name(text));
}

bool prose_closes_report(Text text)
{
    static const char WORDS[] = "^\\W*(end|eof|confiden[tc]i[ae]l|vertraulich|unaudited)\\W*$";
    g_autofree char *word = g_strndup(text.data, text.length);
    return g_regex_match_simple(WORDS, word, G_REGEX_CASELESS, 0);
}
