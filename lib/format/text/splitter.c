#include "format/text/splitter.h"

#include "format/text/delimited.h"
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

Splitter splitter_new(Window *window, const ReadOptions *options, const char *delimiter)
{
    const Dialect *dialect = options->dialect;
    bool fixed = options->span_count > 0;
    bool escapes = !fixed && g_strcmp0(dialect->escape, dialect->quote) != 0;
    Splitter splitter = {
        .window = window,
        .delimiter = token_of(fixed ? NULL : delimiter),
        .row_end = token_of(dialect->row_end),
        .quote = token_of(fixed ? NULL : dialect->quote),
        .escape = token_of(escapes ? dialect->escape : NULL),
        .trim = dialect->trim,
        .max_record_bytes = dialect->max_record_bytes,
        .max_quoted_fields = ROW_MAX_FIELDS,
        .spans = options->spans,
        .span_count = options->span_count,
    };
    if (dialect->row_end && !*dialect->row_end)
        splitter.record_width = fixed_width(&splitter);
    derive(&splitter);
    return splitter;
}

Splitter splitter_for_lines(const Splitter *splitter)
{
    Splitter lines = *splitter;
    lines.delimiter = lines.quote = lines.escape = token_of(NULL);
    lines.span_count = 0;
    derive(&lines);
    return lines;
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

void splitter_split_mended(const Splitter *splitter, const char *at, Mend mend, Row *row)
{
    Window *window = splitter->window;
    if (splitter->record_width > 0)
        fixed_take_record(splitter, at, row);
    else
        delimited_split(splitter, at, mend, row);

    row->overlong = extent_text(&row->extent).length > splitter->max_record_bytes;
    if (G_UNLIKELY(row->overlong))
        cut_overlong(splitter, row);
    else if (splitter->span_count > 0)
        fixed_cut_fields(splitter, row);
    else if (row->quoting.has_escapes)
        delimited_unescape(splitter, row);

    if ((size_t)(window->end - row->extent.next) < splitter->margin_bytes && !window->final)
        window->starved = true;
}

void splitter_split(const Splitter *splitter, const char *at, Row *row)
{
    splitter_split_mended(splitter, at, (Mend){0}, row);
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
