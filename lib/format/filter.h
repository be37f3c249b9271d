/* Whose each line is, by `skip_lines` and by the `only_lines` of each of the feed's tables. */
#pragma once

#include "format/format.h"
#include "format/pattern.h"

typedef enum {
    LINE_OWN,
    LINE_UNTAKEN, /* it fails the file, unless it is blank, a header or a footer */
    LINE_SKIPPED,
    LINE_OTHERS, /* another table's */
} LineOwner;

typedef struct {
    GPtrArray *skipped; /* of LinePattern */
    LinePattern *own;   /* NULL: every line */
    GPtrArray *others;
    bool others_take_all;
    int64_t others_count;     /* of the records that were passed as theirs */
    uint8_t owners[128][128]; /* by a line's first two bytes, once they have been met */
} LineFilter;

/* Returns NULL if every line is the dialect's own. Borrows its regexes. `sheet` is NULL for
 * text. */
LineFilter *filter_new(const Dialect *dialect, const char *file_name, const char *sheet);
void filter_free(LineFilter *filter);

LineOwner filter_owner(LineFilter *filter, Text line);

/* Whether some table's `only_lines` asks for the line, and no `skip_lines` is in the way. */
bool filter_picks(const LineFilter *filter, Text line);

/* Sets the error for a file that has no line for `only_lines`, and returns false. */
bool filter_refuse_none(GError **error);

/* Sets the error for a LINE_UNTAKEN, and returns false. */
bool filter_refuse(Text line, const char *place, GError **error);
