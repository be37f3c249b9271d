#include "config/document.h"

#include "base/text.h"
#include "config/prescan.h"

#include <errno.h>
#include <stdio.h>

#define DOCUMENT_MAX_BYTES ((size_t)16 << 20)

G_DEFINE_AUTOPTR_CLEANUP_FUNC(FILE, fclose)

static bool fail(const char *place, const char *message, GError **error)
{
    g_autofree char *whole = g_strdup_printf("%s: %s", place, message);
    g_autofree char *printable = text_escape(text_of(whole), ESCAPE_CONTROLS);
    return error_set(error, FAULT_USAGE, "%s", printable);
}

static bool fail_at(const char *path, int line, const char *message, GError **error)
{
    g_autofree char *place = g_strdup_printf("%s:%d", path, line);
    return fail(place, message, error);
}

static bool fail_to_read(const char *path, GError **error)
{
    g_autofree char *message =
        g_strdup_printf("cannot read the configuration: %s", g_strerror(errno));
    return fail_at(path, 1, message, error);
}

static bool read_bytes(const char *path, GString *text, GError **error)
{
    g_autoptr(FILE) file = fopen(path, "re");
    if (!file)
        return fail_to_read(path, error);

    char block[BUFSIZ];
    for (size_t count; (count = fread(block, 1, sizeof block, file)) > 0;) {
        g_string_append_len(text, block, (gssize)count);
        if (memchr(block, '\0', count))
            return fail_at(path, 1, "this is not UTF-8 text; save the file as UTF-8", error);
        if (text->len > DOCUMENT_MAX_BYTES)
            return fail_at(path, 1, "a configuration file may hold at most 16 MB", error);
    }
    return !ferror(file) || fail_to_read(path, error);
}

/* libconfig stumbles over a byte-order mark, keeps the CRs of a string that spans lines, and needs
 * a line end after a last comment. */
static char *normalize(const char *text)
{
    text += byte_order_mark_length(text);
    g_autofree char *ended = g_strconcat(text, g_str_has_suffix(text, "\n") ? "" : "\n", NULL);
    g_auto(GStrv) lines = g_strsplit(ended, "\r\n", -1);
    return g_strjoinv("\n", lines);
}

Document *document_read(const char *path, GError **error)
{
    g_autoptr(GString) bytes = g_string_new(NULL);
    return read_bytes(path, bytes, error) ? document_parse(path, bytes->str, error) : NULL;
}

Document *document_parse(const char *path, const char *written, GError **error)
{
    g_autoptr(Document) document = g_new0(Document, 1);
    document->path = g_strdup(path);
    config_init(&document->tree);

    g_autofree char *text = normalize(written);
    int line = 0;
    const char *mistake = prescan(text, &line);
    if (!mistake && !config_read_string(&document->tree, text)) {
        mistake = config_error_text(&document->tree);
        line = config_error_line(&document->tree);
    }
    if (mistake) {
        fail_at(path, line, mistake, error);
        return NULL;
    }
    config_setting_set_hook(config_root_setting(&document->tree), document->path);
    return g_steal_pointer(&document);
}

void document_free(Document *document)
{
    config_destroy(&document->tree);
    g_free(document->path);
    g_free(document);
}

const Node *document_root(const Document *document)
{
    return config_root_setting(&document->tree);
}

void node_set_origin(Node *node, const char *origin)
{
    config_setting_set_hook(node, (char *)origin);
}

/* The root's hook is the file's path, and any other's is an origin. */
char *node_place(const Node *node)
{
    const Node *marked = node;
    while (!config_setting_get_hook(marked))
        marked = config_setting_parent(marked);
    const char *origin = config_setting_get_hook(marked);
    if (!config_setting_is_root(marked))
        return g_strdup(origin);
    return g_strdup_printf("%s:%u", origin, MAX(config_setting_source_line(node), 1));
}

const char *node_name(const Node *node)
{
    while (!config_setting_name(node))
        node = config_setting_parent(node);
    return config_setting_name(node);
}

bool node_fail(const Node *node, GError **error, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *message = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_autofree char *place = node_place(node);
    return fail(place, message, error);
}
