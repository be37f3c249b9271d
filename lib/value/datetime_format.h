/* A column's `format`: strptime's directives, with %f for a fraction of a second. */
#pragma once

#include "value/datetime.h"

/* Fails with FAULT_SETUP for a format that could only give wrong values or none. */
MUST_CHECK bool datetime_format_check(const char *format, bool time_only, GError **error);

/* Reads the whole text by a format that passed that check. What it lacks is taken from the start
 * of 1900. */
EncodeResult datetime_format_read(Encoder *encoder, const char *format, Text text,
                                  DateTime *datetime);
