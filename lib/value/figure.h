/* The digits and marks of a number, before it is known which mark is the decimal one. */
#pragma once

#include "base/buffer.h"
#include "value/cursor.h"

/* Runs of digits with a mark between each two. The last mark is kept apart from those before it,
 * since only it can be the decimal mark. */
typedef struct {
    Text digits; /* all of them, in the scratch */
    size_t marks;
    char last_mark;
    size_t last_run;
    char group_mark;  /* of the marks before the last, which are all alike */
    size_t group_run; /* the run before the last mark */
    size_t inner_run; /* of the runs between the first and that one, which are all alike */
    size_t first_run;
} Figure;

/* Fails if there is no digit, or if no decimal mark could make sense of the marks. */
bool figure_take(Cursor *cursor, Buffer *scratch, Figure *figure);

/* Whether a figure with marks is a number, given this decimal mark. One with an exponent comes
 * from a program, which writes no thousands marks. */
bool figure_fits(const Figure *figure, char decimal_mark, bool has_exponent);

/* Whether these digits can stand before a thousands mark. */
static inline bool figure_can_lead_groups(Text digits)
{
    return digits.length >= 1 && digits.length <= 3 && (digits.length > 1 || digits.data[0] != '0');
}
