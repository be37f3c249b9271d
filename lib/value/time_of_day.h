/* Text > a time of day and an offset from UTC. */
#pragma once

#include "value/calendar.h"
#include "value/cursor.h"

typedef enum {
    MERIDIEM_NONE,
    MERIDIEM_AM,
    MERIDIEM_PM,
} Meridiem;

/* As written, and not yet checked. */
typedef struct {
    int hour;
    int minute;
    int second;
    int64_t fraction_usec;
    Meridiem meridiem;
    bool has_offset;
    int32_t offset;          /* seconds east */
    const char *shared_name; /* in its place: CST or IST, which several zones use */
} TimeOfDay;

/* Spellings that are a time only where nothing else could be meant. */
typedef enum {
    TIME_COMPACT = 1,      /* 1030 and 103000 */
    TIME_SHORT_DOTTED = 2, /* 10.30 */
} TimeSpellings;

/* Takes "10:30", "10:30:00,25 PM", "10.30.00Z", "10 am +01:00" and the like. After a failure the
 * cursor is of no use. */
bool time_take(Cursor *cursor, unsigned spellings, TimeOfDay *time);

/* The parts of that. None moves the cursor if it fails. */
bool time_take_fraction(Cursor *cursor, TimeOfDay *time);
bool time_take_meridiem(Cursor *cursor, TimeOfDay *time);
bool time_take_offset(Cursor *cursor, TimeOfDay *time);

/* Microseconds from midnight, or false if there is no such time. */
bool time_to_usec(const TimeOfDay *time, int64_t *usec);
