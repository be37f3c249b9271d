/* What counts as a duplicate: one pure function. */
#pragma once

#include "model/feed.h"

/* How the new file's records stand to those of a loaded file of its name. */
typedef enum {
    GROWTH_NONE,
    GROWTH_WHOLE,   /* they are the earlier one's, then more */
    GROWTH_CUT,     /* the same, but the earlier bytes ended inside a record */
    GROWTH_START,   /* the earlier one begins with all of them */
    GROWTH_UNCLEAR, /* the two begin alike, and it cannot be told whether one continues the other */
} Growth;

/* How the new file relates to one that was loaded. */
typedef struct {
    bool same_name;
    bool variant;     /* the names differ only in a compression suffix, or */
    bool by_rotation; /* also in a number or a date */
    bool same_bytes;
    bool name_only;    /* the earlier file's bytes were never recorded */
    bool no_rows;      /* it had no data rows */
    bool other_values; /* `from_name` takes other values from its name */
    bool loaded_since; /* the feed has loaded another file after it */
    bool withdrawn;    /* it was undone or replaced */
    Growth growth;
    bool grown;      /* with `growth`: it continued a file in its turn */
    bool incomplete; /* and rows that it passed over have since been undone */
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

/* The settings that decide. */
typedef struct {
    Dedupe dedupe;
    Resend resend;
    bool accumulates; /* as in ModeRules */
    bool overwrites;
} DedupeRules;

/* For the feed's deliveries or, with `mended`, for its mended rejects files, which only add. */
DedupeRules dedupe_rules(const Feed *feed, bool mended);

/* `relations` must hold the latest files of this name, the latest first, and every file with these
 * bytes. At most one has growth. */
Decision dedupe_decide(DedupeRules rules, const Relation *relations, size_t count);
