#include "cli/unit.h"

#include "base/name.h"
#include "spool/folder.h"

#define SEARCH_PATH                                                                                \
    "/etc/systemd/system.control:/etc/systemd/system:/run/systemd/system:"                         \
    "/usr/local/lib/systemd/system:/usr/lib/systemd/system:/lib/systemd/system"

static const char SHIPPED[] = "ProtectSystem=strict\nProtectHome=yes\nPrivateTmp=yes\n"
                              "ReadWritePaths=-/var/lib/pgchute -/srv -/mnt -/media\n";

static void assign(SystemdUnit *unit, const char *name, const char *value)
{
    GPtrArray *words = g_hash_table_lookup(unit->settings, name);
    if (!words || !*value) {
        words = g_ptr_array_new_with_free_func(g_free);
        g_hash_table_insert(unit->settings, g_strdup(name), words);
    }
    g_auto(GStrv) parsed = NULL;
    g_shell_parse_argv(value, NULL, &parsed, NULL);
    for (char **word = parsed; word && *word; word++) {
        GString *plain = g_string_new(*word);
        g_string_replace(plain, "%%", "%", 0);
        g_ptr_array_add(words, g_string_free(plain, FALSE));
    }
}

/* GKeyFile would keep only the last line of a list. */
static void apply(SystemdUnit *unit, const char *text)
{
    g_autoptr(GString) joined = g_string_new(text);
    g_string_replace(joined, "\\\n", " ", 0);
    g_auto(GStrv) lines = g_strsplit(joined->str, "\n", -1);
    for (char **line = lines; *line; line++) {
        g_auto(GStrv) sides = g_strsplit(*line, "=", 2);
        if (sides[0] && sides[1])
            assign(unit, g_strstrip(sides[0]), g_strstrip(sides[1]));
    }
}

static bool apply_file(SystemdUnit *unit, const char *path)
{
    g_autofree char *text = NULL;
    if (g_file_get_contents(path, &text, NULL, NULL))
        apply(unit, text);
    return text != NULL;
}

/* Of drop-ins with one name, the first found counts. */
static void find_drop_ins(const char *folder, const char *unit_name, GTree *found)
{
    g_autofree char *path = g_strconcat(folder, "/", unit_name, ".d", NULL);
    g_autoptr(GDir) listing = g_dir_open(path, 0, NULL);
    for (const char *name = NULL; listing && (name = g_dir_read_name(listing));)
        if (g_str_has_suffix(name, ".conf") && !g_tree_lookup(found, name))
            g_tree_insert(found, g_strdup(name), g_build_filename(path, name, NULL));
}

static int compare_names(const void *a, const void *b, G_GNUC_UNUSED void *context)
{
    return strcmp(a, b);
}

static void apply_drop_ins(SystemdUnit *unit, char *const *folders, const char *file_name)
{
    g_autoptr(GTree) found = g_tree_new_full(compare_names, NULL, g_free, g_free);
    for (; *folders; folders++) {
        find_drop_ins(*folders, unit->name, found);
        find_drop_ins(*folders, file_name, found);
    }
    for (GTreeNode *node = g_tree_node_first(found); node; node = g_tree_node_next(node))
        apply_file(unit, g_tree_node_value(node));
}

/* pgchute@NAME.service reads /etc/pgchute/NAME/pgchute.conf. */
static char *name_for(const char *config_path)
{
    g_autofree char *folder = g_path_get_dirname(config_path);
    g_autofree char *above = g_path_get_dirname(folder);
    if (g_str_has_suffix(above, "/etc/pgchute"))
        return g_strconcat("pgchute@", name_base(folder), ".service", NULL);
    return g_strdup("pgchute.service");
}

SystemdUnit *unit_read(const char *config_path)
{
    SystemdUnit unit = {
        name_for(config_path), false,
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_ptr_array_unref)};
    const char *file_name = strchr(unit.name, '@') ? "pgchute@.service" : unit.name;
    const char *search_path = g_getenv("SYSTEMD_UNIT_PATH");
    g_auto(GStrv) folders = g_strsplit(search_path ? search_path : SEARCH_PATH, ":", -1);
    for (char **folder = folders; *folder && !unit.installed; folder++) {
        g_autofree char *path = g_build_filename(*folder, file_name, NULL);
        unit.installed = apply_file(&unit, path);
    }
    if (!unit.installed)
        apply(&unit, SHIPPED);
    apply_drop_ins(&unit, folders, file_name);
    return g_memdup2(&unit, sizeof unit);
}

void unit_free(SystemdUnit *unit)
{
    g_free(unit->name);
    g_hash_table_unref(unit->settings);
    g_free(unit);
}

const char *unit_value(const SystemdUnit *unit, const char *name)
{
    const GPtrArray *words = g_hash_table_lookup(unit->settings, name);
    return words && words->len ? words->pdata[words->len - 1] : "";
}

bool unit_lists(const SystemdUnit *unit, const char *name, const char *path)
{
    const GPtrArray *words = g_hash_table_lookup(unit->settings, name);
    for (guint i = 0; words && i < words->len; i++) {
        const char *word = words->pdata[i];
        g_auto(GStrv) parts = g_strsplit(word + strspn(word, "-+"), ":", 3);
        if (!parts[0])
            continue;
        /* A bind mount may be SOURCE:TARGET. */
        g_autofree char *listed = g_canonicalize_filename(parts[parts[1] ? 1 : 0], "/");
        if (g_str_equal(listed, "/") || path_below(path, listed))
            return true;
    }
    return false;
}
