#include "config/arena.h"

void arena_init(Arena *arena)
{
    arena->blocks = g_ptr_array_new_with_free_func(g_free);
    arena->regexes = g_ptr_array_new_with_free_func((GDestroyNotify)g_regex_unref);
}

void arena_clear(Arena *arena)
{
    g_ptr_array_unref(arena->blocks);
    g_ptr_array_unref(arena->regexes);
}

void *arena_keep(Arena *arena, void *block)
{
    g_ptr_array_add(arena->blocks, block);
    return block;
}

GRegex *arena_keep_regex(Arena *arena, GRegex *regex)
{
    g_ptr_array_add(arena->regexes, regex);
    return regex;
}

char *arena_printf(Arena *arena, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    return arena_keep(arena, text);
}
