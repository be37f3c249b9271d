/* The table of settings: every name, where it may stand, its kind of value and its default. */
#pragma once

#include "base/feed.h"
#include "config/parse.h"

typedef enum {
    SCOPE_TOP,    /* fills a Config */
    SCOPE_FEED,   /* fills a Feed */
    SCOPE_COLUMN, /* fills a FeedColumn */
} Scope;

/* A feed before any setting is applied. */
extern const Feed SETTINGS_DEFAULT_FEED;

/* Stores each member of `group` in `target`. Relative paths start at `base`. */
MUST_CHECK bool settings_apply(Scope scope, const Node *group, void *target, Arena *arena,
                               const char *base, GError **error);

/* Fails unless `node` is a list of groups. */
MUST_CHECK bool settings_expect_groups(const Node *node, GError **error);
