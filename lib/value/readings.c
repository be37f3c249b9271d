#include "value/readings.h"

#include "value/constructors.h"
#include "value/copy_text.h"
#include "value/types.h"

typedef struct {
    Encoder encoder;
    ValueType types[]; /* of the parts */
} ReadingsEncoder;

static ValueType spellable_kin(const ValueType *type)
{
    enum {
        MONEY_DIGITS = 19
    };
    if (type->oid != OID_MONEY)
        return *type;
    return (ValueType){.oid = OID_NUMERIC,
                       .typmod = (MONEY_DIGITS << 16 | MAX(type->typmod, 0)) + TYPMOD_HEADER};
}

bool readings_can_differ(const ValueType *type)
{
    ValueType kin = spellable_kin(type);
    g_autoptr(Encoder) encoder = encoder_new(&kin, NULL, NULL, NULL);
    return encoder->survey && copy_text_can_spell(&kin);
}

static EncodeResult put_reading(ReadingsEncoder *self, guint index, Text text, Buffer *out)
{
    Encoder *part = self->encoder.parts->pdata[index];
    Buffer *datum = &self->encoder.scratch;
    datum->length = 0;
    EncodeResult result = part->encode(part, text, datum);
    if (result == VALUE_AMBIGUOUS)
        return encoder_ambiguous(&self->encoder, part->problem);
    if (result == VALUE_BAD) {
        buffer_append_32(out, UINT32_MAX);
        return VALUE_OK;
    }
    size_t start = datum_open(out);
    copy_text_spell(&self->types[index], (Text){datum->data, datum->length}, out);
    return datum_close(out, start, VALUE_OK);
}

static EncodeResult encode(Encoder *encoder, Text text, Buffer *out)
{
    /* One dimension, which may hold NULLs; the elements' type; its length and first index. */
    const uint32_t header[] = {1, 1, OID_TEXT, encoder->parts->len + 1, 1};
    size_t start = datum_open(out);
    for (size_t i = 0; i < G_N_ELEMENTS(header); i++)
        buffer_append_32(out, header[i]);
    EncodeResult result = datum_put_text(out, text);
    for (guint i = 0; result == VALUE_OK && i < encoder->parts->len; i++)
        result = put_reading((ReadingsEncoder *)encoder, i, text, out);
    return datum_close(out, start, result);
}

static EncodeResult survey(Encoder *encoder, Text text, Buffer *out)
{
    for (guint i = 0; i < encoder->parts->len; i++) {
        Encoder *part = encoder->parts->pdata[i];
        part->survey(part, text, out);
    }
    return VALUE_OK;
}

Encoder *readings_encoder_new(const GPtrArray *types, const ColumnSettings *settings,
                              Conventions *conventions)
{
    Encoder base = {.encode = encode,
                    .survey = survey,
                    .staged_as = "text[]",
                    .is_text = true,
                    .conventions = conventions};
    ReadingsEncoder *self =
        encoder_allocate(sizeof(ReadingsEncoder) + types->len * sizeof(ValueType), &base);
    for (guint i = 0; i < types->len; i++) {
        self->types[i] = spellable_kin(types->pdata[i]);
        encoder_add_part(&self->encoder, encoder_new(&self->types[i], settings, conventions, NULL));
    }
    encoder_start_file(&self->encoder);
    return &self->encoder;
}
