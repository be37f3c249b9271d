#include "format/text/layout.h"

#include "format/text/delimiter.h"
#include "format/text/fixed.h"
#include "format/text/sample.h"

#include <inttypes.h>

#define WIDTH_SAMPLE_ROWS 32
#define NUMBER_SAMPLE_ROWS 16
#define ROWS_HELD_BELOW_HEADER 8

/* One in this many rows may be damaged without changing what "every row" has. */
#define DAMAGED_SHARE 10

static const HeaderProblem ONE_LINE = {
    "the file is one line, as long as several records",
    "set `row_end = \"\"` if records follow each other with nothing between, or "
    "`row_end = \"\\n\"` if this is one record",
};
static const HeaderProblem STRAY_QUOTE = {
    "the header has a stray quote",
    "mend it, or set `quote = \"\"` if quotes are ordinary text",
};
static const HeaderProblem TOO_WIDE = {
    "the header has more than " G_STRINGIFY(ROW_MAX_FIELDS) " fields",
    "check `delimiter` and `row_end`",
};
static const HeaderProblem TOO_NARROW = {"the header has too few fields for a `position`",
                                         "check `columns` and `delimiter`"};
static const HeaderProblem NO_ROW_END = {"no line ends with `row_end`",
                                         "correct it or leave it out"};

/* The layout as far as the window shows it. It is thrown away if the window was starved. */
typedef struct {
    DelimiterSearch search;
    Splitter splitter;
    Row header;
    const char *data; /* the start of the first row */
    size_t width;
    size_t field_count;
    uint64_t number_columns;
} LayoutDraft;

void layout_clear(TextLayout *layout)
{
    g_free(layout->sep);
    g_free(layout->sep_line);
    g_free(layout->header_line);
    g_strfreev(layout->names);
    g_free(layout->row_end);
}

/* Excel's `sep=;`, which may be in quotes or padded with that delimiter. */
static bool take_sep_line(TextLayout *layout, Text line)
{
    size_t at = line.length > 0 && line.data[0] == '"';
    if (layout->sep_line || line.length < at + 5 ||
        g_ascii_strncasecmp(line.data + at, "sep=", 4) != 0)
        return false;
    const char *delimiter = line.data + at + 4;
    const char *rest = g_utf8_next_char(delimiter);
    for (const char *each = rest; each < line.data + line.length; each++)
        if (*each != *delimiter && *each != '"' && *each != ' ')
            return false;
    layout->sep = g_strndup(delimiter, (size_t)(rest - delimiter));
    layout->sep_line = g_strndup(line.data, line.length);
    return true;
}

static bool is_blank_line(const Row *line, const char *delimiter)
{
    g_autofree char *bytes = g_strconcat(" \t\r\n", delimiter ? delimiter : ",;|", NULL);
    return text_is_made_of(extent_text(&line->extent), bytes);
}

static bool read_first_line(TextLayout *layout, const Splitter *lines, Row *line, GError **error)
{
    Window *window = lines->window;
    while (!window->final && window->end - window->at < (ptrdiff_t)strlen(BYTE_ORDER_MARK))
        if (!window_extend(window, error))
            return false;
    layout->has_byte_order_mark = token_is_at(text_of(BYTE_ORDER_MARK), window->at, window->end);
    window->at += layout->has_byte_order_mark ? strlen(BYTE_ORDER_MARK) : 0;
    return splitter_read(lines, line, error);
}

static void note_row_end(TextLayout *layout, const Dialect *dialect, const Extent *line)
{
    if (!dialect->row_end && line->next > line->stop)
        layout->row_end = g_strndup(line->stop, (size_t)(line->next - line->stop));
    else
        layout->row_end = g_strdup(dialect->row_end ? dialect->row_end : "\n");
    layout->base.row_end = layout->row_end;
}

/* Passes `skip_rows` lines, a sep= line and blank lines. */
static bool pass_preamble(TextLayout *layout, const Dialect *dialect, GError **error)
{
    Splitter lines = splitter_for_lines(&layout->splitter);
    g_auto(Row) line = {0};
    if (!read_first_line(layout, &lines, &line, error))
        return false;
    note_row_end(layout, dialect, &line.extent);
    int64_t passed = 0;
    for (; !row_is_end(&line); passed++) {
        bool sep = take_sep_line(layout, extent_text(&line.extent));
        if (passed >= dialect->skip_rows && !sep) {
            if (!is_blank_line(&line, dialect->delimiter))
                return true;
            if (!window_count_blank(lines.window, extent_bytes(&line.extent), error))
                return false;
        }
        splitter_pass(&lines, &line.extent);
        if (!splitter_read(&lines, &line, error))
            return false;
    }
    return passed == 0 || dialect->skip_rows <= 0 ||
           passed >= dialect->skip_rows + dialect->header ||
           error_fail(error, FAILURE_LAYOUT,
                      "the file ends within the %" PRId64 " lines of `skip_rows`",
                      dialect->skip_rows);
}

