/* bzip2, on several threads. One would be the slowest step of a load by far. */
#pragma once

#include "input/decompress.h"

Decompressor *decompress_bzip2(const Input *input, GError **error);
