#include "spool/refile.h"

#include "spool/archive.h"
#include "spool/folder.h"
#include "spool/name.h"
#include "spool/spool.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <sys/file.h>

#define NOTE_PREFIX "retry-"

struct Refile {
    const Feed *feed;
    Archive *archive;
    int home;
    char *note_name;
    char *rejects_name;
    int note;     /* locked; it holds `origin` while a move may be owed */
    char *origin; /* where the file is */
    Status status;
    int fd;
    uint64_t stamp;
};

static bool lock_note(Refile *refile, int64_t id, GError **error)
{
    refile->note =
        openat(refile->home, refile->note_name, O_RDWR | O_CREAT | O_NOFOLLOW | O_CLOEXEC, 0664);
    if (refile->note < 0)
        return error_set_errno(error, "cannot write in the work folder of %s", refile->feed->name);
    /* With no link, the note is one that its last holder has just removed. */
    struct stat status;
    if (flock(refile->note, LOCK_EX | LOCK_NB) == 0 && fstat(refile->note, &status) == 0 &&
        status.st_nlink > 0)
        return true;
    close(refile->note);
    refile->note = -1;
    return error_set(error, FAULT_BUSY, "another pgchute is retrying file %" PRId64, id);
}

Refile *refile_new(const Feed *feed, int64_t id, GError **error)
{
    g_autofree char *home = spool_home_path(feed);
    g_autoptr(Refile) refile = g_new(Refile, 1);
    *refile = (Refile){
        .feed = feed,
        .archive = archive_new(feed, -1),
        .home = folder_open(home, feed->incoming, FOLDER_PRIVATE, error),
        .note_name = g_strdup_printf(NOTE_PREFIX "%" PRId64, id),
        .rejects_name = g_strdup_printf("rejects-of-" NOTE_PREFIX "%" PRId64, id),
        .note = -1,
        .fd = -1,
    };
    return refile->home >= 0 && lock_note(refile, id, error) ? g_steal_pointer(&refile) : NULL;
}

void refile_free(Refile *refile)
{
    if (refile->note >= 0 && lseek(refile->note, 0, SEEK_END) == 0) {
        unlinkat(refile->home, refile->rejects_name, 0);
        unlinkat(refile->home, refile->note_name, 0);
    }
    const int fds[] = {refile->fd, refile->note, refile->home};
    for (size_t i = 0; i < G_N_ELEMENTS(fds); i++)
        if (fds[i] >= 0)
            close(fds[i]);
    archive_free(refile->archive);
    g_free(refile->note_name);
    g_free(refile->rejects_name);
    g_free(refile->origin);
    g_free(refile);
}

static int open_origin_folder(const Refile *refile, GError **error)
{
    g_autofree char *path = g_path_get_dirname(refile->origin);
    return folder_open(path, refile->feed->incoming, FOLDER_EXISTING, error);
}

/* The old reason goes first: once the file has left, its name may pass to another. */
static bool leave_origin(Refile *refile, const Outcome *outcome, GError **error)
{
    g_auto(Fd) folder = open_origin_folder(refile, error);
    if (folder < 0)
        return false;
    Place file = {folder, name_base(refile->origin)};
    if (g_str_equal(refile->origin, outcome->archive_path))
        return archive_write_reason(file, outcome, error) &&
               folder_sync(folder, refile->origin, error);
    g_autofree char *reason = g_strconcat(file.name, REASON_SUFFIX, NULL);
    return (strlen(reason) > NAME_MAX || folder_remove(folder, reason, error)) &&
           archive_store(refile->archive, file, (Place){refile->home, refile->rejects_name},
                         outcome, error) &&
           archive_sync(refile->archive, error) && folder_sync(folder, refile->origin, error);
}

static bool clear_note(const Refile *refile, GError **error)
{
    return (ftruncate(refile->note, 0) == 0 && fsync(refile->note) == 0) ||
           error_set_errno(error, "cannot write in the work folder");
}

bool refile_finish(Refile *refile, const Outcome *outcome, GError **error)
{
    return leave_origin(refile, outcome, error) && clear_note(refile, error);
}

