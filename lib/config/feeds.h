/* `defaults` and the `feeds` of each file > complete, checked feeds. */
#pragma once

#include "config/arena.h"
#include "config/document.h"
#include "config/settings.h"

/* Borrows the arena, the base folder, and each Document whose root it is given. */
typedef struct {
    Arena *arena;
    const char *base;
    FeedDraft defaults;
    GArray *feeds;     /* of Feed */
    GPtrArray *groups; /* the Node of each */
} FeedList;

FeedList feed_list_new(Arena *arena, const char *base);
void feed_list_clear(FeedList *list);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(FeedList, feed_list_clear)

/* Each does nothing if the file lacks its setting, `defaults` or `feeds`. */
MUST_CHECK bool feed_list_set_defaults(FeedList *list, const Node *root, GError **error);
MUST_CHECK bool feed_list_add(FeedList *list, const Node *root, GError **error);
