/* A stream that is decompressed on a thread of its own while the caller parses what came before. */
#pragma once

#include "input/stream.h"

typedef struct ReadAhead ReadAhead;

ReadAhead *read_ahead_open(const Input *input, GError **error);
void read_ahead_free(ReadAhead *ahead);

/* Lends the next bytes until the next call. There are none at the end. */
MUST_CHECK bool read_ahead_next(ReadAhead *ahead, Text *bytes, GError **error);

/* How many of the file's own bytes had been read for those. */
uint64_t read_ahead_position(const ReadAhead *ahead);
