/* `from_line`: values that a title or a parent record carries down to the rows below it. */
#pragma once

#include "base/buffer.h"
#include "format/format.h"

typedef struct Carried Carried;

/* Returns NULL if the options have no `from_lines`. Borrows them. */
Carried *carried_new(const ReadOptions *options);
void carried_free(Carried *carried);

/* Takes the values that a line has. */
void carried_note(Carried *carried, Text line, bool is_row);

/* Fills a field for each of `from_lines`. They stay valid through one more carried_note. One that
 * no line has matched yet is a FIELD_ERROR. */
void carried_fill(const Carried *carried, Field *fields);

/* Appends the lines, other than rows, from which the present values come, each with `row_end`: what
 * a rejected row needs above it. Returns how many. With `forget`, they are not given again. */
size_t carried_write_lines(Carried *carried, const char *row_end, bool forget, Buffer *out);
