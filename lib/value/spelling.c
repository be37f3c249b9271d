#include "value/spelling.h"

#define MAX_YEAR_DIGITS 7

static const char *const months[] = {"january",  "february", "march",  "april",     "may",
                                     "june",     "july",     "august", "september", "october",
                                     "november", "december", NULL};
static const char *const weekdays[] = {"sunday",   "monday", "tuesday",  "wednesday",
                                       "thursday", "friday", "saturday", NULL};

/* Takes one of the names, or three or more of its first letters. Returns its index, or -1. */
static int take_name(Cursor *cursor, const char *const *names)
{
    Text word = cursor_peek_word(cursor);
    for (int i = 0; word.length >= 3 && names[i]; i++)
        if ((word.data[0] | 0x20) == names[i][0] && word_begins(word, names[i])) {
            cursor->at += word.length;
            return i;
        }
    return -1;
}

/* Takes what stands between two parts. Returns its mark, a space for blanks alone, or NUL. */
static char take_separator(Cursor *cursor)
{
    bool blank = cursor_skip_blanks(cursor);
    char mark = cursor_peek(cursor, 0);
    if (mark != '-' && mark != '/' && mark != '.' && mark != ',')
        return blank ? ' ' : '\0';
    cursor->at++;
    if (mark == '.')
        cursor_take(cursor, ',');
    cursor_skip_blanks(cursor);
    return mark;
}

static void skip_ordinal(Cursor *cursor)
{
    if (cursor_peek_word(cursor).length == 2)
        (void)(cursor_take_word(cursor, "th") || cursor_take_word(cursor, "st") ||
               cursor_take_word(cursor, "nd") || cursor_take_word(cursor, "rd"));
}

static bool take_part(Cursor *cursor, DatePart *part)
{
    part->digits = cursor_count_digits(cursor);
    if (part->digits > MAX_YEAR_DIGITS)
        return false;
    if (part->digits > 0) {
        part->value = cursor_take_number(cursor, part->digits);
        skip_ordinal(cursor);
        return true;
    }
    if (cursor_take_word(cursor, "of"))
        cursor_skip_blanks(cursor);
    part->value = take_name(cursor, months) + 1;
    return part->value > 0;
}

static bool has_month_name(const Spelling *spelling)
{
    return spelling->parts[0].digits == 0 || spelling->parts[1].digits == 0;
}

/* 20240131, or 31012024: no month is 19 or 20. */
static void take_compact_date(Cursor *cursor, DatePart parts[static 3])
{
    int century = digits_pair(cursor->at + 4);
    size_t year = century == 19 || century == 20 ? 2 : 0;
    for (size_t i = 0; i < 3; i++) {
        parts[i].digits = i == year ? 4 : 2;
        parts[i].value = cursor_take_number(cursor, parts[i].digits);
    }
}

/* Takes a time that follows a date, if one does. */
static bool take_time(Cursor *cursor, Spelling *spelling)
{
    unsigned spellings = CLOCK_SHORT_DOTTED | (spelling->parts[0].digits >= 4 ? CLOCK_COMPACT : 0);
    Cursor ahead = *cursor;
    bool joined = cursor_take(&ahead, 'T') || cursor_take(&ahead, 't') ||
                  cursor_take(&ahead, '_') ||
                  (has_month_name(spelling) && cursor_take(&ahead, ':')) ||
                  /* Db2's 2024-01-31-10.30.00, but not XML's date and offset, 2024-01-31-05:00. */
                  (cursor_peek(&ahead, 3) == '.' && cursor_take(&ahead, '-'));
    if (!joined) {
        cursor_take(&ahead, ',');
        joined = cursor_skip_blanks(&ahead);
        if (cursor_take_word(&ahead, "at"))
            cursor_skip_blanks(&ahead);
    }
    if (!joined || !g_ascii_isdigit(cursor_peek(&ahead, 0)))
        return true;
    *cursor = ahead;
    return clock_take(cursor, spellings, &spelling->clock);
}

static bool take_compact(Cursor *cursor, size_t count, Spelling *spelling)
{
    take_compact_date(cursor, spelling->parts);
    if (count == 8)
        return take_time(cursor, spelling);
    return spelling->parts[0].digits == 4 && clock_take(cursor, CLOCK_COMPACT, &spelling->clock);
}

/* The end of "Wed Jan 31 10:30:00 2024". */
static bool take_time_then_year(Cursor *cursor, Spelling *spelling)
{
    return has_month_name(spelling) && clock_take(cursor, 0, &spelling->clock) &&
           cursor_skip_blanks(cursor) && take_part(cursor, &spelling->parts[2]) &&
           spelling->parts[2].digits == 4;
}

static bool take_separated(Cursor *cursor, Spelling *spelling)
{
    DatePart *parts = spelling->parts;
    if (!take_part(cursor, &parts[0]))
        return false;
    char first = take_separator(cursor);
    if (!take_part(cursor, &parts[1]))
        return false;
    char second = take_separator(cursor);
    size_t count = cursor_count_digits(cursor);
    if (count <= 2 && cursor_peek(cursor, count) == ':' && g_ascii_isspace(cursor->at[-1]))
        return take_time_then_year(cursor, spelling);
    if (count == 0 || !take_part(cursor, &parts[2]))
        return false;
    if (!has_month_name(spelling) && (first != second || first == ',' || first == '\0'))
        return false;
    if (first == '.')
        cursor_take(cursor, '.');
    return take_time(cursor, spelling);
}

/* What JavaScript, Java and Go add to an offset: "(Central European Time)", "[Europe/Paris]" or
 * "CET". The offset has said it all. */
static bool is_zone_label(Cursor rest)
{
    if (!g_ascii_isdigit(rest.at[-1]) && rest.at[-1] != 'Z')
        return false;
    cursor_skip_blanks(&rest);
    Text word = cursor_peek_word(&rest);
    size_t letters = word.length;
    if (letters == cursor_left(&rest))
        return (letters == 3 || letters == 4) && (rest.end[-1] == 'T' || word_is(word, "utc"));
    return (*rest.at == '(' && rest.end[-1] == ')') || (*rest.at == '[' && rest.end[-1] == ']');
}

bool spelling_read(Text text, Spelling *spelling)
{
    Cursor cursor = cursor_of(text);
    *spelling = (Spelling){.weekday = take_name(&cursor, weekdays)};
    if (spelling->weekday >= 0)
        take_separator(&cursor);
    size_t count = cursor_count_digits(&cursor);
    if (!(count >= 8 ? take_compact(&cursor, count, spelling) : take_separated(&cursor, spelling)))
        return false;
    if (spelling->clock.has_offset && is_zone_label(cursor))
        return true;
    if (cursor_skip_blanks(&cursor)) {
        spelling->before_christ = cursor_take_word(&cursor, "bc");
        if (!spelling->before_christ)
            cursor_take_word(&cursor, "ad");
    }
    return cursor_done(&cursor);
}
