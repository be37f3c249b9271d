/* Borrowed text, and the ways in which users' text is compared and shown. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <string.h>

/* Bytes that someone else owns, with no terminator. */
typedef struct {
    const char *data;
    size_t length;
} Text;

/* This many readable bytes follow the text of a field, so that it can be read a word at a time. */
#define TEXT_PADDING 64

#define BYTE_ORDER_MARK "\xef\xbb\xbf"

static inline Text text_of(const char *string)
{
    return (Text){string, strlen(string)};
}

static inline bool text_equal(Text a, Text b)
{
    return a.length == b.length && memcmp(a.data, b.data, a.length) == 0;
}

/* How many of the string's first bytes are a byte-order mark. */
static inline size_t byte_order_mark_length(const char *string)
{
    return g_str_has_prefix(string, BYTE_ORDER_MARK) ? strlen(BYTE_ORDER_MARK) : 0;
}

/* The UTF-16 code unit that four hexadecimal digits spell, or -1. It stops at any other byte. */
static inline int code_unit_from_hex(const char *digits)
{
    int unit = 0;
    for (int i = 0; i < 4; i++) {
        if (!g_ascii_isxdigit(digits[i]))
            return -1;
        unit = unit * 16 + g_ascii_xdigit_value(digits[i]);
    }
    return unit;
}

/* The ending of a noun that is counted. */
#define PLURAL(count) ((count) == 1 ? "" : "s")

typedef enum {
    ESCAPE_INVALID,   /* bytes that are not UTF-8: for the database and JSON */
    ESCAPE_NON_ASCII, /* for a database whose encoding lacks some characters */
    ESCAPE_CONTROLS,  /* invalid bytes and control characters: for logs and terminals */
} Escape;

/* A copy with those bytes spelled \xNN (\n, \r and \t for the three). The caller frees it. */
char *text_escape(Text text, Escape escape);

/* A value for a message: escaped, shortened if long, in double quotes. The caller frees it. */
char *text_quote(Text text);

/* A copy whose Latin and Greek letters have no accents. The caller frees it. */
char *text_unaccent(Text text);

/* A header or column name less its case, accents, spaces and punctuation. The caller frees it. */
char *text_fold_name(Text name);

/* Whether the two fold to the same. */
bool text_names_equal(const char *a, const char *b);
