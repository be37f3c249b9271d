/* All that lies above a file's first row, and what follows from it: the delimiter, the header and
 * the number of fields. */
#pragma once

#include "format/text/footer.h"
#include "format/text/quotes.h"

typedef struct {
    Layout base; /* its strings are those below */
    Splitter splitter;
    Expectation rows;
    size_t record_bytes; /* of every fixed-width line, while `width_unit` is in doubt; or 0 */
    bool has_byte_order_mark;
    Buffer titles; /* the lines above the header that `from_line` reads */
    size_t title_count;
    char **title_lines; /* all that are not blank, to spot them when they are repeated; or NULL */
    char *sep_line;     /* Excel's `sep=;`, or NULL */
    char *sep;          /* the delimiter that it gives */
    char *header_line;  /* or NULL */
    char **names;
    char *row_end;
} TextLayout;

/* Fills a zeroed layout, which must not move afterwards, and leaves the window at the first row.
 * Clear it even if this fails. */
MUST_CHECK bool layout_read(TextLayout *layout, const Splitter *splitter, const Footer *footer,
                            GError **error);
void layout_clear(TextLayout *layout);

/* filter_refuse, for the window's first line. */
bool layout_refuse_untaken(const Window *window, Text line, GError **error);
