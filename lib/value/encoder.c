/* Picks a type's family, and keeps the words for what an encoder refused. */
#include "value/family.h"
#include "value/oid.h"

void *encoder_allocate(size_t size, const Encoder *encoder)
{
    Encoder *block = g_malloc0(size);
    *block = *encoder;
    return block;
}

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

void encoder_free(Encoder *encoder)
{
    if (encoder)
        buffer_clear(&encoder->scratch);
    g_free(encoder);
}

Verdict encoder_refuse(Encoder *encoder, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_vsnprintf(encoder->problem, sizeof encoder->problem, format, arguments);
    va_end(arguments);
    return VALUE_BAD;
}

Verdict encoder_doubt(Encoder *encoder, const char *problem)
{
    g_strlcpy(encoder->problem, problem, sizeof encoder->problem);
    return VALUE_AMBIGUOUS;
}

Verdict encoder_refuse_contrary(Encoder *encoder, const Evidence *evidence, const char *what,
                                const char *setting)
{
    if (evidence->set)
        return encoder_refuse(encoder, "does not have the %s that %s sets", what, setting);
    g_autofree char *proof = text_quote(text_of(evidence->proof));
    return encoder_refuse(encoder, "does not have the %s of %s in the same file (%s sets it)", what,
                          proof, setting);
}

/* Whether this is one of the usual ways of writing that there is no value. */
static bool looks_null(Text text)
{
    static const char *const spellings[] = {
        "null", "(null)", "\\N", "na", "n/a", "#n/a", "nan", "nat",        "none",
        "nil",  "-",      "--",  "?",  ".",   "n.a.", "tbd", "0000-00-00", "0000-00-00 00:00:00",
    };
    for (size_t i = 0; i < G_N_ELEMENTS(spellings); i++)
        if (text.length == strlen(spellings[i]) &&
            g_ascii_strncasecmp(text.data, spellings[i], text.length) == 0)
            return true;
    return false;
}

char *encoder_explain(const Encoder *encoder, Text text)
{
    g_autofree char *quoted = text_quote(text);
    g_autofree char *problem = text_escape(text_of(encoder->problem), ESCAPE_CONTROLS);
    const char *hint = looks_null(text) ? "; if it means no value, add it to null_values" : "";
    return g_strconcat(quoted, " ", problem, hint, NULL);
}
