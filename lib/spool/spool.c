#include "spool/spool.h"

#include "base/text.h"
#include "spool/folder.h"
#include "spool/workdir.h"

#include <limits.h>
#include <stdatomic.h>

#define NOTE_PREFIX "elsewhere-"

/* A note in the home names another folder where the feed may have claims. It is durable. */
static bool note_write(int home, const char *path, GError **error)
{
    g_autofree char *digest = g_compute_checksum_for_string(G_CHECKSUM_SHA1, path, -1);
    g_autofree char *name = g_strconcat(NOTE_PREFIX, digest, NULL);
    FolderEntry note = {home, name};
    return file_exists(note) || (file_write(note, text_of(path), WRITE_DURABLE, error) &&
                                 folder_sync(home, "for work", error));
}

/* Each note's name -> the path that it holds. */
static GHashTable *note_read_all(int home, GError **error)
{
    g_autoptr(GPtrArray) names = folder_list(home);
    if (!names) {
        error_set_errno(error, "cannot read the work folder");
        return NULL;
    }
    g_autoptr(GHashTable) notes = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    for (guint i = 0; i < names->len; i++) {
        const char *name = names->pdata[i];
        if (!g_str_has_prefix(name, NOTE_PREFIX))
            continue;
        GString *path = file_read((FolderEntry){home, name}, PATH_MAX);
        if (!path) {
            error_set_errno(error, "cannot read %s in the work folder", name);
            return NULL;
        }
        g_hash_table_insert(notes, g_strdup(name), g_string_free(path, FALSE));
    }
    return g_steal_pointer(&notes);
}

struct Spool {
    GPtrArray *workdirs; /* of Workdir; the first is the home */
    const Workdir *current;
    bool remote;
    atomic_uint_fast64_t next_order;
};

char *spool_work_root(const Feed *feed)
{
    return g_build_filename(feed->folder, "work", NULL);
}

char *spool_home_path(const Feed *feed)
{
    g_autofree char *root = spool_work_root(feed);
    return g_build_filename(root, feed->name, NULL);
}

int spool_home(const Spool *spool)
{
    return ((const Workdir *)spool->workdirs->pdata[0])->fd;
}

bool spool_is_remote(const Spool *spool)
{
    return spool->remote;
}

bool spool_prepare_folders(const Feed *feed, GError **error)
{
    const char *const paths[] = {feed->incoming, feed->processed, feed->rejected, feed->failed};
    for (size_t i = 0; i < G_N_ELEMENTS(paths); i++) {
        g_auto(Fd) folder = folder_open(paths[i], feed->incoming, FOLDER_SHARED, error);
        if (folder < 0 || !folder_check_writable(folder, paths[i], error))
            return false;
    }
    return true;
}

static const Workdir *hold(Spool *spool, const Feed *feed, const char *path, GError **error)
{
    for (guint i = 0; i < spool->workdirs->len; i++)
        if (path_leads_to(path, ((Workdir *)spool->workdirs->pdata[i])->fd))
            return spool->workdirs->pdata[i];
    Workdir *workdir = workdir_open(path, feed->incoming, error);
    if (workdir)
        g_ptr_array_add(spool->workdirs, workdir);
    return workdir;
}

/* A folder that is not there may be on a share that is not mounted yet, so its note stays. */
static bool follow_note(Spool *spool, const Feed *feed, const char *name, const char *path,
                        GError **error)
{
    g_auto(Fd) folder = folder_open(path, feed->incoming, FOLDER_EXISTING, NULL);
    if (folder < 0 || path_leads_to(path, spool->current->fd))
        return true;
    if (claim_count(folder) == 0)
        return folder_remove(spool_home(spool), name, error);
    return hold(spool, feed, path, error) != NULL;
}

static bool follow_notes(Spool *spool, const Feed *feed, GError **error)
{
    g_autoptr(GHashTable) notes = note_read_all(spool_home(spool), error);
    g_autoptr(GList) names = notes ? g_hash_table_get_keys(notes) : NULL;
    for (const GList *name = names; name; name = name->next)
        if (!follow_note(spool, feed, name->data, g_hash_table_lookup(notes, name->data), error))
            return false;
    return notes != NULL;
}

static bool inherit_notes(const Spool *spool, const Feed *feed, const char *former_home,
                          GError **error)
{
    g_auto(Fd) former = folder_open(former_home, feed->incoming, FOLDER_EXISTING, NULL);
    if (former < 0 || path_leads_to(former_home, spool_home(spool)))
        return true;
    g_autoptr(GHashTable) notes = note_read_all(former, error);
    g_autoptr(GList) paths = notes ? g_hash_table_get_values(notes) : NULL;
    for (const GList *path = paths; path; path = path->next)
        if (!note_write(spool_home(spool), path->data, error))
            return false;
    return notes && note_write(spool_home(spool), former_home, error);
}

