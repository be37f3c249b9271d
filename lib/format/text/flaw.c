#include "format/text/flaw.h"

#include "format/text/reader_state.h"

static const char *say(TextReader *reader, const char *format, ...) G_GNUC_PRINTF(2, 3);

static const char *say(TextReader *reader, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_vsnprintf(reader->flaw, sizeof reader->flaw, format, arguments);
    va_end(arguments);
    return reader->flaw;
}

/* A short line at either end of the file is more likely a title or a note than a damaged row. */
static const char *advice_on_count(const TextReader *reader)
{
    if (reader->row->count > reader->top.width)
        return "";
    if (reader->base.record_count == 0 && !reader->top.names)
        return "; if it is a title, set `skip_rows`";
    if (row_is_end(reader->ahead) && !reader->footer.pattern)
        return "; the file may be cut short, or if this is a closing note, set `footer`";
    return "";
}

static const char *describe_count(TextReader *reader)
{
    const Top *top = &reader->top;
    const Row *row = reader->row;
    if (reader->options.span_count > 0) {
        Text text = extent_text(&row->extent);
        return say(reader, "the record has only %ld characters, too few for `columns`%s",
                   g_utf8_strlen(text.data, (gssize)text.length), advice_on_count(reader));
    }
    const char *standard = top->width != top->layout.field_count ? "the other rows have"
                           : top->names                          ? "the header has"
                           : reader->options.field_count_exact   ? "the table takes"
                                                                 : "it should have";
    return say(reader, "the row has %zu field%s, but %s %zu%s", row->count,
               row->count == 1 ? "" : "s", standard, top->width, advice_on_count(reader));
}

static const char *describe_quote(TextReader *reader)
{
    if (reader->row->overlong)
        return "a stray quote is not closed within `max_record`";
    return say(reader, "%s; if quotes are ordinary text in this file, set `quote = \"\"`%s",
               reader->row->quoting.unclosed ? "a stray quote is never closed"
                                             : "the row has a stray quote",
               reader->options.dialect->escape ? "" : ", and if they are escaped, `escape`");
}

const char *flaw_describe(TextReader *reader, Damage damage, bool repeats_header)
{
    size_t field_count = reader->top.layout.field_count;
    if (damage == DAMAGE_COUNT)
        return describe_count(reader);
    if (damage == DAMAGE_QUOTE)
        return describe_quote(reader);
    if (damage == DAMAGE_DELIMITER)
        return "a quote opens in the middle of a field: a delimiter seems to be missing before it";
    /* In a file of one column the header's name could be a value, so it is not just dropped. */
    if (repeats_header &&
        text_equal(extent_text(&reader->row->extent), text_of(reader->top.header_line)))
        return "the row repeats the header; if it is data, quote it differently from the header";
    for (size_t i = field_count; i < reader->top.width; i++)
        if (text_trim_blanks(reader->row->fields[i].text).length > 0)
            return say(reader, "field %zu has a value, but only %zu fields are expected", i + 1,
                       field_count);
    return NULL;
}
