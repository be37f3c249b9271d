/* smallint, integer and bigint. */
#include "value/constructors.h"
#include "value/number.h"

/* From this power of ten up, a spreadsheet shows a number rounded, and saves what it shows. */
#define SPREADSHEET_ROUNDS_FROM 11

typedef struct {
    Encoder encoder;
    size_t bytes;
    uint64_t largest;
} IntegerEncoder;

static EncodeResult refuse_range(IntegerEncoder *self)
{
    const char *wide = self->bytes == sizeof(int32_t) ? "integer" : "bigint";
    return encoder_refuse(&self->encoder, "is out of range for %s",
                          self->bytes == sizeof(int16_t) ? "smallint" : wide);
}

static inline EncodeResult put(IntegerEncoder *self, uint64_t magnitude, bool negative, Buffer *out)
{
    if (magnitude > self->largest + negative)
        return refuse_range(self);
    return datum_put_integer(out, negative ? 0 - magnitude : magnitude, self->bytes);
}

G_GNUC_NO_INLINE static EncodeResult encode_any(IntegerEncoder *self, Text text, Buffer *out)
{
    Number number;
    int64_t highest = 0;
    int64_t lowest = 0;
    EncodeResult result = VALUE_OK;
    if (!number_read_plain(self->encoder.conventions, text, &number))
        result = number_read(&self->encoder, text, &number);
    if (result != VALUE_OK)
        return result;
    if (number.kind == NUMBER_FINITE && !number_extent(&number, &highest, &lowest))
        return put(self, 0, false, out);
    if (number.kind != NUMBER_FINITE || lowest < 0)
        return encoder_refuse(&self->encoder, "is not a whole number");
    if (highest >= DIGITS_MAX)
        return refuse_range(self);
    if (highest >= SPREADSHEET_ROUNDS_FROM && number.exponent > (int64_t)number.fraction.length)
        return encoder_refuse(&self->encoder, "lacks its last digits, as when a spreadsheet has "
                                              "rounded it: export the column as text");
    uint64_t magnitude = 0;
    for (int64_t power = highest; power >= 0; power--)
        magnitude = magnitude * 10 + number_digit(&number, power);
    return put(self, magnitude, number.negative, out);
}

static EncodeResult encode(Encoder *encoder, Text text, Buffer *out)
{
    IntegerEncoder *self = (IntegerEncoder *)encoder;
    bool negative = text.data[0] == '-';
    const char *digits = text.data + negative;
    size_t count = text.length - negative;
    if (count >= 1 && count <= 8) {
        uint64_t values = digits_load_values(digits) << (64 - 8 * count);
        if (!digits_non_digits(values))
            return put(self, digits_eight(values), negative, out);
    } else if (count >= 1 && count <= DIGITS_MAX && digits_count(digits, count) == count) {
        return put(self, digits_value(digits, count), negative, out);
    }
    return encode_any(self, text, out);
}

Encoder *integer_encoder_new(size_t bytes)
{
    Encoder base = {.encode = encode, .surveyed = true, .canonical = true, .exact = true};
    IntegerEncoder *self = encoder_allocate(sizeof *self, &base);
    self->bytes = bytes;
    self->largest = (UINT64_C(1) << (8 * bytes - 1)) - 1;
    return &self->encoder;
}
