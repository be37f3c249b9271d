#include "spool/file.h"

#include "spool/folder.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/sendfile.h>

#define COPY_STEP_BYTES (8 << 20)
#define COMPARE_STEP_BYTES (1 << 16)

uint64_t file_stamp(const struct stat *status)
{
    const int64_t parts[] = {
        (int64_t)status->st_ino, status->st_size,        status->st_mtim.tv_sec,
        status->st_mtim.tv_nsec, status->st_ctim.tv_sec, status->st_ctim.tv_nsec,
    };
    uint64_t stamp = 0;
    for (size_t i = 0; i < G_N_ELEMENTS(parts); i++) {
        stamp = (stamp ^ (uint64_t)parts[i]) * 0x9e3779b97f4a7c15;
        stamp ^= stamp >> 29;
    }
    return stamp ? stamp : 1;
}

/* The sender chooses this time, and nanoseconds reach only so far. */
int64_t file_modified_nsec(const struct stat *status)
{
    return CLAMP(status->st_mtim.tv_sec, -9000000000, 9000000000) * 1000000000 +
           status->st_mtim.tv_nsec;
}

bool file_exists(FolderEntry place)
{
    struct stat status;
    return fstatat(place.folder, place.name, &status, AT_SYMLINK_NOFOLLOW) == 0;
}

GString *file_read(FolderEntry place, size_t limit)
{
    g_auto(Fd) fd = openat(place.folder, place.name, OPEN_UNTRUSTED);
    if (fd < 0)
        return NULL;
    g_autofree char *bytes = g_malloc(limit);
    ssize_t length = fd_read_at(fd, bytes, limit, 0, NULL);
    return length < 0 ? NULL : g_string_new_len(bytes, length);
}

/* The same name each time, so that the next attempt clears away what a crash left. */
static char *draft_name(const char *name)
{
    g_autofree char *digest = g_compute_checksum_for_string(G_CHECKSUM_SHA1, name, -1);
    return g_strconcat(".pgchute-draft-", digest, NULL);
}

static int open_draft(FolderEntry draft, mode_t mode)
{
    int flags = O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC;
    int fd = openat(draft.folder, draft.name, flags, mode);
    if (fd < 0 && errno == EEXIST && unlinkat(draft.folder, draft.name, 0) == 0)
        return openat(draft.folder, draft.name, flags, mode);
    return fd;
}

/* Closes the draft, and removes it unless it was `written` and all is well. */
static bool close_draft(int fd, FolderEntry draft, bool written, const char *name, GError **error)
{
    if (close(fd) < 0 && written)
        written = error_set_errno(error, "cannot write %s", name);
    if (!written)
        unlinkat(draft.folder, draft.name, 0);
    return written;
}

bool file_write(FolderEntry place, Text content, WriteKind writing, GError **error)
{
    g_autofree char *draft_file = draft_name(place.name);
    FolderEntry draft = {place.folder, draft_file};
    int fd = open_draft(draft, 0664);
    if (fd < 0)
        return error_set_errno(error, "cannot create %s", place.name);
    if (writing == WRITE_PUBLIC)
        fchmod(fd, 0644);
    bool written = fd_write(fd, content.data, content.length, place.name, error) &&
                   (writing != WRITE_DURABLE || fsync(fd) == 0 ||
                    error_set_errno(error, "cannot sync %s", place.name));
    return close_draft(fd, draft, written, place.name, error) &&
           (renameat(draft.folder, draft.name, place.folder, place.name) == 0 ||
            error_set_errno(error, "cannot replace %s", place.name));
}

bool file_rename(FolderEntry from, FolderEntry to)
{
    if (renameat2(from.folder, from.name, to.folder, to.name, RENAME_NOREPLACE) == 0)
        return true;
    if (errno != EINVAL && errno != ENOSYS)
        return false;
    /* NFS and some FUSE filesystems lack the flag. */
    if (file_exists(to)) {
        errno = EEXIST;
        return false;
    }
    return errno == ENOENT && renameat(from.folder, from.name, to.folder, to.name) == 0;
}

static bool name_is_taken(FolderEntry place, GError **error)
{
    return error_set(error, FAULT_BUSY, "another file has taken the name %s", place.name);
}

static bool copy_bytes(int source, int target, const char *name, int stop_fd, GError **error)
{
    for (ssize_t count = 1; count != 0;) {
        if (count == COPY_STEP_BYTES && !fd_check_stop(stop_fd, error))
            return false;
        count = TEMP_FAILURE_RETRY(sendfile(target, source, NULL, COPY_STEP_BYTES));
        if (count < 0)
            return error_set_errno(error, "cannot copy %s", name);
    }
    return true;
}

