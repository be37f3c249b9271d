/* An input's bytes, decompressed if need be, and no more of them than `max_file`. */
#pragma once

#include "input/input.h"
#include "input/signature.h"

#include <sys/types.h>

typedef struct Stream Stream;

/* Copies `*input`. Errors, here and in stream_read, are FAULT_FILE unless the read itself
 * failed. */
Stream *stream_open(const Input *input, GError **error);
void stream_free(Stream *stream);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Stream, stream_free)

/* Reads `length` bytes, fewer only at the end, which comes once every checksum has been verified.
 * Returns -1 on error. */
MUST_CHECK ssize_t stream_read(Stream *stream, char *data, size_t length, GError **error);

/* The first 4 kB, or all if there are fewer. stream_read gives them too. */
Text stream_head(const Stream *stream);

Compression stream_compression(const Stream *stream);

/* How many of the file's own bytes have been read. */
uint64_t stream_position(const Stream *stream);

/* How many bytes the stream gives in all, or UINT64_MAX if only reading them would tell. */
uint64_t stream_size(const Stream *stream);

/* Corrupt data decompresses to nonsense before its checksum is reached. This reads some way on,
 * and fails if that is what happened. The stream is of no use afterwards. */
MUST_CHECK bool stream_check_intact(Stream *stream, GError **error);
