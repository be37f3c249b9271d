/* Moving an archived file to where its retry's outcome says. Safe beside a running daemon.
 *
 * The file stays where it is until the new outcome has committed. A note in the feed's home, made
 * durable before that, says where it was; so a move that a crash cut short can be completed. */
#pragma once

#include "base/fd.h"
#include "base/feed.h"
#include "base/outcome.h"

typedef struct Refile Refile;

/* Locks the delivery with this status id. FAULT_BUSY says that another process is retrying it.
 * Read its status row after this, and pass it to refile_open. */
Refile *refile_new(const Feed *feed, int64_t id, GError **error);
void refile_free(Refile *refile);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Refile, refile_free)

/* Completes any earlier move to `current`, the status row as it stands, and then opens the file.
 * Returns a descriptor that the Refile owns, or -1: with FAULT_REFUSED if the file is gone. */
int refile_open(Refile *refile, const Outcome *current, uint64_t *size, GError **error);

/* These three serve as the LoadHooks of the same names. */
MUST_CHECK bool refile_place(Refile *refile, Outcome *outcome, GError **error);
MUST_CHECK bool refile_secure(Refile *refile, GError **error);
int refile_open_rejects(Refile *refile, GError **error);

/* After COMMIT: moves the file durably, and replaces or drops its old reason file. */
MUST_CHECK bool refile_finish(Refile *refile, const Outcome *outcome, GError **error);

/* The ids (int64_t) of the feed's retries that may have been cut short. */
GArray *refile_unfinished(const Feed *feed);
