/* Ranges, multiranges and composite types, which quote their parts alike: [1,"2.5"), {[1,2),empty}
 * and (1,"a b",). The server puts a range in its canonical form, and checks the order of its
 * bounds. */
#include "value/binary_flags.h"
#include "value/constructors.h"
#include "value/cursor.h"

typedef struct {
    Encoder encoder;
    uint32_t oids[]; /* of the attributes */
} CompositeEncoder;

/* Takes a part, up to one of the bytes that end it. Returns false if none does. */
static bool take_part(Cursor *cursor, bool in_range, Buffer *scratch, Text *text)
{
    char *start = buffer_reserve(scratch, cursor_left(cursor) + TEXT_PADDING);
    char *end = start;
    for (bool quoted = false; !cursor_done(cursor); cursor->at++) {
        char byte = *cursor->at;
        if (!quoted && (byte == ',' || byte == ')' || (in_range && byte == ']'))) {
            *text = (Text){start, (size_t)(end - start)};
            return true;
        }
        char next = cursor_peek(cursor, 1);
        if ((byte == '\\' && next) || (byte == '"' && quoted && next == '"'))
            *end++ = *++cursor->at;
        else if (byte == '"')
            quoted = !quoted;
        else
            *end++ = byte;
    }
    return false;
}

static EncodeResult refuse_range(Encoder *encoder)
{
    return encoder_refuse(encoder, "is not a range, such as [1,5) or empty");
}

/* Takes a bound, and adds `infinite` to the flags if there is none. */
static EncodeResult put_bound(Encoder *encoder, Cursor *cursor, unsigned infinite, unsigned *flags,
                              Buffer *out)
{
    const char *start = cursor->at;
    Text text;
    if (!take_part(cursor, true, &encoder->rewritten, &text))
        return refuse_range(encoder);
    if (cursor->at > start)
        return encoder_call_part(encoder, 0, text, out);
    *flags |= infinite;
    return VALUE_OK;
}

static EncodeResult put_bounds(Encoder *encoder, Cursor *cursor, unsigned *flags, Buffer *out)
{
    *flags = cursor_take(cursor, '[') ? RANGE_LOWER_INCLUSIVE : 0;
    if (!*flags && !cursor_take(cursor, '('))
        return refuse_range(encoder);
    EncodeResult lower = put_bound(encoder, cursor, RANGE_LOWER_INFINITE, flags, out);
    if (lower == VALUE_BAD || !cursor_take(cursor, ','))
        return lower == VALUE_BAD ? lower : refuse_range(encoder);
    EncodeResult upper = put_bound(encoder, cursor, RANGE_UPPER_INFINITE, flags, out);
    if (upper == VALUE_BAD)
        return upper;
    if (cursor_take(cursor, ']'))
        *flags |= RANGE_UPPER_INCLUSIVE;
    else if (!cursor_take(cursor, ')'))
        return refuse_range(encoder);
    return MAX(lower, upper);
}

/* A value is a byte of flags, and the bounds that it has. */
static EncodeResult put_range(Encoder *encoder, Cursor *cursor, Buffer *out)
{
    size_t start = datum_open(out);
    buffer_append(out, "", 1);
    unsigned flags = RANGE_EMPTY;
    EncodeResult result =
        cursor_take_word(cursor, "empty") ? VALUE_OK : put_bounds(encoder, cursor, &flags, out);
    out->data[start] = (char)flags;
    return datum_close(out, start, result);
}

static EncodeResult encode_range(Encoder *encoder, Text text, Buffer *out)
{
    Cursor cursor = cursor_of(blanks_trim(text));
    size_t length = out->length;
    EncodeResult result = put_range(encoder, &cursor, out);
    if (result == VALUE_BAD || cursor_done(&cursor))
        return result;
    out->length = length;
    return refuse_range(encoder);
}

/* A value is the number of its ranges, and each of them. */
static EncodeResult encode_multirange(Encoder *encoder, Text text, Buffer *out)
{
    Cursor cursor = cursor_of(blanks_trim(text));
    size_t start = datum_open(out);
    buffer_append_32(out, 0);
    uint32_t count = 0;
    EncodeResult worst = VALUE_OK;
    bool opened = cursor_take(&cursor, '{');
    cursor_skip_blanks(&cursor);
    for (bool more = opened && cursor_peek(&cursor, 0) != '}'; more; count++) {
        cursor_skip_blanks(&cursor);
        EncodeResult result = put_range(encoder, &cursor, out);
        if (result == VALUE_BAD)
            return datum_close(out, start, result);
        worst = MAX(worst, result);
        cursor_skip_blanks(&cursor);
        more = cursor_take(&cursor, ',');
    }
    if (!opened || !cursor_take(&cursor, '}') || !cursor_done(&cursor))
        worst = encoder_refuse(encoder, "is not a multirange, such as {[1,5),[7,9)}");
    count = htobe32(count);
    memcpy(out->data + start, &count, sizeof count);
    return datum_close(out, start, worst);
}

Encoder *range_encoder_new(Encoder *bound, bool is_multirange)
{
    EncodeFunction *encode = is_multirange ? encode_multirange : encode_range;
    Encoder base = {.encode = encode, .survey = bound->survey ? encode : NULL, .lists_parts = true};
    Encoder *encoder = encoder_allocate(sizeof base, &base);
    encoder_add_part(encoder, bound);
    return encoder;
}

/* A value is the number of its attributes, and each one's type and field. */
static EncodeResult encode_composite(Encoder *encoder, Text text, Buffer *out)
{
    const CompositeEncoder *self = (CompositeEncoder *)encoder;
    Cursor cursor = cursor_of(blanks_trim(text));
    size_t start = datum_open(out);
    buffer_append_32(out, encoder->parts->len);
    EncodeResult worst = VALUE_OK;
    guint taken = 0;
    for (; taken < encoder->parts->len && cursor_take(&cursor, taken ? ',' : '('); taken++) {
        const char *first = cursor.at;
        Text part;
        if (!take_part(&cursor, false, &encoder->rewritten, &part))
            break;
        buffer_append_32(out, self->oids[taken]);
        if (cursor.at == first) {
            buffer_append_32(out, UINT32_MAX);
            continue;
        }
        EncodeResult result = encoder_call_part(encoder, taken, part, out);
        if (result == VALUE_BAD)
            return datum_close(out, start, result);
        worst = MAX(worst, result);
    }
    if (taken < encoder->parts->len || !cursor_take(&cursor, ')') || !cursor_done(&cursor))
        worst = encoder_refuse(encoder, "is not %u values in parentheses, with commas between them",
                               encoder->parts->len);
    return datum_close(out, start, worst);
}

Encoder *composite_encoder_new(Encoder *const *attributes, const ValueType *type)
{
    CompositeEncoder *self =
        encoder_allocate(sizeof *self + type->part_count * sizeof(uint32_t),
                         &(Encoder){.encode = encode_composite, .lists_parts = true});
    for (size_t i = 0; i < type->part_count; i++) {
        self->oids[i] = type->parts[i].declared_oid;
        encoder_add_part(&self->encoder, attributes[i]);
        if (attributes[i]->survey)
            self->encoder.survey = encode_composite;
    }
    return &self->encoder;
}
