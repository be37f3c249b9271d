/* Decimal and hexadecimal digits, eight at a time. These read past their text, into the padding. */
#pragma once

#include <endian.h>
#include <glib.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>

#define EACH_BYTE(byte) (UINT64_C(0x0101010101010101) * (uint8_t)(byte))

/* Any number of this many digits fits in 64 bits. */
#define DIGITS_MAX 19

extern const uint64_t digits_power_of_ten[DIGITS_MAX + 1];

/* Eight bytes, with the first one lowest. */
static inline uint64_t digits_load(const char *at)
{
    uint64_t word;
    memcpy(&word, at, sizeof word);
    return le64toh(word);
}

/* The same, with each digit turned into its value. */
static inline uint64_t digits_load_values(const char *at)
{
    return digits_load(at) ^ EACH_BYTE('0');
}

/* The top bit of each byte that is not a digit's value; reliable up to the first such byte. */
static inline uint64_t digits_non_digits(uint64_t values)
{
    return ((values + EACH_BYTE(0x7f - 9)) | values) & EACH_BYTE(0x80);
}

/* How many of the `length` bytes are digits before the first that is not. */
static inline size_t digits_count(const char *at, size_t length)
{
    size_t count = 0;
    uint64_t others;
    while (!(others = digits_non_digits(digits_load_values(at + count))) && count + 8 < length)
        count += 8;
    count += others ? (unsigned)__builtin_ctzll(others) / 8 : 8;
    return MIN(count, length);
}

/* Eight digits' values as two numbers of four digits: the first in the low half. */
static inline uint64_t digits_fours(uint64_t values)
{
    uint64_t twos = (values * 10 + (values >> 8)) & UINT64_C(0x00ff00ff00ff00ff);
    return (twos * 100 + (twos >> 16)) & UINT64_C(0x0000ffff0000ffff);
}

static inline uint64_t digits_eight(uint64_t values)
{
    uint64_t fours = digits_fours(values);
    return (fours * 10000 + (fours >> 32)) & UINT32_MAX;
}

/* The values of 0 to 8 digits, with zeros before them. Two shifts, since one of 64 is undefined. */
static inline uint64_t digits_pad_left(const char *at, size_t count)
{
    size_t half = 32 - 4 * count;
    return digits_load_values(at) << half << half;
}

/* The same with zeros after them. */
static inline uint64_t digits_pad_right(const char *at, size_t count)
{
    size_t half = 32 - 4 * count;
    return digits_load_values(at) & (UINT64_MAX >> half >> half);
}

/* The number that up to DIGITS_MAX digits spell. */
static inline uint64_t digits_value(const char *at, size_t count)
{
    if (count <= 8)
        return digits_eight(digits_pad_left(at, count));
    size_t done = (count - 1) % 8 + 1;
    uint64_t value = digits_eight(digits_pad_left(at, done));
    for (; done < count; done += 8)
        value = value * 100000000 + digits_eight(digits_load_values(at + done));
    return value;
}

/* Reads the shape that dates and times share, "12:34:56", with any separator. */
static inline bool digits_three_pairs(const char *at, char separator, int pairs[static 3])
{
    const uint64_t between = UINT64_C(0x0000ff0000ff0000);
    uint64_t values = digits_load_values(at) ^ (EACH_BYTE(separator ^ '0') & between);
    uint64_t twos = values * 10 + (values >> 8);
    pairs[0] = (uint8_t)twos;
    pairs[1] = (uint8_t)(twos >> 24);
    pairs[2] = (uint8_t)(twos >> 48);
    return (digits_non_digits(values) | (values & between)) == 0;
}

/* The number that two digits spell, or -1. */
static inline int digits_pair(const char *at)
{
    unsigned tens = (unsigned char)at[0] ^ (unsigned)'0';
    unsigned ones = (unsigned char)at[1] ^ (unsigned)'0';
    return tens <= 9 && ones <= 9 ? (int)(tens * 10 + ones) : -1;
}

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
