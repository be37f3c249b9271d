#include "base/text.h"

#define QUOTE_MAX_BYTES 80

static bool is_control(gunichar character)
{
    bool reorders_text = (character >= 0x202a && character <= 0x202e) ||
                         (character >= 0x2066 && character <= 0x2069);
    return g_unichar_iscntrl(character) || reorders_text || character == 0x2028 ||
           character == 0x2029;
}

/* The length of the character at `at`, or 0 if its first byte must be escaped. */
static size_t plain_length(const char *at, const char *end, Escape escape)
{
    gunichar character = g_utf8_get_char_validated(at, end - at);
    if (character == 0 || !g_unichar_validate(character) ||
        (escape == ESCAPE_NON_ASCII && character > 0x7f) ||
        (escape == ESCAPE_CONTROLS && is_control(character)))
        return 0;
    return (size_t)g_unichar_to_utf8(character, NULL);
}

static void append_escaped(GString *out, char byte)
{
    if (byte == '\n')
        g_string_append(out, "\\n");
    else if (byte == '\r')
        g_string_append(out, "\\r");
    else if (byte == '\t')
        g_string_append(out, "\\t");
    else
        g_string_append_printf(out, "\\x%02x", (unsigned char)byte);
}

char *text_escape(Text text, Escape escape)
{
    GString *out = g_string_sized_new(text.length);
    for (const char *at = text.data, *end = at + text.length; at < end;) {
        size_t length = 0;
        while (at + length < end && g_ascii_isprint(at[length]))
            length++;
        if (length == 0)
            length = plain_length(at, end, escape);
        if (length == 0)
            append_escaped(out, *at++);
        g_string_append_len(out, at, (gssize)length);
        at += length;
    }
    return g_string_free(out, FALSE);
}

char *text_quote(Text text)
{
    Text shown = {text.data, MIN(text.length, QUOTE_MAX_BYTES)};
    while (shown.length > 0 && shown.length < text.length &&
           (text.data[shown.length] & 0xc0) == 0x80)
        shown.length--;
    g_autofree char *escaped = text_escape(shown, ESCAPE_CONTROLS);
    return g_strconcat("\"", escaped, shown.length < text.length ? "...\"" : "\"", NULL);
}

/* In other scripts a mark makes another letter, or is a vowel. */
static bool has_accents(gunichar letter)
{
    GUnicodeScript script = g_unichar_get_script(letter);
    return script == G_UNICODE_SCRIPT_LATIN || script == G_UNICODE_SCRIPT_GREEK;
}

/* GLib spells these with two letters, or not at all. */
static gunichar base_letter(gunichar letter)
{
    static const gunichar pairs[][2] = {{U'ø', 'o'}, {U'Ø', 'O'}, {U'đ', 'd'},
                                        {U'Đ', 'D'}, {U'ð', 'd'}, {U'Ð', 'D'},
                                        {U'ħ', 'h'}, {U'Ħ', 'H'}, {U'ı', 'i'}};
    for (size_t i = 0; i < G_N_ELEMENTS(pairs); i++)
        if (letter == pairs[i][0])
            return pairs[i][1];
    return letter;
}

char *text_unaccent(Text text)
{
    g_autofree char *valid = g_utf8_make_valid(text.data, (gssize)text.length);
    g_autofree char *parts = g_utf8_normalize(valid, -1, G_NORMALIZE_ALL);
    g_autoptr(GString) plain = g_string_new(NULL);
    gunichar letter = 0;
    for (const char *at = parts; *at; at = g_utf8_next_char(at)) {
        gunichar character = g_utf8_get_char(at);
        if (!g_unichar_ismark(character))
            letter = character;
        else if (has_accents(letter))
            continue;

        /* Some letters, such as ł and æ, do not come apart. */
        char bytes[7] = {0};
        character = base_letter(character);
        g_unichar_to_utf8(character, bytes);
        g_autofree char *ascii = g_unichar_get_script(character) == G_UNICODE_SCRIPT_LATIN
                                     ? g_str_to_ascii(bytes, "C")
                                     : NULL;
        g_string_append(plain, ascii && g_ascii_isalpha(*ascii) ? ascii : bytes);
    }
    return g_utf8_normalize(plain->str, -1, G_NORMALIZE_ALL_COMPOSE);
}

static char *fold_unicode(Text name)
{
    g_autofree char *plain = text_unaccent(name);
    g_autofree char *folded = g_utf8_casefold(plain, -1);
    g_autofree char *normal = g_utf8_normalize(folded, -1, G_NORMALIZE_ALL_COMPOSE);
    GString *out = g_string_new(NULL);
    for (const char *at = normal; *at; at = g_utf8_next_char(at)) {
        gunichar character = g_utf8_get_char(at);
        if (g_unichar_isalnum(character) || g_unichar_ismark(character))
            g_string_append_unichar(out, g_unichar_tolower(character));
    }
    return g_string_free(out, FALSE);
}

char *text_fold_name(Text name)
{
    g_autofree char *out = g_malloc(name.length + 1);
    size_t length = 0;
    for (size_t i = 0; i < name.length; i++) {
        if (name.data[i] & 0x80)
            return fold_unicode(name);
        if (g_ascii_isalnum(name.data[i]))
            out[length++] = g_ascii_tolower(name.data[i]);
    }
    out[length] = '\0';
    /* A name such as "#" or "%" is all that it has. */
    return length ? g_steal_pointer(&out) : g_strstrip(g_strndup(name.data, name.length));
}

bool text_names_equal(const char *a, const char *b)
{
    g_autofree char *folded_a = text_fold_name(text_of(a));
    g_autofree char *folded_b = text_fold_name(text_of(b));
    return g_str_equal(folded_a, folded_b);
}
