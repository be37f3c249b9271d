/* A file that has not loaded yet: what is known of it, and whether its sender has finished it.
 * The process must ignore SIGIO, which a broken lease sends. */
#pragma once

#include "model/feed.h"
#include "spool/claim.h"

typedef enum {
    READINESS_UNSEEN,         /* not looked at this time */
    READINESS_READY,          /* nobody is writing it, as far as can be known */
    READINESS_SETTLING,       /* it has not been unchanged for long enough */
    READINESS_WRITTEN,        /* it is open for writing */
    READINESS_MARKER_WRITTEN, /* its `done_file` is still being written */
    READINESS_NO_MARKER,      /* its `done_file` has not come */
    READINESS_BLOCKED,        /* someone must mend it first */
    READINESS_GONE,           /* no regular file has the name */
} Readiness;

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
    Readiness readiness;
    int64_t again_usec; /* when to look again */
    char *obstacle;     /* for READINESS_BLOCKED: what is wrong, and the fix */
} Candidate;

void candidate_clear(Candidate *candidate);

/* Sets the readiness, and a time to look again that doubles with each deferral. */
void candidate_defer(Candidate *candidate, Readiness readiness);

/* The same for READINESS_BLOCKED. */
void candidate_block(Candidate *candidate, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* The file is not what it was, so nothing that vouched for it holds any longer. */
void candidate_unsettle(Candidate *candidate);

/* Whether it has arrived, so that in an ordered feed later files must wait for it. */
bool candidate_holds_place(const Candidate *candidate);

/* Whether `run --once`, which began `elapsed_usec` ago, should stop waiting for it. */
bool candidate_is_futile(const Candidate *candidate, const Feed *feed, int64_t elapsed_usec);

/* Why it waits, in words. */
const char *candidate_reason(const Candidate *candidate);

/* A file that is ready, open, and under a read lease if one can be had. */
typedef struct {
    int fd; /* -1 for a claimed entry that is no regular file */
    struct stat status;
    bool leased;
    char *marker; /* its name beside the file, or NULL */
} OpenFile;

void open_file_clear(OpenFile *opened);

/* Whether someone has asked to write the file since it was opened. */
bool open_file_is_disturbed(const OpenFile *opened);

/* The only I/O here. Sets the candidate's readiness and, if that is READINESS_READY, fills
 * `opened`. */
MUST_CHECK bool candidate_examine(const Feed *feed, bool remote, FolderEntry place,
                                  Candidate *candidate, OpenFile *opened, GError **error);
