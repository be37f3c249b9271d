/* source > expat > the walker
 *
 * Expat is always given UTF-8, so that its offsets are the source's and any encoding will do. */
#include "format/xml/xml.h"

#include "base/name.h"
#include "format/tree/reader.h"
#include "format/xml/names.h"
#include "format/xml/parser.h"

#define SCHEMA_NAMESPACE "http://www.w3.org/2001/XMLSchema"
#define SPREADSHEET_NAMESPACE "urn:schemas-microsoft-com:office:spreadsheet"

/* An element that has begun. */
typedef struct {
    TreeNode *node; /* or NULL */
    Offset start;
    int64_t line; /* if its node pauses */
    bool has_children;
    bool is_nil;
} XmlLevel;

typedef struct {
    XmlParser xml;
    Walker *walker;
    bool trims;
    Offset first;           /* of the first byte that expat was given, or 0 */
    Offset fed;             /* of the first that it has yet to be given */
    Offset passed;          /* no element that is yet to begin lies before this */
    const XmlLevel *record; /* or NULL */
    Buffer text;            /* since the last start tag */
    size_t depth;
    XmlLevel levels[TREE_MAX_DEPTH + 1]; /* the first is the document */
} XmlDocument;

static bool is_blank(char byte)
{
    return byte == ' ' || byte == '\n' || byte == '\t' || byte == '\r';
}

static Text trim(Text text)
{
    while (text.length && is_blank(text.data[text.length - 1]))
        text.length--;
    while (text.length && is_blank(*text.data))
        text = (Text){text.data + 1, text.length - 1};
    return text;
}

static Field text_field(const XmlDocument *document, Text text)
{
    return (Field){document->trims ? trim(text) : text, FIELD_QUOTED};
}

static Offset event_start(const XmlDocument *document)
{
    return document->first + (Offset)XML_GetCurrentByteIndex(document->xml.expat);
}

/* Whether this is the element `local` of a namespace that it declares itself. */
static bool is_element_of(const char *name, const char **attributes, const char *local,
                          const char *namespace)
{
    if (!g_str_equal(xml_local_name(name), local))
        return false;
    for (; *attributes; attributes += 2)
        if (g_str_has_prefix(attributes[0], "xmlns") && g_str_equal(attributes[1], namespace))
            return true;
    return false;
}

static bool check_element(const XmlDocument *document, const char *name, const char **attributes,
                          GError **error)
{
    if (document->depth == TREE_MAX_DEPTH)
        return walker_refuse_depth(xml_parser_line(&document->xml), error);
    return document->depth > 0 ||
           !is_element_of(name, attributes, "Workbook", SPREADSHEET_NAMESPACE) ||
           error_fail(error, FAILURE_UNSUPPORTED_FORMAT,
                      "the file is an Excel 2003 XML spreadsheet: have it saved as .xlsx or CSV");
}

static void take_attributes(XmlDocument *document, XmlLevel *level, const char **attributes)
{
    for (; *attributes; attributes += 2) {
        AttributeRole role = xml_attribute_role(attributes[0], attributes[1]);
        level->is_nil |= role == ATTRIBUTE_NIL;
        TreeNode *node = role == ATTRIBUTE_DATA ? walker_child(document->walker, level->node,
                                                               text_of(attributes[0]), true)
                                                : NULL;
        if (!node)
            continue;
        node->has_value = true;
        if (node->is_kept)
            walker_keep(document->walker, node, text_field(document, text_of(attributes[1])),
                        level->start);
    }
}

static void on_start(void *data, const char *name, const char **attributes)
{
    XmlDocument *document = data;
    if (G_UNLIKELY(!check_element(document, name, attributes, &document->xml.error))) {
        xml_parser_abort(&document->xml);
        return;
    }
    XmlLevel *parent = &document->levels[document->depth++];
    XmlLevel *level = parent + 1;
    parent->has_children = true;
    document->text.length = 0;

    /* .NET puts a schema before the rows, and its names are not data. */
    bool is_schema = *attributes && is_element_of(name, attributes, "schema", SCHEMA_NAMESPACE);
    TreeNode *node =
        walker_child(document->walker, is_schema ? NULL : parent->node, text_of(name), false);
    *level = (XmlLevel){node, event_start(document)};
    if (!node)
        return;
    node_begin(node, level->start);
    if (node->pauses)
        level->line = xml_parser_line(&document->xml);
    if (node->is_record)
        document->record = level;
    take_attributes(document, level, attributes);
}

