/* text > whose line it is > its fields, delimited or of fixed width > what the settings do to them
 */
#include "format/text/splitter.h"

#include "format/text/fixed.h"

#include <inttypes.h>

static Text token_of(const char *setting)
{
    return text_of(setting ? setting : "");
}

static void derive(Splitter *splitter)
{
    const Text tokens[MARK_COUNT] = {splitter->delimiter, splitter->row_end, splitter->quote,
                                     splitter->escape};
    splitter->margin_bytes = LINE_BREAK_MAX_BYTES;
    splitter->plain_delimiter = tokens[0].length == 1 ? (unsigned char)tokens[0].data[0] : -1;
    for (size_t i = 0; i < MARK_COUNT; i++) {
        splitter->marks[i] = bytes_repeat(tokens[i].data[0]);
        splitter->margin_bytes += tokens[i].length;
        if (i > 0 && tokens[i].data[0] == tokens[0].data[0])
            splitter->plain_delimiter = -1;
    }
    if (splitter->plain_delimiter == '\n')
        splitter->plain_delimiter = -1;
    splitter->row_end_lines = MAX(line_break_count(splitter->row_end), 1);
}

Splitter splitter_new(Window *window, const ReadOptions *options)
{
    const Dialect *dialect = options->dialect;
    bool fixed = options->span_count > 0;
    bool escapes = !fixed && g_strcmp0(dialect->escape, dialect->quote) != 0;
    Splitter splitter = {
        .window = window,
        .options = options,
        .delimiter = token_of(fixed ? NULL : dialect->delimiter),
        .row_end = token_of(dialect->row_end),
        .quote = token_of(fixed ? NULL : dialect->quote),
        .escape = token_of(escapes ? dialect->escape : NULL),
        .trim = dialect->trim,
        .max_record_bytes = dialect->max_record_bytes,
        .max_quoted_fields = ROW_MAX_FIELDS,
        .fixed = fixed,
    };
    if (dialect->row_end && !*dialect->row_end)
        splitter.record_width = fixed_width(options);
    derive(&splitter);
    return splitter;
}

Splitter splitter_with_delimiter(const Splitter *splitter, const char *delimiter)
{
    Splitter changed = *splitter;
    changed.delimiter = token_of(splitter->fixed ? NULL : delimiter);
    derive(&changed);
    return changed;
}

Splitter splitter_without_quotes(const Splitter *splitter)
{
    Splitter unquoted = *splitter;
    unquoted.quote = unquoted.escape = token_of(NULL);
    unquoted.padded_width = unquoted.joined_width = 0;
    derive(&unquoted);
    return unquoted;
}

Splitter splitter_for_lines(const Splitter *splitter)
{
    Splitter lines = *splitter;
    lines.delimiter = token_of(NULL);
    lines.fixed = false;
    return splitter_without_quotes(&lines);
}

/* A record that has no row end is as long as its spans. */
static void take_fixed_record(const Splitter *splitter, const char *at, Row *row)
{
    Text rest = {at, (size_t)(splitter->window->end - at)};
    const char *stop = fixed_record_end(splitter->options, splitter->window->decoder, rest,
                                        splitter->record_width);
    row->extent = (Extent){at, stop, stop, 1};
    row->quoting = (Quoting){0};
    row_reserve(row, 1);
    row->fields[0] = (Field){extent_text(&row->extent), FIELD_BARE};
    row->count = 1;
}

static void cut_fixed_fields(const Splitter *splitter, Row *row)
{
    row_reserve(row, splitter->options->span_count);
    row->count = fixed_cut(splitter->options, splitter->window->decoder, extent_text(&row->extent),
                           row->fields);
}

/* How far past the limit an overlong record was followed depends on the window, so all that was
 * learnt of it is forgotten. */
static void cut_overlong(const Splitter *splitter, Row *row)
{
    const char *limit = row->extent.start + splitter->max_record_bytes;
    row->extent = (Extent){row->extent.start, limit, limit + 1, 0};
    row->quoting = (Quoting){0};
    row->count = 0;
}

/* A run of delimiters leaves empty fields, which are dropped. Only one at the end of a line can be
 * meant, and not if the delimiter is a space: that is padding. */