static Sample sample_from(const LayoutDraft *draft, const char *at, size_t rows)
{
    return sample_new(&draft->splitter, draft->search.footer, at, rows);
}

static size_t count_characters(Text text)
{
    return (size_t)g_utf8_strlen(text.data, (gssize)text.length);
}

/* Without row ends, all but the first record would be taken for text beyond the last span. */
static bool lacks_row_ends(const LayoutDraft *draft)
{
    g_auto(Sample) sample = sample_from(draft, draft->search.first, 2);
    if (draft->search.options->dialect->row_end || !sample_next(&sample))
        return false;
    Extent line = sample.row.extent;
    size_t width = fixed_width(draft->search.options);
    size_t length = count_characters(extent_text(&line));
    return length >= 2 * width && (line.stop == line.next || length % width == 0) &&
           count_characters(text_trim_blanks(extent_text(&line))) > width && !sample_next(&sample);
}

static bool find_first_line(LayoutDraft *draft, GError **error)
{
    DelimiterSearch *search = &draft->search;
    bool fixed = search->options->span_count > 0;
    bool found = fixed || delimiter_find(search, error);
    draft->splitter = splitter_new(search->window, search->options, search->delimiter);
    draft->data = search->first;
    return found &&
           delimiter_report(search, fixed && lacks_row_ends(draft) ? &ONE_LINE : NULL, error);
}

/* One line across all columns, as in "----+------". */
static bool is_rule(const Row *row, const Row *header)
{
    Text text = extent_text(&row->extent);
    return row->count < header->count && text_is_made_of(text, "-+| ") &&
           memmem(text.data, text.length, "---", 3);
}

static void pass_underline(LayoutDraft *draft)
{
    g_auto(Sample) below = sample_from(draft, draft->data, 1);
    if (sample_next(&below) &&
        (is_rule(&below.row, &draft->header) ||
         header_is_underlined_by(row_cells(&draft->header), row_whole_cells(&below.row))))
        draft->data = below.at;
}

static const HeaderProblem *check_rows_around_header(const LayoutDraft *draft)
{
    const DelimiterSearch *search = &draft->search;
    g_auto(HeldRows) held = {0};
    g_auto(Sample) above = sample_from(draft, search->window->at, HEADER_SEARCH_ROWS);
    while (above.at != search->first && sample_next(&above) &&
           above.row.extent.start < search->first)
        held_rows_add(&held, &above.row);
    splitter_split(&draft->splitter, search->first, &above.row);
    held_rows_add(&held, &above.row);
    size_t index = held.cells->len - 1;
    g_auto(Sample) below = sample_from(draft, draft->data, ROWS_HELD_BELOW_HEADER);
    while (sample_next(&below))
        held_rows_add(&held, &below.row);
    return header_check(search->options, &g_array_index(held.cells, Cells, 0), held.cells->len,
                        index);
}

static const HeaderProblem *check_header(const LayoutDraft *draft)
{
    const Row *header = &draft->header;
    if (row_is_broken(header))
        return &STRAY_QUOTE;
    if (header->count > ROW_MAX_FIELDS)
        return &TOO_WIDE;
    if (header->extent.stop == header->extent.next && header->extent.lines > 2 &&
        draft->splitter.row_end.length > 0)
        return &NO_ROW_END;
    return check_rows_around_header(draft);
}

static bool split_header(LayoutDraft *draft, GError **error)
{
    splitter_split(&draft->splitter, draft->search.first, &draft->header);
    if (draft->header.overlong)
        return splitter_refuse_overlong(&draft->splitter, error);
    draft->data = draft->header.extent.next;
    pass_underline(draft);
    return delimiter_report(&draft->search, check_header(draft), error);
}

static Widths measure(const LayoutDraft *draft, size_t rows, size_t wanted_width)
{
    g_auto(Sample) sample = sample_from(draft, draft->data, rows);
    return sample_measure(&sample, wanted_width);
}

/* The width of the rows. It may differ from the `declared` one by empty fields at the end, down to
 * `needed`, but only if they all agree: in a single row, such a field may hide a shift. */
static size_t find_width(const LayoutDraft *draft, size_t declared, size_t needed)
{
    Widths widths = measure(draft, 2, declared);
    if (widths.wanted == widths.rows)
        return declared;
    widths = measure(draft, WIDTH_SAMPLE_ROWS, declared);
    bool agreed = widths.rows - widths.agreeing <= widths.rows / DAMAGED_SHARE;
    return agreed && widths.width >= needed && widths.used <= declared ? widths.width : declared;
}

