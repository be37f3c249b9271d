#include "input/stream.h"

#include "input/bzip2.h"
#include "input/read_ahead.h"
#include "input/zip.h"

#include <inttypes.h>

#define HEAD_BYTES 4096
#define CHECK_AHEAD_BYTES (32 << 20)

struct Stream {
    StoredFile file;
    Compression compression;
    Decompressor *decompressor; /* or NULL */
    uint64_t total_bytes;
    bool reads_ahead;
    bool ended;
    size_t head_length; /* the first bytes are read early, to see what the file is */
    size_t head_used;
    char head[HEAD_BYTES];
};

static bool check_size(const Stream *stream, uint64_t size, GError **error)
{
    uint64_t limit = stream->file.input.max_bytes;
    return size <= limit || error_fail(error, FAILURE_TOO_LARGE,
                                       "the file is larger than `max_file` (%" PRIu64 " bytes)%s",
                                       limit, stream->decompressor ? " once decompressed" : "");
}

static ssize_t read_on(Stream *stream, char *data, size_t length, GError **error)
{
    Decompressor *decompressor = stream->decompressor;
    size_t done = 0;
    while (done < length && !stream->ended) {
        ssize_t count = decompressor
                            ? decompressor->read(decompressor, data + done, length - done, error)
                            : stored_read(&stream->file, data + done, length - done, error);
        stream->ended = count <= 0;
        if (count < 0)
            return -1;
        done += (size_t)count;
    }
    stream->total_bytes += done;
    return (ssize_t)done;
}

static bool read_head(Stream *stream, GError **error)
{
    stream->total_bytes = 0;
    stream->ended = false;
    ssize_t count = read_on(stream, stream->head, sizeof stream->head, error);
    stream->head_length = (size_t)MAX(count, 0);
    return count >= 0;
}

static bool start_decompressing(Stream *stream, GError **error)
{
    const Input *input = &stream->file.input;
    if (stream->compression == COMPRESSION_GZIP)
        stream->decompressor = decompress_gzip(input);
    else if (stream->compression == COMPRESSION_XZ)
        stream->decompressor = decompress_xz(input);
    else if (stream->compression == COMPRESSION_BZIP2)
        stream->decompressor = decompress_bzip2(input, error);
    else
        stream->decompressor = decompress_with_libarchive(input, stream->compression, error);
    return stream->decompressor && read_head(stream, error);
}

Stream *stream_open(const Input *input, GError **error)
{
    g_autoptr(Stream) stream = g_new0(Stream, 1);
    stream->file.input = *input;
    if (!read_head(stream, error))
        return NULL;
    stream->compression = signature_compression(stream_head(stream));
    if (stream->compression != COMPRESSION_NONE && !start_decompressing(stream, error))
        return NULL;
    if (!check_size(stream, stream->decompressor ? stream->total_bytes : input->size, error))
        return NULL;
    return g_steal_pointer(&stream);
}

void stream_free(Stream *stream)
{
    if (stream && stream->decompressor)
        stream->decompressor->free(stream->decompressor);
    g_free(stream);
}

ssize_t stream_read(Stream *stream, char *data, size_t length, GError **error)
{
    if (stream->decompressor && !stream->reads_ahead && !stream->ended &&
        stream->total_bytes >= READ_AHEAD_AFTER_BYTES &&
        !(stream->reads_ahead = read_ahead_start(&stream->decompressor, error)))
        return -1;
    size_t early = MIN(length, stream->head_length - stream->head_used);
    memcpy(data, stream->head + stream->head_used, early);
    stream->head_used += early;
    ssize_t count = read_on(stream, data + early, length - early, error);
    if (count < 0 || !check_size(stream, stream->total_bytes, error))
        return -1;
    return (ssize_t)early + count;
}

Text stream_head(const Stream *stream)
{
    return (Text){stream->head, stream->head_length};
}

Compression stream_compression(const Stream *stream)
{
    return stream->compression;
}

uint64_t stream_position(const Stream *stream)
{
    return stream->decompressor ? stream->decompressor->file.position : stream->file.position;
}

uint64_t stream_size(const Stream *stream)
{
    if (!stream->decompressor)
        return stream->file.input.size;
    return stream->ended ? stream->total_bytes : UINT64_MAX;
}

bool stream_check_intact(Stream *stream, GError **error)
{
    uint64_t limit = stream->total_bytes + CHECK_AHEAD_BYTES;
    while (stream->decompressor && !stream->ended && stream->total_bytes < limit)
        if (read_on(stream, stream->head, sizeof stream->head, error) < 0)
            return false;
    return true;
}
