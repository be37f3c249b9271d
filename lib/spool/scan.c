#include "spool/scan.h"

#include "base/name.h"
#include "base/text.h"
#include "model/outcome.h"
#include "spool/file.h"
#include "spool/folder.h"
#include "spool/marker.h"

#include <errno.h>
#include <fcntl.h>

typedef struct {
    const FeedScope *scope;
    FolderListing *scan;
    GHashTable *markers; /* the set of those seen, by folded name */
    GQueue folders;      /* the names of those still to read */
} Walk;

static void add_unmatched(Walk *walk, const char *name, const char *why)
{
    g_hash_table_insert(walk->scan->unmatched, g_strdup(name), g_strdup(why));
}

static void add_misnamed(Walk *walk, const char *name)
{
    const char *extension = name_extension(name_base(name));
    int length = *extension ? 1 + (int)strcspn(extension + 1, ".") : 0;
    g_autofree char *glob =
        length ? g_strdup_printf("*%.*s", length, extension) : g_strdup(name_base(name));
    g_autofree char *quoted = text_quote(text_of(glob));
    g_autofree char *why =
        g_strdup_printf("no feed's `match` fits its name; to load it, add %s to one", quoted);
    add_unmatched(walk, name, name_has_suffix(name, REASON_SUFFIX) ? "it is a reason file" : why);
}

static void add_file(Walk *walk, const char *name, const struct stat *status)
{
    ListedFile listed = {g_strdup(name), file_stamp(status), (uint64_t)status->st_size,
                         file_modified_nsec(status)};
    g_array_append_val(walk->scan->files, listed);
}

static bool sort_entry(Walk *walk, FolderEntry place, const char *name)
{
    Match match = match_name(walk->scope, name);
    if (match == MATCH_MARKER)
        g_hash_table_add(walk->markers, name_fold(name));
    if (!walk->scope->feed->recursive && (match == MATCH_SILENT || match == MATCH_MARKER))
        return true;
    struct stat status;
    if (fstatat(place.folder, place.name, &status, AT_SYMLINK_NOFOLLOW) < 0)
        return errno == ENOENT;
    if (S_ISDIR(status.st_mode)) {
        if (match_folder(walk->scope, name))
            g_queue_push_tail(&walk->folders, g_strdup(name));
    } else if (match == MATCH_NONE) {
        add_misnamed(walk, name);
    } else if (match == MATCH_FILE && S_ISREG(status.st_mode)) {
        add_file(walk, name, &status);
    } else if (match == MATCH_FILE) {
        add_unmatched(walk, name,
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
        if (!sort_entry(walk, (FolderEntry){folder, names->pdata[i]}, name))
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

/* A sub-folder is the sender's, so a fault in one does not stop the feed. */
static void read_subfolders(Walk *walk, int incoming, ScanVisitor visit, void *context)
{
    while (!g_queue_is_empty(&walk->folders)) {
        g_autofree char *name = g_queue_pop_head(&walk->folders);
        g_auto(Fd) folder = folder_open_below(incoming, name, FOLDER_EXISTING);
        if (folder >= 0 && is_archive(walk->scope->feed, folder))
            continue;
        if (folder >= 0 && visit)
            visit(context, folder, name);
        if ((folder < 0 || !read_folder(walk, folder, name)) && errno != ENOENT)
            add_unmatched(walk, name, "the folder cannot be read; let pgchute read and write it");
    }
}

/* Folded, since on some shares a marker opens under any letter case. */
static bool has_marker(const Walk *walk, const char *name)
{
    const char *done_file = walk->scope->feed->done_file;
    const char *base = name_base(name);
    g_autofree char *stem = marker_short_name(base, done_file);
    g_autofree char *full = g_strconcat(name, done_file, NULL);
    g_autofree char *brief = g_strdup_printf("%.*s%s", (int)(base - name), name, stem);
    g_autofree char *folded_full = name_fold(full);
    g_autofree char *folded_brief = name_fold(brief);
    return g_hash_table_contains(walk->markers, folded_full) ||
           g_hash_table_contains(walk->markers, folded_brief);
}

static void note_markers(const Walk *walk)
{
    for (guint i = 0; g_hash_table_size(walk->markers) > 0 && i < walk->scan->files->len; i++) {
        ListedFile *file = &g_array_index(walk->scan->files, ListedFile, i);
        file->has_marker = has_marker(walk, file->name);
    }
}

static int compare_files(const void *first, const void *second)
{
    const ListedFile *a = first;
    const ListedFile *b = second;
    if (a->modified_nsec != b->modified_nsec)
        return a->modified_nsec < b->modified_nsec ? -1 : 1;
    return strcmp(a->name, b->name);
}

static void clear_file(void *listed)
{
    g_free(((ListedFile *)listed)->name);
}

FolderListing *scan_incoming(const FeedScope *scope, ScanVisitor visit, void *context,
                             GError **error)
{
    const char *path = scope->feed->incoming;
    g_auto(Fd) incoming = folder_open(path, path, FOLDER_EXISTING, error);
    if (incoming < 0)
        return NULL;
    g_autoptr(FolderListing) scan = g_new0(FolderListing, 1);
    scan->files = g_array_new(FALSE, FALSE, sizeof(ListedFile));
    g_array_set_clear_func(scan->files, clear_file);
    scan->unmatched = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    scan->remote = folder_is_remote(incoming);

    g_autoptr(GHashTable) markers = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    Walk walk = {scope, scan, markers, G_QUEUE_INIT};
    if (visit)
        visit(context, incoming, "");
    if (!read_folder(&walk, incoming, "")) {
        error_set_errno(error, "cannot read the folder %s", path);
        g_queue_clear_full(&walk.folders, g_free);
        return NULL;
    }
    read_subfolders(&walk, incoming, visit, context);
    note_markers(&walk);
    g_array_sort(scan->files, compare_files);
    return g_steal_pointer(&scan);
}

void listing_free(FolderListing *scan)
{
    g_array_unref(scan->files);
    g_hash_table_unref(scan->unmatched);
    g_free(scan);
}
