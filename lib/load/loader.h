/* Open files > committed outcomes. A Loader owns one connection and belongs to one thread. */
#pragma once

#include "base/error.h"
#include "base/feed.h"
#include "base/outcome.h"
#include "db/db.h"

/* A batch takes two advisory locks a file, and the server's lock table is small. */
#define BATCH_MAX_FILES 200

/* One file to load. The caller owns everything in it, the results included. */
typedef struct {
    const char *claim_id; /* 32 hex digits; NULL in a dry run and for a retry */
    const char *name;     /* relative to `incoming` */
    const char *path;     /* absolute, where it arrived */
    int fd;
    uint64_t size;
    const char *checksum; /* NULL, or the MD5, SHA-1, SHA-256 or SHA-512 in hex that it must have */
    const char *refusal;  /* if set, the file fails for this reason, and `fd` is not used */
    bool in_doubt;        /* the claim may have been committed already. The loader sets it when it
                             sends COMMIT; the caller, for a claim found at start-up */
    int64_t retry_id;     /* the status row of an archived file to load after all, or 0 */
    bool force;           /* retry even if that doubles rows or overwrites newer ones */
    void *owner;          /* the caller's */

    Outcome *outcome; /* set once committed, by this call or, when in doubt, by an earlier one */
    GError *error;    /* or else why not: never FAULT_FILE */
} Delivery;

/* What the loader needs from whoever holds the files. Each may be called again for one delivery,
 * since a batch that fails is run again file by file. */
typedef struct {
    /* Sets outcome->archive_path, by outcome->status, to a path that no other file will take. */
    bool (*place)(void *context, Delivery *delivery, Outcome *outcome, GError **error);

    /* Just before COMMIT: makes the files and their rejects files durable, and confirms that none
     * has changed. FAULT_BUSY says that one has. */
    bool (*secure)(void *context, Delivery *const *deliveries, size_t count, GError **error);

    /* An empty file for the delivery's rejected lines, or -1. The loader closes it. It goes beside
     * the archived file if the outcome is STATUS_LOADED with rows_rejected, and is dropped if not.
     */
    int (*open_rejects)(void *context, Delivery *delivery, GError **error);

    /* Called every few megabytes; may be NULL. */
    void (*progress)(void *context, const Delivery *delivery, uint64_t bytes, int64_t rows);

    /* Dry runs only; may be NULL. Receives lines that say how the file was read: its delimiter,
     * its header line, which field goes to which column. */
    void (*explain)(void *context, const Delivery *delivery, const char *line);

    void *context;
} LoadHooks;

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
 * loading is added to `advice`, if given, as strings to free. */
MUST_CHECK bool loader_check_feed(Loader *loader, const Feed *feed, bool dry_run, GPtrArray *advice,
                                  GError **error);
