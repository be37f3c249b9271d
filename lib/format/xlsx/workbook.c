#include "format/xlsx/workbook.h"

#include "base/name.h"
#include "input/extract.h"
#include "input/zip.h"

#include <unistd.h>

#define USUAL_PATH "xl/workbook.xml"
#define OLE_MAGIC "\xd0\xcf\x11\xe0"
#define MAX_OLE_SEARCH_BYTES (64 << 20)
#define MAX_SHEETS 1000
#define MAX_SHEET_NAME_BYTES 256
#define MAX_STYLES (1 << 20)
#define MAX_STRINGS (1 << 24)
#define MAX_STRINGS_MB 256

/* What a file with a workbook's name turns out to be. */
typedef enum {
    DISGUISE_NONE,
    DISGUISE_COMPRESSED,
    DISGUISE_MARKUP,
    DISGUISE_PASSWORD,
} Disguise;

/* A workbook with a password is an OLE file, as an .xls is, with a stream of this name. The entries
 * that name streams are aligned, so none lies across two steps. */
static bool has_encrypted_package(Stream *stream, GError **error)
{
    static const char NAME[] = "E\0n\0c\0r\0y\0p\0t\0e\0d\0P\0a\0c\0k\0a\0g\0e";
    char step[8192];
    for (size_t steps = 0; steps < MAX_OLE_SEARCH_BYTES / sizeof step; steps++) {
        ssize_t count = stream_read(stream, step, sizeof step, error);
        if (count <= 0 || memmem(step, (size_t)count, NAME, sizeof NAME))
            return count > 0;
    }
    return false;
}

static Disguise find_disguise(const Input *input, GError **error)
{
    bool is_named = name_has_extension(input->name, ".xlsx") ||
                    name_has_extension(input->name, ".xlsm") ||
                    name_has_extension(input->name, ".xls");
    g_autoptr(Stream) stream = is_named ? stream_open(input, error) : NULL;
    if (!stream)
        return DISGUISE_NONE;
    Text head = stream_head(stream);
    if (signature_compression(head) == COMPRESSION_ZIP)
        return DISGUISE_COMPRESSED;
    g_autofree char *start = g_strndup(head.data, head.length);
    if (g_regex_match_simple("^(?:\\xef\\xbb\\xbf)?\\s*<[a-z?!]", start,
                             G_REGEX_RAW | G_REGEX_CASELESS, 0))
        return DISGUISE_MARKUP;
    return g_str_has_prefix(start, OLE_MAGIC) && has_encrypted_package(stream, error)
               ? DISGUISE_PASSWORD
               : DISGUISE_NONE;
}

bool workbook_recognizes(const Input *input, GError **error)
{
    if (!zip_recognizes(input, error))
        return !*error && find_disguise(input, error) != DISGUISE_NONE;
    g_autoptr(GPtrArray) paths = zip_list(input, error);
    return paths && (zip_find(paths, "_rels/.rels", NULL) || zip_find(paths, USUAL_PATH, NULL));
}

/* Makes the package's input a zip. */
static bool unwrap(Workbook *workbook, GError **error)
{
    Input *input = &workbook->package.input;
    GError *cause = NULL;
    if (zip_recognizes(input, &cause))
        return true;
    Disguise disguise = cause ? DISGUISE_NONE : find_disguise(input, &cause);
    if (cause)
        return error_pass(error, &cause);
    if (disguise == DISGUISE_COMPRESSED)
        return input_extract(input, &workbook->scratch_fd, error);
    if (disguise == DISGUISE_MARKUP)
        return error_fail(error, FAILURE_UNSUPPORTED_FORMAT,
                          "the file is HTML or XML with a workbook's name: have it saved as .xlsx, "
                          "or set `convert`");
    if (disguise == DISGUISE_PASSWORD)
        return error_fail(
            error, FAILURE_UNSUPPORTED_FORMAT,
            "the workbook has a password: have it saved without one, or set `convert`");
    return error_fail(error, FAILURE_UNSUPPORTED_FORMAT,
                      "the file is not an .xlsx workbook, as `file_type` says: for an .xls, or one "
                      "with a password, set `convert`");
}

