#include "spool/marker.h"

#include "base/name.h"

#include <limits.h>

char *marker_name(const char *name, const char *done_file)
{
    if (strlen(name) + strlen(done_file) > NAME_MAX)
        return marker_short_name(name, done_file);
    return g_strconcat(name, done_file, NULL);
}

char *marker_short_name(const char *name, const char *done_file)
{
    return g_strdup_printf("%.*s%s", (int)(name_extension(name) - name), name, done_file);
}

static bool is_checksum(const char *word)
{
    size_t length = strspn(word, "0123456789abcdef");
    return !word[length] && (length == 32 || length == 40 || length == 64 || length == 128);
}

char *marker_checksum(Text content)
{
    /* Keeping only ASCII also reads the UTF-16 and the byte-order marks that PowerShell writes. */
    g_autoptr(GString) plain = g_string_new(NULL);
    for (size_t i = 0; i < content.length; i++)
        if (content.data[i] && !(content.data[i] & 0x80))
            g_string_append_c(plain, g_ascii_tolower(content.data[i]));
    g_auto(GStrv) words = g_strsplit_set(plain->str, " \t\r\n=:,;\"\\", -1);
    for (char **word = words; *word; word++)
        if (is_checksum(*word))
            return g_strdup(*word);
    return NULL;
}

bool marker_needs_checksum(const char *done_file)
{
    return g_regex_match_simple("(md5|sha-?(1|256|512))(sum)?$", done_file, G_REGEX_CASELESS, 0);
}
