/* Types whose binary value is their text: text, varchar, char, json and jsonb, and every type that
 * has no encoder, which the server casts from text. */
#include "value/constructors.h"
#include "value/cursor.h"

#define JSONB_VERSION 1

typedef struct {
    Encoder encoder;
    size_t limit; /* in characters */
} LimitedEncoder;

static EncodeResult encode_text(Encoder *encoder G_GNUC_UNUSED, Text text, Buffer *out)
{
    return datum_put_text(out, text);
}

static EncodeResult encode_trimmed(Encoder *encoder G_GNUC_UNUSED, Text text, Buffer *out)
{
    return datum_put_text(out, blanks_trim(text));
}

static EncodeResult encode_jsonb(Encoder *encoder G_GNUC_UNUSED, Text text, Buffer *out)
{
    char *value = datum_begin(out, text.length + 1);
    value[0] = JSONB_VERSION;
    memcpy(value + 1, text.data, text.length);
    return datum_end(out, text.length + 1);
}

/* Drops the spaces that are past the limit, as SQL does, and counts the characters left. */
static size_t fit_characters(Text *text, size_t limit)
{
    size_t count = 0;
    for (size_t i = 0; i < text->length; i++)
        count += (text->data[i] & 0xc0) != 0x80;
    for (; count > limit && text->data[text->length - 1] == ' '; count--)
        text->length--;
    return count;
}

static EncodeResult refuse_length(LimitedEncoder *self, size_t count)
{
    return encoder_refuse(&self->encoder, "is too long: %zu characters, and the column holds %zu",
                          count, self->limit);
}

static EncodeResult encode_varchar(Encoder *encoder, Text text, Buffer *out)
{
    LimitedEncoder *self = (LimitedEncoder *)encoder;
    size_t count = text.length <= self->limit ? text.length : fit_characters(&text, self->limit);
    return count <= self->limit ? datum_put_text(out, text) : refuse_length(self, count);
}

static EncodeResult encode_char(Encoder *encoder, Text text, Buffer *out)
{
    LimitedEncoder *self = (LimitedEncoder *)encoder;
    size_t count = fit_characters(&text, self->limit);
    if (count >= self->limit)
        return count == self->limit ? datum_put_text(out, text) : refuse_length(self, count);
    size_t padding = self->limit - count;
    char *value = datum_begin(out, text.length + padding);
    memcpy(value, text.data, text.length);
    memset(value + text.length, ' ', padding);
    return datum_end(out, text.length + padding);
}

static Encoder *limited_encoder_new(int32_t typmod, EncodeFunction *encode)
{
    Encoder base = {.encode = encode_text, .is_text = true, .canonical = true, .exact = true};
    LimitedEncoder *self = encoder_allocate(sizeof *self, &base);
    if (typmod >= TYPMOD_HEADER) {
        self->encoder.encode = encode;
        self->limit = (size_t)(typmod - TYPMOD_HEADER);
    }
    return &self->encoder;
}

Encoder *varchar_encoder_new(int32_t typmod)
{
    return limited_encoder_new(typmod, encode_varchar);
}

Encoder *char_encoder_new(int32_t typmod)
{
    Encoder *encoder = limited_encoder_new(typmod, encode_char);
    /* With no length nothing is padded, yet "a" still equals "a ". */
    encoder->exact = typmod >= TYPMOD_HEADER;
    return encoder;
}

Encoder *json_encoder_new(bool binary)
{
    Encoder base = {.encode = binary ? encode_jsonb : encode_text, .canonical = !binary};
    return encoder_allocate(sizeof base, &base);
}

Encoder *staged_encoder_new(bool is_string)
{
    Encoder base = {.encode = is_string ? encode_text : encode_trimmed,
                    .staged_as = "text",
                    .is_text = is_string};
    return encoder_allocate(sizeof base, &base);
}
