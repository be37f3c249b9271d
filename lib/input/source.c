#include "input/source.h"

#include "input/signature.h"

#include <inttypes.h>

#define CHECK_AHEAD_BYTES (32 << 20)

static bool check_size(const Source *source, uint64_t size, GError **error)
{
    return size <= source->max_bytes ||
           error_fail(error, FAILURE_TOO_LARGE,
                      "the file is larger than `max_file` (%" PRIu64 " bytes)%s", source->max_bytes,
                      source->unpacker ? " once decompressed" : "");
}

static ssize_t read_on(Source *source, char *data, size_t length, GError **error)
{
    Unpacker *unpacker = source->unpacker;
    size_t done = 0;
    while (done < length && !source->ended) {
        ssize_t count = unpacker ? unpacker->read(unpacker, data + done, length - done, error)
                                 : stored_read(&source->stored, data + done, length - done, error);
        source->ended = count <= 0;
        if (count < 0)
            return -1;
        done += (size_t)count;
    }
    source->total_bytes += done;
    return (ssize_t)done;
}

static bool read_head(Source *source, GError **error)
{
    source->total_bytes = 0;
    source->ended = false;
    ssize_t count = read_on(source, source->head, sizeof source->head, error);
    source->head_length = (size_t)MAX(count, 0);
    source->head_used = 0;
    return count >= 0;
}

static bool start_unpacking(Source *source, GError **error)
{
    if (source->packing == PACKING_GZIP)
        source->unpacker = unpack_gzip(&source->stored);
    else if (source->packing == PACKING_XZ)
        source->unpacker = unpack_xz(&source->stored);
    else
        source->unpacker = unpack_archive(&source->stored, source->packing, error);
    return source->unpacker && read_head(source, error);
}

bool source_open(Source *source, int fd, uint64_t size, uint64_t max_bytes, GError **error)
{
    source->stored = (Stored){.fd = fd, .size = size};
    source->unpacker = NULL;
    source->max_bytes = max_bytes;
    if (!read_head(source, error))
        return false;
    source->packing = signature_packing((Text){source->head, source->head_length});
    if (source->packing != PACKING_NONE && !start_unpacking(source, error))
        return false;
    return signature_check_text((Text){source->head, source->head_length}, error) &&
           check_size(source, source->unpacker ? source->total_bytes : size, error);
}

void source_close(Source *source)
{
    if (source->unpacker)
        source->unpacker->free(source->unpacker);
}

ssize_t source_read(Source *source, char *data, size_t length, GError **error)
{
    size_t early = MIN(length, source->head_length - source->head_used);
    memcpy(data, source->head + source->head_used, early);
    source->head_used += early;
    ssize_t count = read_on(source, data + early, length - early, error);
    if (count < 0 || !check_size(source, source->total_bytes, error))
        return -1;
    return (ssize_t)early + count;
}

bool source_check_intact(Source *source, GError **error)
{
    uint64_t limit = source->total_bytes + CHECK_AHEAD_BYTES;
    while (source->unpacker && !source->ended && source->total_bytes < limit)
        if (read_on(source, source->head, sizeof source->head, error) < 0)
            return false;
    return true;
}
