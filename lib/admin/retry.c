#include "admin/retry.h"

#include "base/name.h"
#include "ledger/amend.h"
#include "ledger/fingerprint.h"
#include "ledger/history.h"
#include "ledger/hold.h"
#include "ledger/schema.h"
#include "spool/archiver.h"
#include "spool/folder.h"
#include "spool/spool.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <sys/file.h>

#define EDITED "edited in the archive before its retry"

struct RetryLock {
    Db *db;
    const Feed *feed;
    int stop_fd;
    int home; /* the feed's work folder */
    int lock;
};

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

static bool record_path(void *db, const Outcome *outcome, GError **error)
{
    return status_set_archive_path(db, outcome->id, outcome->archive_path, error);
}

static Archiver *open_archiver(const RetryLock *lock)
{
    return archiver_new(lock->feed, lock->stop_fd, (PathRecorder){record_path, lock->db});
}

/* Where in the home a file's rejected lines wait for the move. */
static WaitingRejects list_rejects(const RetryLock *lock, int64_t id, size_t target_count)
{
    WaitingRejects rejects = {lock->home, g_ptr_array_new_with_free_func(g_free)};
    g_ptr_array_add(rejects.names, g_strdup_printf("retry.%" PRId64 ".rejected", id));
    for (size_t i = 1; i < MAX(target_count, lock->feed->target_count); i++)
        g_ptr_array_add(rejects.names, g_strdup_printf("retry.%" PRId64 ".%zu.rejected", id, i));
    return rejects;
}

static bool remove_all(int folder, const GPtrArray *names, GError **error)
{
    for (guint i = 0; i < names->len; i++)
        if (!folder_remove(folder, names->pdata[i], error))
            return false;
    return true;
}

/* Moving the file to where its status row says. */

typedef struct {
    const RetryLock *lock;
    Outcome *outcome;
    const WaitingRejects *rejects;
    const char *former_path;
    const char *folder_path;
    FolderEntry former; /* the folder is -1 if that is gone */
} Move;

static bool exists_at(const char *path)
{
    return file_exists((FolderEntry){AT_FDCWD, path});
}

static bool store(const Move *move, GError **error)
{
    Outcome *outcome = move->outcome;
    g_autoptr(Archiver) archiver = open_archiver(move->lock);
    return archiver_store(archiver, move->former, move->rejects, outcome, error) &&
           archiver_sync(archiver, error);
}

/* Adds the file of this name at the old place, if there is one. In `processed` it may be a delivery
 * in its own right. */
static bool add_companion(const Move *move, const char *name, GPtrArray *names, GError **error)
{
    const Feed *feed = move->lock->feed;
    if (!file_exists((FolderEntry){move->former.folder, name}))
        return true;
    g_autofree char *path = g_build_filename(move->folder_path, name, NULL);
    bool certain = name_has_suffix(name, REASON_SUFFIX) &&
                   (path_below(path, feed->failed) || path_below(path, feed->rejected));
    int64_t holder = 0;
    if (!certain && !history_find_holder(move->lock->db, path, 0, 0, &holder, error))
        return false;
    if (!holder)
        g_ptr_array_add(names, g_strdup(name));
    return true;
}

/* Adds the reason, or else the rejected lines, that lie at the old place. */
static bool find_companions(const Move *move, GPtrArray *names, GError **error)
{
    /* The status row no longer says which they had. */
    static const char *const ENDINGS[] = {
        NULL,       ".csv",      ".json",      ".jsonl",   ".xml",      ".xlsx",     ".xlsm",
        ".csv.zip", ".json.zip", ".jsonl.zip", ".xml.zip", ".xlsx.zip", ".xlsm.zip",
    };
    const Feed *feed = move->lock->feed;
    g_autofree char *reason = g_strconcat(move->former.name, REASON_SUFFIX, NULL);
    if (file_exists((FolderEntry){move->former.folder, reason}))
        return add_companion(move, reason, names, error);
    for (size_t i = 0; i < feed->target_count; i++)
        for (size_t j = 0; j < G_N_ELEMENTS(ENDINGS); j++) {
            g_autofree char *name =
                name_of_rejects(move->former.name, feed->targets[i].dialect.table_tag, ENDINGS[j]);
            if (!add_companion(move, name, names, error))
                return false;
        }
    return true;
}

