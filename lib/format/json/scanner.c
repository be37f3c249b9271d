#include "format/json/scanner.h"

#include "base/bytes.h"
#include "base/error.h"

#include <stdio.h>

/* A fault this near the end of the text may only be a token that is cut, such as -Infinity. */
#define LOOK_AHEAD_BYTES 12

static const char ESCAPE_LETTERS[] = "\"\\/bfnrt";
static const char ESCAPED_BYTES[] = "\"\\/\b\f\n\r\t";

/* The scanning of one token. A function that fails sets `problem`, with `at` on the fault. */
typedef struct {
    const char *at;
    int64_t line;
    const char *problem;
} Scan;

static inline ALWAYS_INLINE bool fail(Scan *scan, const char *problem)
{
    scan->problem = problem;
    return false;
}

static inline ALWAYS_INLINE void skip_blanks(Scan *scan)
{
    for (; (unsigned char)*scan->at <= ' '; scan->at++) {
        if (*scan->at == '\n')
            scan->line++;
        else if (*scan->at != ' ' && *scan->at != '\t' && *scan->at != '\r')
            return;
    }
}

/* The first quote, backslash or control character. */
static inline ALWAYS_INLINE const char *find_string_stop(const char *at)
{
    for (;; at += sizeof(Bytes)) {
        Bytes bytes = bytes_load(at);
        Bytes stops = (bytes == '"') | (bytes == '\\') | ((bytes & ~0x1f) == 0);
        if (bytes_any(stops))
            return at + __builtin_ctzll(bytes_bits(stops));
    }
}

static size_t escape_length(const char *at)
{
    if (at[1] == 'u')
        return code_unit_from_hex(at + 2) < 0 ? 0 : strlen("\\u0000");
    return at[1] && strchr(ESCAPE_LETTERS, at[1]) ? 2 : 0;
}

static inline ALWAYS_INLINE bool scan_string(Scan *scan, TokenType *type)
{
    *type = TOKEN_STRING;
    for (scan->at = find_string_stop(scan->at + 1); G_UNLIKELY(*scan->at != '"');) {
        if (*scan->at != '\\')
            return fail(scan, "a string lacks its closing quote, or holds a control character");
        size_t length = escape_length(scan->at);
        if (length == 0)
            return fail(scan, "a backslash in a string begins no escape");
        *type = TOKEN_ESCAPED_STRING;
        scan->at = find_string_stop(scan->at + length);
    }
    scan->at++;
    return true;
}

static inline ALWAYS_INLINE bool is_digit(char byte)
{
    return (unsigned char)(byte - '0') <= 9;
}

static inline ALWAYS_INLINE bool scan_digits(Scan *scan)
{
    if (!is_digit(*scan->at))
        return fail(scan, "a number lacks a digit");
    while (is_digit(*++scan->at))
        continue;
    return true;
}

static inline ALWAYS_INLINE bool take_word(Scan *scan, const char *word)
{
    if (memcmp(scan->at, word, strlen(word)) != 0)
        return false;
    scan->at += strlen(word);
    return true;
}

static inline ALWAYS_INLINE bool scan_number(Scan *scan)
{
    scan->at += *scan->at == '-';
    if (G_UNLIKELY(*scan->at == '0' && is_digit(scan->at[1])))
        return fail(scan, "a number begins with a zero, as only a string may");
    if (!scan_digits(scan) || (take_word(scan, ".") && !scan_digits(scan)))
        return false;
    if ((*scan->at | ' ') != 'e')
        return true;
    scan->at += 1 + (scan->at[1] == '+' || scan->at[1] == '-');
    return scan_digits(scan);
}

static inline ALWAYS_INLINE bool scan_value(Scan *scan, TokenType *type)
{
    char first = *scan->at;
    if (first == '"')
        return scan_string(scan, type);
    *type = TOKEN_NUMBER;
    if (is_digit(first) || (first == '-' && scan->at[1] != 'I'))
        return scan_number(scan);
    if (first == '{' || first == '[') {
        *type = first == '{' ? TOKEN_OBJECT : TOKEN_ARRAY;
        scan->at++;
    } else if (take_word(scan, "null")) {
        *type = TOKEN_NULL;
    } else if (take_word(scan, "true") || take_word(scan, "false")) {
        *type = TOKEN_BOOLEAN;
    } else if (!take_word(scan, "NaN") && !take_word(scan, "Infinity") &&
               !take_word(scan, "-Infinity")) {
        return fail(scan, "a value should be here");
    }
    return true;
}

static inline ALWAYS_INLINE bool scan_key(Scan *scan, Text *key)
{
    const char *start = scan->at + 1;
    TokenType type = TOKEN_STRING;
    if (*scan->at != '"')
        return fail(scan, "a key in double quotes should be here");
    if (!scan_string(scan, &type))
        return false;
    *key = (Text){start, (size_t)(scan->at - 1 - start)};
    skip_blanks(scan);
    if (!take_word(scan, ":"))
        return fail(scan, "a colon should follow the key");
    skip_blanks(scan);
    return true;
}

