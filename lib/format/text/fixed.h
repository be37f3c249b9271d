/* The splitter's work on fixed-width text. */
#pragma once

#include "format/text/splitter.h"

/* The characters up to the end of the span that ends last. */
size_t fixed_width(const Splitter *splitter);

/* Finds the extent of a record that has no row end, by its width. */
void fixed_take_record(const Splitter *splitter, const char *at, Row *row);

/* Cuts the row's extent into a field for each span. Fields that a short record lacks are empty, and
 * are left out of the row's count unless a ragged right edge explains them. */
void fixed_cut_fields(const Splitter *splitter, Row *row);
