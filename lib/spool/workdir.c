#include "spool/workdir.h"

#include "spool/file.h"
#include "spool/folder.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/file.h>

#define LOCK_NAME "lock"
#define FORMAT "pgchute work folder, format 1\n"

/* A share shows whatever owner and mode it was mounted with. Root may work in another user's
 * folder unless it lies where senders write. */
static bool is_private(int folder, bool among_senders)
{
    struct stat status;
    if (fstat(folder, &status) < 0)
        return false;
    bool owned = status.st_uid == geteuid() || (!among_senders && geteuid() == 0);
    return folder_is_remote(folder) || (owned && !(status.st_mode & (S_IWGRP | S_IWOTH)));
}

/* Fails if anyone else can have put something in it. */
static bool check_private(int folder, const char *path, const char *incoming, GError **error)
{
    return is_private(folder, path_below(path, incoming)) ||
           error_set(error, FAULT_SETUP,
                     "the work folder %s must belong to the user %s, and nobody else may write in "
                     "it; look at what it holds, then mend that with chown and chmod go-w",
                     path, g_get_user_name());
}

bool workdir_is_ours(const char *path, const char *incoming)
{
    g_auto(Fd) folder = folder_open(path, incoming, FOLDER_EXISTING, NULL);
    return folder >= 0 && check_private(folder, path, incoming, NULL);
}

/* The lock file names the format. A crash may have cut that short. */
static bool check_format(const Workdir *workdir, GError **error)
{
    char found[sizeof FORMAT] = "";
    if (fd_read_at(workdir->lock, found, sizeof found - 1, 0, error) < 0)
        return false;
    if (!g_str_has_prefix(FORMAT, found))
        return error_set(error, FAULT_SETUP,
                         "the work folder %s was made by a newer pgchute; upgrade this one",
                         workdir->path);
    return g_str_equal(found, FORMAT) ||
           fd_write(workdir->lock, FORMAT, strlen(FORMAT), "the work folder's lock", error);
}

static bool take_lock(Workdir *workdir, GError **error)
{
    int flags = O_RDWR | O_NOFOLLOW | O_CLOEXEC;
    workdir->lock = openat(workdir->fd, LOCK_NAME, flags | O_CREAT | O_EXCL, 0640);
    if (workdir->lock >= 0)
        folder_hand_over(workdir->fd, workdir->lock);
    else if (errno == EEXIST)
        workdir->lock = openat(workdir->fd, LOCK_NAME, flags);
    if (workdir->lock >= 0 && flock(workdir->lock, LOCK_EX | LOCK_NB) == 0)
        return true;
    if (errno == EWOULDBLOCK)
        return error_set(error, FAULT_BUSY, "another pgchute holds %s", workdir->path);
    return error_set_errno(error, "cannot lock the work folder %s", workdir->path);
}

Workdir *workdir_open(const char *path, const char *incoming, GError **error)
{
    g_autoptr(Workdir) workdir = g_new(Workdir, 1);
    *workdir = (Workdir){g_strdup(path), folder_open(path, incoming, FOLDER_PRIVATE, error), -1};
    if (workdir->fd < 0)
        return NULL;
    if (!check_private(workdir->fd, path, incoming, error))
        return NULL;
    return take_lock(workdir, error) && check_format(workdir, error) ? g_steal_pointer(&workdir)
                                                                     : NULL;
}

void workdir_free(Workdir *workdir)
{
    if (workdir->lock >= 0)
        close(workdir->lock);
    if (workdir->fd >= 0)
        close(workdir->fd);
    g_free(workdir->path);
    g_free(workdir);
}

bool workdir_is_intact(const Workdir *workdir)
{
    g_autofree char *lock = g_build_filename(workdir->path, LOCK_NAME, NULL);
    return path_leads_to(lock, workdir->lock);
}

bool workdir_is_held(int folder)
{
    g_auto(Fd) lock = openat(folder, LOCK_NAME, OPEN_UNTRUSTED);
    return lock >= 0 && flock(lock, LOCK_SH | LOCK_NB) < 0 && errno == EWOULDBLOCK;
}
