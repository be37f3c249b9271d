/* Decompression on a thread of its own, while the caller parses what came before. */
#pragma once

#include "input/decompress.h"

/* Replaces *decompressor with one that owns it and gives the same bytes. On error it is left as it
 * was. */
MUST_CHECK bool read_ahead_start(Decompressor **decompressor, GError **error);
