/* Steps through a value's text. Each `take` moves on only if it finds what it is asked for. */
#pragma once

#include "base/text.h"
#include "value/digits.h"

typedef struct {
    const char *at;
    const char *end;
} Cursor;

static inline Cursor cursor_of(Text text)
{
    return (Cursor){text.data, text.data + text.length};
}

static inline size_t cursor_left(const Cursor *cursor)
{
    return (size_t)(cursor->end - cursor->at);
}

static inline bool cursor_done(const Cursor *cursor)
{
    return cursor->at == cursor->end;
}

/* The byte so far ahead, or NUL past the end. */
static inline char cursor_peek(const Cursor *cursor, size_t ahead)
{
    return (char)(ahead < cursor_left(cursor) ? cursor->at[ahead] : '\0');
}

static inline bool cursor_take(Cursor *cursor, char byte)
{
    bool found = cursor->at < cursor->end && *cursor->at == byte;
    cursor->at += found;
    return found;
}

static inline size_t cursor_count_digits(const Cursor *cursor)
{
    return digits_count(cursor->at, cursor_left(cursor));
}

/* Takes `count` bytes, at most nine, that are known to be digits. */
static inline int cursor_take_number(Cursor *cursor, size_t count)
{
    cursor->at += count;
    return (int)digits_value(cursor->at - count, count);
}

bool cursor_take_string(Cursor *cursor, const char *string);

/* A hyphen, a minus sign or an en dash. */
bool cursor_take_minus(Cursor *cursor);

/* Takes one blank: ASCII white space, or a no-break or thin space. */
bool cursor_take_blank(Cursor *cursor);

/* Whether there were any. */
static inline bool cursor_skip_blanks(Cursor *cursor)
{
    const char *start = cursor->at;
    while ((signed char)cursor_peek(cursor, 0) <= ' ' && cursor_take_blank(cursor))
        continue;
    return cursor->at != start;
}

/* The ASCII letters that come next. */
static inline Text cursor_peek_word(const Cursor *cursor)
{
    size_t length = 0;
    while (g_ascii_isalpha(cursor_peek(cursor, length)))
        length++;
    return (Text){cursor->at, length};
}

/* Whether `word` is how `lower` starts, in any letter case. */
bool word_begins(Text word, const char *lower);
bool word_is(Text word, const char *lower);

/* Takes a whole word, in any letter case. */
bool cursor_take_word(Cursor *cursor, const char *lower);

/* The text less the blanks around it. */
Text blanks_trim(Text text);

/* The same, and less what keeps a spreadsheet from changing it: '-5.25 or ="007". */
Text guard_trim(Text text);
