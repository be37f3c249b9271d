#include "scratch.h"

#include <stdio.h>
#include <string.h>

static char *root;

static void remove_path(void *path)
{
    (void)remove(path);
    if (path == root)
        root = NULL;
    g_free(path);
}

char *scratch_path(const char *name)
{
    if (!root) {
        root = g_dir_make_tmp("pgchute-XXXXXX", NULL);
        g_test_queue_destroy(remove_path, root);
    }
    return g_build_filename(root, name, NULL);
}

void scratch_write(const char *name, const char *text)
{
    char *path = scratch_path(name);
    char *folder = g_path_get_dirname(path);
    g_assert_cmpint(g_mkdir_with_parents(folder, 0700), ==, 0);
    g_assert_true(g_file_set_contents(path, text, -1, NULL));
    g_test_queue_destroy(remove_path, folder);
    g_test_queue_destroy(remove_path, path);
}

static Config *try_load(const char *text, GError **error)
{
    scratch_write("pgchute.conf", text);
    g_autofree char *path = scratch_path("pgchute.conf");
    return config_load(path, error);
}

Config *scratch_load(const char *text)
{
    g_autoptr(GError) error = NULL;
    Config *config = try_load(text, &error);
    g_assert_no_error(error);
    return config;
}

void scratch_refuse(const char *text, const char *place, const char *words)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(Config) config = try_load(text, &error);
    g_autofree char *path = scratch_path(place);
    g_autofree char *prefix = g_strconcat(path, ": ", NULL);
    if (config || !error_is(error, FAULT_USAGE) || !g_str_has_prefix(error->message, prefix) ||
        !strstr(error->message, words) || strstr(error->message, "hunter2"))
        g_error("%s: wanted %s: ...%s..., got %s", text, place, words,
                error ? error->message : "no error");
}