static bool choose_workdir(Spool *spool, const Feed *feed, int incoming, GError **error)
{
    g_autofree char *home = spool_home_path(feed);
    spool->current = hold(spool, feed, home, error);
    if (!spool->current)
        return false;
    g_autofree char *hidden = g_strconcat(feed->incoming, "/.pgchute-", feed->name, NULL);
    if (folder_same_mount(incoming, spool->current->fd))
        return !workdir_is_ours(hidden, feed->incoming) ||
               note_write(spool_home(spool), hidden, error);
    spool->current =
        note_write(spool_home(spool), hidden, error) ? hold(spool, feed, hidden, error) : NULL;
    return spool->current != NULL;
}

static int compare_claims(const void *first, const void *second)
{
    uint64_t a = (*(Claim *const *)first)->order;
    uint64_t b = (*(Claim *const *)second)->order;
    return (a > b) - (a < b);
}

static bool recover(Spool *spool, const Feed *feed, int incoming, GPtrArray *claims, GError **error)
{
    for (guint i = 0; i < spool->workdirs->len; i++) {
        const Workdir *workdir = spool->workdirs->pdata[i];
        if (!claim_recover(workdir->fd, incoming, feed->done_file, claims, error)) {
            g_prefix_error(error, "%s: ", workdir->path);
            return false;
        }
    }
    g_ptr_array_sort(claims, compare_claims);
    uint64_t last = claims->len ? ((Claim *)claims->pdata[claims->len - 1])->order : 0;
    spool->next_order = MAX(last + 1, (uint64_t)g_get_real_time());
    return true;
}

Spool *spool_open(const Feed *feed, const char *former_home, GPtrArray *claims, GError **error)
{
    if (!spool_prepare_folders(feed, error))
        return NULL;
    g_auto(Fd) incoming = folder_open(feed->incoming, feed->incoming, FOLDER_EXISTING, error);
    if (incoming < 0)
        return NULL;
    g_autoptr(Spool) spool = g_new0(Spool, 1);
    spool->workdirs = g_ptr_array_new_with_free_func((GDestroyNotify)workdir_free);
    spool->remote = folder_is_remote(incoming);
    bool opened = choose_workdir(spool, feed, incoming, error) &&
                  (!former_home || inherit_notes(spool, feed, former_home, error)) &&
                  follow_notes(spool, feed, error) && recover(spool, feed, incoming, claims, error);
    return opened ? g_steal_pointer(&spool) : NULL;
}

void spool_free(Spool *spool)
{
    g_ptr_array_unref(spool->workdirs);
    g_free(spool);
}

bool spool_is_intact(const Spool *spool, const Feed *feed)
{
    g_auto(Fd) incoming = folder_open(feed->incoming, feed->incoming, FOLDER_EXISTING, NULL);
    return incoming >= 0 && folder_same_mount(incoming, spool->current->fd) &&
           workdir_is_intact(spool->workdirs->pdata[0]) &&
           (spool->current == spool->workdirs->pdata[0] || workdir_is_intact(spool->current));
}

Claim *spool_new_claim(Spool *spool, const char *name)
{
    return claim_new(spool->current->fd, spool->next_order++, name);
}

int spool_open_claimed(const Spool *spool, const char *claim_id)
{
    return claim_open_by_id(spool->current->fd, claim_id);
}

static unsigned count_under(int home)
{
    unsigned count = claim_count(home);
    g_autoptr(GHashTable) notes = note_read_all(home, NULL);
    g_autoptr(GList) paths = notes ? g_hash_table_get_values(notes) : NULL;
    for (const GList *path = paths; path; path = path->next) {
        g_auto(Fd) folder = folder_open(path->data, path->data, FOLDER_EXISTING, NULL);
        count += folder < 0 ? 0 : claim_count(folder);
    }
    return count;
}

unsigned spool_count_claims(const Feed *feed)
{
    g_autofree char *path = spool_home_path(feed);
    g_auto(Fd) home = folder_open(path, feed->incoming, FOLDER_EXISTING, NULL);
    return home < 0 ? 0 : count_under(home);
}

static bool has_feed(const FeedScope *scope, const char *name)
{
    for (const Feed *feed = scope->feeds; feed < scope->feeds + scope->feed_count; feed++)
        if (g_str_equal(feed->name, name) && g_str_equal(feed->folder, scope->feed->folder))
            return true;
    return false;
}

GPtrArray *spool_find_orphans(const FeedScope *scope)
{
    GPtrArray *lines = g_ptr_array_new_with_free_func(g_free);
    g_autofree char *path = spool_work_root(scope->feed);
    g_auto(Fd) root = folder_open(path, scope->feed->incoming, FOLDER_EXISTING, NULL);
    g_autoptr(GPtrArray) names = root < 0 ? NULL : folder_list(root);
    for (guint i = 0; names && i < names->len; i++) {
        const char *name = names->pdata[i];
        g_auto(Fd) home =
            has_feed(scope, name) ? -1 : folder_open_below(root, name, FOLDER_EXISTING);
        unsigned count = home < 0 ? 0 : count_under(home);
        if (count > 0 && !workdir_is_held(home))
            g_ptr_array_add(lines,
                            g_strdup_printf("%u claimed file%s under %s/%s will not load until "
                                            "a feed named \"%s\" has this `folder` again",
                                            count, PLURAL(count), path, name, name));
    }
    return lines;
}
