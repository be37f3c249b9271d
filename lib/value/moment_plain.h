/* The fast paths: dates and times whose digits are in fixed places. They refuse nothing; what they
 * cannot read goes to moment_read. */
#pragma once

#include "value/moment.h"

#define PLAIN_DATE_LENGTH 10
#define PLAIN_TIME_LENGTH 8

static inline bool is_plain_separator(char byte)
{
    return byte >= '-' && byte <= '/';
}

/* 31/01/2024 or 01/31/2024, once the file's order is known. */
static inline bool read_plain_year_last(Conventions *conventions, const char *at, int64_t *days)
{
    bool day_first = conventions->date_order == ORDER_DMY;
    int pairs[3];
    int year = digits_pair(at + 8);
    if ((!day_first && conventions->date_order != ORDER_MDY) || !is_plain_separator(at[2]) ||
        !digits_three_pairs(at, at[2], pairs) || year < 0 || pairs[2] == 0)
        return false;
    int day = day_first ? pairs[0] : pairs[1];
    int month = day_first ? pairs[1] : pairs[0];
    if (!calendar_days(pairs[2] * 100 + year, month, day, days))
        return false;
    conventions->orders.relied |= (day <= 12) & (day != month);
    return true;
}

static inline bool read_plain_date(Conventions *conventions, const char *at, int64_t *days)
{
    if (!is_plain_separator(at[4]))
        return read_plain_year_last(conventions, at, days);
    int pairs[3];
    int century = digits_pair(at);
    return century > 0 && digits_three_pairs(at + 2, at[4], pairs) &&
           calendar_days(century * 100 + pairs[0], pairs[1], pairs[2], days);
}

/* 10:30, or 10:30:00 with any fraction and offset. */
G_ALWAYS_INLINE static inline bool moment_read_plain_time(Text text, Moment *moment)
{
    int pairs[3];
    if (text.length == strlen("10:30") && text.data[2] == ':') {
        int hour = digits_pair(text.data);
        int minute = digits_pair(text.data + 3);
        return hour >= 0 && minute >= 0 && calendar_time(hour, minute, 0, 0, &moment->usec);
    }
    if (text.length < PLAIN_TIME_LENGTH || !digits_three_pairs(text.data, ':', pairs))
        return false;
    int64_t fraction_usec = 0;
    moment->has_offset = text.length == PLAIN_TIME_LENGTH + 1 && text.data[8] == 'Z';
    if (text.length > PLAIN_TIME_LENGTH && !moment->has_offset) {
        Cursor rest = {text.data + PLAIN_TIME_LENGTH, text.data + text.length};
        Clock clock = {0};
        if (cursor_take(&rest, '.') && !clock_take_fraction(&rest, &clock))
            return false;
        moment->has_offset =
            !cursor_done(&rest) && (cursor_take(&rest, 'Z') || clock_take_offset(&rest, &clock));
        if (!cursor_done(&rest))
            return false;
        fraction_usec = clock.fraction_usec;
        moment->offset = clock.offset;
    }
    return calendar_time(pairs[0], pairs[1], pairs[2], fraction_usec, &moment->usec);
}

/* A plain date, alone or with a plain time. `moment` starts zeroed. */
G_ALWAYS_INLINE static inline bool moment_read_plain(Conventions *conventions, Text text,
                                                     Moment *moment)
{
    if (text.length < PLAIN_DATE_LENGTH)
        return false;
    if (text.length > PLAIN_DATE_LENGTH) {
        char joint = text.data[PLAIN_DATE_LENGTH];
        Text time = {text.data + PLAIN_DATE_LENGTH + 1, text.length - PLAIN_DATE_LENGTH - 1};
        if ((joint != ' ' && joint != 'T') || !moment_read_plain_time(time, moment))
            return false;
    }
    return read_plain_date(conventions, text.data, &moment->days);
}
