/* Text > a date and a time of day that exist. */
#pragma once

#include "value/encoder.h"
#include "value/time_of_day.h"

typedef struct {
    int64_t days; /* from 2000-01-01 */
    int64_t usec; /* from midnight */
    bool has_offset;
    bool offset_alone; /* it follows the date, with no time between */
    int32_t offset;    /* seconds east */
} DateTime;

/* Reads every spelling of a date with or without a time, and weighs it as evidence of the date
 * order. The text has no blanks around it. */
EncodeResult datetime_read(Encoder *encoder, Text text, DateTime *datetime);

/* Fills in the time and the offset. */
EncodeResult datetime_set_time(Encoder *encoder, const TimeOfDay *time, DateTime *datetime);

/* Refuses a date that does not fall on the weekday, from 0 for Sunday, unless that is -1. */
EncodeResult datetime_check_weekday(Encoder *encoder, const DateTime *datetime, int weekday);

EncodeResult datetime_refuse_day(Encoder *encoder);

/* For a date whose year has two digits: ambiguous if it came out far in the future. */
EncodeResult datetime_check_century(Encoder *encoder, int64_t days);
