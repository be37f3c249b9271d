#include "ssis/file_source.h"

#include "config/settings.h"
#include "format/xml/names.h"
#include "ssis/pipeline.h"

#include <inttypes.h>

#define UTF8_CODE_PAGE 65001
#define LANGUAGE_BITS 0x3ff

/* A control character that no text has, so that a whole line is one field. */
#define NO_DELIMITER "\x1f"

/* A Windows locale, or else its language alone; those that are not listed write 31.01.2024 and 0,5.
 */
static const struct {
    int64_t id;
    const char *decimal_mark;
    const char *date_order;
} LOCALES[] = {
    {1033, ".", "mdy"},  {127, ".", "mdy"},  {13321, ".", "mdy"}, {4105, ".", ""},
    {7177, "", "ymd"},   {2055, ".", "dmy"}, {2064, ".", "dmy"},  {2058, ".", "dmy"},
    {10250, ".", "dmy"}, {3084, ",", "ymd"}, {0, "", ""},         {0x09, ".", "dmy"},
    {0x01, ".", "dmy"},  {0x0d, ".", "dmy"}, {0x1e, ".", "dmy"},  {0x39, ".", "dmy"},
    {0x3e, ".", "dmy"},  {0x04, ".", "ymd"}, {0x11, ".", "ymd"},  {0x12, ".", "ymd"},
    {0x0e, ",", "ymd"},  {0x1d, ",", "ymd"}, {0x27, ",", "ymd"},  {0x0a, "", "dmy"},
};

/* The part of a workbook that a source reads, as in Sales$B3:F. Numbers are 0 if it has none. */
typedef struct {
    const char *sheet; /* NULL if it is a named range or a query */
    int64_t columns_before;
    int64_t first_row;
    int64_t last_row;
} SheetRange;

/* A source, while its feed's settings are made. */
typedef struct {
    Branch *branch;
    Arena *arena;
    const Element *source;
    const Element *manager;
    const Element *file; /* the manager's own settings */
    const Element *output;
    SheetRange range;
} FileSource;

/* A property in which _x002C_ stands for a comma. */
static const char *decoded(Arena *arena, const Element *element, const char *property)
{
    GString *text = g_string_new(NULL);
    for (const char *at = element_get(element, property), *end = strchr(at, '\0'); at < end;) {
        int unit = xml_escape_at(at, end);
        if (unit < 0)
            g_string_append_c(text, *at);
        else if (unit && g_unichar_validate((gunichar)unit))
            g_string_append_unichar(text, (gunichar)unit);
        at += unit < 0 ? 1 : XML_ESCAPE_BYTES;
    }
    return arena_keep(arena, g_string_free(text, FALSE));
}

static void set_text(const FileSource *from, const char *name, const char *text)
{
    setting_list_set_text(from->branch->feed->settings, NULL, name, text && *text ? text : NULL);
}

static void set_plain(const FileSource *from, const char *name, const char *value)
{
    setting_list_set(from->branch->feed->settings, NULL, name, value);
}

static void set_locale(const FileSource *from)
{
    int64_t id = element_number(from->file, "LocaleID");
    id = id > 0 ? id : element_number(from->branch->import->package->root, "LocaleID");
    size_t i = 0;
    while (i < G_N_ELEMENTS(LOCALES) && LOCALES[i].id != id &&
           LOCALES[i].id != (id & LANGUAGE_BITS))
        i++;
    const char *mark = i < G_N_ELEMENTS(LOCALES) ? LOCALES[i].decimal_mark : ",";
    set_text(from, "decimal_mark", mark);
    set_text(from, "date_order", i < G_N_ELEMENTS(LOCALES) ? LOCALES[i].date_order : "dmy");
    from->branch->decimal_comma = *mark == ',';
}

static const char *encoding_name(const FileSource *from)
{
    const int64_t ascii = 20127;
    const int64_t iso_8859 = 28590;
    int64_t page = element_number(from->file, "CodePage");
    if (element_is_set(from->file, "Unicode") || page == 1200)
        return "UTF-16";
    if (page == 0 || page == UTF8_CODE_PAGE || page == ascii)
        return NULL;
    if (page > iso_8859 && page <= iso_8859 + 16)
        return arena_printf(from->arena, "ISO-8859-%" PRId64, page - iso_8859);
    return arena_printf(from->arena, page / 10 == 125 ? "WINDOWS-%" PRId64 : "CP%03" PRId64, page);
}

