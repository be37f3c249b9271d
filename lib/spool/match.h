/* Which names in an incoming folder are a feed's. No I/O. */
#pragma once

#include "spool/spool.h"

typedef enum {
    MATCH_FILE,   /* the feed loads it */
    MATCH_MARKER, /* it ends in the feed's `done_file` */
    MATCH_NONE,   /* no feed wants it, and this feed is the one to say so */
    MATCH_SILENT, /* hidden, temporary, or another feed's concern */
} Match;

/* `name` is relative to `incoming`. */
Match match_name(const FeedScope *scope, const char *name);

/* Whether the feed looks for files in this sub-folder of `incoming`. */
bool match_folder(const FeedScope *scope, const char *name);

/* The end of an absolute path: the name by which the feed would know this file. */
const char *match_delivery_name(const Feed *feed, const char *path);