static void merge_delimiters(const Splitter *splitter, Row *row)
{
    if (row->count > ROW_MAX_FIELDS)
        return;
    size_t kept = 0;
    for (size_t i = 0; i < row->count; i++) {
        bool may_be_empty = i + 1 == row->count && (kept == 0 || *splitter->delimiter.data != ' ');
        if (row->fields[i].text.length > 0 || row->fields[i].kind != FIELD_BARE || may_be_empty)
            row->fields[kept++] = row->fields[i];
    }
    row->count = kept;
}

/* bcp writes an empty string as one NUL. */
static void read_nuls(Row *row)
{
    for (Field *field = row->fields; field < row->fields + row_cells(row).count; field++) {
        if (field->text.length == 1 && field->text.data[0] == '\0') {
            *field = (Field){{field->text.data, 0}, FIELD_QUOTED};
            row->quoting.opened++;
        }
        row->has_nul |= memchr(field->text.data, '\0', field->text.length) != NULL;
    }
}

static void pad(Row *row, size_t width)
{
    row_reserve(row, width);
    while (row->count < width)
        row->fields[row->count++] = (Field){{row->extent.stop, 0}, FIELD_NULL};
}

/* The last field runs on to the row's end, unless a quote or an escape says where it stops. */
static void join_surplus(const Splitter *splitter, Row *row)
{
    if (row->count <= splitter->joined_width || row->count > ROW_MAX_FIELDS ||
        (row->quoting.has_escapes && splitter->escape.length > 0))
        return;
    Field *last = &row->fields[splitter->joined_width - 1];
    if (last->kind != FIELD_BARE)
        return;
    last->text.length = (size_t)(row->extent.stop - last->text.data);
    if (splitter->trim)
        last->text = text_trim_blanks(last->text);
    row->has_nul |= memchr(last->text.data, '\0', last->text.length) != NULL;
    row->count = splitter->joined_width;
}

static inline void finish_fields(const Splitter *splitter, Row *row)
{
    if (row->quoting.has_escapes)
        splitter_unescape_fields(splitter, row);
    if (G_UNLIKELY(splitter->window->decoder->has_nul))
        read_nuls(row);
    if (G_UNLIKELY(splitter->options->dialect->merge_delimiters))
        merge_delimiters(splitter, row);
    if (G_UNLIKELY(row->count < splitter->padded_width))
        pad(row, splitter->padded_width);
    if (G_UNLIKELY(splitter->joined_width))
        join_surplus(splitter, row);
}

static inline void check_margin(const Splitter *splitter, const Extent *extent)
{
    Window *window = splitter->window;
    if ((size_t)(window->end - extent->next) < splitter->margin_bytes && !window->final)
        window->starved = true;
}

/* The line at `at`, as splitter_line finds it but sooner, and whether its record could go on. */
static inline ALWAYS_INLINE Extent scan_line(const Splitter *splitter, const char *at,
                                             bool *may_go_on)
{
    *may_go_on = true;
    if (splitter->row_end.length + splitter->record_width > 0)
        return splitter_line(splitter, at);
    Bytes quotes = {0};
    for (const char *block = at;; block += sizeof(Bytes)) {
        Bytes bytes = bytes_load(block);
        Bytes breaks = (bytes == '\n') | (bytes == '\r');
        quotes |= (bytes == splitter->marks[MARK_QUOTE]) | (bytes == splitter->marks[MARK_ESCAPE]);
        if (bytes_any(breaks)) {
            const char *stop = block + __builtin_ctzll(bytes_bits(breaks));
            *may_go_on = bytes_any(quotes);
            return (Extent){at, stop, stop + line_break_length(stop, splitter->window->end), 1};
        }
    }
}

static void pass_over(const Splitter *splitter, Extent extent, Row *row)
{
    row->extent = extent;
    row->quoting = (Quoting){0};
    row->overlong = false;
    row->count = 0;
    check_margin(splitter, &extent);
}

/* Sets the row's owner, and completes it if it is passed over. Another table's record is followed
 * through its quoted line breaks; a skipped line may be a comment, whose quotes mean nothing. */
