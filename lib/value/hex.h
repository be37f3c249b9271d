/* Hexadecimal digits, eight at a time. */
#pragma once

#include "value/digits.h"

/* The top bit of each byte that lies in this range of ASCII. */
static inline uint64_t hex_in_range(uint64_t word, char first, char last)
{
    return (word + EACH_BYTE(0x80 - first)) & ~(word + EACH_BYTE(0x7f - last)) & ~word &
           EACH_BYTE(0x80);
}

/* Stores the four bytes that a word of digits spells. Returns false if they are not all digits. */
static inline bool hex_decode(uint64_t word, char out[static 4])
{
    uint64_t letters = hex_in_range(word | EACH_BYTE(0x20), 'a', 'f');
    uint64_t nibbles = (word & EACH_BYTE(0x0f)) + (letters >> 7) * 9;
    uint64_t bytes = (nibbles << 4 | nibbles >> 8) & UINT64_C(0x00ff00ff00ff00ff);
    bytes = (bytes | bytes >> 8) & UINT64_C(0x0000ffff0000ffff);
    uint32_t packed = htole32((uint32_t)(bytes | bytes >> 16));
    memcpy(out, &packed, sizeof packed);
    return (letters | hex_in_range(word, '0', '9')) == EACH_BYTE(0x80);
}
