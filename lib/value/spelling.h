/* Text > the parts of a date and time as they were written, before any is given a meaning. */
#pragma once

#include "value/clock.h"

typedef struct {
    int value;
    size_t digits; /* 0 for a month's name */
} DatePart;

typedef struct {
    DatePart parts[3];
    int weekday; /* from 0 for Sunday, or -1 if none is named */
    bool before_christ;
    Clock clock; /* midnight if none is written */
} Spelling;

/* Whether the whole of the text, which has no blanks around it, is a date with or without a time.
 */
bool spelling_read(Text text, Spelling *spelling);
