/* Bytes, sixteen at a time. The compiler maps these to whatever vectors the processor has. */
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <string.h>
#ifdef __SSE2__
#include <emmintrin.h>
#endif

typedef signed char Bytes __attribute__((vector_size(16)));
typedef uint64_t Halves __attribute__((vector_size(16)));

static inline Bytes bytes_load(const char *at)
{
    Bytes bytes;
    memcpy(&bytes, at, sizeof bytes);
    return bytes;
}

static inline Bytes bytes_repeat(char byte)
{
    return (Bytes){0} + (signed char)byte;
}

/* Bit N says whether byte N of a comparison is true. */
static inline uint64_t bytes_bits(Bytes truths)
{
#ifdef __SSE2__
    return (unsigned)_mm_movemask_epi8((__m128i)truths);
#else
    const uint64_t sum_into_top_byte = 0x0101010101010101;
    const Bytes weights = {1, 2, 4, 8, 16, 32, 64, -128, 1, 2, 4, 8, 16, 32, 64, -128};
    Halves halves = (Halves)(truths & weights);
    return (halves[0] * sum_into_top_byte) >> 56 | (halves[1] * sum_into_top_byte) >> 56 << 8;
#endif
}

static inline bool bytes_any(Bytes truths)
{
#ifdef __SSE2__
    return bytes_bits(truths) != 0;
#else
    return (((Halves)truths)[0] | ((Halves)truths)[1]) != 0;
#endif
}

/* How many of the first `length` bytes are ASCII other than NUL, before one that is not. */
static inline size_t bytes_count_ascii(const char *at, size_t length)
{
    size_t count = 0;
    while (
        length - count >= 2 * sizeof(Bytes) &&
        !bytes_any((bytes_load(at + count) <= 0) | (bytes_load(at + count + sizeof(Bytes)) <= 0)))
        count += 2 * sizeof(Bytes);
    for (; length - count >= sizeof(Bytes); count += sizeof(Bytes)) {
        Bytes others = bytes_load(at + count) <= 0;
        if (bytes_any(others))
            return count + (size_t)__builtin_ctzll(bytes_bits(others));
    }
    while (count < length && (signed char)at[count] > 0)
        count++;
    return count;
}
