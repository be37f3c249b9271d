#include "spool/inspect.h"

#include "spool/folder.h"
#include "spool/note.h"
#include "spool/spool.h"
#include "spool/workdir.h"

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
