/* Whether a file is finished. The process must ignore SIGIO, which a broken lease sends. */
#pragma once

#include "base/feed.h"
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

/* A file that is ready, open, and under a read lease if one can be had. */
typedef struct {
    int fd; /* -1 for a claimed entry that is no regular file */
    struct stat status;
    bool leased;
    char *marker; /* its name beside the file, or NULL */
} Opened;

void opened_clear(Opened *opened);

/* Whether someone has asked to write the file since it was opened. */
bool opened_is_disturbed(const Opened *opened);

/* Sets the candidate's verdict and, if that is VERDICT_READY, fills `opened`. */
MUST_CHECK bool ready_examine(const Feed *feed, bool remote, Place place, Candidate *candidate,
                              Opened *opened, GError **error);
