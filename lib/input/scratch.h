/* Files that have no name, for bytes that are made from a delivery. They vanish when closed. */
#pragma once

#include "base/error.h"
#include "base/text.h"

#include <stdint.h>

/* An empty one, in TMPDIR or else /var/tmp; or -1. */
int scratch_open(GError **error);

/* A file that is written up to a limit. */
typedef struct {
    int fd;
    uint64_t max_bytes;
    const char *what; /* what has been done to the bytes, as in "decrypted" */
    uint64_t size;
} Sink;

/* Past the limit, which is `max_file`, it fails with FAULT_FILE. */
MUST_CHECK bool sink_write(Sink *sink, Text bytes, GError **error);

/* The same for all that can be read from a pipe. */
MUST_CHECK bool sink_drain(Sink *sink, int pipe, GError **error);
