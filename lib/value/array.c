/* Arrays, written {1,2}, {{"a b",NULL},{c,d}} or [0:1]={1,2}. A value is its number of dimensions,
 * whether it has a NULL, its element's type, each dimension's length and lower bound, and then its
 * elements as COPY has fields. */
#include "value/constructors.h"
#include "value/cursor.h"

#define MAX_DIMENSIONS 6
#define UNKNOWN_LENGTH (-1)

typedef struct {
    Encoder encoder;
    uint32_t element_oid;
} ArrayEncoder;

typedef struct {
    int dimensions;
    int32_t lengths[MAX_DIMENSIONS];
    int32_t lower_bounds[MAX_DIMENSIONS];
    bool has_null;
} ArrayShape;

static inline bool is_space(char byte)
{
    return byte == ' ' || (byte >= '\t' && byte <= '\r');
}

static inline void skip_spaces(Cursor *cursor)
{
    while (is_space(cursor_peek(cursor, 0)))
        cursor->at++;
}

static inline bool take_mark(Cursor *cursor, char mark)
{
    skip_spaces(cursor);
    return cursor_take(cursor, mark);
}

static EncodeResult refuse_syntax(Encoder *encoder)
{
    return encoder_refuse(encoder, "is not an array, such as {1,2} or {\"a b\",NULL}");
}

static bool take_bound(Cursor *cursor, int32_t *bound)
{
    bool negative = !cursor_take(cursor, '+') && cursor_take(cursor, '-');
    size_t count = cursor_count_digits(cursor);
    if (count == 0 || count > 9)
        return false;
    *bound = cursor_take_number(cursor, count) * (negative ? -1 : 1);
    return true;
}

/* Takes the bounds, if they are written, and counts the braces that open the first element. */
static bool take_shape(Cursor *cursor, ArrayShape *shape)
{
    int bounded = 0;
    for (; bounded < MAX_DIMENSIONS && take_mark(cursor, '['); bounded++) {
        int32_t first = 0;
        if (!take_bound(cursor, &first))
            return false;
        int32_t upper = first;
        bool has_lower = cursor_take(cursor, ':');
        shape->lower_bounds[bounded] = has_lower ? first : 1;
        if ((has_lower && !take_bound(cursor, &upper)) || !cursor_take(cursor, ']') ||
            upper < shape->lower_bounds[bounded])
            return false;
        shape->lengths[bounded] = upper - shape->lower_bounds[bounded] + 1;
    }
    if (bounded && !take_mark(cursor, '='))
        return false;
    for (Cursor ahead = *cursor; take_mark(&ahead, '{'); shape->dimensions++) {
        if (shape->dimensions == MAX_DIMENSIONS)
            return false;
        if (!bounded) {
            shape->lengths[shape->dimensions] = UNKNOWN_LENGTH;
            shape->lower_bounds[shape->dimensions] = 1;
        }
    }
    return shape->dimensions > 0 && (!bounded || bounded == shape->dimensions);
}

static inline bool ends_element(char byte, bool quoted)
{
    return byte == '"' || (!quoted && (byte == ',' || byte == '{' || byte == '}'));
}

/* For an element with a backslash, which only a copy can be rid of. */
static Text take_escaped(Cursor *cursor, bool quoted, Buffer *scratch)
{
    char *start = buffer_reserve(scratch, cursor_left(cursor) + TEXT_PADDING);
    Text text = {start, 0};
    for (char *end = start; !cursor_done(cursor) && !ends_element(*cursor->at, quoted);) {
        bool escaped = cursor_left(cursor) > 1 && cursor_take(cursor, '\\');
        *end++ = *cursor->at++;
        if (quoted || escaped || !is_space(end[-1]))
            text.length = (size_t)(end - start);
    }
    return text;
}