static void set_row_end(const FileSource *from, const char *row_end)
{
    if (!g_strv_contains((const char *const[]){"\r\n", "\n", "\r", NULL}, row_end))
        set_text(from, "row_end", row_end);
}

static const char *span_source(const FileSource *from, const Element *wanted)
{
    int64_t start = 1;
    for (const Element *column = element_first(from->file, "FlatFileColumn"); column != wanted;
         column = element_next(column))
        start += element_number(column, "ColumnWidth");
    int64_t width = element_number(wanted, "ColumnWidth");
    width = width > 0 ? width : MAX(element_number(wanted, "MaximumWidth"), 1);
    return arena_printf(from->arena, "start = %" PRId64 "; width = %" PRId64 ";", start, width);
}

static bool is_delimited(const FileSource *from)
{
    return !element_has(from->file, "Format", "FixedWidth") &&
           !element_has(from->file, "Format", "RaggedRight");
}

static Term flat_file_field(const FileSource *from, const char *name)
{
    unsigned position = 1;
    const Element *column = element_first(from->file, "FlatFileColumn");
    for (; column && !g_str_equal(element_title(column), name); column = element_next(column))
        position++;
    if (!column)
        return term_problem(from->arena, "the connection has no column %s", name);

    /* A byte-order mark, as the designer showed it in another code page. */
    name += g_str_has_prefix(name, "ï»¿") ? strlen("ï»¿") : 0;
    Term field =
        term_field(from->arena, name,
                   is_delimited(from) ? arena_printf(from->arena, "position = %u;", position)
                                      : span_source(from, column),
                   data_type_of_kind(KIND_TEXT));
    field.may_be_null = element_is_set(from->source, "RetainNulls");
    return field;
}

/* SSIS ends the last column only at the row's end, and since 2012 ends a short row there too. */
static void set_uneven_rows(const FileSource *from, const Element *last)
{
    const int64_t format_of_2012 = 6;
    Branch *branch = from->branch;
    branch->feed->pads_rows =
        element_number(branch->import->package->root, "PackageFormatVersion") >= format_of_2012 &&
        !element_has(from->file, "AlwaysCheckForRowDelimiters", "False");
    set_text(from, "long_rows", "join");
    term_list_push(from->arena, &branch->checks, NULL, flat_file_field(from, element_title(last)));
}

static void set_delimiters(const FileSource *from)
{
    const Element *first = element_first(from->file, "FlatFileColumn");
    const char *delimiter = decoded(from->arena, first, "ColumnDelimiter");
    const Element *column = first;
    for (; element_next(column); column = element_next(column))
        if (!g_str_equal(decoded(from->arena, column, "ColumnDelimiter"), delimiter))
            import_obstruct(from->branch->import, from->branch->feed, from->manager,
                            "its columns have different delimiters");
    set_text(from, "delimiter", column == first ? NO_DELIMITER : delimiter);
    if (column != first)
        set_uneven_rows(from, column);
    set_row_end(from, decoded(from->arena, column, "ColumnDelimiter"));

    const char *quote = decoded(from->arena, from->file, "TextQualifier");
    if (!g_str_equal(quote, "\""))
        setting_list_set_text(from->branch->feed->settings, NULL, "quote",
                              g_str_equal(quote, "<none>") ? "" : quote);
}

