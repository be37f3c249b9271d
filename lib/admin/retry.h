/* Loading an archived file after all, under its own status row.
 *
 *   lock the feed > check the row > load, and commit with the new place > move the file there
 *
 * The commit leaves the old place in the row's former_path, which is cleared after the move. So
 * whoever next has the feed's retry lock can complete a move that was cut short. */
#pragma once

#include "load/loader.h"

/* The right to retry a feed's files. The daemon's loading does not need it. */
typedef struct RetryLock RetryLock;

/* Borrows its arguments. FAULT_BUSY says that another process has it. */
RetryLock *retry_lock_take(Db *db, const Feed *feed, int stop_fd, GError **error);
void retry_lock_free(RetryLock *lock);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(RetryLock, retry_lock_free)

/* Returns the committed outcome, which is a failure if the file failed again, with the file moved.
 * With FAULT_REFUSED or FAULT_BUSY nothing has changed. The lock's Db must be the loader's. */
Outcome *retry_file(Loader *loader, const RetryLock *lock, int64_t id, bool force,
                    ProgressHook *progress, GError **error);

/* The ids of the feed's failed files that are not dismissed, oldest first. Rows are kept for good,
 * so many are of files that were long since removed from the archive: those are only counted, in
 * *gone. */
GArray *retry_list_failed(const RetryLock *lock, unsigned *gone, GError **error);

/* Completes the moves that were cut short, unless a retry is running and will do so. */
bool retry_finish_moves(Db *db, const Feed *feed, int stop_fd, GError **error);
