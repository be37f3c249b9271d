/* smallint, integer and bigint; and money, which is a bigint of its smallest unit. */
#include "value/constructors.h"
#include "value/number.h"

typedef struct {
    Encoder encoder;
    size_t bytes;
    uint64_t largest;
} IntegerEncoder;

G_GNUC_NO_INLINE static EncodeResult refuse_range(IntegerEncoder *self)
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
    EncodeResult result = number_read_any(&self->encoder, text, &number);
    if (result != VALUE_OK)
        return result;
    if (number.kind == NUMBER_FINITE && !number_extent(&number, &highest, &lowest))
        return put(self, 0, false, out);
    if (number.kind != NUMBER_FINITE || lowest < 0)
        return encoder_refuse(&self->encoder, "is not a whole number");
    if (highest >= DIGITS_MAX)
        return refuse_range(self);
    if (number_check_unrounded(&self->encoder, &number, 0) != VALUE_OK)
        return VALUE_BAD;
    uint64_t magnitude = 0;
    for (int64_t power = highest; power >= 0; power--)
        magnitude = magnitude * 10 + number_digit(&number, power);
    return put(self, magnitude, number.negative, out);
}

G_GNUC_NO_INLINE static EncodeResult encode_long(IntegerEncoder *self, Text text, Buffer *out,
                                                 bool negative)
{
    const char *digits = text.data + negative;
    size_t count = text.length - negative;
    if (count >= 1 && count <= DIGITS_MAX && digits_count(digits, count) == count)
        return put(self, digits_value(digits, count), negative, out);
    return encode_any(self, text, out);
}

static EncodeResult encode(Encoder *encoder, Text text, Buffer *out)
{
    IntegerEncoder *self = (IntegerEncoder *)encoder;
    bool negative = text.data[0] == '-';
    size_t count = text.length - negative;
    if (count < 1 || count > 8)
        return encode_long(self, text, out, negative);
    uint64_t values = digits_load_values(text.data + negative) << (64 - 8 * count);
    return digits_non_digits(values) ? encode_any(self, text, out)
                                     : put(self, digits_eight(values), negative, out);
}

Encoder *integer_encoder_new(size_t bytes)
{
    Encoder base = {.encode = encode, .survey = number_survey, .canonical = true, .exact = true};
    IntegerEncoder *self = encoder_allocate(sizeof *self, &base);
    self->bytes = bytes;
    self->largest = (UINT64_C(1) << (8 * bytes - 1)) - 1;
    return &self->encoder;
}

static EncodeResult encode_money(Encoder *encoder, Text text, Buffer *out)
{
    Number number;
    int64_t highest = 0;
    int64_t lowest = 0;
    EncodeResult result = number_read_any(encoder, text, &number);
    if (result != VALUE_OK)
        return result;
    if (number.kind != NUMBER_FINITE)
        return encoder_refuse(encoder, "is not an amount of money");
    if (!number_extent(&number, &highest, &lowest))
        return datum_put_integer(out, 0, sizeof(int64_t));
    uint64_t units = highest + encoder->decimals < DIGITS_MAX ? 0 : UINT64_MAX;
    for (int64_t power = highest; units != UINT64_MAX && power >= -encoder->decimals; power--)
        units = units * 10 + number_digit(&number, power);
    bool up = number_digit(&number, -encoder->decimals - 1) >= 5;
    if (units > (uint64_t)INT64_MAX + number.negative - up)
        return encoder_refuse(encoder, "is out of range for money");
    return datum_put_integer(out, number.negative ? 0 - units - up : units + up, sizeof units);
}

Encoder *money_encoder_new(int decimals)
{
    Encoder base = {.encode = encode_money,
                    .survey = number_survey,
                    .canonical = true,
                    .exact = true,
                    .decimals = decimals};
    return encoder_allocate(sizeof base, &base);
}
