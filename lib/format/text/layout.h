/* All that lies above a file's first row, and what follows from it: the delimiter, the header and
 * the number of fields. */
#pragma once

#include "format/text/footer.h"
#include "format/text/quotes.h"

typedef struct {
    Layout base; /* its strings are those below */
    Splitter splitter;
    Expectation rows;
    bool has_byte_order_mark;
    char *sep_line;    /* Excel's `sep=;`, or NULL */
    char *sep;         /* the delimiter that it gives */
    char *header_line; /* or NULL */
    char **names;
    char *row_end;
} TextLayout;

/* Fills a zeroed layout, which must not move afterwards, and leaves the window at the first row.
 * Clear it even if this fails. */
MUST_CHECK bool layout_read(TextLayout *layout, Window *window, const ReadOptions *options,
                            const Footer *footer, GError **error);
void layout_clear(TextLayout *layout);
