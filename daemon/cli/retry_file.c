#include "cli/retry_file.h"

#include "cli/retry_guard.h"
#include "progress.h"

#include "ledger/history.h"
#include "spool/archiver.h"
#include "spool/folder.h"
#include "spool/name.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>

typedef struct {
    const RetryLock *lock;
    const Outcome *row;
    uint64_t stamp;
    Archiver *archive;
    char *rejects_name; /* NULL until the loader has asked for that file */
} Retry;

static void retry_clear(Retry *retry)
{
    g_clear_pointer(&retry->archive, archiver_free);
    g_free(retry->rejects_name);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Retry, retry_clear)

/* Whether the file is in the right folder already, with room for whatever goes beside it. */
static bool may_stay(const Outcome *row, const Outcome *outcome)
{
    if (row->status == STATUS_UNDONE || row->status == STATUS_REPLACED)
        return row->rows_rejected == 0 && outcome->rows_rejected == 0;
    return row->status == outcome->status;
}

static bool place(void *context, Delivery *delivery, Outcome *outcome, GError **error)
{
    Retry *retry = context;
    if (!retry_guard_outcome(retry->lock->db, retry->lock->feed, retry->row, delivery->fd,
                             delivery->force, outcome, error))
        return false;
    if (!may_stay(retry->row, outcome))
        return archiver_place(retry->archive, retry, outcome, error);
    g_free(outcome->archive_path);
    outcome->archive_path = g_strdup(retry->row->archive_path);
    return true;
}

static int open_rejects(void *context, G_GNUC_UNUSED Delivery *delivery, GError **error)
{
    Retry *retry = context;
    if (!retry->rejects_name)
        retry->rejects_name = retry_rejects_name(retry->row->id);
    int fd = openat(retry->lock->home, retry->rejects_name,
                    O_WRONLY | O_CREAT | O_TRUNC | O_NOFOLLOW | O_CLOEXEC, 0664);
    if (fd < 0)
        error_set_errno(error, "cannot create %s in the work folder", retry->rejects_name);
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
    PathAt rejects = {retry->lock->home, retry->rejects_name};
    return !rejects.name || file_sync_in_work(rejects, "the rejected lines", error);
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

static Outcome *load(Loader *loader, Retry *retry, Delivery *delivery, GError **error)
{
    LoadHooks hooks = {.place = place,
                       .secure = secure,
                       .open_rejects = open_rejects,
                       .progress = progress_of_delivery,
                       .context = retry};
    loader_load(loader, retry->lock->feed, &delivery, 1, &hooks);
    progress_clear();
    g_autoptr(Outcome) outcome = delivery->outcome;
    if (outcome)
        return retry_move_files(retry->lock, error) ? g_steal_pointer(&outcome) : NULL;

    g_propagate_error(error, delivery->error);
    if (delivery->in_doubt)
        g_prefix_error(error, "the retry may have been committed; run it again to finish: ");
    else if (retry->rejects_name)
        unlinkat(retry->lock->home, retry->rejects_name, 0);
    return NULL;
}

Outcome *retry_file(Loader *loader, const RetryLock *lock, int64_t id, bool force, GError **error)
{
    g_autoptr(Outcome) row =
        retry_move_files(lock, error) ? history_get(lock->db, id, error) : NULL;
    if (!row || !retry_guard_row(row, force, error))
        return NULL;
    struct stat status;
    g_auto(Fd) fd = open_archived(lock->feed, row, &status, error);
    if (fd < 0)
        return NULL;

    g_auto(Retry) retry = {lock, row, file_stamp(&status), archiver_new(lock->feed, lock->stop_fd),
                           NULL};
    Delivery delivery = {.name = row->file_name,
                         .path = row->file_path,
                         .fd = fd,
                         .size = (uint64_t)status.st_size,
                         .retry_id = id,
                         .force = force};
    return load(loader, &retry, &delivery, error);
}
