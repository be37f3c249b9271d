#include "format/open.h"

#include "base/name.h"
#include "format/json/json.h"
#include "format/members.h"
#include "format/text/text.h"
#include "format/xlsx/xlsx.h"
#include "format/xml/xml.h"
#include "input/zip.h"

/* Unless `file_type` is set, the first that recognizes a file reads it. The rest is text. */
static const Format *const FORMATS[] = {
    &FORMAT_XLSX,
    &FORMAT_JSON,
    &FORMAT_XML,
};

/* Returns NULL if the file cannot be read. */
static const Format *choose_format(const Input *input, FileType type, GError **error)
{
    for (size_t i = 0; i < G_N_ELEMENTS(FORMATS); i++) {
        GError *cause = NULL;
        if (type ? type == FORMATS[i]->type : FORMATS[i]->recognizes(input, &cause))
            return FORMATS[i];
        if (cause) {
            g_propagate_error(error, cause);
            return NULL;
        }
    }
    return &FORMAT_TEXT;
}

/* Tables that part a delivery by `sheet` or `records` would each take the whole of a file that has
 * no such parts. */
static bool check_parts(const Format *format, const Input *input, const Dialect *dialect,
                        GError **error)
{
    bool has_sheets = format == &FORMAT_XLSX;
    bool has_paths = !format->is_grid;
    for (const Dialect *const *other = dialect->others; other && *other; other++) {
        bool by_sheet = g_strcmp0(dialect->sheet, (*other)->sheet) != 0;
        bool by_records = g_strcmp0(dialect->records, (*other)->records) != 0;
        bool parted = dialect->only_lines || dialect->member || (by_sheet && has_sheets) ||
                      (by_records && has_paths) || name_is_of_rejects(input->name);
        if (!parted && ((by_sheet && dialect->sheet) || (by_records && dialect->records)))
            return error_fail(
                error, FAILURE_NOT_FOUND, "`%s` finds nothing in a file that is not %s",
                by_sheet ? "sheet" : "records", by_sheet ? "a workbook" : "JSON or XML");
    }
    return true;
}

static Reader *open_as(const Format *format, const Input *input, const ReadOptions *options,
                       GError **error)
{
    return format && check_parts(format, input, options->dialect, error)
               ? format->open(input, options, error)
               : NULL;
}

/* A member whose name says nothing has the format that the zip's does, as in a.json.zip. */
static Reader *open_member(const Input *member, const Input *zip, const ReadOptions *options,
                           GError **error)
{
    const Format *format = choose_format(member, options->dialect->file_type, error);
    if (format == &FORMAT_TEXT && !options->dialect->member)
        format = choose_format(zip, options->dialect->file_type, error);
    return open_as(format, member, options, error);
}

bool input_has_members(const Input *input, GError **error)
{
    const Format *format =
        zip_recognizes(input, error) ? choose_format(input, FILE_TYPE_UNKNOWN, error) : NULL;
    return format && format != &FORMAT_XLSX;
}

Reader *reader_open(const Input *input, const ReadOptions *options, GError **error)
{
    if (dialect_leaves_to_other(options->dialect, input->name)) {
        error_fail(error, FAILURE_NOT_FOUND, "the file has another table's rejected rows");
        return NULL;
    }
    GError *cause = NULL;
    if (input_has_members(input, &cause))
        return members_open(input, options, open_member, error);
    if (cause) {
        g_propagate_error(error, cause);
        return NULL;
    }
    const Format *format = choose_format(input, options->dialect->file_type, error);
    Reader *reader = format && members_check_lone_file(input, options->dialect, error)
                         ? open_as(format, input, options, error)
                         : NULL;
    if (reader)
        reader->member = input->name;
    return reader;
}
