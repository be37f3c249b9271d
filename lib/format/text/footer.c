#include "format/text/footer.h"

#include "format/text/totals.h"

#include <inttypes.h>

#define FOOTER_MAX_LINES 50
#define FOOTER_MAX_BYTES (64 << 20)

Footer footer_new(GRegex *pattern)
{
    LinePattern *first_line = pattern_new(pattern);
    return (Footer){first_line ? pattern : NULL, first_line};
}

void footer_clear(Footer *footer)
{
    pattern_free(footer->first_line);
    buffer_clear(&footer->text);
}

static bool matches(const Footer *footer, Text line, GMatchInfo **match)
{
    return g_regex_match_full(footer->pattern, line.data, (gssize)line.length, 0, 0, match, NULL);
}

bool footer_begins(const Footer *footer, const Splitter *splitter, const Row *row)
{
    if (!footer->pattern || row->overlong)
        return false;
    bool one_line = row->extent.lines == splitter->row_end_lines;
    Extent line = one_line ? row->extent : splitter_line(splitter, row->extent.start);
    return pattern_matches(footer->first_line, extent_text(&line));
}

/* Returns -1 unless the text is digits, with blanks and thousands marks at most. */
static int64_t parse_count(Text text)
{
    int64_t count = -1;
    for (size_t i = 0; i < text.length; i++) {
        if (g_ascii_isdigit(text.data[i]) && count < INT64_MAX / 100)
            count = MAX(count, 0) * 10 + (text.data[i] - '0');
        else if (!strchr(" ,.'", text.data[i]))
            return -1;
    }
    return count;
}

static bool check_count(Footer *footer, Text line, int64_t number, int64_t rows, GError **error)
{
    g_autoptr(GMatchInfo) match = NULL;
    int start = -1;
    int stop = -1;
    if (g_regex_get_capture_count(footer->pattern) == 0 || !matches(footer, line, &match) ||
        !g_match_info_fetch_pos(match, 1, &start, &stop) || start < 0 || stop < start)
        return true;
    footer->count_at = (size_t)start;
    footer->count_length = (size_t)(stop - start);
    Text written = {line.data + start, footer->count_length};
    int64_t count = parse_count(written);
    if (count >= 0)
        return count == rows || error_fail(error, FAILURE_FOOTER,
                                           "line %" PRId64 ": the `footer` counts %" PRId64
                                           " rows, but the file has %" PRId64,
                                           number, count, rows);
    g_autofree char *shown = text_quote(written);
    return error_fail(error, FAILURE_FOOTER,
                      "line %" PRId64 ": the group in `footer` matches %s, which is not a row "
                      "count; write other groups as (?:...)",
                      number, shown);
}

/* A pattern that matches some row by accident must not drop the rows after it. */
static bool is_lost_row(const Footer *footer, const Splitter *splitter, const Row *row,
                        size_t width)
{
    bool full = width > 1 && row_fits(row, width) && cells_count(row_cells(row)).filled == width;
    return (full || cells_look_like_data(row_whole_cells(row), width)) && !row_is_total(row) &&
           !footer_begins(footer, splitter, row);
}

static bool refuse_long(int64_t first_line, GError **error)
{
    return error_fail(error, FAILURE_FOOTER,
                      "line %" PRId64
                      " matches `footer`, but rows or more than %d lines follow it: "
                      "the pattern must match no row, and every footer line that looks like one",
                      first_line, FOOTER_MAX_LINES);
}

bool footer_read(Footer *footer, const Splitter *splitter, size_t width, int64_t rows,
                 GError **error)
{
    Splitter lines = splitter_for_lines(splitter);
    int64_t first_line = splitter->window->line;
    g_auto(Row) row = {0};
    g_auto(Row) line = {0};
    for (size_t count = 0, bytes = 0;; splitter_pass(splitter, &line.extent)) {
        if (!splitter_read(&lines, &line, error) || !splitter_read(splitter, &row, error))
            return false;
        splitter_split(&lines, row.extent.start, &line);
        if (row_is_end(&line))
            return true;
        size_t length = (size_t)(line.extent.next - line.extent.start);
        bool blank = row_is_blank(&row, true);
        bool data = count > 0 && is_lost_row(footer, splitter, &row, width);
        count += !blank;
        bytes += length;
        if (data || count > FOOTER_MAX_LINES || bytes > FOOTER_MAX_BYTES)
            return refuse_long(first_line, error);
        if (bytes == length &&
            !check_count(footer, extent_text(&line.extent), first_line, rows, error))
            return false;
        if (!blank)
            buffer_append(&footer->text, line.extent.start, length);
    }
}

bool footer_refuse_missing(const Footer *footer, GError **error)
{
    g_autofree char *shown = text_quote(text_of(g_regex_get_pattern(footer->pattern)));
    return error_fail(error, FAILURE_FOOTER,
                      "no line matches `footer` (%s): the file may have been cut short", shown);
}

void footer_write(const Footer *footer, int64_t rows, Buffer *out)
{
    const Buffer *text = &footer->text;
    size_t rest = 0;
    if (footer->count_length > 0) {
        /* A count of fixed width stays so. */
        const char *old = text->data + footer->count_at;
        bool padded = *old == '0' || *old == ' ';
        int width = padded ? (int)footer->count_length : 0;
        g_autofree char *count = *old == ' ' ? g_strdup_printf("%*" PRId64, width, rows)
                                             : g_strdup_printf("%0*" PRId64, width, rows);
        buffer_append(out, text->data, footer->count_at);
        buffer_append(out, count, strlen(count));
        rest = footer->count_at + footer->count_length;
    }
    if (text->length > rest)
        buffer_append(out, text->data + rest, text->length - rest);
}