/* Whatever is not a regular file has no bytes to keep, and leaves an empty one. */
static bool copy(int source, const struct stat *status, FolderEntry to, int stop_fd, GError **error)
{
    g_autofree char *draft_file = draft_name(to.name);
    FolderEntry draft = {to.folder, draft_file};
    int fd = open_draft(draft, (status->st_mode & 0666) | 0600);
    if (fd < 0)
        return error_set_errno(error, "cannot create %s", to.name);
    bool written = source < 0 || copy_bytes(source, fd, to.name, stop_fd, error);
    futimens(fd, (struct timespec[]){status->st_atim, status->st_mtim});
    written = written && (fsync(fd) == 0 || error_set_errno(error, "cannot sync %s", to.name));
    if (!close_draft(fd, draft, written, to.name, error))
        return false;
    return file_rename(draft, to) || error_set_errno(error, "cannot create %s", to.name);
}

static bool confirm_copy(int source, FolderEntry to, int stop_fd, GError **error)
{
    g_auto(Fd) target = openat(to.folder, to.name, OPEN_UNTRUSTED);
    struct stat status;
    if (target < 0 || fstat(target, &status) < 0 || !S_ISREG(status.st_mode))
        return name_is_taken(to, error);
    g_autofree char *ours = g_malloc(COMPARE_STEP_BYTES);
    g_autofree char *theirs = g_malloc(COMPARE_STEP_BYTES);
    for (uint64_t at = 0; fd_check_stop(stop_fd, error); at += COMPARE_STEP_BYTES) {
        ssize_t length = source < 0 ? 0 : fd_read_at(source, ours, COMPARE_STEP_BYTES, at, error);
        ssize_t other = length < 0 ? -1 : fd_read_at(target, theirs, COMPARE_STEP_BYTES, at, error);
        if (other < 0)
            return false;
        if (!text_equal((Text){ours, (size_t)length}, (Text){theirs, (size_t)other}))
            return name_is_taken(to, error);
        if (length == 0)
            return true;
    }
    return false;
}

static bool move_across(FolderEntry from, FolderEntry to, int stop_fd, GError **error)
{
    struct stat status;
    if (fstatat(from.folder, from.name, &status, AT_SYMLINK_NOFOLLOW) < 0)
        return error_set_errno(error, "cannot move %s", to.name);
    bool regular = S_ISREG(status.st_mode);
    g_auto(Fd) source = regular ? openat(from.folder, from.name, OPEN_UNTRUSTED) : -1;
    if (regular && source < 0)
        return error_set_errno(error, "cannot read %s", to.name);
    bool copied = file_exists(to) ? confirm_copy(source, to, stop_fd, error)
                                  : copy(source, &status, to, stop_fd, error);
    if (!copied || !folder_sync_upwards(to.folder, "of the archive", error))
        return false;
    return unlinkat(from.folder, from.name, S_ISDIR(status.st_mode) ? AT_REMOVEDIR : 0) == 0 ||
           error_set_errno(error, "cannot remove %s after copying it", from.name);
}

/* Without a journal, a power cut can leave a renamed file under both names. */
static bool is_same_file(FolderEntry a, FolderEntry b)
{
    struct stat first;
    struct stat second;
    return fstatat(a.folder, a.name, &first, AT_SYMLINK_NOFOLLOW) == 0 &&
           fstatat(b.folder, b.name, &second, AT_SYMLINK_NOFOLLOW) == 0 &&
           first.st_dev == second.st_dev && first.st_ino == second.st_ino && first.st_nlink > 1;
}

bool file_move(FolderEntry from, FolderEntry to, int stop_fd, GError **error)
{
    if (file_rename(from, to))
        return true;
    if (errno == EXDEV)
        return move_across(from, to, stop_fd, error);
    if (errno != EEXIST)
        return error_set_errno(error, "cannot move %s", to.name);
    return is_same_file(from, to) ? folder_remove(from.folder, from.name, error)
                                  : name_is_taken(to, error);
}

bool file_sync_in_work(FolderEntry place, const char *what, GError **error)
{
    g_auto(Fd) fd = openat(place.folder, place.name, OPEN_UNTRUSTED);
    if (fd < 0 || fsync(fd) < 0)
        return error_set_errno(error, "cannot sync %s", what);
    return folder_sync(place.folder, "for work", error);
}