static void on_text(void *data, const char *characters, int length)
{
    XmlDocument *document = data;
    const XmlLevel *level = &document->levels[document->depth];
    TreeNode *node = level->node;
    Text text = {characters, (size_t)length};
    if (!node)
        return;
    if (!node->has_value)
        node->has_value = trim(text).length > 0;
    if (node->is_kept && !level->has_children)
        buffer_append(&document->text, text.data, text.length);
}

/* Elements that repeat within a record are one value: the markup of them all. */
static void keep_repeat(const Source *source, NodeValue *value, Text markup)
{
    if (value->kind != FIELD_MARKUP) {
        Text first = source_slice(source, value->start, value->end);
        value->kind = FIELD_MARKUP;
        value->text.length = 0;
        buffer_append(&value->text, first.data, first.length);
    }
    buffer_append(&value->text, markup.data, markup.length);
    buffer_reserve(&value->text, TEXT_PADDING);
}

static void keep_element(XmlDocument *document, const XmlLevel *level, Offset end)
{
    Walker *walker = document->walker;
    TreeNode *node = level->node;
    Field field = {source_slice(&walker->source, level->start, end), FIELD_MARKUP};
    if (G_UNLIKELY(document->record && node->value.start > document->record->start)) {
        keep_repeat(&walker->source, &node->value, field.text);
        return;
    }
    Text text = {document->text.data, document->text.length};
    if (G_UNLIKELY(level->is_nil) && !level->has_children && trim(text).length == 0)
        field = (Field){{text.data, 0}, FIELD_NULL};
    else if (G_LIKELY(!level->has_children && !node->is_whole))
        field = text_field(document, text);
    walker_keep(walker, node, field, level->start);
    node->value.end = end;
}

static void on_end(void *data, G_GNUC_UNUSED const char *name)
{
    XmlDocument *document = data;
    if (G_UNLIKELY(document->xml.error))
        return;
    const XmlLevel *level = &document->levels[document->depth--];
    TreeNode *node = level->node;
    if (!node || !(node->is_kept || node->pauses))
        return;
    Offset end = event_start(document) + (Offset)XML_GetCurrentByteCount(document->xml.expat);
    if (node->is_kept)
        keep_element(document, level, end);
    if (node->pauses) {
        document->record = NULL;
        walker_pause(document->walker, node, end, level->line);
        xml_parser_pause(&document->xml);
    }
}

static void *open_parser(Walker *walker, G_GNUC_UNUSED const Input *input)
{
    XmlDocument *document = g_new0(XmlDocument, 1);
    xml_parser_open(&document->xml, &(XmlOptions){on_start, on_end, on_text, .encoding = "UTF-8"});
    document->walker = walker;
    document->trims = walker->options->dialect->trim;
    document->fed = document->passed = walker->source.start;
    document->levels[0].node = walker->tree->root;
    node_begin(walker->tree->root, walker->source.start);
    buffer_reserve(&document->text, 0);
    return document;
}

static void free_parser(void *data)
{
    XmlDocument *document = data;
    xml_parser_close(&document->xml);
    buffer_clear(&document->text);
    g_free(document);
}

static bool extend(XmlDocument *document, GError **error)
{
    XML_Index index = document->first ? XML_GetCurrentByteIndex(document->xml.expat) : -1;
    if (index >= 0)
        document->passed = document->first + (Offset)index;
    Offset keep = document->passed;
    for (size_t i = document->depth; i > 0; i--) {
        const XmlLevel *level = &document->levels[i];
        if (level->node && (level->node->is_kept || level->node->is_record))
            keep = level->start;
    }
    return source_extend(&document->walker->source, keep, document->passed,
                         xml_parser_line(&document->xml), error);
}

/* XML allows nothing before the declaration, but scripts often print a blank line there. */
static void skip_to_markup(XmlDocument *document)
{
    const Source *source = &document->walker->source;
    const char *at = source_slice(source, document->fed, document->fed).data;
    for (; is_blank(*at) || g_str_has_prefix(at, BYTE_ORDER_MARK); at = g_utf8_next_char(at))
        document->xml.lines_above += *at == '\n';
    document->fed = document->passed = source_offset(source, at);
    document->first = *at ? document->fed : 0;
}

static bool feed(XmlDocument *document, GError **error)
{
    const Source *source = &document->walker->source;
    if (!extend(document, error))
        return false;
    if (!document->first)
        skip_to_markup(document);
    Text text = source_slice(source, document->fed, source_end(source));
    document->fed += text.length;
    return !document->first || xml_parser_feed(&document->xml, text, source->final, error);
}

static bool parse(void *data, GError **error)
{
    XmlDocument *document = data;
    if (xml_parser_is_paused(&document->xml))
        return xml_parser_resume(&document->xml, error);
    document->walker->ended = document->walker->source.final;
    return document->walker->ended || feed(document, error);
}