/* Records of a fixed width often end with a column of their own for CR and LF. */
static void set_widths(const FileSource *from)
{
    const Element *last = element_first(from->file, "FlatFileColumn");
    while (element_next(last))
        last = element_next(last);
    if (element_number(from->file, "CodePage") == UTF8_CODE_PAGE)
        set_text(from, "width_unit", "bytes");
    if (!element_has(from->file, "Format", "FixedWidth") || *element_get(last, "ColumnDelimiter")) {
        set_row_end(from, decoded(from->arena, last, "ColumnDelimiter"));
    } else if (element_number(last, "ColumnWidth") > 2 ||
               !first_group(from->arena,
                            "(delimiter|crlf|lf|eol|line|row|end|dummy|filler|^column)",
                            element_title(last))) {
        set_plain(from, "row_end", "\"\"");
        term_list_push(from->arena, &from->branch->checks, NULL,
                       term_field(from->arena, element_title(last), span_source(from, last),
                                  data_type_of_kind(KIND_TEXT)));
    }
}

/* SSIS passes over the header unread, and neither trims text nor knows a word for NULL. */
static void set_flat_file(const FileSource *from)
{
    int64_t skipped = element_number(from->file, "HeaderRowsToSkip") +
                      element_is_set(from->file, "ColumnNamesInFirstDataRow") +
                      element_number(from->file, "DataRowsToSkip");
    set_text(from, "encoding", encoding_name(from));
    if (is_delimited(from))
        set_delimiters(from);
    else
        set_widths(from);
    set_plain(from, "header", "false");
    if (skipped > 0)
        set_plain(from, "skip_rows", arena_printf(from->arena, "%" PRId64, skipped));
    set_plain(from, "trim", "false");
    set_plain(from, "null_values", "[]");
    if (!element_is_set(from->source, "RetainNulls"))
        set_text(from, "empty_text", "empty");
    set_locale(from);
}

/* The driver calls a column without a header F1, F2 and so on, and writes # for a point. */
static Term excel_field(const FileSource *from, const char *name)
{
    const char *number = first_group(from->arena, "^F([1-9]\\d{0,3})$", name);
    g_autoptr(GString) source = g_string_new(number ? "position = " : "from = ");
    if (number)
        g_string_append_printf(source, "%" PRId64,
                               from->range.columns_before + g_ascii_strtoll(number, NULL, 10));
    else
        setting_append_text(source, g_strdelimit(arena_printf(from->arena, "%s", name), "#", '.'));
    return term_field(from->arena, name, arena_printf(from->arena, "%s;", source->str),
                      data_type_of_kind(KIND_TEXT));
}

/* What the source opens, as in Sales$, also if a query only picks columns from it; or NULL. */
static const char *find_rowset(const FileSource *from)
{
    const int64_t by_variable = 1;
    const Branch *branch = from->branch;
    int64_t mode = element_number(from->source, "AccessMode");
    const char *rowset = element_get(from->source, "OpenRowset");
    if (mode == by_variable)
        rowset = package_variable(branch->import->package, branch->task,
                                  element_get(from->source, "OpenRowsetVariable"))
                     .constant;
    else if (mode != 0)
        rowset = first_group(from->arena,
                             "^\\s*select\\s+(?:(?:\\*|\\w+|[[`][^]`]*[]`])\\s*(?:,\\s*|(?=from)))+"
                             "from\\s*[[`]([^]`]*)[]`][\\s;]*$",
                             element_get(from->source, "SqlCommand"));
    return rowset;
}

