/* Fixed-width text: a line > a field for each span. Widths are in the dialect's `width_unit`, and
 * the decoder says how many bytes a character had. */
#pragma once

#include "format/format.h"
#include "input/encoding.h"

/* The width up to the end of the span that ends last. */
size_t fixed_width(const ReadOptions *options);

/* The end of the text's first `width` units, or of the text if it has fewer. */
const char *fixed_record_end(const ReadOptions *options, Decoder *decoder, Text text, size_t width);

/* Fills a field for each span, and returns how many the line has. Those that a short line lacks are
 * empty, and are counted only if a ragged right edge or `short_rows` explains them. One that begins
 * or ends inside a character is a FIELD_ERROR. */
size_t fixed_cut(const ReadOptions *options, Decoder *decoder, Text line, Field *fields);

/* Whether the line would give other fields if widths were bytes and not characters. */
bool fixed_unit_matters(const ReadOptions *options, Text line);
