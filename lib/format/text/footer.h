/* The lines below the data, which the setting `footer` describes. */
#pragma once

#include "format/pattern.h"
#include "format/text/splitter.h"

typedef struct {
    GRegex *pattern; /* NULL if no footer is expected */
    LinePattern *first_line;
    Buffer text;     /* the footer, once read */
    size_t count_at; /* where its row count is written, if count_length is not 0 */
    size_t count_length;
} Footer;

/* Borrows the pattern, which may be NULL or empty. */
Footer footer_new(GRegex *pattern);
void footer_clear(Footer *footer);

/* Whether the first line of `row` begins the footer. */
bool footer_begins(const Footer *footer, const Splitter *splitter, const Row *row);

/* Reads from the line that begins the footer to the end of the file, and verifies that it is short,
 * holds no records of `width` fields, and agrees that there were `rows`. */
MUST_CHECK bool footer_read(Footer *footer, const Splitter *splitter, size_t width, int64_t rows,
                            GError **error);

/* Sets the error for a file that ends without its footer, and returns false. */
bool footer_refuse_missing(const Footer *footer, GError **error);

/* Appends the footer that was read, as it would be under `rows` rows. */
void footer_write(const Footer *footer, int64_t rows, Buffer *out);
