/* The Gregorian calendar and the clock: every date and time is checked here, however parsed. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#define USEC_PER_SECOND INT64_C(1000000)
#define SECONDS_PER_DAY INT64_C(86400)
#define USEC_PER_DAY (SECONDS_PER_DAY * USEC_PER_SECOND)

/* 1970, in seconds from 2000. */
#define UNIX_EPOCH INT64_C(-946684800)

/* A whole number of 400-year cycles before the year 0, and before any date of PostgreSQL's. */
#define CALENDAR_FIRST_YEAR (-4800)
#define CALENDAR_DAYS_UNTIL_2000 2483589 /* from that year's 1 March */

/* Days from 2000-01-01, or false if there is no such day. The year before 1 is 0. */
static inline bool calendar_days(int year, int month, int day, int64_t *days)
{
    static const uint8_t lengths[] = {31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31};
    static const uint16_t since_march[] = {306, 337, 0, 31, 61, 92, 122, 153, 184, 214, 245, 275};
    if (year <= CALENDAR_FIRST_YEAR || month < 1 || month > 12 || day < 1)
        return false;
    if (day > lengths[month - 1] &&
        !(month == 2 && day == 29 && year % 4 == 0 && (year % 100 != 0 || year % 400 == 0)))
        return false;
    /* Counted in years that start in March, so that a leap day is a year's last. */
    uint32_t years = (uint32_t)(year - CALENDAR_FIRST_YEAR - (month < 3));
    uint32_t leap_days = years / 4 - years / 100 + years / 400;
    *days = (int64_t)years * 365 + leap_days + since_march[month - 1] + day - 1 -
            CALENDAR_DAYS_UNTIL_2000;
    return true;
}

typedef struct {
    int year;
    int month;
    int day;
} CalendarDate;

/* The reverse of calendar_days. */
static inline CalendarDate calendar_date(int64_t days)
{
    /* Each unit is counted in quarter days, so that its leap day falls at its end. */
    uint64_t quarters = 4 * (uint64_t)(days + CALENDAR_DAYS_UNTIL_2000) + 3;
    uint64_t centuries = quarters / 146097;
    quarters = quarters % 146097 | 3;
    int since_march = (int)(quarters % 1461 / 4);
    int months = (5 * since_march + 2) / 153;
    int years = (int)(100 * centuries + quarters / 1461) + (months >= 10);
    return (CalendarDate){years + CALENDAR_FIRST_YEAR, (months + 2) % 12 + 1,
                          since_march - (153 * months + 2) / 5 + 1};
}

/* From 0 for Sunday. */
static inline int calendar_weekday(int64_t days)
{
    return (int)((days % 7 + 13) % 7);
}

/* Microseconds from midnight. As in PostgreSQL, there is a second 60 and a time 24:00:00. */
static inline bool calendar_time(int hour, int minute, int second, int64_t fraction_usec,
                                 int64_t *usec)
{
    *usec = ((hour * 60 + minute) * 60 + second) * USEC_PER_SECOND + fraction_usec;
    return minute < 60 && second <= 60 && *usec <= USEC_PER_DAY;
}

/* Division that rounds down, also before 2000. */
static inline int64_t calendar_floor(int64_t time, int64_t unit)
{
    return time / unit - (time % unit < 0);
}
