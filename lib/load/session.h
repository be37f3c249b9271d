/* What the files of one transaction share. */
#pragma once

#include "load/loader.h"
#include "load/plan.h"
#include "load/stream.h"

/* Most files load at the first level. Each further one is a new attempt, after the server refused.
 */
typedef enum {
    CARE_NONE,      /* stream everything */
    CARE_ROWS,      /* send under savepoints, and isolate each row that is refused */
    CARE_IMMEDIATE, /* the same, with deferred constraints checked at once */
} Care;

typedef enum {
    STAGE_ABSENT,
    STAGE_EMPTY,
    STAGE_USED,
} StageState;

typedef struct {
    Db *db;
    int stop_fd;
    const LoadHooks *hooks;
    bool dry_run;
    Care care;
    bool shares_copy; /* a file leaves its COPY statement open for the next */

    Target *target;
    Stream stream;
    Plan *plan; /* the latest file's, with its direct COPY and its stage */
    char *copy_sql;
    StageState stage;
} Session;

/* What became of the good rows of one file. */
typedef struct {
    int64_t loaded;
    int64_t duplicate;
    int64_t withheld;  /* by a trigger or a policy */
    int64_t inserted;  /* of `loaded`, in `upsert` */
    int64_t differing; /* of `duplicate`, in `unique` */
    int64_t first_differing_line;
} Tally;

static inline void tally_differing(Tally *tally, int64_t count, int64_t line)
{
    if (count && (!tally->differing || line < tally->first_differing_line))
        tally->first_differing_line = line;
    tally->differing += count;
}