static void apply_filter(const Splitter *splitter, const char *at, Row *row)
{
    bool may_go_on = false;
    Extent extent = scan_line(splitter, at, &may_go_on);
    if (extent.lines == 0 || extent_text(&extent).length > splitter->max_record_bytes)
        return;
    row->owner = filter_owner(splitter->filter, extent_text(&extent));
    if (row->owner == LINE_OTHERS && may_go_on && splitter->delimiter.length > 0) {
        Splitter unfiltered = *splitter;
        unfiltered.filter = NULL;
        splitter_split(&unfiltered, at, row);
        row->owner = LINE_OTHERS;
        extent = row_is_broken(row) ? extent : row->extent;
    }
    if (row_is_passed_over(row))
        pass_over(splitter, extent, row);
}

/* Returns whether the record is passed over, and so is complete. */
G_GNUC_NO_INLINE static bool find_owner(const Splitter *splitter, const char *at, Row *row)
{
    /* Files that were joined end to end may each bring a byte-order mark. */
    if (token_is_at(text_of(BYTE_ORDER_MARK), at, splitter->window->end)) {
        row->owner = LINE_SKIPPED;
        pass_over(splitter, (Extent){at, at, at + strlen(BYTE_ORDER_MARK), 0}, row);
    } else if (splitter->filter) {
        apply_filter(splitter, at, row);
    }
    return row_is_passed_over(row);
}

void splitter_split_with_fix(const Splitter *splitter, const char *at, QuoteFix fix, Row *row)
{
    row->owner = LINE_OWN;
    row->has_nul = false;
    if (G_UNLIKELY(splitter->filter || *at == BYTE_ORDER_MARK[0]) && find_owner(splitter, at, row))
        return;
    if (splitter->record_width > 0)
        take_fixed_record(splitter, at, row);
    else
        splitter_cut_fields(splitter, at, fix, row);

    row->overlong = extent_text(&row->extent).length > splitter->max_record_bytes;
    if (G_UNLIKELY(row->overlong))
        cut_overlong(splitter, row);
    else if (splitter->fixed)
        cut_fixed_fields(splitter, row);
    else
        finish_fields(splitter, row);
    check_margin(splitter, &row->extent);
}

void splitter_pass_others(const Splitter *splitter, LinePattern *footer)
{
    Window *window = splitter->window;
    while (*window->at != BYTE_ORDER_MARK[0]) {
        bool may_go_on = false;
        Extent extent = scan_line(splitter, window->at, &may_go_on);
        Text line = extent_text(&extent);
        if ((may_go_on && !splitter->fixed) || line.length > splitter->max_record_bytes ||
            extent.lines == 0 || (size_t)(window->end - extent.next) < splitter->margin_bytes ||
            filter_owner(splitter->filter, line) != LINE_OTHERS ||
            (footer && pattern_matches(footer, line)))
            return;
        splitter->filter->others_count++;
        splitter_pass(splitter, &extent);
    }
}

void splitter_split(const Splitter *splitter, const char *at, Row *row)
{
    splitter_split_with_fix(splitter, at, (QuoteFix){0}, row);
}

Extent splitter_line(const Splitter *splitter, const char *at)
{
    Splitter lines = splitter_for_lines(splitter);
    lines.filter = NULL;
    Field field;
    Row line = {.fields = &field, .capacity = 1};
    splitter_split(&lines, at, &line);
    return line.extent;
}

bool splitter_read(const Splitter *splitter, Row *row, GError **error)
{
    Window *window = splitter->window;
    do {
        if (window->starved && !window_extend(window, error))
            return false;
        splitter_split(splitter, window->at, row);
    } while (window->starved);
    return !row->overlong || splitter_refuse_overlong(splitter, error);
}

bool splitter_refuse_overlong(const Splitter *splitter, GError **error)
{
    return error_fail(error, FAILURE_TOO_LARGE,
                      "line %" PRId64 ": the record is longer than `max_record` (%zu bytes): raise "
                      "that, or look for a quote that is never closed or a wrong `row_end`",
                      splitter->window->line, splitter->max_record_bytes);
}
