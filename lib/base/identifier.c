#include "base/identifier.h"

#include "base/text.h"

void identifier_shorten(GString *name, size_t max_bytes)
{
    size_t length = MIN(name->len, max_bytes);
    while (length > 0 && ((name->str[length] & 0xc0) == 0x80 || name->str[length - 1] == '_'))
        length--;
    g_string_truncate(name, length);
}

char *identifier_from_text(const char *text)
{
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    g_autofree char *normal = g_utf8_normalize(valid, -1, G_NORMALIZE_ALL_COMPOSE);
    GString *name = g_string_new(NULL);
    gunichar previous = 0;
    bool gap = false;
    for (const char *at = normal; *at; at = g_utf8_next_char(at)) {
        gunichar character = g_utf8_get_char(at);
        if (!g_unichar_isalnum(character) && !g_unichar_ismark(character)) {
            gap = gap || character != '\'';
            continue;
        }
        if (name->len > 0 && (gap || (g_unichar_islower(previous) && g_unichar_isupper(character))))
            g_string_append_c(name, '_');
        g_string_append_unichar(name, g_unichar_tolower(character));
        previous = character;
        gap = false;
    }
    identifier_shorten(name, IDENTIFIER_MAX_BYTES);
    return g_string_free(name, FALSE);
}

static bool is_system_column(const char *name)
{
    static const char *const names[] = {"tableoid", "xmin", "xmax", "cmin", "cmax", "ctid", NULL};
    return g_strv_contains(names, name);
}

char *identifier_for_header(const char *header)
{
    g_autofree char *unaccented = text_unaccent(text_of(header));
    g_autofree char *plain = identifier_from_text(unaccented);
    return g_strconcat(plain, is_system_column(plain) ? "_" : "", NULL);
}
