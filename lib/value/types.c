#include "value/types.h"

#include "value/constructors.h"

/* How the server stores money depends on its lc_monetary, so the cast is left to it. */
static Encoder *money_encoder_new(void)
{
    Encoder *encoder = numeric_encoder_new(-1);
    encoder->staged_as = "numeric";
    encoder->canonical = false;
    return encoder;
}

static Encoder *unformatted_encoder_new(const ValueType *type)
{
    switch (type->oid) {
    case OID_BOOLEAN:
        return boolean_encoder_new();
    case OID_SMALLINT:
        return integer_encoder_new(sizeof(int16_t));
    case OID_INTEGER:
        return integer_encoder_new(sizeof(int32_t));
    case OID_BIGINT:
        return integer_encoder_new(sizeof(int64_t));
    case OID_REAL:
        return real_encoder_new(sizeof(float));
    case OID_DOUBLE:
        return real_encoder_new(sizeof(double));
    case OID_NUMERIC:
        return numeric_encoder_new(type->typmod);
    case OID_MONEY:
        return money_encoder_new();
    case OID_TEXT:
    case OID_VARCHAR:
        return varchar_encoder_new(type->typmod);
    case OID_CHAR:
        return char_encoder_new(type->typmod);
    case OID_JSON:
    case OID_JSONB:
        return json_encoder_new(type->oid == OID_JSONB);
    case OID_UUID:
        return uuid_encoder_new();
    case OID_BYTEA:
        return bytea_encoder_new();
    default:
        return type->labels ? enum_encoder_new(type->labels) : staged_encoder_new(type->is_string);
    }
}

static Encoder *family_encoder_new(const ValueType *type, const char *format, GError **error)
{
    switch (type->oid) {
    case OID_DATE:
        return temporal_encoder_new(TEMPORAL_DATE, type->typmod, format, error);
    case OID_TIME:
        return temporal_encoder_new(TEMPORAL_TIME, type->typmod, format, error);
    case OID_TIMESTAMP:
        return temporal_encoder_new(TEMPORAL_TIMESTAMP, type->typmod, format, error);
    case OID_TIMESTAMPTZ:
        return temporal_encoder_new(TEMPORAL_TIMESTAMPTZ, type->typmod, format, error);
    default:
        if (!format)
            return unformatted_encoder_new(type);
        error_set(error, FAULT_SETUP,
                  "format is only for date, time, timestamp and timestamptz columns");
        return NULL;
    }
}

Encoder *encoder_new(const ValueType *type, const char *format, Conventions *conventions,
                     GError **error)
{
    Encoder *encoder = family_encoder_new(type, format, error);
    if (encoder)
        encoder->conventions = conventions;
    return encoder;
}
