#include "base/name.h"

#include <fnmatch.h>
#include <string.h>

#define EXTENSION_MAX_BYTES 12
#define TABLE_TAG_MAX_BYTES 63
#define REJECTS_TAG ".rejected"

const char *const COMPRESSION_SUFFIXES[] = {".gz", ".zst", ".zstd", ".bz2", ".xz", ".zip", NULL};
static const char *const ENCRYPTION_SUFFIXES[] = {".gpg", ".pgp", ".asc", NULL};

const char *name_base(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

bool name_has_suffix(const char *name, const char *suffix)
{
    size_t length = strlen(name);
    return length > strlen(suffix) && !g_ascii_strcasecmp(name + length - strlen(suffix), suffix);
}

/* The length of the name's first `length` bytes, less one of these suffixes. */
static size_t length_without(const char *name, size_t length, const char *const *suffixes)
{
    const char *dot = memrchr(name, '.', length);
    size_t stem = dot ? (size_t)(dot - name) : 0;
    for (; stem > 0 && *suffixes; suffixes++)
        if (!g_ascii_strncasecmp(dot, *suffixes, length - stem) && !(*suffixes)[length - stem])
            return stem;
    return length;
}

size_t name_length_uncompressed(const char *name)
{
    return length_without(name, strlen(name), COMPRESSION_SUFFIXES);
}

size_t name_length_unencrypted(const char *name)
{
    return length_without(name, strlen(name), ENCRYPTION_SUFFIXES);
}

char *name_fold_with_compression(const char *name, const char *suffix)
{
    g_autofree char *folded = name_fold(name);
    size_t end = name_length_unencrypted(folded);
    g_autofree char *stem = g_strndup(folded, length_without(folded, end, COMPRESSION_SUFFIXES));
    return g_strconcat(stem, suffix, folded + end, NULL);
}

/* Whether the text is a number, or a date with any time of day. */
static bool is_rotation_mark(const char *text, size_t length)
{
    size_t digits = strspn(text, G_CSET_DIGITS);
    bool is_date = digits >= strlen("YYYY") && length >= strlen("YYYYMMDD") &&
                   g_str_has_prefix(text, "20") && strspn(text, G_CSET_DIGITS "-_.:TZ") >= length;
    return length > 0 && (digits == length || is_date);
}

char *name_before_rotation(const char *name)
{
    const char *base = name_base(name);
    const char *ends[] = {
        base + length_without(base, name_length_unencrypted(base), COMPRESSION_SUFFIXES),
        name_extension(base),
    };
    for (size_t i = 0; i < G_N_ELEMENTS(ends); i++)
        for (const char *at = base + 1; at < ends[i]; at++)
            if ((*at == '.' || *at == '-' || *at == '_') &&
                is_rotation_mark(at + 1, (size_t)(ends[i] - at - 1))) {
                GString *log = g_string_new_len(name, at - name);
                return g_string_free(g_string_append(log, ends[i]), FALSE);
            }
    return NULL;
}

bool name_is_packed(const char *name)
{
    return name_length_uncompressed(name) < strlen(name) || name_has_suffix(name, ".xlsx") ||
           name_has_suffix(name, ".xlsm");
}

char *name_decrypted(const char *name)
{
    g_autofree char *inner = g_strndup(name, name_length_unencrypted(name));
    bool bare = strlen(inner) < strlen(name) && !*name_extension(name_base(inner));
    return g_strconcat(inner, bare ? ".csv" : "", NULL);
}

const char *name_extension(const char *name)
{
    const char *end =
        name + length_without(name, name_length_unencrypted(name), COMPRESSION_SUFFIXES);
    const char *dot = memrchr(name, '.', (size_t)(end - name));
    return dot && dot > name && end - dot <= EXTENSION_MAX_BYTES ? dot : end;
}

bool name_has_extension(const char *name, const char *extension)
{
    const char *own = name_extension(name);
    size_t length = strlen(extension);
    return g_ascii_strncasecmp(own, extension, length) == 0 && (!own[length] || own[length] == '.');
}

char *name_fit(const char *name, const char *tag, size_t limit)
{
    const char *extension = name_extension(name);
    size_t whole = (size_t)(extension - name);
    size_t stem = MIN(whole, limit - strlen(tag) - strlen(extension));
    for (int i = 0; i < 3 && stem < whole && (name[stem] & 0xc0) == 0x80; i++)
        stem--;
    return g_strdup_printf("%.*s%s%s", (int)stem, name, tag, extension);
}

char *name_of_rejects(const char *name, const char *table_tag, const char *ending)
{
    size_t unencrypted = name_length_unencrypted(name);
    g_autofree char *plain = g_strndup(name, unencrypted);
    g_autofree char *inner = g_strndup(plain, name_length_uncompressed(plain));
    const char *extension = name_extension(inner);
    /* What follows the last dot in a.2024.zip says nothing of the members' format. */
    if (name_has_suffix(plain, ".zip") && *extension &&
        (!g_ascii_isalpha(extension[1]) || strlen(extension) > strlen(".ndjson")))
        extension = "";
    g_autofree char *stem = table_tag ? g_strconcat(plain, ".", table_tag, NULL) : g_strdup(inner);
    return g_strconcat(stem, REJECTS_TAG,
                       ending       ? ending
                       : *extension ? extension
                                    : ".csv",
                       name + unencrypted, NULL);
}

char *name_table_tag(const char *const *tables, size_t index)
{
    g_autoptr(GPtrArray) tags = g_ptr_array_new_with_free_func(g_free);
    unsigned uses = 0;
    for (size_t i = 0; i <= index; i++) {
        g_autoptr(GString) tag = g_string_new(tables[i]);
        g_string_replace(tag, "\"", "", 0);
        g_string_truncate(g_string_ascii_down(tag), TABLE_TAG_MAX_BYTES);
        g_ptr_array_add(tags, g_strcanon(g_strdup(tag->str), G_CSET_a_2_z G_CSET_DIGITS, '_'));
    }
    for (size_t i = 0; i <= index; i++)
        uses += g_str_equal(tags->pdata[i], tags->pdata[index]);
    const char *own = tags->pdata[index];
    return uses > 1 ? g_strdup_printf("%s-%u", own, uses) : g_strdup(own);
}

char *name_before_rejects(const char *name)
{
    g_autofree char *stem = g_strndup(name, (size_t)(name_extension(name) - name));
    return name_has_suffix(stem, REJECTS_TAG) ? g_strndup(stem, strlen(stem) - strlen(REJECTS_TAG))
                                              : NULL;
}

bool name_is_of_table_rejects(const char *name, const char *table_tag)
{
    g_autofree char *before = table_tag ? name_before_rejects(name) : NULL;
    const char *dot = before ? strrchr(before, '.') : NULL;
    return dot && g_ascii_strcasecmp(dot + 1, table_tag) == 0;
}

bool name_is_of_rejects(const char *name)
{
    g_autofree char *before = name_before_rejects(name);
    return before != NULL;
}

char *name_fold(const char *name)
{
    if (g_str_is_ascii(name) || !g_utf8_validate(name, -1, NULL))
        return g_ascii_strdown(name, -1);
    g_autofree char *folded = g_utf8_casefold(name, -1);
    return g_utf8_normalize(folded, -1, G_NORMALIZE_NFC);
}

bool name_equal(const char *a, const char *b)
{
    g_autofree char *first = name_fold(a);
    g_autofree char *second = name_fold(b);
    return g_str_equal(first, second);
}

bool name_matches(const char *pattern, const char *name)
{
    g_autofree char *wanted = name_fold(pattern);
    g_autofree char *given = name_fold(strchr(pattern, '/') ? name : name_base(name));
    if (fnmatch(wanted, given, FNM_PATHNAME) == 0)
        return true;
    given[name_length_uncompressed(given)] = '\0';
    return fnmatch(wanted, given, FNM_PATHNAME) == 0;
}
