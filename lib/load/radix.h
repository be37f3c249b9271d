/* Sorting many integers in linear time. */
#pragma once

#include <stddef.h>
#include <stdint.h>

/* A stable sort by the upper 32 bits. */
void radix_sort_by_high_half(uint64_t *values, size_t count);
