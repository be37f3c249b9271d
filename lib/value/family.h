/* What the type families share. Nothing outside lib/value includes this. */
#pragma once

#include "value/encoder.h"

/* What PostgreSQL adds to the typmod of numeric, varchar and char. */
#define TYPMOD_HEADER 4

typedef enum {
    TEMPORAL_DATE,
    TEMPORAL_TIME,
    TEMPORAL_TIMESTAMP,
    TEMPORAL_TIMESTAMPTZ,
} Temporal;

/* Each returns one zeroed block from g_malloc that starts with its Encoder. */
Encoder *boolean_encoder_new(void);
Encoder *bytea_encoder_new(void);
Encoder *char_encoder_new(int32_t typmod);
Encoder *enum_encoder_new(const char *const *labels);
Encoder *integer_encoder_new(size_t bytes);
Encoder *json_encoder_new(bool binary);
Encoder *numeric_encoder_new(int32_t typmod);
Encoder *real_encoder_new(size_t bytes);
Encoder *staged_encoder_new(bool is_string);
Encoder *temporal_encoder_new(Temporal kind, int32_t typmod, const char *format, GError **error);
Encoder *uuid_encoder_new(void);
Encoder *varchar_encoder_new(int32_t typmod);

/* A block of `size` bytes that starts with a copy of `encoder`. */
void *encoder_allocate(size_t size, const Encoder *encoder);

/* Each records what is wrong, in words that follow the quoted value, and returns its verdict. */
Verdict encoder_refuse(Encoder *encoder, const char *format, ...) G_GNUC_PRINTF(2, 3);
Verdict encoder_doubt(Encoder *encoder, const char *problem);

/* Refuses a value that goes against a convention, saying where that convention came from. */
Verdict encoder_refuse_contrary(Encoder *encoder, const Evidence *evidence, const char *what,
                                const char *setting);

/* Where the value of the next field goes, with `room` bytes free. */
static inline char *field_begin(Buffer *out, size_t room)
{
    return buffer_reserve(out, sizeof(uint32_t) + room) + sizeof(uint32_t);
}

/* Keeps the first `length` bytes of the field that was begun. */
static inline Verdict field_end(Buffer *out, size_t length)
{
    uint32_t prefix = htobe32((uint32_t)length);
    char *field = out->data + out->length;
    out->length += sizeof prefix + length;
    memcpy(field, &prefix, sizeof prefix);
    return VALUE_OK;
}

static inline void field_store_64(char *at, uint64_t value)
{
    value = htobe64(value);
    memcpy(at, &value, sizeof value);
}

/* A whole field, from the low `bytes` bytes of `value`. */
static inline Verdict field_put_integer(Buffer *out, uint64_t value, size_t bytes)
{
    field_store_64(field_begin(out, sizeof value), value << (64 - 8 * bytes));
    return field_end(out, bytes);
}

static inline Verdict field_put_text(Buffer *out, Text text)
{
    char *value = field_begin(out, text.length + 32);
    /* A copy of fixed size is two moves, and the padding makes it safe. */
    if (text.length <= 32)
        memcpy(value, text.data, 32);
    else
        memcpy(value, text.data, text.length);
    return field_end(out, text.length);
}
