/* Fixed-width text: a line > a field for each span. */
#pragma once

#include "format/format.h"

/* The characters up to the end of the span that ends last. */
size_t fixed_width(const ReadOptions *options);

/* The end of the first `width` characters of the text, or of the text if it has fewer. */
const char *fixed_record_end(Text text, size_t width);

/* Fills a field for each span, and returns how many the line has. Those that a short line lacks are
 * empty, and are counted only if a ragged right edge explains them. */
size_t fixed_cut(const ReadOptions *options, Text line, Field *fields);
