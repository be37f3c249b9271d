#include "ssis/element.h"

#include "format/xml/names.h"
#include "format/xml/parser.h"

#include <sys/stat.h>

typedef struct {
    XmlParser parser;
    Arena *arena;
    Element *open;
    Element *closed; /* the latest child of `open` */
    GString *text;
    unsigned depth;
} TreeBuilder;

static const char *keep_local_name(Arena *arena, const char *name)
{
    return arena_keep(arena, g_strdup(xml_local_name(name)));
}

static void on_start(void *data, const char *name, const char **attributes)
{
    TreeBuilder *builder = data;
    Arena *arena = builder->arena;
    if (++builder->depth > ELEMENT_MAX_DEPTH && !builder->parser.error) {
        error_fail(&builder->parser.error, FAILURE_TOO_LARGE,
                   "its elements are nested more than %d deep", ELEMENT_MAX_DEPTH);
        xml_parser_abort(&builder->parser);
    }
    guint count = g_strv_length((char **)attributes);
    Element *element = arena_keep(arena, g_new(Element, 1));
    *element = (Element){keep_local_name(arena, name),
                         arena_keep(arena, g_new0(const char *, count + 1)), "", builder->open};
    for (guint i = 0; i < count; i += 2) {
        element->attributes[i] = keep_local_name(arena, attributes[i]);
        element->attributes[i + 1] = arena_keep(arena, g_strdup(attributes[i + 1]));
    }
    if (builder->closed)
        builder->closed->next_sibling = element;
    else if (builder->open)
        builder->open->first_child = element;
    builder->open = element;
    builder->closed = NULL;
    g_string_truncate(builder->text, 0);
}

static void on_end(void *data, const char *name G_GNUC_UNUSED)
{
    TreeBuilder *builder = data;
    Element *element = builder->open;
    if (!element->first_child && builder->text->len)
        element->text = arena_keep(builder->arena, g_strdup(builder->text->str));
    builder->closed = element;
    builder->open = element->parent;
    builder->depth--;
}

static void on_text(void *data, const char *text, int length)
{
    g_string_append_len(((TreeBuilder *)data)->text, text, length);
}

const Element *element_read_file(Arena *arena, const char *path, GError **error)
{
    struct stat status;
    if (stat(path, &status) == 0 &&
        (!S_ISREG(status.st_mode) || (size_t)status.st_size > ELEMENT_MAX_FILE_BYTES)) {
        error_fail(error, FAILURE_TOO_LARGE, "it is not a regular file of up to %zu MB",
                   ELEMENT_MAX_FILE_BYTES >> 20);
        return NULL;
    }
    g_autofree char *bytes = NULL;
    g_autoptr(GError) cause = NULL;
    size_t length = 0;
    if (!g_file_get_contents(path, &bytes, &length, &cause)) {
        error_set(error, FAULT_USAGE, "%s", cause->message);
        return NULL;
    }

    g_autoptr(GString) text = g_string_new(NULL);
    TreeBuilder builder = {.arena = arena, .text = text};
    xml_parser_open(&builder.parser, &(XmlOptions){on_start, on_end, on_text});
    bool parsed = xml_parser_feed(&builder.parser, (Text){bytes, length}, true, error);
    xml_parser_close(&builder.parser);
    return parsed ? builder.closed : NULL;
}

static const Element *sibling_named(const Element *element, const char *name)
{
    while (element && !g_str_equal(element->name, name))
        element = element->next_sibling;
    return element;
}

const Element *element_first(const Element *parent, const char *name)
{
    const Element *children = parent ? parent->first_child : NULL;
    const Element *found = sibling_named(children, name);
    size_t stem = strlen(name) - (g_str_has_suffix(name, "y") ? 1 : 0);
    for (const Element *list = children; list && !found; list = list->next_sibling)
        if (strncmp(list->name, name, stem) == 0 &&
            g_str_equal(list->name + stem, name[stem] ? "ies" : "s"))
            found = sibling_named(list->first_child, name);
    return found;
}

const Element *element_next(const Element *element)
{
    return sibling_named(element->next_sibling, element->name);
}

const Element *element_following(const Element *element, const Element *root)
{
    if (element->first_child)
        return element->first_child;
    while (element != root && !element->next_sibling)
        element = element->parent;
    return element == root ? NULL : element->next_sibling;
}

const Element *element_find(const Element *root, const char *name)
{
    const Element *element = root;
    while (element && (element == root || !g_str_equal(element->name, name)))
        element = element_following(element, root);
    return element;
}

static const char *find_attribute(const Element *element, const char *name)
{
    for (const char **pair = element->attributes; *pair; pair += 2)
        if (g_str_equal(*pair, name))
            return pair[1];
    return NULL;
}

/* Tasks have <Property Name=...>, and the parts of a data flow <property name=...>. */
static const char *find_property(const Element *element, const char *tag, const char *attribute,
                                 const char *name)
{
    for (const Element *child = element_first(element, tag); child; child = element_next(child))
        if (g_strcmp0(find_attribute(child, attribute), name) == 0)
            return child->text;
    return NULL;
}

const char *element_get(const Element *element, const char *property)
{
    const char *value = element ? find_attribute(element, property) : "";
    value = value ? value : find_property(element, "Property", "Name", property);
    value = value ? value : find_property(element, "property", "name", property);
    return value ? value : "";
}

bool element_has(const Element *element, const char *property, const char *value)
{
    return g_ascii_strcasecmp(element_get(element, property), value) == 0;
}

const Element *element_with(const Element *parent, const char *name, const char *property,
                            const char *value)
{
    const Element *child = element_first(parent, name);
    while (child && !element_has(child, property, value))
        child = element_next(child);
    return child;
}

int64_t element_number(const Element *element, const char *property)
{
    /* Widths and counts get added up, which must not overflow. */
    return CLAMP(g_ascii_strtoll(element_get(element, property), NULL, 10), G_MININT32, G_MAXINT32);
}

bool element_is_set(const Element *element, const char *property)
{
    return element_has(element, property, "true") || element_number(element, property) != 0;
}

const char *element_title(const Element *element)
{
    const char *title = element_get(element, "ObjectName");
    return *title ? title : element_get(element, "name");
}

bool element_has_id(const Element *element, const char *reference)
{
    return *reference &&
           (element_has(element, "refId", reference) || element_has(element, "id", reference) ||
            element_has(element, "DTSID", reference));
}

const char *first_group(Arena *arena, const char *pattern, const char *text)
{
    g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_CASELESS, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    return g_regex_match(regex, text, 0, &match) ? arena_keep(arena, g_match_info_fetch(match, 1))
                                                 : NULL;
}
