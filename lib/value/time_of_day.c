#include "value/time_of_day.h"

#include <math.h>

#define USEC_DIGITS 6
#define EXACT_DIGITS 15 /* so many are exact in a double */
#define MAX_OFFSET_HOURS 15

/* With PostgreSQL's meanings. CST and IST are left out: each is in wide use for several zones. */
static const struct {
    const char *name;
    int hours;
} abbreviations[] = {
    {"est", -5}, {"edt", -4}, {"cdt", -5}, {"mst", -7},  {"mdt", -6},  {"pst", -8},
    {"pdt", -7}, {"wet", 0},  {"bst", 1},  {"cet", 1},   {"cest", 2},  {"eet", 2},
    {"eest", 3}, {"jst", 9},  {"kst", 9},  {"aest", 10}, {"aedt", 11},
};

bool time_take_fraction(Cursor *cursor, TimeOfDay *time)
{
    size_t written = cursor_count_digits(cursor);
    size_t count = MIN(written, EXACT_DIGITS);
    uint64_t digits = digits_value(cursor->at, count);
    cursor->at += written;
    /* PostgreSQL rounds by way of a double, which decides where a half goes. */
    if (count > USEC_DIGITS)
        time->fraction_usec = llrint((double)digits / (double)digits_power_of_ten[count] * 1e6);
    else
        time->fraction_usec = (int64_t)(digits * digits_power_of_ten[USEC_DIGITS - count]);
    return count > 0;
}

bool time_take_meridiem(Cursor *cursor, TimeOfDay *time)
{
    Cursor ahead = *cursor;
    cursor_skip_blanks(&ahead);
    int half = cursor_peek(&ahead, 0) | 0x20;
    if (half != 'a' && half != 'p')
        return false;
    ahead.at++;
    bool dotted = cursor_take(&ahead, '.');
    if (dotted)
        cursor_skip_blanks(&ahead);
    if (!cursor_take_word(&ahead, "m"))
        return false;
    if (dotted)
        cursor_take(&ahead, '.');
    time->meridiem = half == 'a' ? MERIDIEM_AM : MERIDIEM_PM;
    *cursor = ahead;
    return true;
}

/* Takes a separator and the one or two digits after it. */
static bool take_part(Cursor *cursor, char separator, int *value)
{
    Cursor ahead = *cursor;
    size_t count = cursor_take(&ahead, separator) ? cursor_count_digits(&ahead) : 0;
    if (count == 0 || count > 2)
        return false;
    *value = cursor_take_number(&ahead, count);
    *cursor = ahead;
    return true;
}

static bool take_signed_offset(Cursor *cursor, int32_t *offset)
{
    Cursor ahead = *cursor;
    bool east = cursor_take(&ahead, '+');
    size_t count = east || cursor_take_minus(&ahead) ? cursor_count_digits(&ahead) : 0;
    if (count == 0 || count > 4)
        return false;
    int hours = cursor_take_number(&ahead, count > 2 ? count - 2 : count);
    int minutes = count > 2 ? cursor_take_number(&ahead, 2) : 0;
    int seconds = 0;
    if (count <= 2 && take_part(&ahead, ':', &minutes))
        take_part(&ahead, ':', &seconds);
    if (hours > MAX_OFFSET_HOURS || minutes > 59 || seconds > 59)
        return false;
    *offset = ((hours * 60 + minutes) * 60 + seconds) * (east ? 1 : -1);
    *cursor = ahead;
    return true;
}

static bool take_named_offset(Cursor *cursor, TimeOfDay *time)
{
    int32_t *offset = &time->offset;
    *offset = 0;
    time->shared_name = cursor_take_word(cursor, "cst")   ? "CST"
                        : cursor_take_word(cursor, "ist") ? "IST"
                                                          : NULL;
    if (time->shared_name || cursor_take_word(cursor, "z"))
        return true;
    if (cursor_take_word(cursor, "utc") || cursor_take_word(cursor, "gmt")) {
        take_signed_offset(cursor, offset);
        return true;
    }
    for (size_t i = 0; i < G_N_ELEMENTS(abbreviations); i++)
        if (cursor_take_word(cursor, abbreviations[i].name)) {
            *offset = abbreviations[i].hours * 3600;
            return true;
        }
    return false;
}

bool time_take_offset(Cursor *cursor, TimeOfDay *time)
{
    Cursor ahead = *cursor;
    cursor_skip_blanks(&ahead);
    if (cursor_done(&ahead) ||
        !(take_signed_offset(&ahead, &time->offset) || take_named_offset(&ahead, time)))
        return false;
    time->has_offset = true;
    *cursor = ahead;
    return true;
}

static bool take_marked_fraction(Cursor *cursor, TimeOfDay *time)
{
    if (!g_ascii_isdigit(cursor_peek(cursor, 1)))
        return true;
    /* SQL Server puts a colon before milliseconds, and always writes three digits of them. */
    if (cursor_take(cursor, ':'))
        return cursor_count_digits(cursor) == 3 && time_take_fraction(cursor, time);
    if (cursor_take(cursor, '.') || cursor_take(cursor, ','))
        return time_take_fraction(cursor, time);
    return true;
}

static bool take_compact(Cursor *cursor, size_t count, TimeOfDay *time)
{
    time->hour = cursor_take_number(cursor, 2);
    time->minute = cursor_take_number(cursor, 2);
    if (count == 4)
        return true;
    time->second = cursor_take_number(cursor, 2);
    return take_marked_fraction(cursor, time);
}

static bool take_parts(Cursor *cursor, unsigned spellings, TimeOfDay *time)
{
    size_t count = cursor_count_digits(cursor);
    if ((count == 4 || count == 6) && (spellings & TIME_COMPACT))
        return take_compact(cursor, count, time);
    if (count == 0 || count > 2)
        return false;
    time->hour = cursor_take_number(cursor, count);
    char separator = cursor_peek(cursor, 0) == '.' ? '.' : ':';
    const char *after_hour = cursor->at;
    if (!take_part(cursor, separator, &time->minute))
        return time_take_meridiem(cursor, time);
    if (take_part(cursor, separator, &time->second))
        return take_marked_fraction(cursor, time);
    return separator == ':' || (cursor->at - after_hour == 3 && ((spellings & TIME_SHORT_DOTTED) ||
                                                                 time_take_meridiem(cursor, time)));
}

bool time_take(Cursor *cursor, unsigned spellings, TimeOfDay *time)
{
    if (!take_parts(cursor, spellings, time))
        return false;
    if (time->meridiem == MERIDIEM_NONE)
        time_take_meridiem(cursor, time);
    time_take_offset(cursor, time);
    return true;
}

bool time_to_usec(const TimeOfDay *time, int64_t *usec)
{
    int hour = time->hour;
    if (time->meridiem != MERIDIEM_NONE) {
        if (hour > 12)
            return false;
        hour = hour % 12 + (time->meridiem == MERIDIEM_PM ? 12 : 0);
    }
    return calendar_time(hour, time->minute, time->second, time->fraction_usec, usec);
}
