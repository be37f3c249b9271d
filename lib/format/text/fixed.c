#include "format/text/fixed.h"

#include "base/bytes.h"
#include "format/cells.h"

/* Turns a character's number, from 0, into its address. Spans mostly come in order. */
typedef struct {
    Text text;
    size_t ascii_length;
    size_t character;
    size_t offset;
} Offsets;

static Offsets offsets_new(Text text)
{
    size_t ascii_length = bytes_count_ascii(text.data, text.length);
    return (Offsets){text, ascii_length, ascii_length, ascii_length};
}

/* Returns NULL if the text has fewer characters. */
static inline const char *offsets_find(Offsets *offsets, size_t character)
{
    if (character <= offsets->ascii_length)
        return offsets->text.data + character;
    if (character < offsets->character)
        offsets->character = offsets->offset = offsets->ascii_length;
    for (; offsets->character < character && offsets->offset < offsets->text.length;
         offsets->character++)
        do
            offsets->offset++;
        while ((offsets->text.data[offsets->offset] & 0xc0) == 0x80);
    return offsets->character == character ? offsets->text.data + offsets->offset : NULL;
}

size_t fixed_width(const ReadOptions *options)
{
    size_t width = 0;
    for (size_t i = 0; i < options->span_count; i++)
        width = MAX(width, options->spans[i].start - 1 + options->spans[i].width);
    return width;
}

const char *fixed_record_end(Text text, size_t width)
{
    const char *stop = offsets_find(&(Offsets){.text = text}, width);
    return stop ? stop : text.data + text.length;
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
static bool may_be_short(const ReadOptions *options, const Span *span, Text text)
{
    if (options->dialect->row_end && !*options->dialect->row_end)
        return false;
    for (size_t i = 0; i < options->span_count; i++)
        if (options->spans[i].start > span->start)
            return text.length > 0 && !g_ascii_isdigit(text.data[text.length - 1]);
    return true;
}

size_t fixed_cut(const ReadOptions *options, Text line, Field *fields)
{
    const char *end = line.data + line.length;
    Offsets offsets = offsets_new(line);
    size_t missing = 0;
    for (size_t i = 0; i < options->span_count; i++) {
        const Span *span = &options->spans[i];
        const char *start = offsets_find(&offsets, span->start - 1);
        const char *stop = offsets_find(&offsets, span->start - 1 + span->width);
        Text text = {start ? start : end, start ? (size_t)((stop ? stop : end) - start) : 0};
        missing += !stop && !may_be_short(options, span, text);
        fields[i] = (Field){options->dialect->trim ? trim_padding(text) : text, FIELD_BARE};
    }
    return options->span_count - missing;
}
