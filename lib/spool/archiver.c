#include "spool/archiver.h"

#include "base/name.h"
#include "spool/folder.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <time.h>

#define PLACE_MAX_TRIES 100

struct Archiver {
    const Feed *feed;
    int stop_fd;
    PathRecorder recorder;
    char *dated;          /* the folder under `processed` for this batch */
    FolderSet *roots;     /* these hold the reservations */
    FolderSet *written;   /* these need syncing */
    GHashTable *reserved; /* folded path -> owner */
};

typedef struct {
    Archiver *archiver;
    const void *owner;
    const Outcome *outcome;
    const char *root_path;
    int root;
} Placing;

static char *dated_folder(const char *layout)
{
    time_t now = g_get_real_time() / G_USEC_PER_SEC;
    struct tm local;
    char folder[PATH_MAX / 4];
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wformat-nonliteral"
    size_t length = strftime(folder, sizeof folder, layout, localtime_r(&now, &local));
#pragma GCC diagnostic pop
    return g_strndup(folder, length);
}

Archiver *archiver_new(const Feed *feed, int stop_fd, PathRecorder recorder)
{
    Archiver archiver = {
        .feed = feed,
        .stop_fd = stop_fd,
        .recorder = recorder,
        .roots = folder_set_new(),
        .written = folder_set_new(),
        .reserved = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
    };
    return g_memdup2(&archiver, sizeof archiver);
}

void archiver_free(Archiver *archiver)
{
    g_free(archiver->dated);
    g_hash_table_unref(archiver->roots);
    g_hash_table_unref(archiver->written);
    g_hash_table_unref(archiver->reserved);
    g_free(archiver);
}

static bool has_reason(const Outcome *outcome)
{
    return outcome->status == STATUS_DUPLICATE || outcome->status == STATUS_CONFLICT ||
           outcome->status == STATUS_FAILED;
}

void waiting_rejects_clear(WaitingRejects *rejects)
{
    g_ptr_array_unref(rejects->names);
}

bool waiting_rejects_sync(const WaitingRejects *rejects, const char *what, GError **error)
{
    for (guint i = 0; i < rejects->names->len; i++) {
        FolderEntry entry = {rejects->folder, rejects->names->pdata[i]};
        if (file_exists(entry) && !file_sync_in_work(entry, what, error))
            return false;
    }
    return true;
}

/* The names of the files that go beside this one: its reason, or by target its rejected lines, with
 * NULL for a target that has none. They follow the outcome, since the feed may have changed. */
static GPtrArray *companions_of(const char *name, const Outcome *outcome)
{
    GPtrArray *names = g_ptr_array_new_with_free_func(g_free);
    const GPtrArray *tables = outcome->tables;
    if (has_reason(outcome)) {
        g_ptr_array_add(names, g_strconcat(name, REASON_SUFFIX, NULL));
        return names;
    }
    if (tables->len <= 1 && outcome->rows.rejected > 0)
        g_ptr_array_add(names, name_of_rejects(name, NULL, outcome_rejects_ending(outcome, 0)));
    g_autofree const char **table_names = g_new(const char *, tables->len);
    for (guint i = 0; tables->len > 1 && i < tables->len; i++) {
        const TableCounts *table = tables->pdata[i];
        table_names[i] = table->name;
        g_autofree char *tag = table->rows.rejected > 0 ? name_table_tag(table_names, i) : NULL;
        g_ptr_array_add(names, tag ? name_of_rejects(name, tag, outcome_rejects_ending(outcome, i))
                                   : NULL);
    }
    return names;
}

/* Other workers and daemons see a reservation as a lock on one byte of the archive folder, so it
 * costs no file and ends with its process. A folder takes only shared locks; hence each side locks
 * first and then looks for the other, and at worst both choose again. */
static bool lock_name(int root, const char *folded)
{
    uint64_t hash = 0xcbf29ce484222325;
    for (const char *at = folded; *at; at++)
        hash = (hash ^ (unsigned char)*at) * 0x100000001b3;
    struct flock ours = {.l_type = F_RDLCK, .l_start = (off_t)(hash >> 2), .l_len = 1};
    struct flock other = ours;
    other.l_type = F_WRLCK;
    return fcntl(root, F_OFD_SETLK, &ours) < 0 || fcntl(root, F_OFD_GETLK, &other) < 0 ||
           other.l_type == F_UNLCK;
}

/* Returns false with errno set: EEXIST if the name is taken. */
static bool reserve(const Placing *placing, const char *folder, const char *name)
{
    g_autofree char *relative = g_strconcat(folder, *folder ? "/" : "", name, NULL);
    g_autofree char *folded = name_fold(relative);
    char *key = g_strconcat(placing->root_path, "/", folded, NULL);
    const void *holder = g_hash_table_lookup(placing->archiver->reserved, key);
    g_hash_table_insert(placing->archiver->reserved, key,
                        (void *)(holder ? holder : placing->owner));
    if ((holder && holder != placing->owner) || !lock_name(placing->root, folded) ||
        file_exists((FolderEntry){placing->root, relative}))
        errno = EEXIST;
    return errno == ENOENT;
}

/* Shortened so that its companions' names fit too. */
static char *fit_name(const Outcome *outcome, const char *tag)
{
    const char *name = name_base(outcome->file_name);
    g_autoptr(GPtrArray) companions = companions_of(name, outcome);
    size_t longest = strlen(name);
    for (guint i = 0; i < companions->len; i++)
        longest = MAX(longest, companions->pdata[i] ? strlen(companions->pdata[i]) : 0);
    return name_fit(name, tag, NAME_MAX - (longest - strlen(name)));
}

