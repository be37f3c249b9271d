/* The header, or the lack of one: what says how many fields a file's records have. */
#pragma once

#include "format/text/top.h"

/* Finds the delimiter and the header, completes `top`, and passes every line above the first row.
 * The window of the top's splitter starts with a line that is not blank. */
MUST_CHECK bool header_read(Top *top, const ReadOptions *options, const Footer *footer,
                            GError **error);
