/* What became of the good rows of one file. */
#pragma once

#include "format/format.h"

typedef struct {
    int64_t loaded;
    int64_t duplicate;
    int64_t withheld;  /* by a trigger, a rule or a policy */
    int64_t skipped;   /* by `where` */
    int64_t deleted;   /* from the table, by `delete_when` */
    int64_t inserted;  /* of `loaded`, in `upsert` */
    int64_t differing; /* of `duplicate`, in `unique` */
    Place first_differing;
} RowCounts;

static inline void row_counts_add_differing(RowCounts *counts, int64_t count, Place place)
{
    if (count && (!counts->differing || place < counts->first_differing))
        counts->first_differing = place;
    counts->differing += count;
}
