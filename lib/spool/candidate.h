/* What is known of a file that has not loaded yet. No I/O. */
#pragma once

#include "model/feed.h"
#include "spool/claim.h"

typedef enum {
    VERDICT_UNSEEN,    /* not looked at this time */
    VERDICT_READY,     /* nobody is writing it, as far as can be known */
    VERDICT_SETTLING,  /* it has not been unchanged for long enough */
    VERDICT_WRITTEN,   /* it is open for writing */
    VERDICT_NO_MARKER, /* its `done_file` has not come */
    VERDICT_BLOCKED,   /* someone must mend it first */
    VERDICT_GONE,      /* no regular file has the name */
} Verdict;

/* A file on its way in, and what earlier looks have learnt of it. Times are monotonic. */
typedef struct {
    char *name;   /* relative to `incoming` */
    Claim *claim; /* NULL while it is there */
    uint64_t size;
    int64_t modified_nsec;
    uint64_t stamp; /* 0: not seen yet */
    int64_t stamp_usec;
    bool whole;         /* it was renamed into place, so it need not settle */
    unsigned deferrals; /* since the last event for it */

    /* From the last look: */
    bool changed; /* in its bytes, not just its attributes */
    bool writers_unknown;
    Verdict verdict;
    int64_t again_usec; /* when to look again */
    char *obstacle;     /* for VERDICT_BLOCKED: what is wrong, and the fix */
} Candidate;

void candidate_clear(Candidate *candidate);

/* Sets the verdict, and a time to look again that doubles with each deferral. */
void candidate_defer(Candidate *candidate, Verdict verdict);

/* The same for VERDICT_BLOCKED. */
void candidate_block(Candidate *candidate, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* The file is not what it was, so nothing that vouched for it holds any longer. */
void candidate_unsettle(Candidate *candidate);

/* Whether it has arrived, so that in an ordered feed later files must wait for it. */
bool candidate_holds_place(const Candidate *candidate);

/* Whether `run --once`, which began `elapsed_usec` ago, should stop waiting for it. */
bool candidate_is_futile(const Candidate *candidate, const Feed *feed, int64_t elapsed_usec);

/* Why it waits, in words. */
const char *candidate_reason(const Candidate *candidate);
