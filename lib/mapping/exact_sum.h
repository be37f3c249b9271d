/* A sum of decimal numbers, with no rounding. */
#pragma once

#include "base/buffer.h"

#include <stdbool.h>

/* Groups of four digits, as in PostgreSQL's numeric. */
#define EXACT_SUM_FRACTION_GROUPS 16
#define EXACT_SUM_GROUPS 40

/* Starts zeroed. */
typedef struct {
    int64_t groups[EXACT_SUM_GROUPS]; /* the lowest first; nothing is carried until it is read */
    size_t scale;                     /* the most decimals that a number was written with */
} ExactSum;

/* Adds the numeric that an encoder put in `datum`. False if it is not finite, or has more than 64
 * digits on either side of its point. */
bool exact_sum_add(ExactSum *sum, const Buffer *datum);

bool exact_sum_equal(const ExactSum *a, const ExactSum *b);

/* With a point, and no grouping. The caller frees it. */
char *exact_sum_text(const ExactSum *sum);
