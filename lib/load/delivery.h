/* A file as the loader is given it, and the calls by which the loader reaches back. */
#pragma once

#include "base/error.h"
#include "model/outcome.h"

/* A batch takes two advisory locks a file, and the server's lock table is small. */
#define BATCH_MAX_FILES 200

/* One file to load. The caller owns everything in it, the results included. */
typedef struct {
    const char *claim_id; /* a UUID; NULL in a dry run and for a retry */
    const char *name;     /* relative to `incoming` */
    const char *path;     /* absolute, where it arrived */
    int fd;
    uint64_t size;
    const char *checksum; /* NULL, or the MD5, SHA-1, SHA-256 or SHA-512 in hex that it must have */
    const GError *refusal; /* if set, the file fails for this reason, and `fd` is not used */
    bool in_doubt;         /* the claim may have been committed already. The loader sets it when it
                              sends COMMIT; the caller, for a claim found at start-up */
    int64_t retry_id;      /* the status row of an archived file to load after all, or 0 */
    bool force;            /* retry even if that doubles rows or overwrites newer ones */
    bool in_place;         /* it is not archived, so loading it again is the only way to retry it */
    void *owner;           /* the caller's */

    Outcome *outcome; /* set once committed, by this call or, when in doubt, by an earlier one */
    GError *error;    /* or else why not: never FAULT_FILE */
} Delivery;

typedef void ProgressHook(void *context, const Delivery *delivery, uint64_t bytes, int64_t rows);

/* What the loader needs from whoever holds the files. Each may be called again for one delivery,
 * since a batch that fails is run again file by file. */
typedef struct {
    /* Sets outcome->archive_path, by outcome->status, to a path that no other file will take. */
    bool (*place)(void *context, Delivery *delivery, Outcome *outcome, GError **error);

    /* Just before COMMIT: makes the files and their rejects files durable, and confirms that none
     * has changed. FAULT_BUSY says that one has. */
    bool (*secure)(void *context, Delivery *const *deliveries, size_t count, GError **error);

    /* An empty file for one target's rejected lines, or -1. The loader closes it. It goes beside
     * the archived file if the outcome is STATUS_LOADED and counts such rows, and is dropped if
     * not. */
    int (*open_rejects)(void *context, Delivery *delivery, size_t target, GError **error);

    /* An earlier file that is committed but not archived yet, or -1. The loader closes it. May be
     * NULL. */
    int (*open_claimed)(void *context, const char *claim_id);

    /* Called every few megabytes; may be NULL. */
    ProgressHook *progress;

    /* Dry runs only; may be NULL. Receives lines that say how the file was read: its delimiter,
     * its header line, which field goes to which column. */
    void (*explain)(void *context, const Delivery *delivery, const char *line);

    void *context;
} LoadHooks;
