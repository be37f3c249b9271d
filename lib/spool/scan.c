#include "spool/scan.h"

#include "model/outcome.h"
#include "spool/file.h"
#include "spool/folder.h"
#include "spool/name.h"

#include <errno.h>
#include <fcntl.h>

typedef struct {
    const Route *route;
    Scan *scan;
    GQueue folders; /* the names of those still to read */
} Walk;

static void add_stray(Walk *walk, const char *name, const char *why)
{
    g_hash_table_insert(walk->scan->strays, g_strdup(name), (char *)why);
}

static void add_file(Walk *walk, const char *name, const struct stat *status)
{
    Sighting sighting = {g_strdup(name), file_stamp(status), (uint64_t)status->st_size,
                         file_modified_nsec(status)};
    g_array_append_val(walk->scan->files, sighting);
}

static bool sort_entry(Walk *walk, PathAt place, const char *name)
{
    Match match = match_name(walk->route, name);
    if (!walk->route->feed->recursive && (match == MATCH_SILENT || match == MATCH_MARKER))
        return true;
    struct stat status;
    if (fstatat(place.folder, place.name, &status, AT_SYMLINK_NOFOLLOW) < 0)
        return errno == ENOENT;
    if (S_ISDIR(status.st_mode)) {
        if (match_folder(walk->route, name))
            g_queue_push_tail(&walk->folders, g_strdup(name));
    } else if (match == MATCH_NONE) {
        add_stray(walk, name,
                  name_has_suffix(name, REASON_SUFFIX) ? "it is a reason file"
                                                       : "no feed's `match` fits its name");
    } else if (match == MATCH_FILE && S_ISREG(status.st_mode)) {
        add_file(walk, name, &status);
    } else if (match == MATCH_FILE) {
        add_stray(walk, name,
                  S_ISLNK(status.st_mode) ? "it is a symbolic link; deliver the file itself"
                                          : "it is not a regular file");
    }
    return true;
}

static bool read_folder(Walk *walk, int folder, const char *prefix)
{
    g_autoptr(GPtrArray) names = folder_list(folder);
    for (guint i = 0; names && i < names->len; i++) {
        g_autofree char *name = g_strconcat(prefix, *prefix ? "/" : "", names->pdata[i], NULL);
        if (!sort_entry(walk, (PathAt){folder, names->pdata[i]}, name))
            return false;
    }
    return names != NULL;
}

/* Catches an archive that the configuration reaches by another path. */
static bool is_archive(const Feed *feed, int folder)
{
    return path_leads_to(feed->processed, folder) || path_leads_to(feed->rejected, folder) ||
           path_leads_to(feed->failed, folder);
}

/* A sub-folder is the sender's, so trouble with one does not stop the feed. */
static void read_subfolders(Walk *walk, int incoming, ScanVisitor visit, void *context)
{
    while (!g_queue_is_empty(&walk->folders)) {
        g_autofree char *name = g_queue_pop_head(&walk->folders);
        g_auto(Fd) folder = folder_open_below(incoming, name, FOLDER_EXISTING);
        if (folder >= 0 && is_archive(walk->route->feed, folder))
            continue;
        if (folder >= 0 && visit)
            visit(context, folder, name);
        if ((folder < 0 || !read_folder(walk, folder, name)) && errno != ENOENT)
            add_stray(walk, name, "the folder cannot be read; let pgchute read and write it");
    }
}

static int compare_sightings(const void *first, const void *second)
{
    const Sighting *a = first;
    const Sighting *b = second;
    if (a->modified_nsec != b->modified_nsec)
        return a->modified_nsec < b->modified_nsec ? -1 : 1;
    return strcmp(a->name, b->name);
}

static void clear_sighting(void *sighting)
{
    g_free(((Sighting *)sighting)->name);
}

Scan *scan_incoming(const Route *route, ScanVisitor visit, void *context, GError **error)
{
    const char *path = route->feed->incoming;
    g_auto(Fd) incoming = folder_open(path, path, FOLDER_EXISTING, error);
    if (incoming < 0)
        return NULL;
    g_autoptr(Scan) scan = g_new0(Scan, 1);
    scan->files = g_array_new(FALSE, FALSE, sizeof(Sighting));
    g_array_set_clear_func(scan->files, clear_sighting);
    scan->strays = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    scan->remote = folder_is_remote(incoming);

    Walk walk = {route, scan, G_QUEUE_INIT};
    if (visit)
        visit(context, incoming, "");
    if (!read_folder(&walk, incoming, "")) {
        error_set_errno(error, "cannot read the folder %s", path);
        g_queue_clear_full(&walk.folders, g_free);
        return NULL;
    }
    read_subfolders(&walk, incoming, visit, context);
    g_array_sort(scan->files, compare_sightings);
    return g_steal_pointer(&scan);
}

void scan_free(Scan *scan)
{
    g_array_unref(scan->files);
    g_hash_table_unref(scan->strays);
    g_free(scan);
}
