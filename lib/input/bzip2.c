/*
 * file > cut at each block's marker > a thread for each of the next few blocks > bytes, in order
 *
 * A stream is a header, blocks that stand alone, and an end. The last two begin at any bit, with a
 * marker and a checksum. Nothing says how long a block is, and its data may look like a marker, but
 * a block that is cut there gives no bytes. On that or anything else amiss, libarchive reads the
 * file from its start, and either takes over where the blocks left off or says what is wrong.
 */
#include "input/bzip2.h"

#include "base/buffer.h"
#include "base/fd.h"
#include "base/library.h"
#include "input/read_ahead.h"
#include "input/zip.h"

#include <bzlib.h>

#define HEADER_BYTES 4
#define MARKER_BITS 48
#define BLOCK_MARKER UINT64_C(0x314159265359)
#define END_MARKER UINT64_C(0x177245385090)
#define CHECKSUM_END_BYTES 10
#define MAX_BLOCK_BYTES ((size_t)2 << 20)
#define SEARCH_STEP_BYTES ((size_t)16 << 10)

static struct {
    __typeof__(BZ2_bzDecompressInit) *init;
    __typeof__(BZ2_bzDecompress) *decompress;
    __typeof__(BZ2_bzDecompressEnd) *end;
} libbz2;

static bool libbz2_load(GError **error)
{
    static const LibraryFunction FUNCTIONS[] = {{"BZ2_bzDecompressInit", (void *)&libbz2.init},
                                                {"BZ2_bzDecompress", (void *)&libbz2.decompress},
                                                {"BZ2_bzDecompressEnd", (void *)&libbz2.end}};
    static Library library = {"libbz2.so.1", "reading bzip2", FUNCTIONS, G_N_ELEMENTS(FUNCTIONS)};
    return library_load(&library, error);
}

/* One block, as a stream that breaks off after it. */

typedef struct {
    Decompressor base;
    bz_stream stream;
    Buffer compressed;
    bool has_given;
} Bzip2Block;

static ssize_t block_read(Decompressor *base, char *data, size_t length, GError **error)
{
    Bzip2Block *block = (Bzip2Block *)base;
    unsigned room = (unsigned)MIN(length, G_MAXINT);
    block->stream.next_out = data;
    block->stream.avail_out = room;
    bool sound = libbz2.decompress(&block->stream) == BZ_OK;
    block->has_given |= block->stream.avail_out < room;
    if (sound && block->has_given)
        return room - block->stream.avail_out;
    decompress_refuse(COMPRESSION_BZIP2, "a bad block", error);
    return -1;
}

static void block_free(Decompressor *base)
{
    libbz2.end(&((Bzip2Block *)base)->stream);
    buffer_clear(&((Bzip2Block *)base)->compressed);
    g_free(base);
}

static Decompressor *block_new(Buffer *compressed)
{
    Bzip2Block *block = g_new0(Bzip2Block, 1);
    block->base = (Decompressor){block_read, block_free};
    block->compressed = *compressed;
    *compressed = (Buffer){0};
    if (libbz2.init(&block->stream, 0, 0) != BZ_OK)
        g_error("no memory for libbz2");
    block->stream.next_in = block->compressed.data;
    block->stream.avail_in = (unsigned)block->compressed.length;
    return &block->base;
}

/* Cutting the file into blocks. */

typedef struct {
    StoredFile file;
    uint64_t bit; /* where the next header or marker begins */
    bool in_stream;
    char header[HEADER_BYTES];
    uint32_t checksum;                 /* of the stream's blocks so far */
    uint16_t shifts[2][UINT8_MAX + 1]; /* see note_marker */
} Cutter;

/* For the two bytes before the one in which a marker ends: which markers, at which shifts, each
 * value could belong to. Few places pass that test. */
static void note_marker(Cutter *cutter, uint64_t marker, unsigned first_flag)
{
    for (unsigned shift = 0; shift < 8; shift++)
        for (unsigned back = 0; back < 2; back++)
            cutter->shifts[back][(uint8_t)(marker << shift >> 8 * (back + 1))] |=
                (uint16_t)(1U << (first_flag + shift));
}

