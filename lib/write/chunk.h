/* A run of encoded rows on their way to the server. */
#pragma once

#include "base/buffer.h"
#include "format/format.h"

typedef struct {
    size_t tuple_start;
    size_t raw_start;
    int64_t ordinal;
    Place place;
} ChunkRow;

typedef struct {
    Buffer tuples;
    Buffer raw; /* the rows as delivered, where the server may yet reject them */
    Buffer rows;
    size_t count;
} Chunk;

/* About what the server takes from its socket while the next chunk is being encoded. */
#define CHUNK_BYTES ((size_t)96 << 10)

static inline void chunk_clear(Chunk *chunk)
{
    buffer_clear(&chunk->tuples);
    buffer_clear(&chunk->raw);
    buffer_clear(&chunk->rows);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Chunk, chunk_clear)

static inline void chunk_empty(Chunk *chunk)
{
    chunk->tuples.length = chunk->raw.length = chunk->rows.length = chunk->count = 0;
}

/* Makes a row of the tuple that was just appended to `tuples`, at `tuple_start`. */
static inline void chunk_add(Chunk *chunk, size_t tuple_start, int64_t ordinal, Place place)
{
    ChunkRow row = {tuple_start, chunk->raw.length, ordinal, place};
    buffer_append(&chunk->rows, &row, sizeof row);
    chunk->count++;
}

static inline const ChunkRow *chunk_row(const Chunk *chunk, size_t row)
{
    return (const ChunkRow *)(const void *)chunk->rows.data + row;
}

/* The tuples of rows [from, to). */
static inline Text chunk_tuples(const Chunk *chunk, size_t from, size_t to)
{
    size_t start = chunk_row(chunk, from)->tuple_start;
    size_t end = to < chunk->count ? chunk_row(chunk, to)->tuple_start : chunk->tuples.length;
    return (Text){chunk->tuples.data + start, end - start};
}

static inline Text chunk_raw(const Chunk *chunk, size_t row)
{
    size_t start = chunk_row(chunk, row)->raw_start;
    size_t end = row + 1 < chunk->count ? chunk_row(chunk, row + 1)->raw_start : chunk->raw.length;
    return (Text){chunk->raw.data + start, end - start};
}

/* Appends rows [from, to) of another chunk, which has raw text. */
static inline void chunk_copy_rows(Chunk *chunk, const Chunk *other, size_t from, size_t to)
{
    for (size_t row = from; row < to; row++) {
        Text tuple = chunk_tuples(other, row, row + 1);
        Text raw = chunk_raw(other, row);
        chunk_add(chunk, chunk->tuples.length, chunk_row(other, row)->ordinal,
                  chunk_row(other, row)->place);
        buffer_append(&chunk->tuples, tuple.data, tuple.length);
        buffer_append(&chunk->raw, raw.data, raw.length);
    }
}
