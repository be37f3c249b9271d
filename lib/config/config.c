#include "config/config.h"

#include "base/text.h"
#include "config/feeds.h"
#include "config/nearest.h"
#include "config/settings.h"

#include <dirent.h>
#include <errno.h>
#include <stdatomic.h>

typedef struct {
    Config config;
    Arena arena;
    atomic_uint references; /* not GLib's, whose atomics ThreadSanitizer cannot see */
} OwnedConfig;

static bool read_top_level(OwnedConfig *owned, const Node *root, const char *base, GError **error)
{
    Config *config = &owned->config;
    config->database.schema = "pgchute";
    config->workers = CLAMP(g_get_num_processors(), 2, 8);
    if (!settings_apply(SCOPE_TOP, root, config, &owned->arena, base, error))
        return false;
    return config->database.conninfo ||
           node_fail(root, error, "database is not set; add database = \"dbname=...\";");
}

static bool check_only_feeds(const Node *root, GError **error)
{
    const Node *node = NULL;
    for (unsigned i = 0; (node = config_setting_get_elem(root, i)); i++)
        if (!g_str_equal(node_name(node), "feeds"))
            return node_fail(node, error,
                             "%s cannot stand here: a file in conf.d holds only feeds = ( ... );",
                             node_name(node));
    return true;
}

static int is_drop_in(const struct dirent *entry)
{
    return entry->d_name[0] != '.' && g_str_has_suffix(entry->d_name, ".conf");
}

/* Adds the paths of conf.d/NAME.conf, by name. */
static bool list_drop_ins(const Node *root, const char *base, GPtrArray *paths, GError **error)
{
    g_autofree char *folder = g_build_filename(base, "conf.d", NULL);
    struct dirent **entries = NULL;
    int count = scandir(folder, &entries, is_drop_in, alphasort);
    if (count < 0)
        return errno == ENOENT ||
               node_fail(root, error, "cannot read %s: %s", folder, g_strerror(errno));
    for (int i = 0; i < count; i++) {
        g_ptr_array_add(paths, g_build_filename(folder, entries[i]->d_name, NULL));
        free(entries[i]);
    }
    free(entries);
    return true;
}

static bool read_feeds(OwnedConfig *owned, const Node *root, const char *base, GError **error)
{
    g_autoptr(GPtrArray) paths = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GPtrArray) documents = g_ptr_array_new_with_free_func((GDestroyNotify)document_free);
    g_auto(FeedList) list = feed_list_new(&owned->arena, base);
    if (!feed_list_set_defaults(&list, root, error) || !feed_list_add(&list, root, error) ||
        !list_drop_ins(root, base, paths, error))
        return false;

    for (unsigned i = 0; i < paths->len; i++) {
        Document *document = document_read(paths->pdata[i], error);
        if (!document)
            return false;
        g_ptr_array_add(documents, document);
        if (!check_only_feeds(document_root(document), error) ||
            !feed_list_add(&list, document_root(document), error))
            return false;
    }
    Config *config = &owned->config;
    config->feeds = arena_keep(&owned->arena, g_array_steal(list.feeds, &config->feed_count));
    return true;
}

static OwnedConfig *owned_config_new(void)
{
    OwnedConfig *owned = g_new0(OwnedConfig, 1);
    atomic_init(&owned->references, 1);
    arena_init(&owned->arena);
    return owned;
}

Config *config_load(const char *path, GError **error)
{
    OwnedConfig *owned = owned_config_new();
    g_autoptr(Config) config = &owned->config;
    config->path = arena_keep(&owned->arena, g_canonicalize_filename(path, NULL));

    g_autofree char *base = g_path_get_dirname(config->path);
    g_autoptr(Document) document = document_read(config->path, error);
    if (!document || !read_top_level(owned, document_root(document), base, error) ||
        !read_feeds(owned, document_root(document), base, error))
        return NULL;
    return g_steal_pointer(&config);
}

Config *config_from_settings(const SettingList *given, const char *feed_name, GError **error)
{
    g_autoptr(SettingList) settings = setting_list_new();
    setting_list_set_text(settings, NULL, "database", "");
    setting_list_set_text(settings, NULL, "name", "unnamed");
    setting_list_set_text(settings, NULL, "folder", ".");
    if (!setting_list_get(given, "tables"))
        setting_list_set_text(settings, NULL, "table", "unnamed");
    setting_list_set_all(settings, given);

    OwnedConfig *owned = owned_config_new();
    g_autoptr(Config) config = &owned->config;
    g_autofree char *base = g_get_current_dir();
    g_auto(FeedList) list = feed_list_new(&owned->arena, base);
    g_autoptr(Document) document = setting_list_to_document(settings, error);
    if (!document || !read_top_level(owned, document_root(document), base, error) ||
        !feed_list_add(&list, document_root(document), error))
        return NULL;
    Feed *feed = arena_keep(&owned->arena, g_array_steal(list.feeds, &config->feed_count));
    if (feed_name)
        feed->name = arena_keep(&owned->arena, g_strdup(feed_name));
    config->feeds = feed;
    return g_steal_pointer(&config);
}

Config *config_ref(Config *config)
{
    atomic_fetch_add(&((OwnedConfig *)config)->references, 1);
    return config;
}

void config_unref(Config *config)
{
    OwnedConfig *owned = (OwnedConfig *)config;
    if (atomic_fetch_sub(&owned->references, 1) > 1)
        return;
    arena_clear(&owned->arena);
    g_free(owned);
}

const Feed *config_find_feed(const Config *config, const char *name, GError **error)
{
    Nearest nearest = {.wanted = name};
    for (size_t i = 0; i < config->feed_count; i++) {
        if (g_str_equal(config->feeds[i].name, name))
            return &config->feeds[i];
        nearest_offer(&nearest, config->feeds[i].name);
    }
    g_autofree char *quoted = text_quote(text_of(name));
    if (nearest.best)
        error_set(error, FAULT_USAGE, "there is no feed %s; did you mean \"%s\"?", quoted,
                  nearest.best);
    else
        error_set(error, FAULT_USAGE, "there is no feed %s; the configuration has no feeds yet",
                  quoted);
    return NULL;
}