/* Once the file has left, a later delivery may take its old name. That one's row is committed
 * before it arrives, so what was seen before the row was missed is ours. */
static bool relocate(const Move *move, GError **error)
{
    const Outcome *outcome = move->outcome;
    bool remains = file_exists(move->former);
    g_autoptr(GPtrArray) companions = g_ptr_array_new_with_free_func(g_free);
    int64_t holder = 0;
    if (!find_companions(move, companions, error) ||
        ((remains || companions->len) && exists_at(outcome->archive_path) &&
         !history_find_holder(move->lock->db, move->former_path, outcome->id, outcome->started_usec,
                              &holder, error)))
        return false;
    if (holder || move->former.folder < 0)
        return true;
    return (!remains || store(move, error)) && remove_all(move->former.folder, companions, error) &&
           folder_sync(move->former.folder, move->folder_path, error);
}

static bool renew_reason(const Move *move, GError **error)
{
    return !move->outcome->reason ||
           (archiver_write_reason(move->lock->feed, move->former, move->outcome, error) &&
            folder_sync(move->former.folder, move->folder_path, error));
}

static bool move_file(const RetryLock *lock, int64_t id, const char *former_path, GError **error)
{
    g_autoptr(Outcome) outcome = history_get(lock->db, id, error);
    if (!outcome || !history_read_problems(lock->db, outcome, OUTCOME_MAX_PROBLEMS, error) ||
        !history_read_tables(lock->db, outcome, error))
        return false;
    if (!exists_at(former_path) && !exists_at(outcome->archive_path))
        return true;

    g_autofree char *folder_path = g_path_get_dirname(former_path);
    g_auto(Fd) folder = folder_open(folder_path, lock->feed->incoming, FOLDER_EXISTING, NULL);
    if (folder < 0 && errno != ENOENT)
        return error_set_errno(error, "cannot open the folder %s", folder_path);
    g_auto(WaitingRejects) rejects = list_rejects(lock, id, outcome->tables->len);
    Move move = {lock,        outcome,     &rejects,
                 former_path, folder_path, {folder, name_base(former_path)}};
    bool stays = g_str_equal(former_path, outcome->archive_path);
    return (stays ? renew_reason(&move, error) : relocate(&move, error)) &&
           remove_all(lock->home, rejects.names, error) && amend_forget_move(lock->db, id, error);
}

/* Makes every move that is due and whose file is on this machine. */
static bool move_files(const RetryLock *lock, GError **error)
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
        return move_files(lock, error);
    return !cause || error_is(cause, FAULT_BUSY) || error_pass(error, &cause);
}

/* What a retry must not do, beyond what the loader refuses: all that takes the archive to know.
 * `row` is the file's status row as it was. */

static bool guard_row(const Outcome *row, bool force, GError **error)
{
    if (row->status == STATUS_LOADED)
        return error_set(error, FAULT_REFUSED, "file %" PRId64 " is loaded already", row->id);
    if (!row->archive_path)
        return error_set(error, FAULT_REFUSED, "file %" PRId64 " %s", row->id,
                         row->rows.read < 0
                             ? "was recorded by mark-loaded, so it is not in the archive"
                             : "is not in an archive: give it to `pgchute load` again");
    /* The marker is gone, so the loader would take the file for whole. */
    return force || row->failure != FAILURE_CHECKSUM ||
           error_set(error, FAULT_REFUSED,
                     "file %" PRId64
                     " did not have the checksum that its sender gave. Have it sent "
                     "again, or use --force to load it as it is",
                     row->id);
}

/* A file that could not be decrypted was known by its own bytes, and is now by its plaintext. */
static bool has_hash(int fd, const Outcome *row)
{
    g_auto(Fingerprint) stored = {0};
    bool same = false;
    return fingerprint_start(&stored, fd, (uint64_t)row->size_bytes, -1, NULL) &&
           fingerprint_verify(&stored, row->sha256, &same, NULL) && same &&
           lseek(fd, 0, SEEK_END) == row->size_bytes;
}

