/* What counts as a duplicate: one pure function. */
#pragma once

#include "model/feed.h"

typedef enum {
    GROWTH_NONE,
    GROWTH_WHOLE, /* the new file is the earlier one's bytes, then more records */
    GROWTH_CUT,   /* the same, but the earlier bytes ended inside a record */
} Growth;

/* How the new file relates to one that was loaded. */
typedef struct {
    bool same_name;
    bool same_bytes;
    bool name_only;    /* the earlier file's bytes were never recorded */
    bool no_rows;      /* it had no data rows */
    bool other_values; /* `from_name` takes other values from its name */
    bool loaded_since; /* the feed has loaded another file after it */
    Growth growth;
} Relation;

typedef enum {
    ACTION_LOAD,
    ACTION_DUPLICATE,
    ACTION_CONFLICT,
    ACTION_REPLACE,  /* load, in place of the rows that came under this name */
    ACTION_CONTINUE, /* load what follows the earlier file's records */
} Action;

typedef struct {
    Action action;
    size_t because; /* which relation; meaningless for ACTION_LOAD */
} Decision;

/* `relations` must hold the latest file of this name, before any other of this name, and every
 * file with these bytes. At most one has growth. */
Decision dedupe_decide(const Feed *feed, const Relation *relations, size_t count);
