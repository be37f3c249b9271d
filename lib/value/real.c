/* real and double precision, rounded correctly.
 *
 * One product or quotient of two exact numbers is rounded correctly. Rounding its result again, to
 * a narrower type, is also right unless it lies just halfway between two of that type's values.
 * Whatever that leaves in doubt goes to strtod. */
#include "value/constructors.h"
#include "value/number.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>

/* No double lies halfway between two others by a digit further down than this. */
#define DECIDING_DIGITS 770

/* Ten to this is exact in a long double of 64 bits. */
#define MAX_WIDE_POWER 27

typedef struct {
    Encoder encoder;
    bool single;
} RealEncoder;

static bool scale_wide(uint64_t digits, int64_t scale, double *value)
{
    int64_t power = ABS(scale);
    if (LDBL_MANT_DIG < 64 || power > MAX_WIDE_POWER)
        return false;
    int64_t half = power / 2;
    long double factor = (long double)digits_power_of_ten[half] * digits_power_of_ten[power - half];
    long double wide = scale < 0 ? digits * factor : digits / factor;
    *value = (double)wide;
    long double mirrored = wide + (wide - *value);
    return mirrored == wide || (double)mirrored != mirrored;
}

static bool is_halfway_between_floats(double value)
{
    const uint64_t half = UINT64_C(1) << (DBL_MANT_DIG - FLT_MANT_DIG - 1);
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    return (bits & (2 * half - 1)) == half;
}

/* Returns whether what is left is short. */
static inline bool drop_leading_zeros(Text *whole, Text *fraction)
{
    while (whole->length + fraction->length > DIGITS_MAX) {
        Text *first = whole->length ? whole : fraction;
        if (first->data[0] != '0')
            return false;
        *first = (Text){first->data + 1, first->length - 1};
    }
    return true;
}

static inline bool convert_short(const Number *number, bool single, double *value)
{
    Text whole = number->whole;
    Text fraction = number->fraction;
    int64_t scale = (int64_t)fraction.length - number->exponent;
    if (!drop_leading_zeros(&whole, &fraction))
        return false;
    uint64_t digits =
        digits_value(whole.data, whole.length) * digits_power_of_ten[fraction.length] +
        digits_value(fraction.data, fraction.length);
    if (FLT_EVAL_METHOD == 0 && digits >> DBL_MANT_DIG == 0 && scale >= 0 && scale <= DIGITS_MAX)
        *value = (double)digits / (double)digits_power_of_ten[scale];
    else if (!scale_wide(digits, scale, value))
        return false;
    return !single || (*value <= FLT_MAX && !is_halfway_between_floats(*value));
}

/* Returns false if the number is too large or too small for the type. */
static bool convert_long(const Number *number, bool single, double *value)
{
    int64_t power = 0;
    int64_t lowest = 0;
    *value = 0;
    if (!number_extent(number, &power, &lowest))
        return true;

    /* Spelled with no decimal mark, so that the locale has no say. */
    char spelled[DECIDING_DIGITS + 32];
    size_t length = 0;
    for (; power >= lowest && length < DECIDING_DIGITS; power--)
        spelled[length++] = (char)('0' + number_digit(number, power));
    spelled[length++] = power >= lowest ? '1' : '0';
    g_snprintf(spelled + length, sizeof spelled - length, "e%" G_GINT64_FORMAT, power);
    *value = single ? strtof(spelled, NULL) : strtod(spelled, NULL);
    return *value != 0 && !isinf(*value);
}

static inline EncodeResult put(const RealEncoder *self, double magnitude, bool negative,
                               Buffer *out)
{
    if (self->single) {
        float narrow = (float)magnitude;
        uint32_t bits;
        memcpy(&bits, &narrow, sizeof bits);
        return datum_put_integer(out, bits | (uint32_t)negative << 31, sizeof bits);
    }
    uint64_t bits;
    memcpy(&bits, &magnitude, sizeof bits);
    return datum_put_integer(out, bits | (uint64_t)negative << 63, sizeof bits);
}

G_GNUC_NO_INLINE static EncodeResult encode_any(RealEncoder *self, Text text, Buffer *out)
{
    Number number;
    EncodeResult result = number_read(&self->encoder, text, &number);
    if (result != VALUE_OK)
        return result;
    double value = number.kind == NUMBER_NAN ? NAN : INFINITY;
    if (number.kind == NUMBER_FINITE && !convert_short(&number, self->single, &value) &&
        !convert_long(&number, self->single, &value))
        return encoder_refuse(&self->encoder, "is out of range for %s",
                              self->single ? "real" : "double precision");
    return put(self, value, number.negative, out);
}

static EncodeResult encode(Encoder *encoder, Text text, Buffer *out)
{
    RealEncoder *self = (RealEncoder *)encoder;
    Number number;
    double value = 0;
    if (number_read_plain(encoder->conventions, text, &number) &&
        convert_short(&number, self->single, &value))
        return put(self, value, number.negative, out);
    return encode_any(self, text, out);
}

Encoder *real_encoder_new(size_t bytes)
{
    Encoder base = {.encode = encode, .survey = number_survey, .canonical = true};
    RealEncoder *self = encoder_allocate(sizeof *self, &base);
    self->encoder.decimals = ANY_DECIMALS;
    self->single = bytes == sizeof(float);
    return &self->encoder;
}
