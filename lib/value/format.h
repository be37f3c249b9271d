/* A column's `format`: strptime's directives, with %f for a fraction of a second. */
#pragma once

#include "value/moment.h"

/* Fails with FAULT_SETUP unless the format can yield a value of this kind. */
MUST_CHECK bool format_check(const char *format, Temporal kind, GError **error);

/* Reads the whole text by a format that passed that check. What it lacks is taken from the start
 * of 1900. */
Verdict format_read(Encoder *encoder, const char *format, Text text, Moment *moment);

/* Steps over "%" and the flags that matter only for writing, and returns the letter. */
static inline char format_take_directive(const char **format)
{
    *format += 1 + strspn(*format + 1, "-_0^");
    return (char)(**format ? *(*format)++ : '\0');
}
