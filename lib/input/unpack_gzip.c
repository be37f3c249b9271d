/* gzip goes through zlib, because libarchive does not verify its checksum. */
#include "input/unpack.h"

#include <zlib.h>

#define GZIP_ONLY (MAX_WBITS + 16)

typedef struct {
    Unpacker unpacker;
    Stored *stored;
    z_stream stream;
    bool between_members;
    char input[UNPACK_INPUT_BYTES];
} Gzip;

static bool refill(Gzip *gzip, GError **error)
{
    ssize_t count = stored_read(gzip->stored, gzip->input, sizeof gzip->input, error);
    gzip->stream.next_in = (Bytef *)gzip->input;
    gzip->stream.avail_in = (uInt)MAX(count, 0);
    return count >= 0;
}

static bool inflate_some(Gzip *gzip, GError **error)
{
    z_stream *stream = &gzip->stream;
    /* Tapes and block devices pad a file with zeros, which gunzip passes over too. */
    if (gzip->between_members && *stream->next_in == 0) {
        stream->next_in++;
        stream->avail_in--;
        return true;
    }
    int result = inflate(stream, Z_NO_FLUSH);
    gzip->between_members = result == Z_STREAM_END;
    if (gzip->between_members)
        result = inflateReset(stream);
    if (result == Z_MEM_ERROR)
        return error_set(error, FAULT_PASSING, "no memory to decompress the file");
    return result == Z_OK || packing_refuse(PACKING_GZIP, stream->msg, error);
}

static ssize_t gzip_read(Unpacker *unpacker, char *data, size_t length, GError **error)
{
    Gzip *gzip = (Gzip *)unpacker;
    z_stream *stream = &gzip->stream;
    uInt room = (uInt)MIN(length, G_MAXINT);
    stream->next_out = (Bytef *)data;
    stream->avail_out = room;
    while (stream->avail_out == room) {
        if (stream->avail_in == 0 && !refill(gzip, error))
            return -1;
        if (stream->avail_in == 0 && gzip->between_members)
            break;
        if (!inflate_some(gzip, error))
            return -1;
    }
    return room - stream->avail_out;
}

static void gzip_free(Unpacker *unpacker)
{
    inflateEnd(&((Gzip *)unpacker)->stream);
    g_free(unpacker);
}

Unpacker *unpack_gzip(Stored *stored)
{
    Gzip *gzip = g_new(Gzip, 1);
    gzip->unpacker = (Unpacker){gzip_read, gzip_free};
    gzip->stored = stored;
    gzip->stream = (z_stream){0};
    gzip->between_members = false;
    stored->position = 0;
    if (inflateInit2(&gzip->stream, GZIP_ONLY) != Z_OK)
        g_error("no memory for zlib");
    return &gzip->unpacker;
}
