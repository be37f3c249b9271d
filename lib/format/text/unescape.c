#include "format/text/delimited.h"

size_t delimited_escapable(const Splitter *splitter, const char *at, const char *end)
{
    const Text tokens[] = {splitter->quote, splitter->escape, splitter->row_end,
                           splitter->delimiter};
    for (size_t i = 0; i < G_N_ELEMENTS(tokens); i++)
        if (token_is_at(tokens[i], at, end))
            return tokens[i].length;
    return line_break_length(at, end);
}

/* The first byte that could begin an escape or a doubled quote, or `end`. */
static const char *find_candidate(const Splitter *splitter, const char *at, const char *end)
{
    const Bytes *marks = splitter->marks;
    for (; at < end; at += sizeof(Bytes)) {
        Bytes bytes = bytes_load(at);
        Bytes found = (bytes == marks[MARK_QUOTE]) | (bytes == marks[MARK_ESCAPE]);
        if (bytes_any(found))
            return MIN(at + __builtin_ctzll(bytes_bits(found)), end);
    }
    return end;
}

/* The text that the candidate at `at` stands for. Whatever lies before that text is dropped. */
static Text meaning(const Splitter *splitter, const char *at, const char *end, bool quoted)
{
    Text quote = splitter->quote;
    if (quoted && token_is_at(quote, at, end) && token_is_at(quote, at + quote.length, end))
        return (Text){at + quote.length, quote.length};
    if (token_is_at(splitter->escape, at, end)) {
        const char *escaped = at + splitter->escape.length;
        size_t length = delimited_escapable(splitter, escaped, end);
        if (length > 0)
            return (Text){escaped, length};
    }
    return (Text){at, 1};
}

/* Excel's ="0123", as a writer that quotes properly sends it. */
static Text strip_formula(Text text)
{
    bool formula = text.length >= 3 && text.data[0] == '=' && text.data[1] == '"' &&
                   memchr(text.data + 2, '"', text.length - 2) == text.data + text.length - 1;
    return formula ? (Text){text.data + 2, text.length - 3} : text;
}

static void unescape_field(const Splitter *splitter, Field *field, Buffer *out)
{
    const char *from = field->text.data;
    const char *end = from + field->text.length;
    size_t start = out->length;
    for (const char *at = find_candidate(splitter, from, end); at < end;) {
        Text meant = meaning(splitter, at, end, field->kind == FIELD_QUOTED);
        if (meant.data != at) {
            buffer_append(out, from, (size_t)(at - from));
            from = meant.data;
        }
        at = find_candidate(splitter, meant.data + meant.length, end);
    }
    if (from == field->text.data)
        return;
    buffer_append(out, from, (size_t)(end - from));
    field->text = strip_formula((Text){out->data + start, out->length - start});
}

void delimited_unescape(const Splitter *splitter, Row *row)
{
    /* With room for the whole record, no field moves when another is added. */
    Buffer *out = &row->unescaped;
    out->length = 0;
    buffer_reserve(out, extent_text(&row->extent).length + TEXT_PADDING);
    for (size_t i = 0; i < MIN(row->count, ROW_MAX_FIELDS); i++)
        if (row->fields[i].kind == FIELD_QUOTED || splitter->escape.length > 0)
            unescape_field(splitter, &row->fields[i], out);
    memset(out->data + out->length, 0, TEXT_PADDING);
}
