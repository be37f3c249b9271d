/* Open files > committed outcomes. A Loader owns one connection and belongs to one thread. */
#pragma once

#include "db/db.h"
#include "load/delivery.h"

typedef struct Loader Loader;

/* Copies `database`, and connects when first needed and after any loss. Once `stop_fd` (which may
 * be -1) is readable, every call ends promptly with FAULT_STOPPED. */
Loader *loader_new(const Database *database, int stop_fd);
void loader_free(Loader *loader);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Loader, loader_free)

/* Its connection, for use between loads. */
Db *loader_db(Loader *loader);

/* Loads up to BATCH_MAX_FILES files of a feed, in order, in one transaction if all goes well.
 * Afterwards each has either `outcome` or `error`. Where order matters (outside `append`, or for
 * one name), no file is committed after an earlier one was left with an error. */
void loader_load(Loader *loader, const Feed *feed, Delivery *const *deliveries, size_t count,
                 const LoadHooks *hooks);

/* The same for one file, rolled back, with all of its problems in the outcome. Of the hooks, only
 * `progress` and `explain` are called. */
void loader_dry_run(Loader *loader, const Feed *feed, Delivery *delivery, const LoadHooks *hooks);

/* Connects, creates or migrates the status tables, and checks the feed against its table: all that
 * can be known without a file. With `dry_run` it leaves nothing behind. Advice that does not stop
 * loading is added to `advice`, as strings to free. */
MUST_CHECK bool loader_check_feed(Loader *loader, const Feed *feed, bool dry_run, GPtrArray *advice,
                                  GError **error);

/* Must follow a check, whose transaction stays open until then. In between, and unless it was a dry
 * run, one loader_load of that feed may go on with the transaction, and so save describing the
 * tables again. */
void loader_end_check(Loader *loader);
