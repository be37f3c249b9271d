/* What a cell's number format says of its number, which is all that tells a date from a price. */
#pragma once

#include <stdint.h>

typedef enum {
    SHOWN_AS_NUMBER,
    SHOWN_AS_DATE,
    SHOWN_AS_TIME,
    SHOWN_AS_DATE_TIME,
    SHOWN_AS_DURATION,
} ShownAs;

typedef struct {
    ShownAs shown_as;
    uint8_t min_digits; /* of a whole number that is padded with zeros, as a postcode is */
} NumberFormat;

/* For a code such as `dd/mm/yyyy` or `0.0" days"`. */
NumberFormat number_format_from_code(const char *code);

/* For one that a workbook names only by its id. */
NumberFormat number_format_built_in(uint64_t id);
