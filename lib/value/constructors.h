/* The encoders that types.c chooses from. Nothing outside lib/value includes this. */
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
