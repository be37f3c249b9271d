/* The table of settings: every name, where it may stand, its kind of value and its default. */
#pragma once

#include "config/parse.h"
#include "model/feed.h"

/* Where the feeds that commands propose have their folders. */
#define FEED_FOLDER_ROOT "/var/lib/pgchute/"

typedef enum {
    SCOPE_TOP,    /* fills a Config */
    SCOPE_FEED,   /* fills a FeedDraft */
    SCOPE_TABLE,  /* fills a FeedDraft's target */
    SCOPE_COLUMN, /* fills a ColumnSettings */
} Scope;

/* A feed's group has the settings of both the feed and its target. */
typedef struct {
    Feed feed;
    Target target;
} FeedDraft;

/* A feed before any setting is applied. */
extern const FeedDraft SETTINGS_DEFAULT_FEED;

/* Stores each member of `group` in `target`. Relative paths start at `base`. */
MUST_CHECK bool settings_apply(Scope scope, const Node *group, void *target, Arena *arena,
                               const char *base, GError **error);

/* Fails unless `node` is a list of groups. */
MUST_CHECK bool settings_expect_groups(const Node *node, GError **error);