/* A declaration that can be read as ASCII is not in UTF-16, whatever it says. */
static char *find_encoding(Text head)
{
    g_autofree char *start = g_strndup(head.data, head.length);
    char *end = strstr(g_strchug(start), "?>");
    const char *at = end && g_str_has_prefix(start, "<?xml")
                         ? g_strstr_len(start, end - start, "encoding")
                         : NULL;
    if (!at)
        return NULL;
    at += strlen("encoding");
    at += strspn(at, " \t\r\n=\"'");
    size_t length = strspn(at, G_CSET_A_2_Z G_CSET_a_2_z G_CSET_DIGITS "._-");
    bool is_unicode =
        g_ascii_strncasecmp(at, "UTF-", 4) == 0 || g_ascii_strncasecmp(at, "unicode", 7) == 0;
    return length && !is_unicode ? g_strndup(at, length) : NULL;
}

static void write_name(Buffer *out, const char *before, const TreeNode *node, const char *after)
{
    buffer_append_string(out, before);
    buffer_append(out, node->spelling.data, node->spelling.length);
    buffer_append_string(out, after);
}

static void write_text(Buffer *out, Text text)
{
    for (size_t i = 0; i < text.length; i++) {
        char reference[sizeof "&#000;"] = {text.data[i]};
        if (strchr("&<>\"\t\r\n", text.data[i]))
            g_snprintf(reference, sizeof reference, "&#%d;", text.data[i]);
        buffer_append_string(out, reference);
    }
}

static void write_close(Buffer *out, const TreeNode *node)
{
    if (node->parent)
        write_name(out, "</", node, ">");
}

static void write_start_tag(Buffer *out, const TreeNode *node, const Field *own,
                            const GArray *values)
{
    write_name(out, "<", node, own && own->kind == FIELD_NULL ? " xsi:nil=\"true\"" : "");
    for (guint i = 0; i < node->children->len; i++) {
        const TreeNode *child = node->children->pdata[i];
        bool below = false;
        const Field *field = child->is_attribute ? enclosing_find(values, child, &below) : NULL;
        if (!field)
            continue;
        write_name(out, " ", child, "=\"");
        write_text(out, field->text);
        buffer_append_string(out, "\"");
    }
    buffer_append_string(out, ">");
}

/* The start tag and, of the children other than `next`, those that are or hold enclosing values. */
static void write_open(Buffer *out, const TreeNode *node, const TreeNode *next,
                       const GArray *values)
{
    bool below = false;
    if (node->parent)
        write_start_tag(out, node, enclosing_find(values, node, &below), values);
    for (guint i = 0; i < node->children->len; i++) {
        const TreeNode *child = node->children->pdata[i];
        const Field *field = enclosing_find(values, child, &below);
        if (child == next || child->is_attribute || (!field && !below))
            continue;
        if (field && field->kind == FIELD_MARKUP) {
            buffer_append(out, field->text.data, field->text.length);
            continue;
        }
        write_open(out, child, NULL, values);
        if (field)
            write_text(out, field->text);
        write_close(out, child);
    }
}

static void write_lead(Buffer *out, const TreeNode *node, G_GNUC_UNUSED bool first,
                       const char *encoding)
{
    g_autofree char *lead =
        node->parent ? g_strdup_printf("\n%*s", 2 * ((int)node->depth - 1), "")
                     : g_strdup_printf("<?xml version=\"1.0\" encoding=\"%s\"?>", encoding);
    buffer_append_string(out, lead);
}

static void write_trail(Buffer *out, const TreeNode *node)
{
    buffer_append_string(out, node->parent ? "\n" : "");
}

static const Syntax SYNTAX = {
    .name = "XML",
    .is_markup = true,
    .find_encoding = find_encoding,
    .decode_name = xml_decode_name,
    .open = open_parser,
    .parse = parse,
    .free = free_parser,
    .write_lead = write_lead,
    .write_open = write_open,
    .write_close = write_close,
    .write_trail = write_trail,
};

static bool xml_recognizes(const Input *input, G_GNUC_UNUSED GError **error)
{
    return name_has_extension(input->name, ".xml");
}

static Reader *xml_open(const Input *input, const ReadOptions *options, GError **error)
{
    return tree_reader_open(&FORMAT_XML, &SYNTAX, input, options, error);
}

const Format FORMAT_XML = {
    .type = FILE_TYPE_XML,
    .recognizes = xml_recognizes,
    .open = xml_open,
    .next = tree_reader_next,
    .position = tree_reader_position,
    .describe = tree_reader_describe,
    .write_rejects = tree_reader_write_rejects,
    .free = tree_reader_free,
};