static inline EncodeResult put_element(Encoder *encoder, Cursor *cursor, ArrayShape *shape,
                                       Buffer *out)
{
    bool quoted = take_mark(cursor, '"');
    const char *end = cursor->at;
    while (end < cursor->end && *end != '\\' && !ends_element(*end, quoted))
        end++;
    bool escaped = end < cursor->end && *end == '\\';
    Text text = {cursor->at, (size_t)(end - cursor->at)};
    if (escaped)
        text = take_escaped(cursor, quoted, &encoder->rewritten);
    else
        cursor->at = end;
    while (!quoted && !escaped && text.length && is_space(text.data[text.length - 1]))
        text.length--;
    if (quoted ? !cursor_take(cursor, '"') : text.length == 0)
        return refuse_syntax(encoder);

    if (!quoted && !escaped && (text.data[0] | 0x20) == 'n' && word_is(text, "null")) {
        shape->has_null = true;
        buffer_append_32(out, UINT32_MAX);
        return VALUE_OK;
    }
    return encoder_call_part(encoder, 0, text, out);
}

static EncodeResult put_dimension(Encoder *encoder, Cursor *cursor, ArrayShape *shape, int depth,
                                  Buffer *out)
{
    if (!take_mark(cursor, '{'))
        return refuse_syntax(encoder);
    int32_t length = 0;
    EncodeResult worst = VALUE_OK;
    if (!take_mark(cursor, '}')) {
        /* An ambiguous element does not stop it, since a later one may hold the proof. */
        do {
            EncodeResult result = depth + 1 < shape->dimensions
                                      ? put_dimension(encoder, cursor, shape, depth + 1, out)
                                      : put_element(encoder, cursor, shape, out);
            if (result == VALUE_BAD)
                return result;
            worst = MAX(worst, result);
            length++;
        } while (take_mark(cursor, ','));
        if (!cursor_take(cursor, '}'))
            return refuse_syntax(encoder);
    }
    if (shape->lengths[depth] != UNKNOWN_LENGTH && shape->lengths[depth] != length)
        return encoder_refuse(encoder, "is an array whose rows or bounds differ in length");
    shape->lengths[depth] = length;
    return worst;
}

static void put_header(const ArrayEncoder *self, const ArrayShape *shape, Buffer *out)
{
    buffer_append_32(out, (uint32_t)shape->dimensions);
    buffer_append_32(out, shape->has_null);
    buffer_append_32(out, self->element_oid);
    for (int i = 0; i < shape->dimensions; i++) {
        buffer_append_32(out, (uint32_t)shape->lengths[i]);
        buffer_append_32(out, (uint32_t)shape->lower_bounds[i]);
    }
}

static EncodeResult encode(Encoder *encoder, Text text, Buffer *out)
{
    const ArrayEncoder *self = (ArrayEncoder *)encoder;
    Cursor cursor = cursor_of(blanks_trim(text));
    ArrayShape shape = {0};
    if (!take_shape(&cursor, &shape))
        return refuse_syntax(encoder);

    /* The header is written twice: to make room for it, and when the lengths are known. */
    size_t start = datum_open(out);
    put_header(self, &shape, out);
    EncodeResult result = put_dimension(encoder, &cursor, &shape, 0, out);
    if (result != VALUE_BAD && !cursor_done(&cursor))
        result = refuse_syntax(encoder);
    size_t end = out->length;
    bool is_empty = shape.lengths[shape.dimensions - 1] == 0;
    if (is_empty)
        shape.dimensions = 0;
    out->length = start;
    put_header(self, &shape, out);
    if (!is_empty)
        out->length = end;
    return datum_close(out, start, result);
}

Encoder *array_encoder_new(Encoder *element, uint32_t element_oid)
{
    Encoder base = {.encode = encode,
                    .survey = element->survey ? encode : NULL,
                    .canonical = true,
                    .exact = true,
                    .lists_parts = true};
    ArrayEncoder *self = encoder_allocate(sizeof *self, &base);
    self->element_oid = element_oid;
    encoder_add_part(&self->encoder, element);
    return &self->encoder;
}
