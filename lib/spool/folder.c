#include "spool/folder.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <linux/magic.h>
#include <stdio.h>
#include <sys/stat.h>
#include <sys/vfs.h>

#define OPEN_FOLDER (O_RDONLY | O_DIRECTORY | O_CLOEXEC)

const char *path_below(const char *path, const char *folder)
{
    if (!g_str_has_prefix(path, folder))
        return NULL;
    const char *rest = path + strlen(folder);
    if (*rest == '/')
        return rest + 1;
    return *rest ? NULL : rest;
}

/* Some filesystems cannot sync a folder, and say so with EINVAL. */
static bool sync_entries(int folder)
{
    return fsync(folder) == 0 || errno == EINVAL;
}

void folder_hand_over(int parent, int fd)
{
    struct stat above;
    if (geteuid() == 0 && fstat(parent, &above) == 0 && above.st_uid != 0)
        (void)!fchown(fd, above.st_uid, above.st_gid);
}

static int open_child(int parent, const char *name, int flags, mode_t create)
{
    int fd = openat(parent, name, OPEN_FOLDER | flags);
    if (fd >= 0 || errno != ENOENT || !create)
        return fd;
    bool made = mkdirat(parent, name, create) == 0;
    if (!made && errno != EEXIST)
        return -1;
    if (!sync_entries(parent)) {
        /* The next attempt would take a folder that is there for one that is durable. */
        int number = errno;
        if (made)
            unlinkat(parent, name, AT_REMOVEDIR);
        errno = number;
        return -1;
    }
    fd = openat(parent, name, OPEN_FOLDER | flags | (made ? O_NOFOLLOW : 0));
    if (made && fd >= 0 && !(flags & O_NOFOLLOW))
        folder_hand_over(parent, fd);
    return fd;
}

static int walk(int start, const char *relative, int flags, mode_t create)
{
    g_auto(GStrv) names = g_strsplit(relative, "/", -1);
    int fd = openat(start, ".", OPEN_FOLDER);
    for (char **name = names; *name && fd >= 0; name++) {
        g_auto(Fd) parent = fd;
        fd = open_child(parent, **name ? *name : ".", flags, create);
    }
    return fd;
}

int folder_open_below(int folder, const char *relative, mode_t create)
{
    return walk(folder, relative, O_NOFOLLOW, create);
}

/* Starts at the nearest folder that exists, since those above it need not be readable. */
static int open_trusted(const char *path, mode_t create)
{
    int fd = open(path, OPEN_FOLDER);
    if (fd >= 0 || errno != ENOENT || !create)
        return fd;
    g_autofree char *above = g_path_get_dirname(path);
    while (access(above, F_OK) < 0 && strlen(above) > 1)
        *MAX(strrchr(above, '/'), above + 1) = '\0';
    g_auto(Fd) start = open(above, OPEN_FOLDER);
    if (start < 0)
        return -1;
    g_autofree char *parent_path = g_path_get_dirname(path);
    g_auto(Fd) parent = walk(start, parent_path + strlen(above), 0, FOLDER_SHARED);
    return parent < 0 ? -1 : open_child(parent, strrchr(path, '/') + 1, 0, create);
}

static int open_path(const char *path, const char *incoming, mode_t create)
{
    const char *rest = path_below(path, incoming);
    if (!rest || !*rest)
        return open_trusted(path, create);
    g_auto(Fd) top = open_trusted(incoming, create ? FOLDER_SHARED : FOLDER_EXISTING);
    return top < 0 ? -1 : folder_open_below(top, rest, create);
}

int folder_open(const char *path, const char *incoming, mode_t create, GError **error)
{
    int fd = open_path(path, incoming, create);
    if (fd < 0) {
        int number = errno;
        error_set_errno(error, "cannot %s the folder %s", create ? "open or create" : "open", path);
        errno = number;
    }
    return fd;
}

bool folder_check_writable(int folder, const char *path, GError **error)
{
    if (faccessat(folder, ".", W_OK | X_OK, AT_EACCESS) == 0)
        return true;
    int number = errno;
    const char *user = g_get_user_name();
    errno = number;
    return error_set_errno(error, "the user %s cannot write in the folder %s", user, path);
}

bool folder_sync(int folder, const char *path, GError **error)
{
    return sync_entries(folder) || error_set_errno(error, "cannot sync the folder %s", path);
}

