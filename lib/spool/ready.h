/* Whether a file is finished. The process must ignore SIGIO, which a broken lease sends. */
#pragma once

#include "model/feed.h"
#include "spool/candidate.h"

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
MUST_CHECK bool ready_examine(const Feed *feed, bool remote, PathAt place, Candidate *candidate,
                              Opened *opened, GError **error);
