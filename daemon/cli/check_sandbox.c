#include "cli/check_sandbox.h"

#include "cli/check_folders.h"
#include "cli/findings.h"

#include "spool/folder.h"

#include <stdlib.h>

typedef enum {
    REACH_FULL,
    REACH_READ_ONLY,
    REACH_HIDDEN,
} Reach;

static bool is_below_any(const char *path, const char *const *folders)
{
    for (; *folders; folders++)
        if (path_below(path, *folders))
            return true;
    return false;
}

static bool is_in_a_home(const char *path)
{
    return is_below_any(path, (const char *const[]){"/home", "/root", "/run/user", NULL});
}

static bool is_among(const char *value, const char *const *values)
{
    g_autofree char *lower = g_ascii_strdown(value, -1);
    return g_strv_contains(values, lower);
}

static bool is_off(const SystemdUnit *unit, const char *name)
{
    return is_among(unit_value(unit, name),
                    (const char *const[]){"", "no", "false", "off", "0", NULL});
}

/* Not even a bind mount shows through ProtectHome=yes. */
static bool seals_homes(const SystemdUnit *unit)
{
    return is_among(unit_value(unit, "ProtectHome"),
                    (const char *const[]){"yes", "true", "on", "1", NULL});
}

static Reach reach_of(const SystemdUnit *unit, const char *path)
{
    bool home = is_in_a_home(path) && !is_off(unit, "ProtectHome");
    bool temporary = is_below_any(path, (const char *const[]){"/tmp", "/var/tmp", NULL}) &&
                     !is_off(unit, "PrivateTmp");
    if (home && seals_homes(unit))
        return REACH_HIDDEN;
    if (unit_lists(unit, "BindPaths", path))
        return REACH_FULL;
    if (temporary || (home && g_str_equal(unit_value(unit, "ProtectHome"), "tmpfs")))
        return REACH_HIDDEN;
    bool guarded = home || g_str_equal(unit_value(unit, "ProtectSystem"), "strict");
    return guarded && !unit_lists(unit, "ReadWritePaths", path) ? REACH_READ_ONLY : REACH_FULL;
}

/* The sandbox goes by where links lead. */
static char *resolve(const char *path)
{
    g_autofree char *existing = path_existing_part(path);
    g_autofree char *real = realpath(existing, NULL);
    return g_build_filename(real ? real : existing, path + strlen(existing), NULL);
}

/* Keeps only the topmost folders: each entry becomes a mount, and files are copied between
 * mounts. */
static void want(const SystemdUnit *unit, const char *folder, GPtrArray *wanted)
{
    g_autofree char *path = resolve(folder);
    if (reach_of(unit, path) == REACH_FULL)
        return;
    for (guint i = wanted->len; i-- > 0;) {
        if (path_below(path, wanted->pdata[i]))
            return;
        if (path_below(wanted->pdata[i], path))
            g_ptr_array_remove_index(wanted, i);
    }
    g_ptr_array_add(wanted, g_steal_pointer(&path));
}

static GPtrArray *find_wanted(const SystemdUnit *unit, const Config *config, const Feed *only)
{
    GPtrArray *wanted = g_ptr_array_new_with_free_func(g_free);
    for (const Feed *feed = config->feeds; feed < config->feeds + config->feed_count; feed++) {
        const char *const folders[] = {feed->folder, feed->incoming, feed->processed,
                                       feed->rejected, feed->failed};
        for (size_t i = 0; i < G_N_ELEMENTS(folders) && (!only || only == feed); i++)
            want(unit, folders[i], wanted);
    }
    g_autofree char *metrics =
        config->metrics_file ? g_path_get_dirname(config->metrics_file) : NULL;
    if (metrics && !only)
        want(unit, metrics, wanted);
    return wanted;
}

static void print_path(const char *setting, const char *path)
{
    g_autoptr(GString) word = g_string_new(path);
    g_string_replace(word, "%", "%%", 0);
    g_string_replace(word, "\\", "\\\\", 0);
    g_string_replace(word, "\"", "\\\"", 0);
    const char *quote = strpbrk(path, " \t'\"\\") ? "\"" : "";
    finding_detail("%s=%s%s%s", setting, quote, word->str, quote);
}

static void print_drop_in(const SystemdUnit *unit, const GPtrArray *wanted)
{
    bool opens_homes = false;
    finding_detail("[Unit]");
    for (guint i = 0; i < wanted->len; i++) {
        print_path("RequiresMountsFor", wanted->pdata[i]);
        opens_homes |= is_in_a_home(wanted->pdata[i]) && seals_homes(unit);
    }
    finding_detail("[Service]");
    if (opens_homes)
        finding_detail("ProtectHome=tmpfs");
    for (guint i = 0; i < wanted->len; i++)
        print_path(reach_of(unit, wanted->pdata[i]) == REACH_HIDDEN ? "BindPaths"
                                                                    : "ReadWritePaths",
                   wanted->pdata[i]);
}

/* Files that are only read are better moved than let in. */
static void check_read_files(const SystemdUnit *unit, const Feed *feed)
{
    const char *const files[] = {feed->decrypt_key, feed->passphrase_file, feed->verify_key,
                                 feed->convert ? feed->convert[0] : NULL};
    for (size_t i = 0; i < G_N_ELEMENTS(files); i++) {
        g_autofree char *path = files[i] && *files[i] == '/' ? resolve(files[i]) : NULL;
        if (path && reach_of(unit, path) == REACH_HIDDEN)
            finding_advice("%s: the sandbox of %s hides %s. Keep keys in /etc/pgchute, and "
                           "programs in /usr/local/bin",
                           feed->name, unit->name, path);
    }
}

void check_sandbox(const SystemdUnit *unit, const Config *config, const Feed *only)
{
    for (const Feed *feed = config->feeds; feed < config->feeds + config->feed_count; feed++)
        if (!only || only == feed)
            check_read_files(unit, feed);
    g_autoptr(GPtrArray) wanted = find_wanted(unit, config, only);
    for (guint i = 0; i < wanted->len; i++)
        finding_advice("the sandbox of %s %s %s", unit->name,
                       reach_of(unit, wanted->pdata[i]) == REACH_HIDDEN ? "hides"
                                                                        : "write-protects",
                       (char *)wanted->pdata[i]);
    if (wanted->len == 0)
        return;
    finding_advice(
        "to run as that service, make %s, add these lines to "
        "/etc/systemd/system/%s.d/folders.conf, and run: sudo systemctl daemon-reload && "
        "sudo systemctl restart %s",
        wanted->len == 1 ? "that folder" : "those folders", unit->name, unit->name);
    print_drop_in(unit, wanted);
}
