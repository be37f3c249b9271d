/* Owns everything that a Config points to, so that feeds can share what `defaults` gave them. */
#pragma once

#include <glib.h>

typedef struct {
    GPtrArray *blocks;
    GPtrArray *regexes;
} Arena;

void arena_init(Arena *arena);
void arena_clear(Arena *arena);

/* Each takes over its argument, and returns it. */
void *arena_keep(Arena *arena, void *block);
GRegex *arena_keep_regex(Arena *arena, GRegex *regex);
