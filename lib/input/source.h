/* A file's bytes, decompressed if need be, and no more of them than `max_file`. */
#pragma once

#include "input/unpack.h"

#define SOURCE_HEAD_BYTES 4096

typedef struct {
    Stored stored;
    Packing packing;
    Unpacker *unpacker; /* or NULL */
    uint64_t max_bytes;
    uint64_t total_bytes;
    bool ended;
    size_t head_length; /* the first bytes are read early, to see what the file is */
    size_t head_used;
    char head[SOURCE_HEAD_BYTES];
} Source;

/* The source must not move afterwards. Close it even if this fails. */
MUST_CHECK bool source_open(Source *source, int fd, uint64_t size, uint64_t max_bytes,
                            GError **error);
void source_close(Source *source);

/* Reads `length` bytes, fewer only at the end. Returns -1 on error. */
MUST_CHECK ssize_t source_read(Source *source, char *data, size_t length, GError **error);

/* Corrupt data decompresses to nonsense before its checksum is reached. This reads some way on,
 * and fails if that is what happened. The source is of no use afterwards. */
MUST_CHECK bool source_check_intact(Source *source, GError **error);