/* A comma, a key and a value are scanned together or not at all, so nothing lies between calls. */
static inline ALWAYS_INLINE bool scan_token(Scan *scan, char closer, bool has_items, Token *token)
{
    skip_blanks(scan);
    token->key.data = NULL;
    if (closer && *scan->at == closer) {
        *token = (Token){.text = {scan->at++, 1}, .line = scan->line, .type = TOKEN_CLOSE};
        return true;
    }
    if (closer && has_items) {
        if (!take_word(scan, ","))
            return fail(scan, closer == '}' ? "a comma or a } should be here"
                                            : "a comma or a ] should be here");
        skip_blanks(scan);
    }
    if (closer == '}' && !scan_key(scan, &token->key))
        return false;
    token->text.data = scan->at;
    token->line = scan->line;
    bool scanned = scan_value(scan, &token->type);
    token->text.length = (size_t)(scan->at - token->text.data);
    return scanned;
}

static ScanStep report(JsonScanner *scanner, Scan scan)
{
    if (!scanner->final && scanner->end - scan.at < LOOK_AHEAD_BYTES)
        return SCAN_STARVED;
    scanner->problem = scan.at == scanner->end
                           ? "the file ends within a value, so it was probably cut short"
                           : scan.problem;
    scanner->problem_at = scan.at;
    scanner->problem_line = scan.line;
    return SCAN_BROKEN;
}

ScanStep json_scan(JsonScanner *scanner, Token *tokens, size_t *count)
{
    Scan scan = {scanner->at, scanner->line};
    const Token *last = tokens + *count;
    Token *token = tokens;
    ScanStep step = SCAN_DONE;
    do {
        char closer = (char)(scanner->depth ? scanner->closers[scanner->depth - 1] : 0);
        if (G_UNLIKELY(!scan_token(&scan, closer, scanner->has_items, token) ||
                       (scan.at == scanner->end && !scanner->final))) {
            step = report(scanner, scan);
            break;
        }
        if (token->type == TOKEN_CLOSE) {
            scanner->depth--;
        } else if (token->type < TOKEN_CLOSE && scanner->depth < JSON_MAX_DEPTH) {
            scanner->closers[scanner->depth++] = token->type == TOKEN_OBJECT ? '}' : ']';
        } else if (token->type < TOKEN_CLOSE) {
            step = SCAN_TOO_DEEP;
            break;
        }
        scanner->has_items = token->type >= TOKEN_CLOSE;
        scanner->at = scan.at;
        scanner->line = scan.line;
    } while (++token < last && scanner->depth > 0);
    *count = (size_t)(token - tokens);
    return step;
}

/* The character of the \u escape at `*at`, or of the pair there; or 0. */
static gunichar take_character(const char **at)
{
    int unit = code_unit_from_hex(*at + 2);
    *at += strlen("\\u0000");
    if (unit < 0xd800 || unit > 0xdfff)
        return (gunichar)unit;
    int low = unit < 0xdc00 && memcmp(*at, "\\u", 2) == 0 ? code_unit_from_hex(*at + 2) : 0;
    if (low < 0xdc00 || low > 0xdfff)
        return 0;
    *at += strlen("\\u0000");
    return (gunichar)(0x10000 + ((unit - 0xd800) << 10) + (low - 0xdc00));
}

const char *json_unescape(Text string, Buffer *out)
{
    char *to = buffer_reserve(out, string.length);
    for (const char *at = string.data, *end = at + string.length; at < end;) {
        if (*at != '\\') {
            *to++ = *at++;
        } else if (at[1] != 'u') {
            *to++ = ESCAPED_BYTES[strchr(ESCAPE_LETTERS, at[1]) - ESCAPE_LETTERS];
            at += 2;
        } else if (code_unit_from_hex(at + 2) == 0) {
            return "the string holds \\u0000, which PostgreSQL cannot store";
        } else {
            gunichar character = take_character(&at);
            if (!character)
                return "the string holds half of a surrogate pair, which is no character";
            to += g_unichar_to_utf8(character, to);
        }
    }
    out->length = (size_t)(to - out->data);
    return NULL;
}

void json_quote(Text text, Buffer *out)
{
    buffer_append(out, "\"", 1);
    for (size_t i = 0; i < text.length; i++) {
        char byte = text.data[i];
        if (G_LIKELY((unsigned char)byte >= ' ' && byte != '"' && byte != '\\')) {
            buffer_append(out, &byte, 1);
            continue;
        }
        char *to = buffer_reserve(out, sizeof "\\u0000");
        const char *escaped = byte ? strchr(ESCAPED_BYTES, byte) : NULL;
        out->length +=
            (size_t)(escaped ? sprintf(to, "\\%c", ESCAPE_LETTERS[escaped - ESCAPED_BYTES])
                             : sprintf(to, "\\u%04x", byte));
    }
    buffer_append(out, "\"", 1);
}
