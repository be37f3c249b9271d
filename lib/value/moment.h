/* Text > a date and a time of day that exist. */
#pragma once

#include "value/clock.h"
#include "value/family.h"

typedef struct {
    int64_t days; /* from 2000-01-01 */
    int64_t usec; /* from midnight */
    bool has_offset;
    int32_t offset; /* seconds east */
} Moment;

/* Reads every spelling of a date with or without a time, and weighs it as evidence of the date
 * order. The text has no blanks around it. */
Verdict moment_read(Encoder *encoder, Text text, Moment *moment);

/* Fills in the time and the offset. */
Verdict moment_set_clock(Encoder *encoder, const Clock *clock, Moment *moment);

/* Refuses a date that does not fall on the weekday, from 0 for Sunday, unless that is -1. */
Verdict moment_check_weekday(Encoder *encoder, const Moment *moment, int weekday);

Verdict moment_refuse_day(Encoder *encoder);
