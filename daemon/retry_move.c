#include "retry_move.h"

#include "ledger/amend.h"
#include "ledger/history.h"
#include "spool/archiver.h"
#include "spool/folder.h"
#include "spool/name.h"
#include "spool/spool.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <sys/file.h>

static bool take(RetryLock *lock, const char *home_path, GError **error)
{
    lock->lock = openat(lock->home, "retry.lock", O_RDWR | O_CREAT | O_NOFOLLOW | O_CLOEXEC, 0640);
    if (lock->lock >= 0 && flock(lock->lock, LOCK_EX | LOCK_NB) == 0)
        return true;
    if (errno == EWOULDBLOCK)
        return error_set(error, FAULT_BUSY, "another retry of the feed %s is running",
                         lock->feed->name);
    return error_set_errno(error, "cannot lock %s/retry.lock", home_path);
}

RetryLock *retry_lock_take(Db *db, const Feed *feed, int stop_fd, GError **error)
{
    g_autofree char *path = spool_home_path(feed);
    g_autoptr(RetryLock) lock = g_new(RetryLock, 1);
    *lock = (RetryLock){db, feed, stop_fd, folder_open(path, feed->incoming, FOLDER_PRIVATE, error),
                        -1};
    return lock->home >= 0 && take(lock, path, error) ? g_steal_pointer(&lock) : NULL;
}

void retry_lock_free(RetryLock *lock)
{
    if (lock->lock >= 0)
        close(lock->lock);
    if (lock->home >= 0)
        close(lock->home);
    g_free(lock);
}

char *retry_rejects_name(int64_t id)
{
    return g_strdup_printf("retry.%" PRId64 ".rejected", id);
}

typedef struct {
    const RetryLock *lock;
    Outcome *outcome;
    const char *former_path;
    const char *folder_path;
    PathAt former; /* the folder is -1 if that is gone */
} Move;

static bool exists_at(const char *path)
{
    return file_exists((PathAt){AT_FDCWD, path});
}

static bool store(const Move *move, GError **error)
{
    Outcome *outcome = move->outcome;
    g_autofree char *name = retry_rejects_name(outcome->id);
    PathAt rejects = {move->lock->home, name};
    g_autoptr(Archiver) archive = archiver_new(move->lock->feed, move->lock->stop_fd);
    g_autoptr(GError) cause = NULL;
    if (archiver_store(archive, move->former, rejects, outcome, &cause))
        return archiver_sync(archive, error);
    if (!error_is(cause, FAULT_BUSY))
        return error_set(error, error_fault(cause), "%s", cause->message);

    /* The place was not reserved while no retry was running. */
    return archiver_place(archive, move, outcome, error) &&
           status_set_archive_path(move->lock->db, outcome->id, outcome->archive_path, error) &&
           archiver_store(archive, move->former, rejects, outcome, error) &&
           archiver_sync(archive, error);
}

/* Sets *name to the reason or the rejected lines at the old place, or to NULL. In `processed`, a
 * file of such a name may be a delivery in its own right. */
static bool find_companion(const Move *move, char **name, GError **error)
{
    const Feed *feed = move->lock->feed;
    g_autofree char *reason = g_strconcat(move->former.name, REASON_SUFFIX, NULL);
    bool has_reason = file_exists((PathAt){move->former.folder, reason});
    g_autofree char *found =
        has_reason ? g_steal_pointer(&reason) : name_of_rejects(move->former.name);
    if (!file_exists((PathAt){move->former.folder, found}))
        return true;

    g_autofree char *path = g_build_filename(move->folder_path, found, NULL);
    bool certain =
        has_reason && (path_below(path, feed->failed) || path_below(path, feed->rejected));
    int64_t holder = 0;
    if (!certain && !history_find_holder(move->lock->db, path, 0, 0, &holder, error))
        return false;
    *name = holder ? NULL : g_steal_pointer(&found);
    return true;
}

/* Once the file has left, a later delivery may take its old name. That one's row is committed
 * before it arrives, so what was seen before the row was missed is ours. */
static bool relocate(const Move *move, GError **error)
{
    const Outcome *outcome = move->outcome;
    bool remains = file_exists(move->former);
    g_autofree char *companion = NULL;
    int64_t holder = 0;
    if (!find_companion(move, &companion, error) ||
        ((remains || companion) && exists_at(outcome->archive_path) &&
         !history_find_holder(move->lock->db, move->former_path, outcome->id, outcome->started_usec,
                              &holder, error)))
        return false;
    if (holder || move->former.folder < 0)
        return true;
    return (!remains || store(move, error)) &&
           (!companion || folder_remove(move->former.folder, companion, error)) &&
           folder_sync(move->former.folder, move->folder_path, error);
}

static bool renew_reason(const Move *move, GError **error)
{
    return !move->outcome->reason || (archiver_write_reason(move->former, move->outcome, error) &&
                                      folder_sync(move->former.folder, move->folder_path, error));
}

static bool move_file(const RetryLock *lock, int64_t id, const char *former_path, GError **error)
{
    g_autoptr(Outcome) outcome = history_get(lock->db, id, error);
    if (!outcome || !history_read_problems(lock->db, outcome, OUTCOME_MAX_PROBLEMS, error))
        return false;
    if (!exists_at(former_path) && !exists_at(outcome->archive_path))
        return true;

    g_autofree char *folder_path = g_path_get_dirname(former_path);
    g_auto(Fd) folder = folder_open(folder_path, lock->feed->incoming, FOLDER_EXISTING, NULL);
    if (folder < 0 && errno != ENOENT)
        return error_set_errno(error, "cannot open the folder %s", folder_path);
    Move move = {lock, outcome, former_path, folder_path, {folder, name_base(former_path)}};
    bool stays = g_str_equal(former_path, outcome->archive_path);
    g_autofree char *rejects = retry_rejects_name(id);
    return (stays ? renew_reason(&move, error) : relocate(&move, error)) &&
           folder_remove(lock->home, rejects, error) && amend_forget_move(lock->db, id, error);
}

bool retry_move_files(const RetryLock *lock, GError **error)
{
    for (int64_t id = 0;;) {
        g_autofree char *former_path = NULL;
        if (!history_find_move(lock->db, lock->feed->name, &id, &former_path, error))
            return false;
        if (!id)
            return true;
        if (!move_file(lock, id, former_path, error)) {
            g_prefix_error(error,
                           "the retry of file %" PRId64 " is recorded, but moving the file "
                           "must wait for the next retry or start: ",
                           id);
            return false;
        }
    }
}

bool retry_finish_moves(Db *db, const Feed *feed, int stop_fd, GError **error)
{
    int64_t id = 0;
    g_autofree char *former_path = NULL;
    if (!history_find_move(db, feed->name, &id, &former_path, error))
        return false;
    g_autoptr(GError) cause = NULL;
    g_autoptr(RetryLock) lock = id ? retry_lock_take(db, feed, stop_fd, &cause) : NULL;
    if (lock)
        return retry_move_files(lock, error);
    return !cause || error_is(cause, FAULT_BUSY) ||
           error_set(error, error_fault(cause), "%s", cause->message);
}
