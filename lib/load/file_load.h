/* What the files of lib/load share: a feed being loaded, and a file on its way to an outcome. */
#pragma once

#include "input/content.h"
#include "ledger/dedupe.h"
#include "ledger/fingerprint.h"
#include "ledger/layouts.h"
#include "ledger/parts.h"
#include "load/delivery.h"
#include "write/writer.h"

typedef struct Rehearsal Rehearsal;

typedef struct {
    Db *db;
    int stop_fd;
    GHashTable *zones;     /* name > Zone */
    Rehearsal **rehearsal; /* one of this feed that is still open, for a transaction to take over */
    const Feed *feed;
    const LoadHooks *hooks;
    bool dry_run;
    Bisection bisection;  /* after FAULT_FILE it is higher if another transaction could say more */
    Writer *writers;      /* inside a transaction, one for each target */
    Layouts *layouts;     /* inside a transaction */
    Keyring *keyring;     /* once a file has needed it */
    bool may_go_parallel; /* an attempt that clears this is worth repeating */
} LoadContext;

typedef struct ParallelLoad ParallelLoad;

/* A delivery, through all the transactions of one call of the loader. */
typedef struct {
    Delivery *delivery;
    Content content;
    Input input;             /* what is read: the content, decrypted and converted */
    Fingerprint fingerprint; /* of the content before it is converted */
    bool may_mend;           /* its name is that of a rejects file */
    bool sampled;            /* see Input */
    int64_t started_usec;
    GError *refusal;        /* why it fails unread, or NULL */
    char *why_not_parallel; /* what made an earlier transaction give that up, or NULL */
    Outcome *failed;        /* what an earlier transaction found: the next only records it */

    /* The current transaction's. */
    Outcome *outcome; /* NULL if the file has no part in it */
    bool committed;   /* before this call: the outcome is that of its claim */
    Lineage lineage;
    int64_t *skip;          /* for each target, how many records an earlier file loaded; or NULL */
    GArray *replaced;       /* of LoadedFile, whose rows it takes the place of; or NULL */
    ParallelLoad *parallel; /* its other connections, or NULL */
    PartlyLoaded *unfinished; /* the parts of it that had committed already, or NULL */
    int64_t after_usec;       /* it must finish later than this */
} FileLoad;
