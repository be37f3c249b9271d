/* xz goes through liblzma, because libarchive lets the sender decide how much memory it takes. */
#include "input/unpack.h"

#include <lzma.h>

/* Enough for `xz -9`, whose dictionary is 64 MB. */
#define MEMORY_LIMIT_MB 80

typedef struct {
    Unpacker unpacker;
    Stored *stored;
    lzma_stream stream;
    bool ended;
    char input[UNPACK_INPUT_BYTES];
} Xz;

static bool refuse(lzma_ret result, GError **error)
{
    if (result == LZMA_MEM_ERROR)
        return error_set(error, FAULT_PASSING, "no memory to decompress the file");
    if (result == LZMA_MEMLIMIT_ERROR)
        return error_fail(
            error, FAILURE_TOO_LARGE,
            "the xz file needs over %d MB of memory to decompress: have it compressed "
            "with `xz -9` or less",
            MEMORY_LIMIT_MB);
    return packing_refuse(PACKING_XZ, result == LZMA_BUF_ERROR ? NULL : "bad data", error);
}

static bool decode_some(Xz *xz, GError **error)
{
    lzma_stream *stream = &xz->stream;
    if (stream->avail_in == 0) {
        ssize_t count = stored_read(xz->stored, xz->input, sizeof xz->input, error);
        if (count < 0)
            return false;
        stream->next_in = (const uint8_t *)xz->input;
        stream->avail_in = (size_t)count;
    }
    lzma_ret result = lzma_code(stream, stream->avail_in ? LZMA_RUN : LZMA_FINISH);
    xz->ended = result == LZMA_STREAM_END;
    return xz->ended || result == LZMA_OK || refuse(result, error);
}

static ssize_t xz_read(Unpacker *unpacker, char *data, size_t length, GError **error)
{
    Xz *xz = (Xz *)unpacker;
    xz->stream.next_out = (uint8_t *)data;
    xz->stream.avail_out = length;
    while (xz->stream.avail_out == length && !xz->ended)
        if (!decode_some(xz, error))
            return -1;
    return (ssize_t)(length - xz->stream.avail_out);
}

static void xz_free(Unpacker *unpacker)
{
    lzma_end(&((Xz *)unpacker)->stream);
    g_free(unpacker);
}

Unpacker *unpack_xz(Stored *stored)
{
    Xz *xz = g_new(Xz, 1);
    xz->unpacker = (Unpacker){xz_read, xz_free};
    xz->stored = stored;
    xz->stream = (lzma_stream)LZMA_STREAM_INIT;
    xz->ended = false;
    stored->position = 0;
    if (lzma_stream_decoder(&xz->stream, MEMORY_LIMIT_MB << 20, LZMA_CONCATENATED) != LZMA_OK)
        g_error("no memory for liblzma");
    return &xz->unpacker;
}