/* The folder above, if this process could have made the one below in it; or else -1. */
static int open_writable_parent(int folder)
{
    g_auto(Fd) parent = openat(folder, "..", OPEN_FOLDER);
    struct stat below;
    struct stat above;
    bool leads_up = parent >= 0 && fstat(folder, &below) == 0 && fstat(parent, &above) == 0 &&
                    above.st_dev == below.st_dev && above.st_ino != below.st_ino;
    return leads_up && faccessat(parent, ".", W_OK, AT_EACCESS) == 0 ? g_steal_fd(&parent) : -1;
}

bool folder_sync_upwards(int folder, const char *path, GError **error)
{
    if (!folder_sync(folder, path, error))
        return false;
    g_auto(Fd) parent = open_writable_parent(folder);
    return parent < 0 || folder_sync_upwards(parent, path, error);
}

bool folder_is_remote(int folder)
{
    static const uint32_t REMOTE[] = {
        NFS_SUPER_MAGIC,
        SMB_SUPER_MAGIC,
        0xff534d42 /* CIFS */,
        0xfe534d42 /* SMB2 */,
        CEPH_SUPER_MAGIC,
        V9FS_MAGIC,
        0x65735546 /* FUSE */,
        OCFS2_SUPER_MAGIC,
        AFS_SUPER_MAGIC,
        AFS_FS_MAGIC,
        0x0bd00bd0 /* Lustre */,
        0x01161970 /* GFS2 */,
        0x786f4256 /* VirtualBox */,
    };
    struct statfs filesystem;
    if (fstatfs(folder, &filesystem) < 0)
        return true;
    for (size_t i = 0; i < G_N_ELEMENTS(REMOTE); i++)
        if ((uint32_t)filesystem.f_type == REMOTE[i])
            return true;
    return false;
}

/* Two bind mounts of a filesystem share a device, and two btrfs subvolumes share a mount. */
bool folder_same_mount(int a, int b)
{
    struct statx first;
    struct statx second;
    return statx(a, "", AT_EMPTY_PATH, STATX_MNT_ID, &first) == 0 &&
           statx(b, "", AT_EMPTY_PATH, STATX_MNT_ID, &second) == 0 &&
           first.stx_dev_major == second.stx_dev_major &&
           first.stx_dev_minor == second.stx_dev_minor && first.stx_mnt_id == second.stx_mnt_id;
}

bool path_leads_to(const char *path, int fd)
{
    struct stat named;
    struct stat held;
    return stat(path, &named) == 0 && fstat(fd, &held) == 0 && named.st_dev == held.st_dev &&
           named.st_ino == held.st_ino;
}

static int compare_names(const void *a, const void *b)
{
    return strcmp(*(char *const *)a, *(char *const *)b);
}

GPtrArray *folder_list(int folder)
{
    int fd = openat(folder, ".", OPEN_FOLDER);
    DIR *listing = fd < 0 ? NULL : fdopendir(fd);
    if (!listing)
        return NULL;
    g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
    const struct dirent *entry = NULL;
    while (errno = 0, (entry = readdir(listing)))
        if (!g_str_equal(entry->d_name, ".") && !g_str_equal(entry->d_name, ".."))
            g_ptr_array_add(names, g_strdup(entry->d_name));
    int number = errno;
    closedir(listing);
    g_ptr_array_sort(names, compare_names);
    errno = number;
    return number ? NULL : g_steal_pointer(&names);
}

bool folder_remove(int folder, const char *name, GError **error)
{
    return unlinkat(folder, name, 0) == 0 || errno == ENOENT ||
           error_set_errno(error, "cannot remove %s", name);
}

static void close_value(void *fd)
{
    close(*(int *)fd);
    g_free(fd);
}

FolderSet *folder_set_new(void)
{
    return g_hash_table_new_full(g_str_hash, g_str_equal, g_free, close_value);
}

int folder_set_open(FolderSet *set, const char *path, const char *incoming, mode_t create,
                    GError **error)
{
    const int *known = g_hash_table_lookup(set, path);
    if (known)
        return *known;
    int fd = folder_open(path, incoming, create, error);
    if (fd >= 0)
        g_hash_table_insert(set, g_strdup(path), g_memdup2(&fd, sizeof fd));
    return fd;
}

bool folder_set_sync(FolderSet *set, GError **error)
{
    GHashTableIter iterator;
    void *path = NULL;
    void *fd = NULL;
    g_hash_table_iter_init(&iterator, set);
    while (g_hash_table_iter_next(&iterator, &path, &fd))
        if (!folder_sync(*(int *)fd, path, error))
            return false;
    return true;
}