/* Mending a failed file where it lies is a fair way to fix it, if the file is still that one. */
static bool guard_bytes(Db *db, const Outcome *row, int fd, bool force, Outcome *outcome,
                        GError **error)
{
    int64_t holder = 0;
    if (!row->sha256[0] || g_str_equal(row->sha256, outcome->sha256) || has_hash(fd, row))
        return true;
    if (!history_find_holder(db, row->archive_path, row->id, row->finished_usec, &holder, error))
        return false;
    if (holder)
        return error_set(error, FAULT_REFUSED,
                         "file %" PRId64 " is no longer in the archive: %s is now file %" PRId64,
                         row->id, row->archive_path, holder);
    if (row->status != STATUS_FAILED && !force)
        return error_set(error, FAULT_REFUSED,
                         "%s has changed since it arrived as file %" PRId64
                         ". Use --force to load it as it is now",
                         row->archive_path, row->id);
    if (!outcome->notes || !strstr(outcome->notes, EDITED))
        outcome_add_note(outcome, EDITED);
    return true;
}

/* Inside the load's transaction, once the file has its new outcome. That may get a note. */
static bool guard_outcome(Db *db, const Outcome *row, int fd, bool force, Outcome *outcome,
                          GError **error)
{
    if (!guard_bytes(db, row, fd, force, outcome, error))
        return false;
    /* As a failed file, it would no longer keep its copies out. */
    return outcome->status == STATUS_LOADED ||
           (row->status != STATUS_UNDONE && row->status != STATUS_REPLACED) ||
           error_set(error, FAULT_REFUSED, "file %" PRId64 " no longer loads, and stays %s: %s",
                     row->id, status_name(row->status), outcome->reason);
}

/* Loading the file. */

typedef struct {
    const RetryLock *lock;
    const Outcome *row;
    uint64_t stamp;
    Archiver *archive;
    WaitingRejects rejects;
} Retry;

static void retry_clear(Retry *retry)
{
    g_clear_pointer(&retry->archive, archiver_free);
    waiting_rejects_clear(&retry->rejects);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Retry, retry_clear)

/* Whether the file is in the right folder already, with room for whatever goes beside it. */
static bool may_stay(const Outcome *row, const Outcome *outcome)
{
    if (row->status == STATUS_UNDONE || row->status == STATUS_REPLACED)
        return row->rows.rejected == 0 && outcome->rows.rejected == 0;
    return row->status == outcome->status;
}

static bool place(void *context, Delivery *delivery, Outcome *outcome, GError **error)
{
    Retry *retry = context;
    if (!guard_outcome(retry->lock->db, retry->row, delivery->fd, delivery->force, outcome, error))
        return false;
    if (!may_stay(retry->row, outcome))
        return archiver_place(retry->archive, retry, outcome, error);
    g_free(outcome->archive_path);
    outcome->archive_path = g_strdup(retry->row->archive_path);
    return true;
}

static int open_rejects(void *context, G_GNUC_UNUSED Delivery *delivery, size_t target,
                        GError **error)
{
    const Retry *retry = context;
    const char *name = retry->rejects.names->pdata[target];
    int fd = openat(retry->lock->home, name, O_WRONLY | O_CREAT | O_TRUNC | O_NOFOLLOW | O_CLOEXEC,
                    0664);
    if (fd < 0)
        error_set_errno(error, "cannot create %s in the work folder", name);
    return fd;
}

static bool secure(void *context, Delivery *const *deliveries, G_GNUC_UNUSED size_t count,
                   GError **error)
{
    const Retry *retry = context;
    const char *path = retry->row->archive_path;
    int fd = deliveries[0]->fd;
    struct stat status;
    if (fsync(fd) < 0 || fstat(fd, &status) < 0)
        return error_set_errno(error, "cannot sync %s", path);
    if (file_stamp(&status) != retry->stamp || !path_leads_to(path, fd))
        return error_set(error, FAULT_BUSY, "%s changed while it was loading", path);
    return waiting_rejects_sync(&retry->rejects, "the rejected lines", error);
}

