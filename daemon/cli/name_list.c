#include "cli/name_list.h"

#include "cli/arguments.h"

#include <stdio.h>
#include <string.h>

#define BYTE_ORDER_MARK "\xef\xbb\xbf"

G_DEFINE_AUTOPTR_CLEANUP_FUNC(FILE, fclose)

static char *unquote(char *text)
{
    size_t length = strlen(text);
    if (length < 2 || text[0] != '"' || text[length - 1] != '"')
        return g_strdup(text);
    GString *inner = g_string_new_len(text + 1, (gssize)length - 2);
    g_string_replace(inner, "\"\"", "\"", 0);
    return g_string_free(inner, FALSE);
}

/* Only a feed that watches sub-folders has them in its names. */
static char *name_of(const Feed *feed, char *line)
{
    g_autofree char *path = g_strdelimit(unquote(g_strstrip(line)), "\\", '/');
    bool relative = path[0] != '/' && !(g_ascii_isalpha(path[0]) && path[1] == ':');
    if (relative && feed->recursive)
        return g_strdup(path + (g_str_has_prefix(path, "./") ? 2 : 0));
    return g_strdup(argument_delivery_name(feed, path));
}

static void add_names(const Feed *feed, char *text, GPtrArray *names)
{
    char *rest = text;
    for (char *line = strsep(&rest, "\r\n"); line; line = strsep(&rest, "\r\n")) {
        size_t skipped = g_str_has_prefix(line, BYTE_ORDER_MARK) ? strlen(BYTE_ORDER_MARK) : 0;
        g_autofree char *name = name_of(feed, line + skipped);
        if (*name)
            g_ptr_array_add(names, g_steal_pointer(&name));
    }
}

static bool read_lines(const Feed *feed, FILE *file, const char *path, GPtrArray *names,
                       GError **error)
{
    g_autofree char *line = NULL;
    size_t capacity = 0;
    ssize_t length = 0;
    for (size_t number = 1; (length = getline(&line, &capacity, file)) >= 0; number++) {
        if (!g_utf8_validate(line, length, NULL))
            return error_set(error, FAULT_USAGE,
                             "%s: line %zu is not UTF-8. Convert the list, as with `iconv -f "
                             "UTF-16 -t UTF-8` or `iconv -f CP1252 -t UTF-8`",
                             path, number);
        add_names(feed, line, names);
    }
    return !ferror(file) || argument_unreadable(path, error);
}

GPtrArray *name_list_read(const Feed *feed, const char *path, GError **error)
{
    bool piped = g_str_equal(path, "-");
    g_autoptr(FILE) file = piped ? NULL : fopen(path, "re");
    g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
    bool read = piped || file ? read_lines(feed, piped ? stdin : file, path, names, error)
                              : argument_unreadable(path, error);
    return read ? g_steal_pointer(&names) : NULL;
}