/* Appends up to `count` bytes that begin at any bit. Returns false if there are none. */
static bool append_bits(Cutter *cutter, uint64_t bit, size_t count, Buffer *out)
{
    uint8_t *bytes = (uint8_t *)buffer_reserve(out, count + 1);
    cutter->file.position = MIN(bit / 8, cutter->file.input.size);
    ssize_t length = stored_read(&cutter->file, (char *)bytes, count + 1, NULL);
    if (length <= 0)
        return false;
    if ((size_t)length <= count)
        bytes[count = (size_t)length] = 0;
    for (size_t i = 0; i < count; i++)
        bytes[i] = (uint8_t)((bytes[i] << 8 | bytes[i + 1]) >> (8 - bit % 8));
    out->length += count;
    return true;
}

/* Reads on until `block` holds the bits before the next marker, and the rest of their last byte. */
static bool read_block(Cutter *cutter, Buffer *block)
{
    uint64_t window = 0;
    for (size_t at = HEADER_BYTES + CHECKSUM_END_BYTES; at < MAX_BLOCK_BYTES; at++) {
        if (at == block->length &&
            !append_bits(cutter, cutter->bit + 8 * (at - HEADER_BYTES), SEARCH_STEP_BYTES, block))
            return false;
        window = window << 8 | (uint8_t)block->data[at];
        if (!(cutter->shifts[0][(uint8_t)(window >> 8)] &
              cutter->shifts[1][(uint8_t)(window >> 16)]))
            continue;
        for (unsigned shift = 0; shift < 8; shift++) {
            uint64_t marker = window >> shift & ((UINT64_C(1) << MARKER_BITS) - 1);
            if (marker != BLOCK_MARKER && marker != END_MARKER)
                continue;
            uint64_t bits = 8 * (at + 1 - HEADER_BYTES) - shift - MARKER_BITS;
            block->length = HEADER_BYTES + (bits + 7) / 8;
            cutter->bit += bits;
            return true;
        }
    }
    return false;
}

static uint64_t big_endian(const char *bytes, size_t count)
{
    uint64_t value = 0;
    for (size_t i = 0; i < count; i++)
        value = value << 8 | (uint8_t)bytes[i];
    return value;
}

static bool enter_stream(Cutter *cutter)
{
    cutter->file.position = cutter->bit / 8;
    cutter->bit += (uint64_t)8 * HEADER_BYTES;
    cutter->checksum = 0;
    cutter->in_stream = true;
    const char *header = cutter->header;
    return stored_read(&cutter->file, cutter->header, HEADER_BYTES, NULL) == HEADER_BYTES &&
           memcmp(header, "BZh", 3) == 0 && header[3] >= '1' && header[3] <= '9';
}

/* Leaves *block NULL at the end of the file. Returns false if anything is amiss. */
static bool cut_block(Cutter *cutter, Decompressor **block)
{
    while (cutter->in_stream || cutter->bit / 8 != cutter->file.input.size) {
        if (!cutter->in_stream && !enter_stream(cutter))
            return false;
        g_auto(Buffer) bytes = {0};
        buffer_append(&bytes, cutter->header, HEADER_BYTES);
        if (!append_bits(cutter, cutter->bit, CHECKSUM_END_BYTES, &bytes) ||
            bytes.length < HEADER_BYTES + CHECKSUM_END_BYTES)
            return false;
        uint64_t marker = big_endian(bytes.data + HEADER_BYTES, MARKER_BITS / 8);
        uint32_t checksum = (uint32_t)big_endian(bytes.data + bytes.length - 4, 4);
        if (marker == BLOCK_MARKER) {
            cutter->checksum = (cutter->checksum << 1 | cutter->checksum >> 31) ^ checksum;
            *block = read_block(cutter, &bytes) ? block_new(&bytes) : NULL;
            return *block != NULL;
        }
        if (marker != END_MARKER || checksum != cutter->checksum)
            return false;
        cutter->bit = ((cutter->bit + 7) / 8 + CHECKSUM_END_BYTES) * 8;
        cutter->in_stream = false;
    }
    return true;
}

