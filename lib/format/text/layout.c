#include "format/text/layout.h"

#include "format/text/delimiter.h"
#include "format/text/fixed.h"
#include "format/text/row_names.h"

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
static const HeaderProblem ROW_NAMES_OR_SURPLUS = {
    "each row has a field more than the header: either a row name, as R writes first, or an empty "
    "one last",
    "have R write it with row.names = FALSE; or else set `header = false` and `skip_rows = 1`",
};
static const HeaderProblem NO_ROW_END = {"no line ends with `row_end`",
                                         "correct it or leave it out"};

/* The layout as far as the window shows it. It is thrown away if the window was starved. */
typedef struct {
    DelimiterSearch search;
    Splitter splitter;
    Row header;
    const char *data; /* the start of the first row */
    bool has_row_names;
    size_t record_bytes;
    size_t width;
    size_t field_count;
    uint64_t number_columns;
} LayoutDraft;

void layout_clear(TextLayout *layout)
{
    buffer_clear(&layout->titles);
    g_strfreev(layout->title_lines);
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

/* The delimiter before a quote, by which a record can be followed before the file's is known. */
static const char *delimiter_before_quote(const Splitter *splitter, Text line)
{
    const char *end = line.data + line.length;
    const char *quote =
        memmem(line.data, line.length, splitter->quote.data, splitter->quote.length);
    for (const char *const *each = USUAL_DELIMITERS; quote && *each; each++)
        for (const char *at = MAX(quote, line.data + 1); at < end; at++)
            if (at[-1] == **each && token_is_at(splitter->quote, at, end))
                return *each;
    return NULL;
}

/* Passes skipped lines and those of other tables, however many, and says if the data is over. */
static bool pass_to_own_line(const Splitter *splitter, const Footer *footer, bool *over,
                             GError **error)
{
    g_auto(Row) row = {0};
    for (;; splitter_pass(splitter, &row.extent)) {
        if (!splitter_read(splitter, &row, error))
            return false;
        Text line = extent_text(&row.extent);
        *over = row_is_end(&row) || footer_ends_rows(footer, splitter, &row);
        if (*over)
            return true;
        if (!row_is_blank(&row, true))
            return row.owner == LINE_OWN || splitter->options->dialect->header ||
                   layout_refuse_untaken(splitter->window, line, error);
        if (row.owner != LINE_OTHERS)
            continue;
        splitter->filter->others_count++;
        bool guesses = splitter->delimiter.length == 0 && splitter->quote.length > 0;
        const char *delimiter = guesses ? delimiter_before_quote(splitter, line) : NULL;
        if (!delimiter)
            continue;
        Splitter delimited = splitter_with_delimiter(splitter, delimiter);
        if (!splitter_read(&delimited, &row, error))
            return false;
    }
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
    draft->splitter = splitter_with_delimiter(search->splitter, search->delimiter);
    draft->data = search->first;
    return found &&
           delimiter_report(search, fixed && lacks_row_ends(draft) ? &ONE_LINE : NULL, error);
}

/* One line across all columns, as in "----+------". */
static bool is_rule(const Row *row, const Row *header)
{
    Text text = extent_text(&row->extent);
    return row->count < header->count && text_is_made_of(text, "-=+| ") &&
           (memmem(text.data, text.length, "---", 3) || memmem(text.data, text.length, "===", 3));
}

static void pass_underline(LayoutDraft *draft)
{
    g_auto(Sample) below = sample_from(draft, draft->data, 1);
    if (sample_next(&below) &&
        (is_rule(&below.row, &draft->header) ||
         header_is_underlined_by(row_cells(&draft->header), row_whole_cells(&below.row))))
        draft->data = below.at;
}

static void split_header_line(const LayoutDraft *draft, Row *row)
{
    Splitter unfiltered = draft->splitter;
    unfiltered.filter = NULL;
    splitter_split(&unfiltered, draft->search.first, row);
}

/* As in "Staff list, March": a space follows the first comma. */
static bool is_spaced(const Row *row)
{
    Text line = extent_text(&row->extent);
    const char *comma = memchr(line.data, ',', line.length);
    return row->quoting.opened == 0 && comma && comma[1] == ' ';
}

/* Prose is no row, if neither the header nor the first row is written so. */
static bool spaces_show_prose(const LayoutDraft *draft)
{
    g_auto(Sample) below = sample_from(draft, draft->data, 1);
    return text_equal(draft->splitter.delimiter, text_of(",")) && sample_next(&below) &&
           !is_spaced(&below.row) && !is_spaced(&draft->header);
}

static const HeaderProblem *check_rows_around_header(const LayoutDraft *draft)
{
    const DelimiterSearch *search = &draft->search;
    g_auto(HeldRows) held = {0};
    g_auto(Sample) above = sample_from(draft, draft->splitter.window->at, HEADER_SEARCH_ROWS);
    while (above.at != search->first && sample_next(&above) &&
           above.row.extent.start < search->first)
        if (!is_spaced(&above.row) || !spaces_show_prose(draft))
            held_rows_add(&held, &above.row);
    split_header_line(draft, &above.row);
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

static const HeaderProblem *find_row_names(LayoutDraft *draft)
{
    g_auto(Sample) rows = sample_from(draft, draft->data, WIDTH_SAMPLE_ROWS);
    RowNames names = row_names_find(row_cells(&draft->header), &rows);
    draft->has_row_names = names == ROW_NAMES_FOUND;
    return names == ROW_NAMES_POSSIBLE ? &ROW_NAMES_OR_SURPLUS : NULL;
}

static bool split_header(LayoutDraft *draft, GError **error)
{
    split_header_line(draft, &draft->header);
    if (draft->header.overlong)
        return splitter_refuse_overlong(&draft->splitter, error);
    draft->data = draft->header.extent.next;
    pass_underline(draft);
    const HeaderProblem *problem = check_header(draft);
    return delimiter_report(&draft->search, problem ? problem : find_row_names(draft), error);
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
    } else if (draft->has_row_names) {
        declared = draft->width = draft->header.count + 1;
    } else if (options->dialect->long_rows == LONG_ROWS_JOIN) {
        declared = draft->width = options->dialect->header ? draft->header.count : declared;
    } else if (options->dialect->header) {
        size_t needed = MAX(cells_count(row_cells(&draft->header)).used, declared);
        declared = draft->header.count;
        draft->width = find_width(draft, declared, MIN(needed, declared));
    } else if (options->field_count_exact) {
        draft->width = find_width(draft, declared, declared);
    } else {
        Widths widths = measure(draft, WIDTH_SAMPLE_ROWS, 0);
        bool pads = options->dialect->short_rows == SHORT_ROWS_NULL;
        declared = draft->width = MAX(pads ? widths.widest : widths.width, declared);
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

/* Lines that all have one length in bytes were padded by bytes, unless they could all have been
 * padded to one length in characters. */
static size_t find_record_bytes(const LayoutDraft *draft)
{
    const ReadOptions *options = draft->search.options;
    if (options->span_count == 0 || options->dialect->width_unit != WIDTH_UNSET ||
        draft->splitter.record_width > 0)
        return 0;
    g_auto(Sample) sample = sample_from(draft, draft->data, WIDTH_SAMPLE_ROWS);
    size_t bytes = 0;
    size_t characters = 0;
    bool characters_differ = false;
    while (sample_next(&sample)) {
        Text line = extent_text(&sample.row.extent);
        size_t length = decoder_count_bytes(draft->splitter.window->decoder, line);
        if (bytes > 0 && length != bytes)
            return 0;
        characters_differ |= bytes > 0 && count_characters(line) != characters;
        bytes = length;
        characters = count_characters(line);
    }
    return characters_differ || bytes == characters || bytes == fixed_width(options) ? bytes : 0;
}

static bool fill_draft(LayoutDraft *draft, GError **error)
{
    const ReadOptions *options = draft->search.options;
    if (!find_first_line(draft, error) || (options->dialect->header && !split_header(draft, error)))
        return false;
    settle_width(draft);
    draft->record_bytes = find_record_bytes(draft);
    draft->number_columns = find_number_columns(draft);
    bool enough = options->span_count > 0 || draft->field_count >= options->field_count;
    return delimiter_report(&draft->search, enough ? NULL : &TOO_NARROW, error);
}

/* Row names get the empty name that other writers give them. */
static void keep_header(TextLayout *layout, const Row *header, bool has_row_names)
{
    const Splitter *splitter = &layout->splitter;
    Text line = extent_text(&header->extent);
    size_t count = layout->base.field_count;
    g_autofree char *written = g_strndup(line.data, line.length);
    layout->header_line = has_row_names ? g_strconcat(splitter->quote.data, splitter->quote.data,
                                                      splitter->delimiter.data, written, NULL)
                                        : g_steal_pointer(&written);
    layout->names = g_new0(char *, count + 1);
    for (size_t i = 0; i < count; i++) {
        Text name = i < has_row_names ? text_of("") : header->fields[i - has_row_names].text;
        layout->names[i] = g_strndup(name.data, name.length);
    }
    layout->base.header = (const char *const *)layout->names;
    layout->base.header_line = layout->splitter.window->line;
    CellCounts counts = cells_count(row_cells(header));
    layout->base.quotes_everything = counts.quoted > 0 && counts.quoted >= counts.used;
}

static void pass_to(const Splitter *splitter, const char *stop)
{
    while (splitter->window->at < stop) {
        Extent line = splitter_line(splitter, splitter->window->at);
        if (splitter->filter && filter_owner(splitter->filter, extent_text(&line)) == LINE_OTHERS)
            splitter->filter->others_count++;
        splitter_pass(splitter, &line);
    }
}

static void keep_titles(TextLayout *layout)
{
    if (layout->splitter.carried)
        layout->title_count +=
            carried_write_lines(layout->splitter.carried, layout->row_end, true, &layout->titles);
}

static char **copy_title_lines(const LayoutDraft *draft)
{
    const char *at = draft->splitter.window->at;
    if (at == draft->search.first || draft->width < 2)
        return NULL;
    g_autoptr(GStrvBuilder) lines = g_strv_builder_new();
    g_auto(Sample) above = sample_from(draft, at, HEADER_SEARCH_ROWS);
    while (above.at != draft->search.first && sample_next(&above) &&
           above.row.extent.start < draft->search.first) {
        Text text = extent_text(&above.row.extent);
        g_autofree char *line = g_strndup(text.data, text.length);
        g_strv_builder_add(lines, line);
    }
    return g_strv_builder_end(lines);
}

static void keep_draft(TextLayout *layout, const LayoutDraft *draft)
{
    const Dialect *dialect = draft->search.options->dialect;
    layout->splitter = draft->splitter;
    if (!dialect->merge_delimiters)
        layout->splitter.max_quoted_fields = 2 * draft->width + 1;
    if (dialect->short_rows == SHORT_ROWS_NULL)
        layout->splitter.padded_width = draft->width;
    if (dialect->long_rows == LONG_ROWS_JOIN)
        layout->splitter.joined_width = draft->width;
    layout->record_bytes = draft->record_bytes;
    layout->rows.width = draft->width;
    layout->rows.number_columns = draft->number_columns;
    layout->base.field_count = draft->field_count;
    layout->base.delimiter = draft->splitter.fixed ? NULL : draft->search.delimiter;
    if (!dialect->header)
        return;
    layout->title_lines = copy_title_lines(draft);
    pass_to(&layout->splitter, draft->search.first);
    keep_titles(layout);
    keep_header(layout, &draft->header, draft->has_row_names);
    splitter_pass_as(&layout->splitter, &draft->header.extent, true);
    pass_to(&layout->splitter, draft->data);
}

static bool read_header(TextLayout *layout, const ReadOptions *options, const Footer *footer,
                        GError **error)
{
    Window *window = layout->splitter.window;
    const char *known = options->dialect->delimiter ? options->dialect->delimiter : layout->sep;
    do {
        LayoutDraft draft = {.search = {&layout->splitter, options, footer, known, window->at}};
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

bool layout_read(TextLayout *layout, const Splitter *splitter, const Footer *footer, GError **error)
{
    const ReadOptions *options = splitter->options;
    const Dialect *dialect = options->dialect;
    layout->splitter = *splitter;
    layout->base.field_count = MAX(options->span_count, options->field_count);
    layout->base.carried_count = options->from_line_count;
    layout->base.records_stand_alone = options->from_line_count == 0;
    layout->rows = (Expectation){&layout->splitter, layout->base.field_count};
    if (!pass_preamble(layout, dialect, error))
        return false;
    keep_titles(layout);
    bool over = splitter->window->at == splitter->window->end;
    /* A header may stand among the lines that `skip_lines` covers. */
    if (splitter->filter && (splitter->filter->own || !dialect->header) &&
        !pass_to_own_line(splitter, footer, &over, error))
        return false;
    return over || read_header(layout, options, footer, error);
}

bool layout_refuse_untaken(const Window *window, Text line, GError **error)
{
    g_autofree char *place = g_strdup_printf("line %" G_GINT64_FORMAT, window->line);
    return filter_refuse(line, place, error);
}
