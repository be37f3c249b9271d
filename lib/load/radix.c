#include "load/radix.h"

#include <glib.h>

static void distribute(const uint64_t *from, uint64_t *to, size_t count, unsigned shift)
{
    size_t starts[257] = {0};
    for (size_t i = 0; i < count; i++)
        starts[(from[i] >> shift & 255) + 1]++;
    for (size_t digit = 1; digit < 256; digit++)
        starts[digit] += starts[digit - 1];
    for (size_t i = 0; i < count; i++)
        to[starts[from[i] >> shift & 255]++] = from[i];
}

void radix_sort_by_high_half(uint64_t *values, size_t count)
{
    g_autofree uint64_t *spare = g_new0(uint64_t, count);
    for (unsigned shift = 32; shift < 64; shift += 16) {
        distribute(values, spare, count, shift);
        distribute(spare, values, count, shift + 8);
    }
}
