/* JSON text > tokens. It is strict (RFC 8259) but for NaN and Infinity, which common writers emit,
 * and it takes any number of top-level values. */
#pragma once

#include "base/buffer.h"
#include "base/text.h"

#define JSON_MAX_DEPTH 200

typedef enum {
    TOKEN_OBJECT, /* the start of one */
    TOKEN_ARRAY,
    TOKEN_CLOSE, /* the end of either */
    TOKEN_STRING,
    TOKEN_ESCAPED_STRING,
    TOKEN_NUMBER,
    TOKEN_BOOLEAN,
    TOKEN_NULL,
} TokenType;

typedef struct {
    Text key;  /* between its quotes; `data` is NULL outside an object */
    Text text; /* as written, with a string's quotes */
    int64_t line;
    TokenType type;
} Token;

/* The text is UTF-8, and has no NUL before `end`, where TEXT_PADDING of them follow. */
typedef struct {
    const char *at;
    const char *end;
    bool final; /* no more text will come */
    int64_t line;
    unsigned depth;
    bool has_items;               /* the innermost object or array has */
    char closers[JSON_MAX_DEPTH]; /* the bracket that ends each */

    /* After SCAN_BROKEN: */
    const char *problem;
    const char *problem_at;
    int64_t problem_line;
} JsonScanner;

typedef enum {
    SCAN_DONE,
    SCAN_STARVED, /* more text must come first */
    SCAN_BROKEN,
    SCAN_TOO_DEEP,
} ScanStep;

/* Scans until a top-level value ends or `*count` tokens are made, and sets `*count` to how many
 * were. The scanner stays after the last of them. */
ScanStep json_scan(JsonScanner *scanner, Token *tokens, size_t *count);

/* Appends the characters of a scanned string that is given without its quotes. Returns NULL, or
 * why no text can hold them. */
const char *json_unescape(Text string, Buffer *out);

/* Appends the text as a string. */
void json_quote(Text text, Buffer *out);

static inline Text token_string(const Token *token)
{
    return (Text){token->text.data + 1, token->text.length - 2};
}
