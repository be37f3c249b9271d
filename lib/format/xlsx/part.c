#include "format/xlsx/part.h"

#include "base/fd.h"
#include "base/name.h"
#include "format/xml/names.h"
#include "input/zip.h"

#include <inttypes.h>

/* Sheets pack about tenfold, and Deflate can reach a thousandfold. */
#define UNPACKED_MAX_RATIO 100
#define UNPACKED_FREE_MB 256

#define MAX_DEPTH 64
#define FEED_BYTES (128 << 10)
#define MIN_TAG_LIMIT_BYTES ((uint64_t)1 << 20)
#define MAX_RELATIONSHIPS 10000
#define MAX_PATH_BYTES 1024

bool package_check_unpacked(const XlsxPackage *package, uint64_t bytes, GError **error)
{
    if (bytes > package->input.max_bytes)
        return error_fail(error, FAILURE_TOO_LARGE,
                          "the workbook unpacks to more than `max_file` (%" PRIu64 " bytes)",
                          package->input.max_bytes);
    return bytes <= package->input.size * UNPACKED_MAX_RATIO + ((uint64_t)UNPACKED_FREE_MB << 20) ||
           error_fail(error, FAILURE_TOO_LARGE,
                      "the workbook unpacks to more than %d MB and %d times its size: have it "
                      "saved as CSV",
                      UNPACKED_FREE_MB, UNPACKED_MAX_RATIO);
}

bool part_fail(Part *part, Failure failure, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *message = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    if (!part->parser.error)
        error_fail(&part->parser.error, failure, "%s", message);
    xml_parser_abort(&part->parser);
    return false;
}

static void on_start(void *data, const char *name, const char **attributes)
{
    Part *part = data;
    if (G_UNLIKELY(++part->depth > MAX_DEPTH))
        part_fail(part, FAILURE_TOO_LARGE, "elements are nested more than %d deep", MAX_DEPTH);
    else if (!part->unwanted_depth &&
             !part->handlers->start(part, xml_local_name(name), attributes))
        part->unwanted_depth = part->depth;
}

static void on_end(void *data, G_GNUC_UNUSED const char *name)
{
    Part *part = data;
    if (!part->unwanted_depth && part->handlers->end && !part->parser.error)
        part->handlers->end(part);
    if (part->unwanted_depth == part->depth--)
        part->unwanted_depth = 0;
    part->text = NULL;
}

static void on_text(void *data, const char *text, int length)
{
    Part *part = data;
    if (!part->text)
        return;
    buffer_append(part->text, text, (size_t)length);
    if (G_UNLIKELY(part->text->length > part->package->max_record_bytes))
        part_fail(part, FAILURE_TOO_LARGE, "a cell is longer than `max_record`");
}

bool part_open(Part *part, const XlsxPackage *package, const char *path,
               const PartHandlers *handlers, GError **error)
{
    guint index = 0;
    if (!zip_find(package->paths, path, &index)) {
        g_autofree char *shown = text_quote(text_of(path));
        return error_fail(error, FAILURE_CORRUPT,
                          "the workbook lacks its part %s: have it saved again", shown);
    }
    Input member = zip_member(&package->input, package->paths, index);
    *part = (Part){.handlers = handlers, .package = package, .path = member.name};
    xml_parser_open(&part->parser, &(XmlOptions){on_start, on_end, on_text});
    part->stream = stream_open(&member, error);
    part->bytes = g_malloc(FEED_BYTES);
    return part->stream != NULL;
}

void part_close(Part *part)
{
    xml_parser_close(&part->parser);
    g_clear_pointer(&part->stream, stream_free);
    g_clear_pointer(&part->bytes, g_free);
}

static bool feed(Part *part, GError **error)
{
    const XlsxPackage *package = part->package;
    ssize_t count = stream_read(part->stream, part->bytes, FEED_BYTES, error);
    Text bytes = {part->bytes, (size_t)count};
    if (count < 0 || !fd_check_stop(package->input.stop_fd, error) ||
        !package_check_unpacked(package, part->fed_bytes + bytes.length, error))
        return false;

    /* Expat holds a tag or a comment whole until it ends. */
    uint64_t parsed = (uint64_t)MAX(XML_GetCurrentByteIndex(part->parser.expat), 0);
    part->parsed_bytes = MAX(part->parsed_bytes, parsed);
    if (part->fed_bytes - part->parsed_bytes > MAX(package->max_record_bytes, MIN_TAG_LIMIT_BYTES))
        return error_fail(error, FAILURE_TOO_LARGE, "a tag is longer than `max_record`");
    part->fed_bytes += bytes.length;
    part->ended = bytes.length == 0;
    return xml_parser_feed(&part->parser, bytes, part->ended, error);
}

