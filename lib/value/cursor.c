#include "value/cursor.h"

static const char *const wide_blanks[] = {"\u00a0", "\u202f", "\u2009", "\u2007"};

static bool is_ascii_blank(char byte)
{
    return byte == ' ' || (byte >= '\t' && byte <= '\r');
}

bool cursor_take_string(Cursor *cursor, const char *string)
{
    size_t length = 0;
    for (; string[length]; length++)
        if (cursor_peek(cursor, length) != string[length])
            return false;
    cursor->at += length;
    return true;
}

bool cursor_take_minus(Cursor *cursor)
{
    return cursor_take(cursor, '-') || cursor_take_string(cursor, "\u2212") ||
           cursor_take_string(cursor, "\u2013");
}

bool cursor_take_blank(Cursor *cursor)
{
    char next = cursor_peek(cursor, 0);
    if (!(next & 0x80))
        return is_ascii_blank(next) && cursor_take(cursor, next);
    for (size_t i = 0; i < G_N_ELEMENTS(wide_blanks); i++)
        if (cursor_take_string(cursor, wide_blanks[i]))
            return true;
    return false;
}

bool word_begins(Text word, const char *lower)
{
    for (size_t i = 0; i < word.length; i++)
        if (!g_ascii_isalpha(word.data[i]) || (word.data[i] | 0x20) != lower[i])
            return false;
    return true;
}

bool word_is(Text word, const char *lower)
{
    return word_begins(word, lower) && lower[word.length] == '\0';
}

bool cursor_take_word(Cursor *cursor, const char *lower)
{
    Text word = cursor_peek_word(cursor);
    if (!word_is(word, lower))
        return false;
    cursor->at += word.length;
    return true;
}

static bool drop_last_blank(Cursor *cursor)
{
    Cursor last = {cursor->end - 1, cursor->end};
    while (last.at > cursor->at && (*last.at & 0xc0) == 0x80)
        last.at--;
    const char *start = last.at;
    if (!cursor_take_blank(&last) || !cursor_done(&last))
        return false;
    cursor->end = start;
    return true;
}

Text blanks_trim(Text text)
{
    Cursor cursor = cursor_of(text);
    cursor_skip_blanks(&cursor);
    while (!cursor_done(&cursor) && (signed char)cursor.end[-1] <= ' ' && drop_last_blank(&cursor))
        continue;
    return (Text){cursor.at, cursor_left(&cursor)};
}

Text guard_trim(Text text)
{
    Cursor cursor = cursor_of(blanks_trim(text));
    if (cursor_left(&cursor) > 3 && cursor.end[-1] == '"' && cursor_take_string(&cursor, "=\""))
        cursor.end--;
    else
        cursor_take(&cursor, '\'');
    return (Text){cursor.at, cursor_left(&cursor)};
}
