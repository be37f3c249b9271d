#include "format/xml/fragment.h"

#include "format/xml/names.h"
#include "format/xml/parser.h"

#include <jansson.h>

#define OWN_TEXT "#text"

/* An element that has begun. */
typedef struct {
    json_t *members;
    GString *text;
    bool is_nil;
} OpenElement;

typedef struct {
    XmlParser xml;
    GArray *open;     /* of OpenElement; the first is a wrapper around the fragment */
    json_t *value;    /* the wrapper's */
    Buffer *all_text; /* or NULL */
} Fragment;

static OpenElement *innermost(const Fragment *fragment)
{
    return &g_array_index(fragment->open, OpenElement, fragment->open->len - 1);
}

/* Takes the value. No element is itself an array, so an array is always a repetition. */
static void add_member(json_t *object, const char *spelling, bool is_attribute, json_t *value)
{
    g_autofree char *name = xml_decode_name(text_of(spelling), is_attribute);
    json_t *earlier = json_object_get(object, name);
    if (json_is_array(earlier))
        json_array_append_new(earlier, value);
    else
        json_object_set_new(object, name, earlier ? json_pack("[Oo]", earlier, value) : value);
}

static void on_start(void *data, G_GNUC_UNUSED const char *name, const char **attributes)
{
    OpenElement element = {json_object(), g_string_new(NULL)};
    for (; *attributes; attributes += 2) {
        AttributeRole role = xml_attribute_role(attributes[0], attributes[1]);
        element.is_nil |= role == ATTRIBUTE_NIL;
        if (role == ATTRIBUTE_DATA)
            add_member(element.members, attributes[0], true, json_string(attributes[1]));
    }
    g_array_append_val(((Fragment *)data)->open, element);
}

static void on_text(void *data, const char *text, int length)
{
    Fragment *fragment = data;
    g_string_append_len(innermost(fragment)->text, text, length);
    if (fragment->all_text)
        buffer_append(fragment->all_text, text, (size_t)length);
}

static void on_end(void *data, const char *name)
{
    Fragment *fragment = data;
    OpenElement element = *innermost(fragment);
    g_array_set_size(fragment->open, fragment->open->len - 1);
    g_autofree char *text = g_strstrip(g_string_free(element.text, FALSE));
    json_t *value = element.members;
    if (json_object_size(value) == 0) {
        json_decref(value);
        value = element.is_nil && !*text ? json_null() : json_string(text);
    } else if (*text) {
        json_object_set_new(value, OWN_TEXT, json_string(text));
    }
    if (fragment->open->len)
        add_member(innermost(fragment)->members, name, false, value);
    else
        fragment->value = value;
}

/* The values of the fragment's elements. */
static json_t *read_elements(Text markup, Buffer *all_text)
{
    g_autoptr(GArray) open = g_array_new(FALSE, FALSE, sizeof(OpenElement));
    Fragment fragment = {.open = open, .all_text = all_text};
    xml_parser_open(&fragment.xml, &(XmlOptions){on_start, on_end, on_text, .encoding = "UTF-8"});
    /* Expat has read this markup once already. */
    if (!xml_parser_feed(&fragment.xml, text_of("<_>"), false, NULL) ||
        !xml_parser_feed(&fragment.xml, markup, false, NULL) ||
        !xml_parser_feed(&fragment.xml, text_of("</_>"), true, NULL))
        g_error("out of memory");
    xml_parser_close(&fragment.xml);

    json_t *elements = json_array();
    const char *name = NULL;
    json_t *value = NULL;
    json_object_foreach(fragment.value, name, value)
    {
        if (json_is_array(value))
            json_array_extend(elements, value);
        else
            json_array_append(elements, value);
    }
    json_decref(fragment.value);
    return elements;
}

static int append_json(const char *text, size_t length, void *out)
{
    buffer_append(out, text, length);
    return 0;
}

static json_t *only_element(const json_t *elements)
{
    return json_array_size(elements) == 1 ? json_array_get(elements, 0) : NULL;
}

void xml_fragment_write_json(Text markup, Buffer *out)
{
    json_auto_t *elements = read_elements(markup, NULL);
    const json_t *only = only_element(elements);
    json_dump_callback(only ? only : elements, append_json, out, JSON_ENCODE_ANY);
}

void xml_fragment_write_items(Text markup, Buffer *out)
{
    json_auto_t *elements = read_elements(markup, NULL);
    json_t *only = only_element(elements);
    json_t *items = elements;
    if (json_object_size(only) == 1 && *json_object_iter_key(json_object_iter(only)) != '@') {
        json_t *inner = json_object_iter_value(json_object_iter(only));
        if (json_is_array(inner))
            items = inner;
        else
            json_array_set(elements, 0, inner);
    } else if (json_is_string(only) && json_string_length(only) == 0) {
        json_array_clear(elements);
    }
    json_dump_callback(items, append_json, out, 0);
}

bool xml_fragment_write_text(Text markup, Buffer *out)
{
    json_auto_t *elements = read_elements(markup, out);
    const json_t *only = only_element(elements);
    return json_is_string(only) || json_object_get(only, OWN_TEXT);
}