static void settle_width(LayoutDraft *draft)
{
    const ReadOptions *options = draft->search.options;
    size_t declared = MAX(options->field_count, 1);
    if (options->span_count > 0) {
        declared = draft->width = options->span_count;
    } else if (options->dialect->header) {
        size_t needed = MAX(cells_count(row_cells(&draft->header)).used, declared);
        declared = draft->header.count;
        draft->width = find_width(draft, declared, MIN(needed, declared));
    } else if (options->field_count_exact) {
        draft->width = find_width(draft, declared, declared);
    } else {
        size_t commonest = measure(draft, WIDTH_SAMPLE_ROWS, 0).width;
        declared = draft->width = MAX(commonest, declared);
    }
    draft->field_count = MIN(declared, draft->width);
}

/* One row with words is forgiven, since it may be a piece of a damaged one. */
static uint64_t find_number_columns(const LayoutDraft *draft)
{
    g_auto(Sample) sample = sample_from(draft, draft->data, NUMBER_SAMPLE_ROWS);
    uint64_t once = 0;
    uint64_t twice = 0;
    while (sample_next(&sample)) {
        uint64_t words =
            row_fits(&sample.row, draft->width) ? cells_word_columns(row_cells(&sample.row)) : 0;
        twice |= once & words;
        once |= words;
    }
    return ~twice;
}

static bool fill_draft(LayoutDraft *draft, GError **error)
{
    const ReadOptions *options = draft->search.options;
    if (!find_first_line(draft, error) || (options->dialect->header && !split_header(draft, error)))
        return false;
    settle_width(draft);
    draft->number_columns = find_number_columns(draft);
    bool enough = options->span_count > 0 || draft->field_count >= options->field_count;
    return delimiter_report(&draft->search, enough ? NULL : &TOO_NARROW, error);
}

static void keep_header(TextLayout *layout, const Row *header)
{
    Text line = extent_text(&header->extent);
    size_t count = layout->base.field_count;
    layout->header_line = g_strndup(line.data, line.length);
    layout->names = g_new0(char *, count + 1);
    for (size_t i = 0; i < count; i++)
        layout->names[i] = g_strndup(header->fields[i].text.data, header->fields[i].text.length);
    layout->base.header = (const char *const *)layout->names;
    layout->base.header_line = layout->splitter.window->line;
    CellCounts counts = cells_count(row_cells(header));
    layout->base.quotes_everything = counts.quoted > 0 && counts.quoted >= counts.used;
}

static void pass_to(const Splitter *splitter, const char *stop)
{
    while (splitter->window->at < stop) {
        Extent line = splitter_line(splitter, splitter->window->at);
        splitter_pass(splitter, &line);
    }
}

static void keep_draft(TextLayout *layout, const LayoutDraft *draft)
{
    layout->splitter = draft->splitter;
    layout->splitter.max_quoted_fields = 2 * draft->width + 1;
    layout->rows.width = draft->width;
    layout->rows.number_columns = draft->number_columns;
    layout->base.field_count = draft->field_count;
    layout->base.delimiter = draft->splitter.fixed ? NULL : draft->search.delimiter;
    if (!draft->search.options->dialect->header)
        return;
    pass_to(&layout->splitter, draft->search.first);
    keep_header(layout, &draft->header);
    splitter_pass(&layout->splitter, &draft->header.extent);
    pass_to(&layout->splitter, draft->data);
}

static bool read_header(TextLayout *layout, const ReadOptions *options, const Footer *footer,
                        GError **error)
{
    Window *window = layout->splitter.window;
    const char *known = options->dialect->delimiter ? options->dialect->delimiter : layout->sep;
    do {
        LayoutDraft draft = {.search = {window, options, footer, known, window->at}};
        g_autoptr(GError) problem = NULL;
        bool found = fill_draft(&draft, &problem);
        bool settled = !window->starved;
        if (settled && found)
            keep_draft(layout, &draft);
        else if (settled)
            g_propagate_error(error, g_steal_pointer(&problem));
        row_clear(&draft.header);
        if (settled)
            return found;
    } while (window_extend(window, error));
    return false;
}

bool layout_read(TextLayout *layout, Window *window, const ReadOptions *options,
                 const Footer *footer, GError **error)
{
    layout->splitter = splitter_new(window, options, NULL);
    layout->base.field_count = MAX(options->span_count, options->field_count);
    layout->rows = (Expectation){&layout->splitter, layout->base.field_count};
    if (!pass_preamble(layout, options->dialect, error))
        return false;
    return window->at == window->end || read_header(layout, options, footer, error);
}