/* The note is the file's stamp and then its path. Under another stamp, the path is another's. */
static bool complete_earlier_move(Refile *refile, const Outcome *current, GError **error)
{
    char note[PATH_MAX + 32] = "";
    if (fd_read_at(refile->note, note, sizeof note - 1, 0, error) < 0)
        return false;
    char *path = NULL;
    uint64_t stamp = g_ascii_strtoull(note, &path, 16);
    struct stat status;
    if (*path != '/' || lstat(path, &status) < 0 || file_stamp(&status) != stamp)
        return !*note || clear_note(refile, error);
    refile->origin = g_strdup(path);
    return refile_finish(refile, current, error);
}

int refile_open(Refile *refile, const Outcome *current, uint64_t *size, GError **error)
{
    if (!current->archive_path) {
        error_set(error, FAULT_REFUSED, "another tool loaded %s, so pgchute has no copy of it",
                  current->file_name);
        return -1;
    }
    if (!complete_earlier_move(refile, current, error))
        return -1;
    g_free(refile->origin);
    refile->origin = g_strdup(current->archive_path);
    refile->status = current->status;
    g_auto(Fd) folder = open_origin_folder(refile, NULL);
    refile->fd = folder < 0 ? -1 : openat(folder, name_base(refile->origin), OPEN_UNTRUSTED);
    struct stat status;
    if (refile->fd < 0 && errno != ENOENT && errno != ELOOP) {
        error_set_errno(error, "cannot open %s", refile->origin);
        return -1;
    }
    if (refile->fd < 0 || fstat(refile->fd, &status) < 0 || !S_ISREG(status.st_mode)) {
        error_set(error, FAULT_REFUSED, "there is no file at %s; put it back, or deliver it again",
                  refile->origin);
        return -1;
    }
    refile->stamp = file_stamp(&status);
    *size = (uint64_t)status.st_size;
    return refile->fd;
}

bool refile_place(Refile *refile, Outcome *outcome, GError **error)
{
    if (outcome->status != refile->status || outcome->status == STATUS_LOADED)
        return archive_place(refile->archive, refile, outcome, error);
    g_free(outcome->archive_path);
    outcome->archive_path = g_strdup(refile->origin);
    return true;
}

int refile_open_rejects(Refile *refile, GError **error)
{
    int fd = openat(refile->home, refile->rejects_name,
                    O_RDWR | O_CREAT | O_TRUNC | O_NOFOLLOW | O_CLOEXEC, 0664);
    if (fd < 0)
        error_set_errno(error, "cannot create a file in the work folder");
    return fd;
}

bool refile_secure(Refile *refile, GError **error)
{
    g_autofree char *note = g_strdup_printf("%016" PRIx64 "%s", refile->stamp, refile->origin);
    g_auto(Fd) rejects = openat(refile->home, refile->rejects_name, OPEN_UNTRUSTED);
    struct stat status;
    if (pwrite(refile->note, note, strlen(note), 0) != (ssize_t)strlen(note) ||
        fsync(refile->note) < 0 || (rejects >= 0 && fsync(rejects) < 0) || fsync(refile->fd) < 0 ||
        fstat(refile->fd, &status) < 0)
        return error_set_errno(error, "cannot prepare to move %s", refile->origin);
    if (file_stamp(&status) != refile->stamp)
        return error_set(error, FAULT_BUSY, "%s changed while it was loading", refile->origin);
    return folder_sync(refile->home, "for work", error);
}

GArray *refile_unfinished(const Feed *feed)
{
    GArray *ids = g_array_new(FALSE, FALSE, sizeof(int64_t));
    g_autofree char *path = spool_home_path(feed);
    g_auto(Fd) home = folder_open(path, feed->incoming, FOLDER_EXISTING, NULL);
    g_autoptr(GPtrArray) names = home < 0 ? NULL : folder_list(home);
    for (guint i = 0; names && i < names->len; i++) {
        const char *name = names->pdata[i];
        if (g_str_has_prefix(name, NOTE_PREFIX)) {
            int64_t id = g_ascii_strtoll(name + strlen(NOTE_PREFIX), NULL, 10);
            g_array_append_val(ids, id);
        }
    }
    return ids;
}
