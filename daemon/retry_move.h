/* The second half of a retry: moving the file to where its status row now says.
 *
 * The commit leaves the old place in the row's former_path, which is cleared after the move. So
 * whoever next has the feed's retry lock can complete a move that was cut short. */
#pragma once

#include "db/db.h"

/* The right to retry a feed's files. The daemon's loading does not need it. */
typedef struct {
    Db *db;
    const Feed *feed;
    int stop_fd;
    int home; /* the feed's work folder */
    int lock;
} RetryLock;

/* Borrows its arguments. FAULT_BUSY says that another process has it. */
RetryLock *retry_lock_take(Db *db, const Feed *feed, int stop_fd, GError **error);
void retry_lock_free(RetryLock *lock);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(RetryLock, retry_lock_free)

/* Where in the home a file's rejected lines wait for the move. The caller frees it. */
char *retry_rejects_name(int64_t id);

/* Makes every move that is due and whose file is on this machine. */
MUST_CHECK bool retry_move_files(const RetryLock *lock, GError **error);

/* The same for one who has no lock. It leaves the moves to a retry that is running. */
bool retry_finish_moves(Db *db, const Feed *feed, int stop_fd, GError **error);
