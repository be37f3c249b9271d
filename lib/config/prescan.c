#include "config/prescan.h"

#include <glib.h>
#include <stdbool.h>
#include <string.h>

#define MAX_DEPTH 16
#define WORD_CHARACTERS G_CSET_A_2_Z G_CSET_a_2_z G_CSET_DIGITS "_-+.*"
#define UNCLOSED_STRING "a string that begins on this line is not closed; a \" is missing or astray"
#define UNQUOTED_VALUE                                                                             \
    "a value must be in double quotes, as in \"2s\", unless it is a number, true or false"

typedef struct {
    char *at;              /* after a mistake: where it is */
    char *previous;        /* the start of the last token, or NULL */
    char *open[MAX_DEPTH]; /* the brackets not yet closed */
    size_t depth;
} Prescan;

static bool is_one_of(const char *character, const char *set)
{
    return character && *character && strchr(set, *character);
}

static bool in_list(const Prescan *scan)
{
    return scan->depth > 0 && *scan->open[scan->depth - 1] != '{';
}

static const char *scan_string(Prescan *scan)
{
    char *end = scan->at + 1;
    for (; *end && *end != '"'; end++) {
        if (g_ascii_strncasecmp(end, "\\x00", 4) == 0)
            return "a string cannot hold \\x00";
        if (*end == '\\' && end[1])
            end++;
    }
    /* After a lost quote, the quote that opens the next string seems to close this one. */
    bool spans_lines = memchr(scan->at, '\n', (size_t)(end - scan->at)) != NULL;
    if (!*end || (spans_lines && !is_one_of(end + 1, " \t\n;,)]}\"#")))
        return UNCLOSED_STRING;
    scan->at = end + 1;
    return NULL;
}

static const char *check_value_word(const char *word)
{
    if (g_ascii_strcasecmp(word, "true") == 0 || g_ascii_strcasecmp(word, "false") == 0)
        return NULL;
    char *rest = NULL;
    double number = g_ascii_strtod(word, &rest);
    if (rest == word || rest[strspn(rest, "L")])
        return UNQUOTED_VALUE;
    /* libconfig would wrap it around. */
    return !*rest && ABS(number) > G_MAXINT32 ? "this number is too large" : NULL;
}

/* libconfig 1.7 reads 010 as eight, where 1.5 reads ten, as a record layout means it. */
static void blank_leading_zeros(char *number)
{
    char *digit = number + is_one_of(number, "+-");
    for (; *digit == '0' && g_ascii_isdigit(digit[1]); digit++) {
        *digit = *number;
        *number++ = ' ';
    }
}

static const char *scan_word(Prescan *scan)
{
    size_t length = strspn(scan->at, WORD_CHARACTERS);
    g_autofree char *word = g_strndup(scan->at, length);
    const char *next = scan->at + length + strspn(scan->at + length, " \t");
    bool is_value = in_list(scan) || is_one_of(scan->previous, "=:");
    if (in_list(scan) && *next == '=')
        return "a setting cannot stand in a list; a { or a closing bracket is missing before it";
    const char *mistake = is_value ? check_value_word(word) : NULL;
    if (mistake)
        return mistake;
    if (is_value)
        blank_leading_zeros(scan->at);
    scan->at += length;
    return NULL;
}

static const char *scan_opening(Prescan *scan)
{
    if (scan->depth == MAX_DEPTH)
        return "brackets are nested too deeply";
    if (scan->depth > 0 && *scan->open[scan->depth - 1] == '[')
        return "a list of { groups } goes in ( round ) brackets";
    scan->open[scan->depth++] = scan->at++;
    return NULL;
}

static const char *scan_closing(Prescan *scan)
{
    if (scan->depth == 0 || strchr("()[]{}", *scan->open[scan->depth - 1])[1] != *scan->at)
        return "this bracket does not match the last one opened";
    if (in_list(scan) && is_one_of(scan->previous, ","))
        *scan->previous = ' ';
    scan->depth--;
    scan->at++;
    return NULL;
}

static const char *scan_token(Prescan *scan)
{
    /* libconfig would join two strings of a list into one. */
    if (in_list(scan) && is_one_of(scan->at, "\"{;") && is_one_of(scan->previous, "\"}"))
        return "the entries of a list need commas between them, and a closing bracket after them";
    if (*scan->at == '"')
        return scan_string(scan);
    if (is_one_of(scan->at, WORD_CHARACTERS))
        return scan_word(scan);
    if (is_one_of(scan->at, "([{"))
        return scan_opening(scan);
    if (is_one_of(scan->at, ")]}"))
        return scan_closing(scan);
    /* libconfig ends the process when asked to include a folder. */
    if (*scan->at == '@')
        return "@include is not supported; put more feeds in conf.d/*.conf beside the main file";
    if (!is_one_of(scan->at, "=:;,"))
        return is_one_of(scan->at, "'/\xe2") ? UNQUOTED_VALUE : "unexpected character";
    scan->at++;
    return NULL;
}

static const char *scan_next(Prescan *scan)
{
    char *start = scan->at;
    if (g_ascii_isspace(*start)) {
        scan->at++;
    } else if (*start == '#' || strncmp(start, "//", 2) == 0) {
        scan->at = strchrnul(start, '\n');
    } else if (strncmp(start, "/*", 2) == 0) {
        char *end = strstr(start + 2, "*/");
        if (!end)
            return "a /* comment that begins on this line is not closed";
        scan->at = end + 2;
    } else {
        const char *mistake = scan_token(scan);
        scan->previous = start;
        return mistake;
    }
    return NULL;
}

const char *prescan(char *text, int *line)
{
    Prescan scan = {.at = text};
    const char *mistake = NULL;
    while (!mistake && *scan.at)
        mistake = scan_next(&scan);
    if (!mistake && scan.depth > 0) {
        scan.at = scan.open[scan.depth - 1];
        mistake = "a bracket opened on this line is not closed";
    }
    *line = 1;
    for (const char *at = text; at < scan.at; at++)
        *line += *at == '\n';
    return mistake;
}
