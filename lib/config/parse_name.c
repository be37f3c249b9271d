#include "config/parse.h"

#include <limits.h>
#include <string.h>
#include <time.h>

#define NAME_MAX_BYTES 63

static bool has_control(const char *text)
{
    for (; *text; text++)
        if (g_ascii_iscntrl(*text))
            return true;
    return false;
}

static bool parse_short_name(const SettingValue *value, GError **error)
{
    const char **name = value->field;
    return parse_filled_string(value, error) &&
           (strlen(*name) <= NAME_MAX_BYTES ||
            value_refuse(value, error, "is longer than %d bytes", NAME_MAX_BYTES));
}

bool parse_feed_name(const SettingValue *value, GError **error)
{
    const char **name = value->field;
    if (!parse_short_name(value, error))
        return false;
    for (const char *at = *name; *at; at = g_utf8_next_char(at)) {
        gunichar character = g_utf8_get_char(at);
        if (!g_unichar_isalnum(character) && !g_unichar_ismark(character) &&
            !strchr(at == *name ? "_" : "_-.", *at))
            return value_refuse(value, error,
                                "must be letters, digits and \"_\", with \"-\" or \".\" "
                                "after the first");
    }
    return true;
}

bool parse_schema(const SettingValue *value, GError **error)
{
    const char **name = value->field;
    return parse_short_name(value, error) &&
           (!g_str_has_prefix(*name, "pg_") ||
            value_refuse(value, error, "begins with pg_, which PostgreSQL keeps for itself"));
}

bool parse_path(const SettingValue *value, GError **error)
{
    const char **path = value->field;
    if (!parse_filled_string(value, error))
        return false;
    bool has_drive = g_ascii_isalpha(**path) && g_str_has_prefix(*path + 1, ":\\");
    if (has_control(*path) || has_drive || **path == '\\' || strstr(*path, "://"))
        return node_fail(value->node, error,
                         "%s must be a path on this machine, such as \"/srv/sales\"; "
                         "mount a network share first",
                         value->setting->name);
    if (**path == '~')
        return value_refuse(value, error, "begins with ~, which is not expanded; write it in full");
    *path = arena_keep(value->arena, g_canonicalize_filename(*path, value->base));
    return true;
}

bool parse_optional_path(const SettingValue *value, GError **error)
{
    const char **path = value->field;
    return parse_optional_string(value, error) && (!*path || parse_path(value, error));
}

bool parse_program(const SettingValue *value, GError **error)
{
    const char ***words = value->field;
    if (!parse_strings(value, error))
        return false;
    const char **program = *words;
    if (!*program)
        *words = NULL;
    else if (!**program)
        return node_fail(value->node, error, "%s must begin with a program", value->setting->name);
    else if (strchr(*program, '/'))
        *program = arena_keep(value->arena, g_canonicalize_filename(*program, value->base));
    /* A whole command line would later be logged as the program's name, secrets and all. */
    return !*program || !strpbrk(*program, " \t\n") || g_file_test(*program, G_FILE_TEST_EXISTS) ||
           node_fail(value->node, error,
                     "%s is run without a shell, so list the program and each argument, as in "
                     "[\"/usr/local/bin/name\", \"--option\", \"value\"]",
                     value->setting->name);
}

bool parse_suffix(const SettingValue *value, GError **error)
{
    const char **suffix = value->field;
    if (!parse_optional_string(value, error))
        return false;
    return !*suffix || (!has_control(*suffix) && !strpbrk(*suffix, "/*?")) ||
           value_refuse(value, error, "must be the ending of a name, such as \".done\"");
}

/* Why the layout is unfit, or NULL. It is judged by what it gives on one day. */
static const char *layout_flaw(const char *layout)
{
    char path[PATH_MAX];
    struct tm day = {.tm_year = 124, .tm_mon = 8, .tm_mday = 25, .tm_wday = 3, .tm_zone = "UTC"};
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wformat-nonliteral"
    size_t length = strftime(path, sizeof path, layout, &day);
#pragma GCC diagnostic pop
    if (length == 0 || length > NAME_MAX)
        return "gives a path that is empty or too long";
    if (strchr(path, '%') || has_control(path))
        return "has a control character, or a % that is not one of strftime's";
    if (*path == '/' || *path == '.' || strstr(path, "/.") || strstr(path, "//"))
        return "must stay below its folder: no part may be empty or begin with a dot";
    return NULL;
}

bool parse_archive_layout(const SettingValue *value, GError **error)
{
    const char **layout = value->field;
    if (!parse_string(value, error))
        return false;
    const char *flaw = **layout ? layout_flaw(*layout) : NULL;
    if (flaw)
        return value_refuse(value, error, "%s", flaw);
    if (g_str_has_suffix(*layout, "/"))
        *layout = arena_keep(value->arena, g_strndup(*layout, strlen(*layout) - 1));
    return true;
}
