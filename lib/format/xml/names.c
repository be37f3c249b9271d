#include "format/xml/names.h"

/* Prefixes are the writer's choice, so any will do for the schema instance's attributes. */
AttributeRole xml_attribute_role(const char *name, const char *value)
{
    const char *colon = strchr(name, ':');
    if (!colon)
        return g_str_equal(name, "xmlns") ? ATTRIBUTE_MARKUP : ATTRIBUTE_DATA;
    if (g_str_equal(colon, ":nil"))
        return g_str_equal(value, "true") || g_str_equal(value, "1") ? ATTRIBUTE_NIL
                                                                     : ATTRIBUTE_MARKUP;
    bool is_markup = g_str_has_prefix(name, "xmlns:") || g_str_equal(name, "xml:space") ||
                     g_str_equal(colon, ":schemaLocation") ||
                     g_str_equal(colon, ":noNamespaceSchemaLocation");
    return is_markup ? ATTRIBUTE_MARKUP : ATTRIBUTE_DATA;
}

/* The character that the escape at `at` stands for, or 0. */
static gunichar read_escape(const char *at, const char *end)
{
    gunichar character = (gunichar)xml_escape_at(at, end);
    return g_unichar_validate(character) ? character : 0;
}

char *xml_decode_name(Text spelling, bool is_attribute)
{
    GString *name = g_string_new(is_attribute ? "@" : "");
    const char *end = spelling.data + spelling.length;
    const char *colon = memchr(spelling.data, ':', spelling.length);
    for (const char *at = colon ? colon + 1 : spelling.data; at < end;) {
        gunichar character = read_escape(at, end);
        if (character)
            g_string_append_unichar(name, character);
        else
            g_string_append_c(name, *at);
        at += character ? XML_ESCAPE_BYTES : 1;
    }
    return g_string_free(name, FALSE);
}
