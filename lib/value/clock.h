/* Text > a time of day and an offset from UTC. */
#pragma once

#include "value/calendar.h"
#include "value/cursor.h"

typedef enum {
    MERIDIEM_NONE,
    MERIDIEM_AM,
    MERIDIEM_PM,
} Meridiem;

/* As written, and not yet judged. */
typedef struct {
    int hour;
    int minute;
    int second;
    int64_t fraction_usec;
    Meridiem meridiem;
    bool has_offset;
    int32_t offset; /* seconds east */
} Clock;

/* Spellings that are a time only where nothing else could be meant. */
typedef enum {
    CLOCK_COMPACT = 1,      /* 1030 and 103000 */
    CLOCK_SHORT_DOTTED = 2, /* 10.30 */
} ClockSpellings;

/* Takes "10:30", "10:30:00,25 PM", "10.30.00Z", "10 am +01:00" and the like. After a failure the
 * cursor is of no use. */
bool clock_take(Cursor *cursor, unsigned spellings, Clock *clock);

/* The parts of that. None moves the cursor if it fails. */
bool clock_take_fraction(Cursor *cursor, Clock *clock);
bool clock_take_meridiem(Cursor *cursor, Clock *clock);
bool clock_take_offset(Cursor *cursor, Clock *clock);

/* Microseconds from midnight, or false if there is no such time. */
bool clock_time(const Clock *clock, int64_t *usec);
