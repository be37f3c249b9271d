/* The valid name that a misspelt one was most likely meant to be. */
#pragma once

#include <stddef.h>

/* Start with `{.wanted = NAME}`, then offer every valid name. All strings are borrowed. */
typedef struct {
    const char *wanted;
    const char *best; /* NULL until one has been offered */
    size_t distance;
} Nearest;

void nearest_offer(Nearest *nearest, const char *candidate);