void workbook_free(Workbook *workbook)
{
    g_clear_pointer(&workbook->package.paths, g_ptr_array_unref);
    g_array_unref(workbook->sheets);
    g_array_unref(workbook->formats);
    g_array_unref(workbook->string_ends);
    buffer_clear(&workbook->strings);
    if (workbook->scratch_fd >= 0)
        close(workbook->scratch_fd);
    g_free(workbook);
}

typedef struct {
    Part part;
    Workbook *workbook;
    GHashTable *sheet_paths; /* by relationship id, until a sheet takes it */
} MainPart;

static void add_sheet(MainPart *main_part, const char **attributes)
{
    const char *name = attribute_find(attributes, "name");
    const char *id = attribute_find(attributes, "id");
    const char *state = attribute_find(attributes, "state");
    const char *path = id ? g_hash_table_lookup(main_part->sheet_paths, id) : NULL;
    if (!name || !path || strlen(name) > MAX_SHEET_NAME_BYTES) {
        part_fail(&main_part->part, FAILURE_CORRUPT, "a sheet has no name or no part of its own");
        return;
    }
    if (main_part->workbook->sheets->len == MAX_SHEETS) {
        part_fail(&main_part->part, FAILURE_TOO_LARGE, "there are more than %d sheets", MAX_SHEETS);
        return;
    }
    if (*path) {
        SheetEntry sheet = {g_strdup(name), g_strdup(path),
                            state && !g_str_equal(state, "visible")};
        g_array_append_val(main_part->workbook->sheets, sheet);
    }
    g_hash_table_remove(main_part->sheet_paths, id);
}

static bool start_main(Part *part, const char *name, const char **attributes)
{
    MainPart *main_part = (MainPart *)part;
    if (g_str_equal(name, "workbookPr"))
        main_part->workbook->is_1904 |= attribute_is_true(attributes, "date1904");
    else if (g_str_equal(name, "calcPr"))
        main_part->workbook->is_uncalculated = attribute_is_true(attributes, "fullCalcOnLoad");
    else if (g_str_equal(name, "sheet"))
        add_sheet(main_part, attributes);
    return part->depth == 1 || g_str_equal(name, "sheets");
}

static bool read_main(Workbook *workbook, const char *path, const GArray *links, GError **error)
{
    g_autoptr(GHashTable) paths = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < links->len; i++) {
        const Relationship *link = &g_array_index(links, Relationship, i);
        char *no_cells = link->path + strlen(link->path);
        g_hash_table_insert(paths, link->id,
                            g_str_equal(link->type, "worksheet") ? link->path : no_cells);
    }
    MainPart main_part = {.workbook = workbook, .sheet_paths = paths};
    return part_parse(&main_part.part, &workbook->package, path, &(PartHandlers){start_main},
                      error);
}

typedef struct {
    Part part;
    GArray *formats;
    GHashTable *own_formats; /* id > NumberFormat; they may redefine those that are built in */
} StylesPart;

static bool start_style(Part *part, const char *name, const char **attributes)
{
    StylesPart *styles = (StylesPart *)part;
    if (part->depth < 3)
        return part->depth == 1 || g_str_equal(name, "numFmts") || g_str_equal(name, "cellXfs");
    if (styles->formats->len + g_hash_table_size(styles->own_formats) > MAX_STYLES)
        return part_fail(part, FAILURE_TOO_LARGE, "there are more than %d styles", MAX_STYLES);

    const char *written_id = attribute_find(attributes, "numFmtId");
    const char *code = attribute_find(attributes, "formatCode");
    size_t id = written_id ? g_ascii_strtoull(written_id, NULL, 10) : 0;
    if (g_str_equal(name, "numFmt") && code) {
        NumberFormat format = number_format_from_code(code);
        g_hash_table_insert(styles->own_formats, GSIZE_TO_POINTER(id),
                            g_memdup2(&format, sizeof format));
    } else if (g_str_equal(name, "xf")) {
        const NumberFormat *own = g_hash_table_lookup(styles->own_formats, GSIZE_TO_POINTER(id));
        NumberFormat format = own ? *own : number_format_built_in(id);
        g_array_append_val(styles->formats, format);
    }
    return false;
}

