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

static inline Text text_of(const char *string)
{
    return (Text){string, strlen(string)};
}

static inline bool text_equal(Text a, Text b)
{
    return a.length == b.length && memcmp(a.data, b.data, a.length) == 0;
}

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
