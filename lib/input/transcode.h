/* iconv, writing into a Buffer. */
#pragma once

#include "base/buffer.h"
#include "base/error.h"

#include <iconv.h>

/* Fails with FAULT_SETUP, and leaves *converter as it was. */
MUST_CHECK bool transcode_open(iconv_t *converter, const char *to, const char *from,
                               GError **error);

/* Appends the conversion of `*input` or, if `input` is NULL, what iconv has held back. Returns 0,
 * or iconv's errno with `*input` at the bytes that it could not take. */
int transcode_run(iconv_t converter, char **input, size_t *left, Buffer *out);