/* The file's own name if it is free, or else that name with a random tag. */
static char *reserve_in(const Placing *placing, const char *folder)
{
    char tag[16] = "";
    for (int i = 0; i < PLACE_MAX_TRIES; i++) {
        g_autofree char *name = fit_name(placing->outcome, tag);
        g_autoptr(GPtrArray) companions = companions_of(name, placing->outcome);
        bool reserved = reserve(placing, folder, name);
        for (guint j = 0; reserved && j < companions->len; j++)
            reserved = !companions->pdata[j] || reserve(placing, folder, companions->pdata[j]);
        if (reserved)
            return g_build_filename(placing->root_path, folder, name, NULL);
        if (errno != EEXIST)
            break;
        g_snprintf(tag, sizeof tag, ".%08x", g_random_int());
    }
    return NULL;
}

static int open_root(Archiver *archiver, const char *path, GError **error)
{
    bool checked = g_hash_table_contains(archiver->roots, path);
    int root =
        folder_set_open(archiver->roots, path, archiver->feed->incoming, FOLDER_SHARED, error);
    if (root < 0 || checked || folder_check_writable(root, path, error))
        return root;
    g_hash_table_remove(archiver->roots, path);
    return -1;
}

static const char *root_for(const Feed *feed, const Outcome *outcome)
{
    if (!has_reason(outcome))
        return feed->processed;
    return outcome->status == STATUS_FAILED ? feed->failed : feed->rejected;
}

bool archiver_place(Archiver *archiver, const void *owner, Outcome *outcome, GError **error)
{
    const char *root_path = root_for(archiver->feed, outcome);
    Placing placing = {archiver, owner, outcome, root_path, open_root(archiver, root_path, error)};
    if (placing.root < 0)
        return false;
    if (!archiver->dated)
        archiver->dated = dated_folder(archiver->feed->archive_layout);
    const char *top = has_reason(outcome) ? "" : archiver->dated;
    const char *name = outcome->file_name;
    g_autofree char *senders = g_strndup(name, (size_t)(name_base(name) - name));
    g_autofree char *folder = g_build_filename(top, senders, NULL);
    char *path = reserve_in(&placing, folder);
    /* An archived file may have the name of the sender's sub-folder. */
    if (!path && errno == ENOTDIR)
        path = reserve_in(&placing, top);
    if (!path)
        return error_set_errno(error, "cannot find a place for %s in %s", name, root_path);
    g_free(outcome->archive_path);
    outcome->archive_path = path;
    return true;
}

/* Whether the path, where nothing lies yet, is in a folder that the feed no longer uses. */
static bool is_outdated(const Archiver *archiver, const Outcome *outcome)
{
    return !path_below(outcome->archive_path, root_for(archiver->feed, outcome)) &&
           !file_exists((FolderEntry){AT_FDCWD, outcome->archive_path});
}

bool archiver_write_reason(const Feed *feed, FolderEntry file, const Outcome *outcome,
                           GError **error)
{
    g_autofree char *name = g_strconcat(file.name, REASON_SUFFIX, NULL);
    g_autofree char *report =
        feed->decrypt_key ? outcome_report_without_content(outcome) : outcome_report(outcome);
    return file_write((FolderEntry){file.folder, name}, text_of(report), WRITE_DURABLE, error);
}

static bool store_companions(const Archiver *archiver, const WaitingRejects *rejects,
                             FolderEntry to, const Outcome *outcome, GError **error)
{
    if (has_reason(outcome))
        return archiver_write_reason(archiver->feed, to, outcome, error);
    g_autoptr(GPtrArray) names = companions_of(to.name, outcome);
    for (guint i = 0; i < MIN(names->len, rejects->names->len); i++) {
        FolderEntry from = {rejects->folder, rejects->names->pdata[i]};
        if (names->pdata[i] && file_exists(from) &&
            !file_move(from, (FolderEntry){to.folder, names->pdata[i]}, archiver->stop_fd, error))
            return false;
    }
    return true;
}

static bool store(const Archiver *archiver, FolderEntry file, const WaitingRejects *rejects,
                  FolderEntry to, const Outcome *outcome, GError **error)
{
    /* The companions go first, so that no file is ever seen without them. A file that is there
     * already is either our own copy or a stranger, and has its companions in both cases. */
    bool is_alone = !has_reason(outcome) && outcome->rows.rejected == 0;
    return (is_alone || file_exists(to) ||
            store_companions(archiver, rejects, to, outcome, error)) &&
           file_move(file, to, archiver->stop_fd, error);
}

static bool store_at_path(Archiver *archiver, FolderEntry file, const WaitingRejects *rejects,
                          const Outcome *outcome, GError **error)
{
    g_autofree char *path = g_path_get_dirname(outcome->archive_path);
    FolderEntry to = {
        folder_set_open(archiver->written, path, archiver->feed->incoming, FOLDER_SHARED, error),
        name_base(outcome->archive_path)};
    if (to.folder < 0)
        return false;
    if (store(archiver, file, rejects, to, outcome, error))
        return true;
    g_prefix_error(error, "in %s: ", path);
    return false;
}

/* A reservation ends with its process, so after a crash another file may have the path. */
bool archiver_store(Archiver *archiver, FolderEntry file, const WaitingRejects *rejects,
                    Outcome *outcome, GError **error)
{
    if (store_at_path(archiver, file, rejects, outcome, error))
        return true;
    if (!error_is(*error, FAULT_BUSY) && !is_outdated(archiver, outcome))
        return false;
    g_clear_error(error);
    return archiver_place(archiver, outcome, outcome, error) &&
           archiver->recorder.record(archiver->recorder.context, outcome, error) &&
           store_at_path(archiver, file, rejects, outcome, error);
}

bool archiver_sync(Archiver *archiver, GError **error)
{
    return folder_set_sync(archiver->written, error);
}
