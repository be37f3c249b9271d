#include "format/text/fixed.h"

#include "base/bytes.h"
#include "format/cells.h"

/* Turns a position, from 0, into its address. Spans mostly come in order. */
typedef struct {
    Text text;
    Decoder *decoder;    /* NULL if positions are characters */
    size_t plain_length; /* so many bytes at the start are one position each */
    size_t position;
    size_t offset;
    bool split_character; /* a position that was asked for lies inside one */
} Offsets;

static Offsets offsets_new(const ReadOptions *options, Decoder *decoder, Text text, size_t limit)
{
    if (options->dialect->width_unit != WIDTH_BYTES)
        decoder = NULL;
    size_t plain = bytes_count_ascii(text.data, MIN(text.length, limit));
    if (decoder && decoder_count_bytes(decoder, text_of(" ")) > 1)
        plain = 0;
    return (Offsets){text, decoder, plain, plain, plain};
}

/* Returns NULL if the text is shorter. */
static inline const char *offsets_find(Offsets *offsets, size_t position)
{
    const char *data = offsets->text.data;
    if (position <= offsets->plain_length)
        return data + position;
    if (position < offsets->position)
        offsets->position = offsets->offset = offsets->plain_length;
    while (offsets->position < position && offsets->offset < offsets->text.length) {
        const char *at = data + offsets->offset;
        Text character = {at, (size_t)(g_utf8_next_char(at) - at)};
        offsets->offset += character.length;
        offsets->position +=
            offsets->decoder ? decoder_count_bytes(offsets->decoder, character) : 1;
    }
    offsets->split_character |= offsets->position > position;
    return offsets->position >= position ? data + offsets->offset : NULL;
}

size_t fixed_width(const ReadOptions *options)
{
    size_t width = 0;
    for (size_t i = 0; i < options->span_count; i++)
        width = MAX(width, options->spans[i].start - 1 + options->spans[i].width);
    return width;
}

const char *fixed_record_end(const ReadOptions *options, Decoder *decoder, Text text, size_t width)
{
    Offsets offsets = offsets_new(options, decoder, text, width);
    const char *stop = offsets_find(&offsets, width);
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
    if (options->dialect->short_rows == SHORT_ROWS_NULL)
        return true;
    for (size_t i = 0; i < options->span_count; i++)
        if (options->spans[i].start > span->start)
            return text.length > 0 && !g_ascii_isdigit(text.data[text.length - 1]);
    return true;
}

size_t fixed_cut(const ReadOptions *options, Decoder *decoder, Text line, Field *fields)
{
    static const char SPLIT[2 * TEXT_PADDING] =
        "it begins or ends inside a character: check `width_unit`";
    const char *end = line.data + line.length;
    Offsets offsets = offsets_new(options, decoder, line, line.length);
    size_t missing = 0;
    for (size_t i = 0; i < options->span_count; i++) {
        const Span *span = &options->spans[i];
        const char *start = offsets_find(&offsets, span->start - 1);
        const char *stop = offsets_find(&offsets, span->start - 1 + span->width);
        Text text = {start ? start : end, start ? (size_t)((stop ? stop : end) - start) : 0};
        missing += !stop && !may_be_short(options, span, text);
        fields[i] = (Field){options->dialect->trim ? trim_padding(text) : text, FIELD_BARE};
        if (G_UNLIKELY(offsets.split_character))
            fields[i] = (Field){text_of(SPLIT), FIELD_ERROR};
        offsets.split_character = false;
    }
    return options->span_count - missing;
}

bool fixed_unit_matters(const ReadOptions *options, Text line)
{
    size_t plain = bytes_count_ascii(line.data, line.length);
    for (size_t i = 0; plain < line.length && i < options->span_count; i++) {
        size_t start = options->spans[i].start - 1;
        size_t stop = start + options->spans[i].width;
        if (start > plain || (stop > plain && stop < line.length))
            return true;
    }
    return false;
}
