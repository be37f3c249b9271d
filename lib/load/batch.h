/* One attempt at some files of a feed: the only BEGIN and COMMIT of loading. */
#pragma once

#include "load/job.h"
#include "load/session.h"

typedef struct {
    Db *db;
    int stop_fd;
    GHashTable *zones; /* name > Zone */
    const Feed *feed;
    const LoadHooks *hooks;
    bool dry_run;
    Care care; /* after FAULT_FILE it is higher if another attempt could say more */
} Batch;

/* On success each job has its outcome, committed, unless its locks were taken. On failure
 * the outcomes say how far each file got. No two jobs may share a name or content. */
MUST_CHECK bool batch_run(Batch *batch, Job *const *jobs, size_t count, GError **error);

/* Checks the feed against its table, in a transaction that is rolled back. */
MUST_CHECK bool batch_rehearse(Batch *batch, GPtrArray *advice, GError **error);
