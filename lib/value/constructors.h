/* The encoders that types.c chooses from. Nothing outside lib/value includes this. */
#pragma once

#include "model/value_type.h"
#include "value/encoder.h"

/* What PostgreSQL adds to the typmod of numeric, varchar and char. */
#define TYPMOD_HEADER 4

/* Each returns one zeroed block from g_malloc that starts with its Encoder, and owns its parts. */
Encoder *array_encoder_new(Encoder *element, uint32_t element_oid);
Encoder *boolean_encoder_new(void);
Encoder *bytea_encoder_new(void);
Encoder *char_encoder_new(int32_t typmod);
Encoder *coded_number_encoder_new(Encoder *part, const ColumnSettings *settings);
Encoder *composite_encoder_new(Encoder *const *attributes, const ValueType *type);
Encoder *enum_encoder_new(const char *const *labels);
Encoder *inet_encoder_new(bool is_cidr);
Encoder *integer_encoder_new(size_t bytes);
Encoder *interval_encoder_new(const ValueType *type);
Encoder *json_encoder_new(bool binary);
Encoder *macaddr_encoder_new(size_t bytes);
Encoder *money_encoder_new(int decimals);
Encoder *numeric_encoder_new(int32_t typmod);
Encoder *range_encoder_new(Encoder *bound, bool is_multirange);
Encoder *real_encoder_new(size_t bytes);
Encoder *staged_encoder_new(bool is_string);
Encoder *uuid_encoder_new(void);
Encoder *varchar_encoder_new(int32_t typmod);
