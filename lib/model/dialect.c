#include "model/dialect.h"

#include "base/name.h"

#include <string.h>

const char *const FILE_TYPE_NAMES[] = {"", "text", "xlsx", "json", "xml", NULL};
const char *const DECIMAL_MARK_NAMES[] = {"", ".", ",", NULL};
const char *const DATE_ORDER_NAMES[] = {"", "dmy", "mdy", "ymd", NULL};

/* GLib can look a name up but not list them, so each word of the pattern is tried. */
char **footer_total_names(GRegex *pattern)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    for (const char *at = pattern ? g_regex_get_pattern(pattern) : ""; *at;) {
        size_t length = strspn(at, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_");
        g_autofree char *word = g_strndup(at, length);
        if (g_regex_get_string_number(pattern, word) > 0 &&
            !g_str_equal(word, FOOTER_COUNT_GROUP) &&
            !g_ptr_array_find_with_equal_func(names, word, g_str_equal, NULL))
            g_ptr_array_add(names, g_steal_pointer(&word));
        at += MAX(length, 1);
    }
    g_ptr_array_add(names, NULL);
    return (char **)g_ptr_array_steal(names, NULL);
}

bool dialect_leaves_to_other(const Dialect *dialect, const char *file_name)
{
    for (const Dialect *const *other = dialect->others; other && *other; other++)
        if (name_is_of_table_rejects(file_name, (*other)->table_tag))
            return true;
    return false;
}

bool dialect_skips_member(const Dialect *dialect, const char *path)
{
    for (const char *const *glob = dialect->skip_members; glob && *glob; glob++)
        if (name_matches(*glob, path))
            return true;
    return false;
}
