/* The footer of a text file. */
#pragma once

#include "format/footer.h"
#include "format/text/splitter.h"

/* Whether the first line of `row` begins the footer. */
bool footer_begins(const Footer *footer, const Splitter *splitter, const Row *row);

/* Gives footer_add_line every line from the one that begins the footer to the end of the file. */
MUST_CHECK bool footer_read(Footer *footer, const Reader *reader, const Splitter *splitter,
                            size_t width, int64_t rows, GError **error);