/* What a sender left in the archive is trusted no more than it was in `incoming`. */
static int open_archived(const Feed *feed, const Outcome *row, struct stat *status, GError **error)
{
    g_autofree char *folder_path = g_path_get_dirname(row->archive_path);
    g_auto(Fd) folder = folder_open(folder_path, feed->incoming, FOLDER_EXISTING, NULL);
    g_auto(Fd) fd = folder < 0 ? -1 : openat(folder, name_base(row->archive_path), OPEN_UNTRUSTED);
    if (fd < 0 && errno != ENOENT && errno != ELOOP)
        error_set_errno(error, "cannot read %s", row->archive_path);
    else if (fd < 0 || fstat(fd, status) < 0 || !S_ISREG(status->st_mode))
        error_set(error, FAULT_REFUSED, "file %" PRId64 " is %s %s. Have it sent again", row->id,
                  fd < 0 && errno == ENOENT ? "no longer at" : "not a regular file, at",
                  row->archive_path);
    else if (folder_check_writable(folder, folder_path, error))
        return g_steal_fd(&fd);
    return -1;
}

static Outcome *load(Loader *loader, Retry *retry, Delivery *delivery, ProgressHook *progress,
                     GError **error)
{
    LoadHooks hooks = {.place = place,
                       .secure = secure,
                       .open_rejects = open_rejects,
                       .progress = progress,
                       .context = retry};
    loader_load(loader, retry->lock->feed, &delivery, 1, &hooks);
    g_autoptr(Outcome) outcome = delivery->outcome;
    if (outcome)
        return move_files(retry->lock, error) ? g_steal_pointer(&outcome) : NULL;

    g_propagate_error(error, delivery->error);
    if (delivery->in_doubt)
        g_prefix_error(error, "the retry may have been committed; run it again to finish: ");
    else
        remove_all(retry->lock->home, retry->rejects.names, NULL);
    return NULL;
}

Outcome *retry_file(Loader *loader, const RetryLock *lock, int64_t id, bool force,
                    ProgressHook *progress, GError **error)
{
    g_autoptr(Outcome) row = move_files(lock, error) ? history_get(lock->db, id, error) : NULL;
    if (!row || !guard_row(row, force, error))
        return NULL;
    struct stat status;
    g_auto(Fd) fd = open_archived(lock->feed, row, &status, error);
    if (fd < 0)
        return NULL;

    g_auto(Retry) retry = {lock, row, file_stamp(&status), open_archiver(lock),
                           list_rejects(lock, id, 0)};
    Delivery delivery = {.name = row->file_name,
                         .path = row->file_path,
                         .fd = fd,
                         .size = (uint64_t)status.st_size,
                         .retry_id = id,
                         .force = force};
    return load(loader, &retry, &delivery, progress, error);
}

static int compare_ids(const void *first, const void *second)
{
    int64_t a = *(const int64_t *)first;
    int64_t b = *(const int64_t *)second;
    return (a > b) - (a < b);
}

GArray *retry_list_failed(const RetryLock *lock, unsigned *gone, GError **error)
{
    if (!schema_ensure(lock->db, error) || !move_files(lock, error))
        return NULL;
    HistoryFilter filter = {.feed = lock->feed->name, .status = status_name(STATUS_FAILED)};
    g_autoptr(GPtrArray) failed = history_list(lock->db, &filter, error);
    if (!failed || !hold_drop_dismissed(lock->db, lock->feed->name, failed, error))
        return NULL;
    GArray *ids = g_array_new(FALSE, FALSE, sizeof(int64_t));
    for (guint i = 0; i < failed->len; i++) {
        const Outcome *row = failed->pdata[i];
        if (row->archive_path && (exists_at(row->archive_path) || errno != ENOENT))
            g_array_append_val(ids, row->id);
    }
    *gone = failed->len - ids->len;
    g_array_sort(ids, compare_ids);
    return ids;
}
