/* Choosing the format that reads a file. */
#pragma once

#include "format/format.h"

/* Whether it is a zip, and no workbook. False with the error set if it cannot be read. */
bool input_has_members(const Input *input, GError **error);

/* Picks the format, and reads as far as the first record. Errors, here and in reader_next, are
 * FAULT_FILE unless the read itself failed. */
Reader *reader_open(const Input *input, const ReadOptions *options, GError **error);
