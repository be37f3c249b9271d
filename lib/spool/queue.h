/* One feed's waiting files, and the order in which they may load. No I/O, and no clock of its own.
 *
 * Claimed files go first, then the others by arrival. In an ordered queue, a file that holds its
 * place keeps back all later ones. In any other, it keeps back only those of its own name. */
#pragma once

#include "spool/candidate.h"
#include "spool/scan.h"

/* A batch of several files holds at most this much. */
#define BATCH_MAX_BYTES (4 << 20)

typedef struct {
    Candidate candidate; /* a worker's, from queue_take until it is given back */
    unsigned failures;   /* loads in a row that met a passing fault */
    unsigned clashes;    /* loads that found its name, bytes or table locked */
    guint told;          /* a hash of the last thing logged about it */

    /* The queue's own: */
    uint64_t arrival;
    uint64_t listed_in; /* the mark of the last scan that saw it */
    int64_t due_usec;
    GSequenceIter *position; /* NULL while it is taken, or waits behind a file of its name */
    bool taken;
    bool touched; /* since it was taken */
    bool awaited;
    char *held_name; /* folded, while it keeps back others of that name */
    GSList *followers;
} QueueEntry;

typedef enum {
    FILE_WRITTEN, /* created, or closed after writing */
    FILE_RENAMED, /* renamed into the folder */
    FILE_TOUCHED, /* its attributes or its marker changed */
} FileEvent;

typedef struct Queue Queue;

Queue *queue_new(bool ordered);

/* No entry may be taken. */
void queue_free(Queue *queue);

/* Takes over a claim from an earlier run. Add them oldest first. */
void queue_add_claim(Queue *queue, Claim *claim, int64_t now_usec);

void queue_notice(Queue *queue, const char *name, FileEvent notice, int64_t now_usec,
                  int64_t settle_usec);

/* Call this before a scan, and give the result to queue_merge. What is noticed in between counts as
 * later than what the scan finds. */
uint64_t queue_mark(Queue *queue);

/* Adds new files and drops vanished ones. With `reorder`, events were missed, and the scan's order
 * replaces that of the files already waiting. */
void queue_merge(Queue *queue, const FolderListing *scan, uint64_t mark, bool reorder,
                 int64_t now_usec);

/* Whether a claim's load has died so often that it waits until there is no other work. */
bool queue_is_suspect(const Claim *claim);

/* From now on only files of this name may be taken, ahead of all others. NULL ends that. */
void queue_await(Queue *queue, const char *name);

/* Whether there is an entry that queue_await does not keep back. */
bool queue_has_eligible(const Queue *queue);

/* The entry that would be taken next, or NULL. */
const QueueEntry *queue_peek(Queue *queue, int64_t now_usec);

/* The next batch, of at most `limit` entries. Each must be given back or removed. */
GPtrArray *queue_take(Queue *queue, int64_t now_usec, size_t limit);

/* Gives an entry back, to be taken again at `due_usec`: 0 is now, and INT64_MAX is when there is an
 * event for it or a scan sees its marker. A changed file goes to the back. */
void queue_put_back(Queue *queue, QueueEntry *entry, int64_t due_usec, bool holds_place);
void queue_remove(Queue *queue, QueueEntry *entry);

/* Removes an entry whose file stays, and with it those of its name that must not pass it. Returns
 * how many that makes. */
unsigned queue_abandon(Queue *queue, QueueEntry *entry);

/* When queue_peek may next have something new, or INT64_MAX. */
int64_t queue_next_due(const Queue *queue);

/* Those that are taken included. */
unsigned queue_length(const Queue *queue);

/* How many are claimed. None may be taken. */
unsigned queue_claims(const Queue *queue);

/* Up to `limit` entries that have been looked at and found wanting. */
GPtrArray *queue_held_up(const Queue *queue, unsigned limit);
