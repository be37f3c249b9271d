/* Owns many small things that end together, so that they can point to each other freely: as the
 * feeds of a Config share what `defaults` gave them. */
#pragma once

#include <glib.h>

typedef struct {
    GPtrArray *blocks;
    GPtrArray *regexes;
} Arena;

void arena_init(Arena *arena);
void arena_clear(Arena *arena);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Arena, arena_clear)

/* Each takes over its argument, and returns it. */
void *arena_keep(Arena *arena, void *block);
GRegex *arena_keep_regex(Arena *arena, GRegex *regex);

char *arena_printf(Arena *arena, const char *format, ...) G_GNUC_PRINTF(2, 3);
