/* Finds the totals among a file's rows, by adding the rows up. */
#pragma once

#include "format/format.h"

typedef struct Totals Totals;

Totals *totals_new(size_t field_count);
void totals_free(Totals *totals);

typedef enum {
    TOTAL_NO,
    TOTAL_IF_LAST, /* a total, unless rows follow it */
    TOTAL_AVERAGE, /* likewise: an average of the rows, which may stand below their total */
    TOTAL_YES,
    TOTAL_FIRST, /* not this record, but the first: it adds up rows below it */
} TotalVerdict;

/* Judges a record with no `problem` by those that were given before it. */
TotalVerdict totals_judge(Totals *totals, const Record *record);

/* Whether the text is a word for an average, which totals_judge would then check. */
bool totals_is_average_label(Text text);

/* Whether the first record is a total of those that were given after it, or of their first group.
 */
bool totals_first_is_total(const Totals *totals);

/* The sum of the squares of a field's numbers in those records. */
double totals_squares(const Totals *totals, size_t field);

/* Whether a row may have been a total, and those to come could prove it. */
bool totals_has_suspect(const Totals *totals);