static bool read_styles(Workbook *workbook, const char *path, GError **error)
{
    g_autoptr(GHashTable) own_formats = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    StylesPart styles = {.formats = workbook->formats, .own_formats = own_formats};
    return part_parse(&styles.part, &workbook->package, path, &(PartHandlers){start_style}, error);
}

bool rich_text_start(Part *part, const char *name, Buffer *text)
{
    if (g_str_equal(name, "t"))
        part->text = text;
    return part->text || g_str_equal(name, "r");
}

typedef struct {
    Part part;
    Workbook *workbook;
    Buffer text;
} StringsPart;

static bool start_string(Part *part, const char *name, G_GNUC_UNUSED const char **attributes)
{
    if (part->depth < 3)
        return part->depth == 1 || g_str_equal(name, "si");
    return rich_text_start(part, name, &((StringsPart *)part)->text);
}

static void end_string(Part *part)
{
    StringsPart *strings = (StringsPart *)part;
    Workbook *workbook = strings->workbook;
    if (part->depth != 2)
        return;
    size_t end = workbook->strings.length + strings->text.length;
    if (end >= (size_t)MAX_STRINGS_MB << 20 || workbook->string_ends->len == MAX_STRINGS) {
        part_fail(part, FAILURE_TOO_LARGE,
                  "the shared strings come to more than %d MB, or are more than %d: have the "
                  "workbook saved as CSV",
                  MAX_STRINGS_MB, MAX_STRINGS);
        return;
    }
    buffer_append(&workbook->strings, strings->text.data, strings->text.length);
    g_array_append_vals(workbook->string_ends, &(uint32_t){(uint32_t)end}, 1);
    strings->text.length = 0;
}

static bool read_strings(Workbook *workbook, const char *path, GError **error)
{
    StringsPart strings = {.workbook = workbook};
    buffer_reserve(&strings.text, 0);
    bool read = part_parse(&strings.part, &workbook->package, path,
                           &(PartHandlers){start_string, end_string}, error);
    buffer_clear(&strings.text);
    return read;
}

/* Some programs link to strings or styles that they do not write, and others write them
 * unlinked. */
static const char *find_part(const XlsxPackage *package, const GArray *links, const char *type,
                             const char *usual_path)
{
    const char *path = relationships_find(links, type);
    path = path ? path : usual_path;
    return zip_find(package->paths, path, NULL) ? path : NULL;
}

static bool read_parts(Workbook *workbook, GError **error)
{
    const XlsxPackage *package = &workbook->package;
    g_autoptr(GArray) top = relationships_read(package, "", error);
    if (!top)
        return false;
    const char *path = find_part(package, top, "officeDocument", USUAL_PATH);
    g_autoptr(GArray) links = path ? relationships_read(package, path, error) : NULL;
    if (path && (!links || !read_main(workbook, path, links, error)))
        return false;
    if (workbook->sheets->len == 0)
        return error_fail(error, FAILURE_UNSUPPORTED_FORMAT,
                          "the file has no worksheets: have it saved as .xlsx, or set `convert`");
    const char *styles = find_part(package, links, "styles", "xl/styles.xml");
    const char *strings = find_part(package, links, "sharedStrings", "xl/sharedStrings.xml");
    return (!styles || read_styles(workbook, styles, error)) &&
           (!strings || read_strings(workbook, strings, error));
}

static void sheet_entry_clear(void *data)
{
    g_free(((SheetEntry *)data)->name);
    g_free(((SheetEntry *)data)->path);
}

Workbook *workbook_open(const Input *input, uint64_t max_record_bytes, GError **error)
{
    g_autoptr(Workbook) workbook = g_new0(Workbook, 1);
    workbook->sheets = g_array_new(FALSE, FALSE, sizeof(SheetEntry));
    g_array_set_clear_func(workbook->sheets, sheet_entry_clear);
    workbook->formats = g_array_new(FALSE, FALSE, sizeof(NumberFormat));
    workbook->string_ends = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    workbook->package = (XlsxPackage){*input, NULL, max_record_bytes};
    workbook->scratch_fd = -1;
    if (!unwrap(workbook, error))
        return NULL;
    GPtrArray *paths = workbook->package.paths = zip_list(&workbook->package.input, error);
    return paths && signature_check_zip(paths, error) && read_parts(workbook, error)
               ? g_steal_pointer(&workbook)
               : NULL;
}
