/* Which names in an incoming folder are a feed's. No I/O. */
#pragma once

#include "model/feed.h"

/* A feed among all those configured, some of which may share its folders. */
typedef struct {
    const Feed *feed; /* one of `feeds` */
    const Feed *feeds;
    size_t feed_count;
} Route;

typedef enum {
    MATCH_FILE,   /* the feed loads it */
    MATCH_MARKER, /* it ends in the feed's `done_file` */
    MATCH_NONE,   /* no feed wants it, and this feed is the one to say so */
    MATCH_SILENT, /* hidden, temporary, or another feed's concern */
} Match;

/* `name` is relative to `incoming`. */
Match match_name(const Route *route, const char *name);

/* Whether the feed looks for files in this sub-folder of `incoming`. */
bool match_folder(const Route *route, const char *name);
