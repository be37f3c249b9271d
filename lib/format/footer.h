/* The lines below the data, which the setting `footer` describes, in text or in a sheet. */
#pragma once

#include "base/buffer.h"
#include "format/cells.h"
#include "format/pattern.h"

typedef struct {
    GRegex *pattern; /* NULL if no footer is expected */
    LinePattern *first_line;
    char *place;       /* of its first line, in words, once that has been read */
    size_t line_count; /* without blank ones */
    Buffer text;       /* those lines, each with its row end */
    size_t count_at;   /* where in them the row count is written, if count_length is not 0 */
    size_t count_length;
    GPtrArray *totals; /* of StatedTotal; NULL until the first line */
} Footer;

/* Borrows the pattern, which may be NULL or empty. */
Footer footer_new(GRegex *pattern);
void footer_clear(Footer *footer);

/* A line of the footer that is not blank. */
typedef struct {
    Text text;
    size_t row_end_bytes; /* which follow the text */
    Cells cells;
    const char *place; /* in words */
} FooterLine;

/* Takes the line that begins the footer, and then each one below it. Verifies that the footer is
 * short, holds no rows of `width` fields, and agrees that there were `rows`. */
MUST_CHECK bool footer_add_line(Footer *footer, const FooterLine *line, size_t width, int64_t rows,
                                GError **error);

/* At the end of the file: verifies that there was a footer, if one is expected, with all its sums,
 * and moves those to the reader's. */
MUST_CHECK bool footer_finish(Footer *footer, Reader *reader, GError **error);

/* The row count as the footer would write `rows`. The caller frees it. */
char *footer_spell_count(const Footer *footer, int64_t rows);

/* Appends the footer that was read, as it would be under `rows` rows. */
void footer_write(const Footer *footer, int64_t rows, Buffer *out);
