#include "input/decompress.h"

#include "base/fd.h"

#include <lzma.h>
#include <zlib.h>

#define ZLIB_GZIP_ONLY (MAX_WBITS + 16)
#define MAX_THREADS 4

/* Enough for `xz -9`, whose dictionary is 64 MB. */
#define XZ_MEMORY_LIMIT_MB 80

ssize_t stored_read(StoredFile *file, char *data, size_t length, GError **error)
{
    length = MIN(length, file->input.size - file->position);
    ssize_t count = fd_read_at(file->input.fd, data, length, file->position, error);
    if (count < 0)
        return -1;
    if ((size_t)count < length) {
        error_set(error, FAULT_BUSY, "the file became shorter while it was being read");
        return -1;
    }
    file->position += length;
    return count;
}

unsigned decompress_threads(void)
{
    return MIN(g_get_num_processors(), MAX_THREADS);
}

bool decompress_refuse(Compression compression, const char *detail, GError **error)
{
    g_autofree char *trimmed = g_strstrip(g_strdup(detail ? detail : "it ends too soon"));
    g_autofree char *shown = text_escape(text_of(trimmed), ESCAPE_CONTROLS);
    return error_fail(error, FAILURE_CORRUPT,
                      "the %s file is corrupt or cut short (%s): send it again",
                      compression_name(compression), shown);
}

static bool refuse_for_memory(GError **error)
{
    return error_set(error, FAULT_PASSING, "no memory to decompress the file");
}

typedef struct {
    Decompressor base;
    z_stream zlib;
    bool between_members;
    char compressed[DECOMPRESS_STEP_BYTES];
} Gzip;

static bool gzip_refill(Gzip *gzip, GError **error)
{
    ssize_t count = stored_read(&gzip->base.file, gzip->compressed, sizeof gzip->compressed, error);
    gzip->zlib.next_in = (Bytef *)gzip->compressed;
    gzip->zlib.avail_in = (uInt)MAX(count, 0);
    return count >= 0;
}

static bool gzip_step(Gzip *gzip, GError **error)
{
    z_stream *zlib = &gzip->zlib;
    /* Tapes and block devices pad a file with zeros, which gunzip passes over too. */
    if (gzip->between_members && *zlib->next_in == 0) {
        zlib->next_in++;
        zlib->avail_in--;
        return true;
    }
    int result = inflate(zlib, Z_NO_FLUSH);
    gzip->between_members = result == Z_STREAM_END;
    if (gzip->between_members)
        result = inflateReset(zlib);
    if (result == Z_MEM_ERROR)
        return refuse_for_memory(error);
    return result == Z_OK || decompress_refuse(COMPRESSION_GZIP, zlib->msg, error);
}

static ssize_t gzip_read(Decompressor *base, char *data, size_t length, GError **error)
{
    Gzip *gzip = (Gzip *)base;
    z_stream *zlib = &gzip->zlib;
    uInt room = (uInt)MIN(length, G_MAXINT);
    zlib->next_out = (Bytef *)data;
    zlib->avail_out = room;
    while (zlib->avail_out == room) {
        if (zlib->avail_in == 0 && !gzip_refill(gzip, error))
            return -1;
        if (zlib->avail_in == 0 && gzip->between_members)
            break;
        if (!gzip_step(gzip, error))
            return -1;
    }
    return room - zlib->avail_out;
}

static void gzip_free(Decompressor *base)
{
    inflateEnd(&((Gzip *)base)->zlib);
    g_free(base);
}

Decompressor *decompress_gzip(const Input *input)
{
    Gzip *gzip = g_new0(Gzip, 1);
    gzip->base = (Decompressor){gzip_read, gzip_free, {*input}};
    if (inflateInit2(&gzip->zlib, ZLIB_GZIP_ONLY) != Z_OK)
        g_error("no memory for zlib");
    return &gzip->base;
}

typedef struct {
    Decompressor base;
    lzma_stream lzma;
    bool ended;
    char compressed[DECOMPRESS_STEP_BYTES];
} Xz;

static bool xz_refuse(lzma_ret result, GError **error)
{
    if (result == LZMA_MEM_ERROR)
        return refuse_for_memory(error);
    if (result == LZMA_MEMLIMIT_ERROR)
        return error_fail(error, FAILURE_TOO_LARGE,
                          "the xz file needs over %d MB of memory to decompress: have it "
                          "compressed with `xz -9` or less",
                          XZ_MEMORY_LIMIT_MB);
    return decompress_refuse(COMPRESSION_XZ, result == LZMA_BUF_ERROR ? NULL : "bad data", error);
}

static bool xz_step(Xz *xz, GError **error)
{
    lzma_stream *lzma = &xz->lzma;
    if (lzma->avail_in == 0) {
        ssize_t count = stored_read(&xz->base.file, xz->compressed, sizeof xz->compressed, error);
        if (count < 0)
            return false;
        lzma->next_in = (const uint8_t *)xz->compressed;
        lzma->avail_in = (size_t)count;
    }
    lzma_ret result = lzma_code(lzma, lzma->avail_in ? LZMA_RUN : LZMA_FINISH);
    xz->ended = result == LZMA_STREAM_END;
    return xz->ended || result == LZMA_OK || xz_refuse(result, error);
}

static ssize_t xz_read(Decompressor *base, char *data, size_t length, GError **error)
{
    Xz *xz = (Xz *)base;
    xz->lzma.next_out = (uint8_t *)data;
    xz->lzma.avail_out = length;
    while (xz->lzma.avail_out == length && !xz->ended)
        if (!xz_step(xz, error))
            return -1;
    return (ssize_t)(length - xz->lzma.avail_out);
}

static void xz_free(Decompressor *base)
{
    lzma_end(&((Xz *)base)->lzma);
    g_free(base);
}

/* Threads serve a file in several blocks, as `xz -T0` writes it. They came with liblzma 5.4. */
static lzma_ret xz_start(lzma_stream *lzma)
{
#if LZMA_VERSION >= 50040002
    return lzma_stream_decoder_mt(lzma, &(lzma_mt){.flags = LZMA_CONCATENATED,
                                                   .threads = decompress_threads(),
                                                   .memlimit_threading = XZ_MEMORY_LIMIT_MB << 20,
                                                   .memlimit_stop = XZ_MEMORY_LIMIT_MB << 20});
#else
    return lzma_stream_decoder(lzma, XZ_MEMORY_LIMIT_MB << 20, LZMA_CONCATENATED);
#endif
}

Decompressor *decompress_xz(const Input *input)
{
    Xz *xz = g_new0(Xz, 1);
    xz->base = (Decompressor){xz_read, xz_free, {*input}};
    if (xz_start(&xz->lzma) != LZMA_OK)
        g_error("no memory for liblzma");
    return &xz->base;
}
