/* For content that cannot be read as a stream: a workbook is read from its end, and a decompressor
 * reads only stored files. */
#pragma once

#include "base/error.h"
#include "input/input.h"

/* Decompresses the input into a scratch file, and makes `*input` that file. The caller closes
 * `*scratch_fd` unless it is -1, also after a failure. */
MUST_CHECK bool input_extract(Input *input, int *scratch_fd, GError **error);
