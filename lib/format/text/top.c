#include "format/text/top.h"

#include "format/text/header.h"

#include <inttypes.h>

void top_clear(Top *top)
{
    g_free(top->delimiter);
    g_free(top->sep_line);
    g_free(top->header_line);
    g_strfreev(top->names);
    g_free(top->row_end);
}

bool top_count_blank(const Window *window, const Extent *blank, size_t *run_bytes, GError **error)
{
    *run_bytes += (size_t)(blank->next - blank->start);
    return *run_bytes <= BLANK_MAX_BYTES ||
           error_fail(error, FAILURE_TOO_LARGE,
                      "line %" PRId64 ": more than %d MB of lines with no data", window->line,
                      BLANK_MAX_BYTES >> 20);
}

/* Excel's `sep=;`, which may be in quotes or padded with that delimiter. */
static bool take_sep_line(Top *top, Text line)
{
    size_t at = line.length > 0 && line.data[0] == '"';
    if (top->sep_line || line.length < at + 5 ||
        g_ascii_strncasecmp(line.data + at, "sep=", 4) != 0)
        return false;
    const char *delimiter = line.data + at + 4;
    const char *rest = g_utf8_next_char(delimiter);
    for (const char *each = rest; each < line.data + line.length; each++)
        if (*each != *delimiter && *each != '"' && *each != ' ')
            return false;
    top->delimiter = g_strndup(delimiter, (size_t)(rest - delimiter));
    top->sep_line = g_strndup(line.data, line.length);
    return true;
}

static bool is_blank_line(const Row *line, const char *delimiter)
{
    g_autofree char *bytes = g_strconcat(" \t\r\n", delimiter ? delimiter : ",;|", NULL);
    return text_is_made_of(extent_text(&line->extent), bytes);
}

static bool read_first_line(Top *top, const Splitter *lines, Row *line, GError **error)
{
    Window *window = lines->window;
    while (!window->final && window->end - window->at < (ptrdiff_t)strlen(BYTE_ORDER_MARK))
        if (!window_extend(window, error))
            return false;
    top->has_byte_order_mark = token_is_at(text_of(BYTE_ORDER_MARK), window->at, window->end);
    window->at += top->has_byte_order_mark ? strlen(BYTE_ORDER_MARK) : 0;
    return splitter_read(lines, line, error);
}

static void note_row_end(Top *top, const Dialect *dialect, const Extent *line)
{
    if (!dialect->row_end && line->next > line->stop)
        top->row_end = g_strndup(line->stop, (size_t)(line->next - line->stop));
    else
        top->row_end = g_strdup(dialect->row_end ? dialect->row_end : "\n");
    top->layout.row_end = top->row_end;
}

/* Passes `skip_rows` lines, a sep= line and blank lines. */
static bool pass_preamble(Top *top, const Dialect *dialect, GError **error)
{
    Splitter lines = splitter_for_lines(&top->splitter);
    g_auto(Row) line = {0};
    if (!read_first_line(top, &lines, &line, error))
        return false;
    note_row_end(top, dialect, &line.extent);
    int64_t passed = 0;
    for (size_t blank_bytes = 0; !row_is_end(&line); passed++) {
        bool sep = take_sep_line(top, extent_text(&line.extent));
        if (passed >= dialect->skip_rows && !sep) {
            if (!is_blank_line(&line, dialect->delimiter))
                return true;
            if (!top_count_blank(lines.window, &line.extent, &blank_bytes, error))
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

bool top_read(Top *top, Window *window, const ReadOptions *options, const Footer *footer,
              GError **error)
{
    top->splitter = splitter_new(window, options, NULL);
    top->width = top->layout.field_count = MAX(options->span_count, options->field_count);
    if (!pass_preamble(top, options->dialect, error))
        return false;
    return window->at == window->end || header_read(top, options, footer, error);
}