bool part_continue(Part *part, GError **error)
{
    bool fine = !xml_parser_is_paused(&part->parser) || xml_parser_resume(&part->parser, error);
    while (fine && !part->ended && !xml_parser_is_paused(&part->parser))
        fine = feed(part, error);
    if (!fine && error && error_is(*error, FAULT_FILE))
        g_prefix_error(error, "in the Excel workbook's part %s: ", part->path);
    return fine;
}

bool part_parse(Part *part, const XlsxPackage *package, const char *path,
                const PartHandlers *handlers, GError **error)
{
    bool parsed = part_open(part, package, path, handlers, error) && part_continue(part, error);
    part_close(part);
    return parsed;
}

const char *attribute_find(const char **attributes, const char *name)
{
    for (; *attributes; attributes += 2)
        if (g_str_equal(xml_local_name(*attributes), name))
            return attributes[1];
    return NULL;
}

bool attribute_is_true(const char **attributes, const char *name)
{
    const char *value = attribute_find(attributes, name);
    return value && (g_str_equal(value, "1") || g_str_equal(value, "true"));
}

typedef struct {
    Part part;
    const char *folder; /* of the part that they belong to, from the package's root */
    GArray *found;
} RelationshipsPart;

static bool start_relationship(Part *part, const char *name, const char **attributes)
{
    RelationshipsPart *list = (RelationshipsPart *)part;
    const char *id = attribute_find(attributes, "Id");
    const char *type = attribute_find(attributes, "Type");
    const char *target = attribute_find(attributes, "Target");
    if (!g_str_equal(name, "Relationship") || !id || !type || !target ||
        g_strcmp0(attribute_find(attributes, "TargetMode"), "External") == 0 ||
        g_str_has_suffix(type, "/hyperlink"))
        return part->depth == 1;
    if (list->found->len == MAX_RELATIONSHIPS ||
        strlen(id) + strlen(type) + strlen(target) > MAX_PATH_BYTES)
        return part_fail(part, FAILURE_TOO_LARGE, "too many links, or one that is too long");

    g_autofree char *unescaped = g_uri_unescape_string(target, NULL);
    g_autofree char *written = g_strdelimit(g_strdup(unescaped ? unescaped : target), "\\", '/');
    g_autofree char *path = g_canonicalize_filename(written, list->folder);
    Relationship relationship = {g_strdup(id), g_path_get_basename(type), g_strdup(path + 1)};
    g_array_append_val(list->found, relationship);
    return false;
}

static void relationship_clear(void *data)
{
    Relationship *relationship = data;
    g_free(relationship->id);
    g_free(relationship->type);
    g_free(relationship->path);
}

GArray *relationships_read(const XlsxPackage *package, const char *path, GError **error)
{
    const char *name = name_base(path);
    g_autofree char *folder = g_strdup_printf("/%.*s", (int)(name - path), path);
    g_autofree char *list_path = g_strconcat(folder + 1, "_rels/", name, ".rels", NULL);
    g_autoptr(GArray) found = g_array_new(FALSE, FALSE, sizeof(Relationship));
    g_array_set_clear_func(found, relationship_clear);

    RelationshipsPart list = {.folder = folder, .found = found};
    bool read =
        !zip_find(package->paths, list_path, NULL) ||
        part_parse(&list.part, package, list_path, &(PartHandlers){start_relationship}, error);
    return read ? g_steal_pointer(&found) : NULL;
}

const char *relationships_find(const GArray *relationships, const char *type)
{
    for (guint i = 0; i < relationships->len; i++)
        if (g_str_equal(g_array_index(relationships, Relationship, i).type, type))
            return g_array_index(relationships, Relationship, i).path;
    return NULL;
}
