#include "spool/inspect.h"

#include "spool/folder.h"
#include "spool/note.h"
#include "spool/spool.h"
#include "spool/workdir.h"

#include <errno.h>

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

unsigned inspect_claims(const Feed *feed)
{
    g_autofree char *path = spool_home_path(feed);
    g_auto(Fd) home = folder_open(path, feed->incoming, FOLDER_EXISTING, NULL);
    return home < 0 ? 0 : count_under(home);
}

static bool has_feed(const Route *route, const char *name)
{
    for (const Feed *feed = route->feeds; feed < route->feeds + route->feed_count; feed++)
        if (g_str_equal(feed->name, name) && g_str_equal(feed->folder, route->feed->folder))
            return true;
    return false;
}

GPtrArray *inspect_orphans(const Route *route)
{
    GPtrArray *lines = g_ptr_array_new_with_free_func(g_free);
    g_autofree char *path = spool_work_root(route->feed);
    g_auto(Fd) root = folder_open(path, route->feed->incoming, FOLDER_EXISTING, NULL);
    g_autoptr(GPtrArray) names = root < 0 ? NULL : folder_list(root);
    for (guint i = 0; names && i < names->len; i++) {
        const char *name = names->pdata[i];
        g_auto(Fd) home =
            has_feed(route, name) ? -1 : folder_open_below(root, name, FOLDER_EXISTING);
        unsigned count = home < 0 ? 0 : count_under(home);
        if (count > 0 && !workdir_is_held(home))
            g_ptr_array_add(lines,
                            g_strdup_printf("%u claimed file%s under %s/%s will not load until "
                                            "a feed named \"%s\" has this `folder` again",
                                            count, count == 1 ? "" : "s", path, name, name));
    }
    return lines;
}

/* Opens the folder or, if it is still to be made, the nearest one above it. */
static int inspect_folder(const Feed *feed, const char *path, GPtrArray *problems)
{
    g_autofree char *nearest = g_strdup(path);
    g_autoptr(GError) error = NULL;
    int folder = -1;
    while ((folder = folder_open(nearest, feed->incoming, FOLDER_EXISTING, &error)) < 0 &&
           errno == ENOENT && strlen(nearest) > 1) {
        *MAX(strrchr(nearest, '/'), nearest + 1) = '\0';
        g_clear_error(&error);
    }
    if (folder >= 0 && folder_check_writable(folder, nearest, &error))
        return folder;
    char *line = g_strdup_printf("%s; make %s a folder that belongs to the user %s", error->message,
                                 path, g_get_user_name());
    g_ptr_array_add(problems, line);
    return folder;
}

static void inspect_incoming(const Feed *feed, int incoming, GPtrArray *problems, GPtrArray *notes)
{
    struct stat status;
    if (!path_leads_to(feed->incoming, incoming) || fstat(incoming, &status) < 0) {
        g_ptr_array_add(notes, g_strdup_printf("%s will be made at the first run", feed->incoming));
        return;
    }
    if ((status.st_mode & S_ISVTX) && geteuid() != 0 && status.st_uid != geteuid())
        g_ptr_array_add(problems, g_strdup_printf("%s is sticky, so other users' files cannot be "
                                                  "moved out of it; give it to the user %s",
                                                  feed->incoming, g_get_user_name()));
    if (folder_is_remote(incoming) && !feed->done_file)
        g_ptr_array_add(notes,
                        g_strdup_printf("%s is on a network share, where only `settle` shows "
                                        "that an upload has ended; `done_file` is safer",
                                        feed->incoming));
}

void inspect_folders(const Route *route, GPtrArray *problems, GPtrArray *notes)
{
    const Feed *feed = route->feed;
    g_auto(Fd) incoming = inspect_folder(feed, feed->incoming, problems);
    if (incoming >= 0)
        inspect_incoming(feed, incoming, problems, notes);
    const char *const archives[] = {feed->processed, feed->rejected, feed->failed};
    for (size_t i = 0; i < G_N_ELEMENTS(archives); i++) {
        g_auto(Fd) folder = inspect_folder(feed, archives[i], problems);
        if (incoming >= 0 && folder >= 0 && !folder_same_mount(incoming, folder))
            g_ptr_array_add(
                notes,
                g_strdup_printf("%s is on another mount, so files are copied there", archives[i]));
    }
    g_autofree char *home_path = spool_home_path(feed);
    g_auto(Fd) home = inspect_folder(feed, home_path, problems);
    g_autoptr(GError) error = NULL;
    if (home >= 0 && path_leads_to(home_path, home) &&
        !workdir_check_private(home, home_path, feed->incoming, &error))
        g_ptr_array_add(problems, g_strdup(error->message));
    g_ptr_array_extend_and_steal(notes, inspect_orphans(route));
}
