/* Decompression on a thread of its own, while the caller parses what came before. */
#pragma once

#include "input/decompress.h"

/* A reader that gets this far is not just looking at the header. */
#define READ_AHEAD_AFTER_BYTES (192 << 10)

/* Replaces *decompressor with one that owns it and gives the same bytes. On error it is left as it
 * was. */
MUST_CHECK bool read_ahead_start(Decompressor **decompressor, GError **error);