static SheetRange parse_range(Arena *arena, const char *rowset)
{
    g_autoptr(GRegex) pattern =
        g_regex_new("^'?(.+)\\$'?(?|([A-Z]{1,3})(\\d{0,7}):[A-Z]{1,3}(\\d{0,7})|()()())'?$",
                    G_REGEX_CASELESS, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    if (!rowset || !g_regex_match(pattern, rowset, 0, &match))
        return (SheetRange){0};
    g_auto(GStrv) parts = g_match_info_fetch_all(match);
    int64_t column = 0;
    for (const char *letter = parts[2]; *letter; letter++)
        column = column * 26 + g_ascii_toupper(*letter) - 'A' + 1;
    return (SheetRange){arena_keep(arena, g_strdup(parts[1])), MAX(column - 1, 0),
                        g_ascii_strtoll(parts[3], NULL, 10), g_ascii_strtoll(parts[4], NULL, 10)};
}

static void set_range(const FileSource *from)
{
    Arena *arena = from->arena;
    SheetRange range = from->range;
    if (range.first_row > 0)
        set_plain(from, "skip_rows", arena_printf(arena, "%" PRId64, range.first_row - 1));
    if (range.last_row == 0)
        return;
    Term row = term_field(arena, "sheet_row", "meta = \"line\";", data_type_of_kind(KIND_INTEGER));
    from->branch->condition =
        TERM_BUILD(arena, arena_printf(arena, "$1 <= %" PRId64, range.last_row), BINDS_COMPARISON,
                   data_type_of_kind(KIND_BOOLEAN), row);
}

/* Brackets would begin a set of characters. */
static const char *glob_of(Arena *arena, const char *name)
{
    return g_strdelimit(arena_printf(arena, "%s", name), "[]", '?');
}

static void set_workbook(const FileSource *from, const char *path)
{
    const Import *import = from->branch->import;
    ImportedFeed *feed = from->branch->feed;
    if (from->range.sheet)
        set_text(from, "sheet", glob_of(from->arena, from->range.sheet));
    else
        import_obstruct(
            import, feed, from->source,
            "it reads a named range or a query: set `sheet`, and `skip_rows` or `where`");
    set_range(from);
    if (strcasestr(element_get(from->file, "ConnectionString"), "HDR=NO"))
        set_plain(from, "header", "false");
    set_plain(from, "trim", "false");
    set_plain(from, "null_values", "[]");
    if (first_group(from->arena, "(\\.xls[b]?)$", path))
        import_remark(import, REMARK_UNTRANSLATED, from->manager,
                      "workbooks of this old kind load only with `convert`, or saved as .xlsx");
    for (const Element *column = element_first(from->output, "externalMetadataColumn"); column;
         column = element_next(column))
        g_ptr_array_add(feed->source_names, (void *)element_title(column));
}

/* SSIS loads whatever it finds, so only a file that has a known name and known bytes is left out.
 */
static void set_finding(const FileSource *from, const char *path)
{
    const Import *import = from->branch->import;
    ImportedFeed *feed = from->branch->feed;
    const Element *loop = feed->loop;
    const char *ending = first_group(from->arena, "(\\.\\w+)$", path);
    const char *match = arena_printf(from->arena, "*%s", ending ? ending : "");
    if (loop) {
        const char *stored = loop_setting(loop, "FileSpec");
        match = package_property(import->package, loop, element_first(loop, "ForEachEnumerator"),
                                 "FileSpec", stored)
                    .constant;
        match = !match ? stored : g_str_equal(match, "*.*") ? "*" : match;
        path = loop_setting(loop, "Folder");
    }
    g_autofree char *lower = g_ascii_strdown(match, -1);
    if (loop || (*path && !g_strv_contains(SETTINGS_DEFAULT_FEED.feed.match, lower)))
        set_text(from, "match", glob_of(from->arena, match));
    if (loop && g_ascii_strtoll(loop_setting(loop, "Recurse"), NULL, 10))
        set_plain(from, "recursive", "true");
    set_text(from, "dedupe", "content");
    feed->loads_copies = loop && strpbrk(match, "*?");
    feed->file_name = loop ? match : path;
    if (*path)
        import_comment(import, feed, "What went to %s now goes to incoming/.", path);
}

static const Element *enclosing_file_loop(const Element *task)
{
    while (task && !*loop_setting(task, "FileSpec"))
        task = task_container(task);
    return task;
}

/* Sets `path` to the file's, and returns the loop that changes it, if one does. */
static const Element *locate_file(const FileSource *from, bool is_excel, const char **path)
{
    const Import *import = from->branch->import;
    const char *stored = element_get(from->file, "ConnectionString");
    const Element *loop = NULL;
    for (const Element *expression = element_first(from->manager, "PropertyExpression"); expression;
         expression = element_next(expression)) {
        const char *property = element_get(expression, "Name");
        Term term =
            package_property(import->package, from->branch->task, from->manager, property, "");
        if (term.uses_file)
            loop = enclosing_file_loop(from->branch->task);
        if (term.constant && g_str_equal(property, "ConnectionString"))
            stored = term.constant;
    }
    /* Nothing else of a connection string is printed, since it may have a password. */
    *path = is_excel ? first_group(from->arena, "Data Source=\"?([^;\"]*)", stored) : stored;
    *path = *path ? *path : ".xlsx";
    return loop;
}

static void check_expressions(const FileSource *from)
{
    static const char *const OF_THE_PATH[] = {"ConnectionString", "ExcelFilePath", "ServerName",
                                              NULL};
    for (const Element *expression = element_first(from->manager, "PropertyExpression"); expression;
         expression = element_next(expression))
        if (!g_strv_contains(OF_THE_PATH, element_get(expression, "Name")))
            import_obstruct(from->branch->import, from->branch->feed, from->manager,
                            "an expression sets its %s", element_get(expression, "Name"));
}

static void open_feed(FileSource *from, bool is_excel)
{
    Branch *branch = from->branch;
    const Import *import = branch->import;
    const char *path = NULL;
    const Element *loop = locate_file(from, is_excel, &path);
    const char *sheet = is_excel ? find_rowset(from) : NULL;
    from->range = parse_range(from->arena, sheet);
    const GPtrArray *feeds = import->translation->feeds;
    for (guint i = import->first_feed; i < feeds->len && !branch->feed; i++) {
        ImportedFeed *feed = feeds->pdata[i];
        if (feed->connection == from->manager && feed->loop == loop &&
            !g_strcmp0(feed->sheet, sheet))
            branch->feed = feed;
    }
    if (!branch->feed) {
        branch->feed = import_add_feed(import);
        branch->feed->connection = from->manager;
        branch->feed->loop = loop;
        branch->feed->sheet = sheet;
    }
    set_finding(from, path);
    if (is_excel)
        set_workbook(from, path);
    else
        set_flat_file(from);
    check_expressions(from);
}

static void add_column(const FileSource *from, const Element *column, bool is_excel)
{
    Branch *branch = from->branch;
    Arena *arena = from->arena;
    const Element *external = column_external(from->output, column);
    const char *name = element_title(external ? external : column);
    if (!is_excel && element_has(from->source, "FileNameColumnName", name)) {
        Term path = term_field(arena, name, "meta = \"file_path\";", data_type_of_kind(KIND_TEXT));
        term_list_push(arena, &branch->columns, element_get(column, "lineageId"), path);
        return;
    }
    branch_set_column(branch, column,
                      is_excel ? excel_field(from, name) : flat_file_field(from, name));

    Term value = branch->columns->term;
    if (is_excel || element_is_set(from->source, "RetainNulls") ||
        !data_kind_is_number(value.type.kind))
        return;
    value = TERM_BUILD(arena, "coalesce($1, 0)", BINDS_ATOM, value.type, value);
    value.may_be_null = false;
    term_list_push(arena, &branch->columns, branch->columns->lineage, value);
}

bool file_source_start(Branch *branch, const Element *source)
{
    const Import *import = branch->import;
    bool is_excel = component_kind(source) == COMPONENT_EXCEL_SOURCE;
    const Element *manager = package_connection(import->package, source);
    FileSource from = {branch,
                       import->arena,
                       source,
                       manager,
                       element_find(manager, "ConnectionManager"),
                       element_first(source, "output")};
    if (!from.file || !from.output || (!is_excel && !element_first(from.file, "FlatFileColumn"))) {
        import_obstruct(import, NULL, source,
                        "its connection is not in the package, or in a .conmgr file beside it");
        return false;
    }
    open_feed(&from, is_excel);
    for (const Element *column = element_first(from.output, "outputColumn"); column;
         column = element_next(column))
        add_column(&from, column, is_excel);
    return true;
}

void file_source_finish(ImportedFeed *feed)
{
    /* Where empty fields are "", conditions expect no NULL, and would pass over a padded row. */
    bool pads = feed->pads_rows;
    for (guint i = 0; setting_list_get(feed->settings, "empty_text") && i < feed->loads->len; i++)
        pads = pads && !((const ImportedLoad *)feed->loads->pdata[i])->condition.sql;
    if (pads)
        setting_list_set_text(feed->settings, NULL, "short_rows", "null");
}
