#include "value/types.h"

#include "value/constructors.h"
#include "value/temporal.h"

/* Each of these returns NULL for a type that is not of its kind. */

static Encoder *number_encoder_new(const ValueType *type)
{
    switch (type->oid) {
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
        return money_encoder_new(type->typmod);
    default:
        return NULL;
    }
}

static Encoder *other_encoder_new(const ValueType *type)
{
    switch (type->oid) {
    case OID_BOOLEAN:
        return boolean_encoder_new();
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
    case OID_INET:
    case OID_CIDR:
        return inet_encoder_new(type->oid == OID_CIDR);
    case OID_MACADDR:
    case OID_MACADDR8:
        return macaddr_encoder_new(type->oid == OID_MACADDR ? 6 : 8);
    case OID_INTERVAL:
        return interval_encoder_new(type);
    default:
        return type->labels ? enum_encoder_new(type->labels) : NULL;
    }
}

static bool find_temporal(uint32_t oid, Temporal *kind)
{
    static const uint32_t oids[] = {[TEMPORAL_DATE] = OID_DATE,
                                    [TEMPORAL_TIME] = OID_TIME,
                                    [TEMPORAL_TIMESTAMP] = OID_TIMESTAMP,
                                    [TEMPORAL_TIMESTAMPTZ] = OID_TIMESTAMPTZ};
    for (*kind = 0; *kind < G_N_ELEMENTS(oids); ++*kind)
        if (oids[*kind] == oid)
            return true;
    return false;
}

static Encoder *refuse_setting(const char *what, const ColumnSettings *settings, GError **error)
{
    error_set(error, FAULT_SETUP, "%s%s", what,
              settings->sql && !settings->type ? "; with `sql`, `type` says what `value` is" : "");
    return NULL;
}

static Encoder *scalar_encoder_new(const ValueType *type, const ColumnSettings *settings,
                                   GError **error)
{
    bool coded = settings->implied_decimals || settings->overpunch || settings->negative;
    Temporal kind = TEMPORAL_DATE;
    bool is_temporal = find_temporal(type->oid, &kind);
    if (settings->format && !is_temporal)
        return refuse_setting("format is only for date, time, timestamp and timestamptz columns",
                              settings, error);
    Encoder *encoder = number_encoder_new(type);
    if (encoder)
        return coded ? coded_number_encoder_new(encoder, settings) : encoder;
    if (coded)
        return refuse_setting("implied_decimals, overpunch and negative are only for numbers",
                              settings, error);
    if (is_temporal)
        return temporal_encoder_new(kind, type->typmod, settings, error);
    encoder = other_encoder_new(type);
    return encoder ? encoder : staged_encoder_new(type->is_string);
}

/* The settings are those of the parts. If the server must read one, it reads the whole value. */
static Encoder *compound_encoder_new(const ValueType *type, const ColumnSettings *settings,
                                     Conventions *conventions, GError **error)
{
    const ValueType *whole = type->kind == TYPE_MULTIRANGE ? &type->parts[0] : type;
    g_autoptr(GPtrArray) parts = g_ptr_array_new_with_free_func((GDestroyNotify)encoder_free);
    for (size_t i = 0; i < whole->part_count; i++) {
        Encoder *part = encoder_new(&whole->parts[i], settings, conventions, error);
        if (!part)
            return NULL;
        g_ptr_array_add(parts, part);
        if (part->staged_as)
            return staged_encoder_new(false);
    }
    g_autofree Encoder **taken = (Encoder **)g_ptr_array_steal(parts, NULL);
    if (type->kind == TYPE_COMPOSITE)
        return composite_encoder_new(taken, type);
    return type->kind == TYPE_ARRAY ? array_encoder_new(taken[0], type->parts[0].declared_oid)
                                    : range_encoder_new(taken[0], type->kind == TYPE_MULTIRANGE);
}

Encoder *encoder_new(const ValueType *type, const ColumnSettings *settings,
                     Conventions *conventions, GError **error)
{
    static const ColumnSettings none = {0};
    settings = settings ? settings : &none;
    Encoder *encoder = type->part_count ? compound_encoder_new(type, settings, conventions, error)
                                        : scalar_encoder_new(type, settings, error);
    if (encoder) {
        encoder->conventions = conventions;
        encoder_start_file(encoder);
    }
    return encoder;
}