/* The whole file. */

typedef struct {
    Decompressor base;
    Cutter cutter;
    GQueue blocks; /* of Decompressor: the one being read, and those ahead of it */
    uint64_t given_bytes;
    Decompressor *libarchive; /* once it has taken over */
} Bzip2;

static bool queue_blocks(Bzip2 *bzip2)
{
    size_t wanted = bzip2->given_bytes < READ_AHEAD_AFTER_BYTES ? 1 : decompress_threads() + 1;
    while (bzip2->blocks.length < wanted) {
        Decompressor *block = NULL;
        if (!cut_block(&bzip2->cutter, &block))
            return false;
        if (!block)
            break;
        bool started = wanted == 1 || read_ahead_start(&block, NULL);
        g_queue_push_tail(&bzip2->blocks, block);
        if (!started)
            return false;
    }
    bzip2->base.file.position = bzip2->cutter.bit / 8;
    return true;
}

static void decompressor_free(void *decompressor)
{
    ((Decompressor *)decompressor)->free(decompressor);
}

/* Returns -1 if anything is amiss. */
static ssize_t read_blocks(Bzip2 *bzip2, char *data, size_t length)
{
    while (queue_blocks(bzip2)) {
        Decompressor *block = g_queue_peek_head(&bzip2->blocks);
        ssize_t count = block ? block->read(block, data, length, NULL) : 0;
        if (count != 0 || !block)
            return count;
        decompressor_free(g_queue_pop_head(&bzip2->blocks));
    }
    return -1;
}

static bool hand_over(Bzip2 *bzip2, GError **error)
{
    const Input *input = &bzip2->base.file.input;
    g_queue_clear_full(&bzip2->blocks, decompressor_free);
    Decompressor *libarchive = decompress_with_libarchive(input, COMPRESSION_BZIP2, error);
    bzip2->libarchive = libarchive;
    g_autofree char *passed = g_malloc(DECOMPRESS_STEP_BYTES);
    for (uint64_t left = bzip2->given_bytes; libarchive && left > 0;) {
        ssize_t count =
            libarchive->read(libarchive, passed, MIN(left, DECOMPRESS_STEP_BYTES), error);
        if (count <= 0)
            return count == 0 && decompress_refuse(COMPRESSION_BZIP2, NULL, error);
        if (!fd_check_stop(input->stop_fd, error))
            return false;
        left -= (uint64_t)count;
    }
    return libarchive != NULL;
}

static ssize_t bzip2_read(Decompressor *base, char *data, size_t length, GError **error)
{
    Bzip2 *bzip2 = (Bzip2 *)base;
    ssize_t count = bzip2->libarchive ? -1 : read_blocks(bzip2, data, length);
    if (count >= 0) {
        bzip2->given_bytes += (uint64_t)count;
        return count;
    }
    if (!bzip2->libarchive && !hand_over(bzip2, error))
        return -1;
    base->file.position = bzip2->libarchive->file.position;
    return bzip2->libarchive->read(bzip2->libarchive, data, length, error);
}

static void bzip2_free(Decompressor *base)
{
    Bzip2 *bzip2 = (Bzip2 *)base;
    g_queue_clear_full(&bzip2->blocks, decompressor_free);
    g_clear_pointer(&bzip2->libarchive, decompressor_free);
    g_free(bzip2);
}

Decompressor *decompress_bzip2(const Input *input, GError **error)
{
    if (!libbz2_load(error))
        return NULL;
    Bzip2 *bzip2 = g_new0(Bzip2, 1);
    bzip2->base = (Decompressor){bzip2_read, bzip2_free, {*input}};
    bzip2->cutter.file = bzip2->base.file;
    note_marker(&bzip2->cutter, BLOCK_MARKER, 0);
    note_marker(&bzip2->cutter, END_MARKER, 8);
    return &bzip2->base;
}
