/* Constants of PostgreSQL's binary formats, which are both written and read here. */
#pragma once

/* The third word of a numeric. */
enum {
    NUMERIC_NEGATIVE = 0x4000,
    NUMERIC_NAN = 0xc000,
    NUMERIC_INFINITY = 0xd000,
    NUMERIC_NEGATIVE_INFINITY = 0xf000,
};

/* The first byte of a range. */
enum {
    RANGE_EMPTY = 1,
    RANGE_LOWER_INCLUSIVE = 2,
    RANGE_UPPER_INCLUSIVE = 4,
    RANGE_LOWER_INFINITE = 8,
    RANGE_UPPER_INFINITE = 16,
};
