#include "format/text/fixed.h"

/* Turns a character's number, from 0, into its address. Spans mostly come in order. */
typedef struct {
    Text text;
    size_t ascii_length;
    size_t character;
    size_t offset;
} Ruler;

static Ruler ruler_new(Text text)
{
    size_t ascii_length = bytes_count_ascii(text.data, text.length);
    return (Ruler){text, ascii_length, ascii_length, ascii_length};
}

/* Returns NULL if the text has fewer characters. */
static inline const char *ruler_find(Ruler *ruler, size_t character)
{
    if (character <= ruler->ascii_length)
        return ruler->text.data + character;
    if (character < ruler->character)
        ruler->character = ruler->offset = ruler->ascii_length;
    for (; ruler->character < character && ruler->offset < ruler->text.length; ruler->character++)
        do
            ruler->offset++;
        while ((ruler->text.data[ruler->offset] & 0xc0) == 0x80);
    return ruler->character == character ? ruler->text.data + ruler->offset : NULL;
}

size_t fixed_width(const Splitter *splitter)
{
    size_t width = 0;
    for (size_t i = 0; i < splitter->span_count; i++)
        width = MAX(width, splitter->spans[i].start - 1 + splitter->spans[i].width);
    return width;
}

void fixed_take_record(const Splitter *splitter, const char *at, Row *row)
{
    const char *end = splitter->window->end;
    Ruler ruler = {.text = {at, (size_t)(end - at)}};
    const char *stop = ruler_find(&ruler, splitter->record_width);
    stop = stop ? stop : end;
    row->extent = (Extent){at, stop, stop, 1};
    row->quoting = (Quoting){0};
    row_reserve(row, 1);
    row->fields[0] = (Field){extent_text(&row->extent), false};
    row->count = 1;
}

/* Padding can be most of a record, so it is dropped a word at a time. */
static Text trim_padding(Text text)
{
    static const char spaces[8] = "        ";
    while (text.length >= sizeof spaces &&
           memcmp(text.data + text.length - sizeof spaces, spaces, sizeof spaces) == 0)
        text.length -= sizeof spaces;
    return text_trim_blanks(text);
}

/* Whether a span that the record does not fill may be so. The last may. The one before it may have
 * lost its padding to an editor, but digits at the edge could be what is left of a number. */
static bool may_be_short(const Splitter *splitter, const Span *span, Text text)
{
    if (splitter->record_width > 0)
        return false;
    for (size_t i = 0; i < splitter->span_count; i++)
        if (splitter->spans[i].start > span->start)
            return text.length > 0 && !g_ascii_isdigit(text.data[text.length - 1]);
    return true;
}

void fixed_cut_fields(const Splitter *splitter, Row *row)
{
    const char *end = row->extent.stop;
    Ruler ruler = ruler_new(extent_text(&row->extent));
    size_t missing = 0;
    row_reserve(row, splitter->span_count);
    for (size_t i = 0; i < splitter->span_count; i++) {
        const Span *span = &splitter->spans[i];
        const char *start = ruler_find(&ruler, span->start - 1);
        const char *stop = ruler_find(&ruler, span->start - 1 + span->width);
        Text text = {start ? start : end, start ? (size_t)((stop ? stop : end) - start) : 0};
        missing += !stop && !may_be_short(splitter, span, text);
        row->fields[i] = (Field){splitter->trim ? trim_padding(text) : text, false};
    }
    row->count = splitter->span_count - missing;
}
