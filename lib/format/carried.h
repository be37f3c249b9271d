/* `from_line`: values that a title or a parent record carries down to the rows below it. */
#pragma once

#include "format/format.h"

typedef struct Carried Carried;

/* Returns NULL if the options have no `from_lines`. Borrows them. */
Carried *carried_new(const ReadOptions *options);
void carried_free(Carried *carried);

/* Takes the values that a line has. */
void carried_note(Carried *carried, Text line);

/* Fills a field for each of `from_lines`. They stay valid through one more carried_note. One that
 * no line has matched yet is a FIELD_ERROR. */
void carried_fill(const Carried *carried, Field *fields);

/* The latest line that matched the regex of this index, or no text. */
Text carried_line(const Carried *carried, size_t index);
