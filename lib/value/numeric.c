/* numeric. A value is four 16-bit words (count, weight, sign, scale) and then `count` groups of
 * four digits, the first of which counts 10000 to the weight. No group at either end is zero. */
#include "value/binary_flags.h"
#include "value/constructors.h"
#include "value/number.h"

#define HEADER_BYTES 8
#define SCALE_OF_INFINITY 0x20 /* meaningless, but it is what the server sends back */

#define MAX_WHOLE_DIGITS 131072
#define MAX_SCALE 16383
#define SHORT_DIGITS 16

typedef struct {
    Encoder encoder;
    bool declared;
    int scale;
    int whole_digits; /* the value must be less than ten to this */
    int short_whole;  /* a number with no more digits than these two needs no rounding or check */
    int short_scale;
} NumericEncoder;

static inline EncodeResult end_value(Buffer *out, int64_t count, int64_t weight, unsigned sign,
                                     int64_t scale)
{
    datum_store_64(out->data + out->length + sizeof(uint32_t),
                   (uint64_t)count << 48 | (uint64_t)(uint16_t)weight << 32 | (uint64_t)sign << 16 |
                       (uint64_t)scale);
    return datum_end(out, HEADER_BYTES + 2 * (size_t)count);
}

static EncodeResult put_header(Buffer *out, unsigned sign, int64_t scale)
{
    datum_begin(out, HEADER_BYTES);
    return end_value(out, 0, 0, sign, scale);
}

/* Eight digits' values as two groups, the first one higher. */
static inline uint64_t two_groups(uint64_t values)
{
    uint64_t fours = digits_fours(values);
    return (fours << 16 | fours >> 32) & UINT32_MAX;
}

static inline uint64_t whole_groups(Text digits)
{
    if (digits.length <= 8)
        return two_groups(digits_pad_left(digits.data, digits.length));
    return two_groups(digits_pad_left(digits.data, digits.length - 8)) << 32 |
           two_groups(digits_load_values(digits.data + digits.length - 8));
}

static inline uint64_t fraction_groups(Text digits)
{
    if (digits.length <= 8)
        return two_groups(digits_pad_right(digits.data, digits.length)) << 32;
    return two_groups(digits_load_values(digits.data)) << 32 |
           two_groups(digits_pad_right(digits.data + 8, digits.length - 8));
}

/* The fast path: each side of the decimal mark is four groups in one word. */
ALWAYS_INLINE static inline EncodeResult put_short(const NumericEncoder *self, const Number *number,
                                                   Buffer *out)
{
    uint64_t high = whole_groups(number->whole);
    uint64_t low = fraction_groups(number->fraction);
    int64_t scale = self->declared ? self->scale : (int64_t)number->fraction.length;
    int64_t weight = 3;
    if (high == 0) {
        if (low == 0)
            return put_header(out, 0, scale);
        high = low;
        low = 0;
        weight = -1;
    }
    int64_t leading = __builtin_clzll(high) / 16;
    int64_t trailing = low ? __builtin_ctzll(low) / 16 : 4 + __builtin_ctzll(high) / 16;
    char *groups = datum_begin(out, HEADER_BYTES + 2 * sizeof high) + HEADER_BYTES;
    datum_store_64(groups, high << (16 * leading));
    datum_store_64(groups + 2 * (4 - leading), low);
    return end_value(out, 8 - leading - trailing, weight - leading,
                     number->negative ? NUMERIC_NEGATIVE : 0, scale);
}

static inline bool is_short(const NumericEncoder *self, const Number *number)
{
    return (int64_t)number->whole.length <= self->short_whole &&
           (int64_t)number->fraction.length <= self->short_scale;
}

static EncodeResult refuse_range(NumericEncoder *self)
{
    if (!self->declared)
        return encoder_refuse(&self->encoder, "is out of range for numeric");
    return encoder_refuse(&self->encoder, "is too large for numeric(%d,%d)",
                          self->whole_digits + self->scale, self->scale);
}

/* A number's digits from one power of ten down to another, the last perhaps rounded up. */
typedef struct {
    int64_t highest;
    int64_t lowest;
    bool up;
} Rounded;

/* Rounds half away from zero. Returns false if nothing is left but zero. */
static bool round_to_scale(const Number *number, int64_t scale, Rounded *rounded)
{
    if (!number_extent(number, &rounded->highest, &rounded->lowest))
        return false;
    rounded->up = number_digit(number, -scale - 1) >= 5;
    rounded->lowest = MAX(rounded->lowest, -scale);
    /* Rounding up turns the last nines into zeros, and no zero at the end is kept. */
    unsigned dropped = rounded->up ? 9 : 0;
    while (rounded->lowest <= rounded->highest && number_digit(number, rounded->lowest) == dropped)
        rounded->lowest++;
    if (rounded->up)
        rounded->highest = MAX(rounded->highest, rounded->lowest);
    return rounded->lowest <= rounded->highest;
}

static int64_t weight_of(int64_t power)
{
    return (power - (power < 0 ? 3 : 0)) / 4;
}

static unsigned rounded_group(const Number *number, const Rounded *rounded, int64_t weight)
{
    unsigned group = 0;
    for (int64_t power = 4 * weight + 3; power >= 4 * weight; power--) {
        group *= 10;
        if (power >= rounded->lowest)
            group += number_digit(number, power) + (rounded->up && power == rounded->lowest);
    }
    return group;
}

static EncodeResult put_long(NumericEncoder *self, const Number *number, Buffer *out)
{
    int64_t scale =
        self->declared ? self->scale : MAX((int64_t)number->fraction.length - number->exponent, 0);
    Rounded rounded;
    if (scale > MAX_SCALE)
        return refuse_range(self);
    if (!round_to_scale(number, scale, &rounded))
        return put_header(out, 0, MAX(scale, 0));
    if (rounded.highest >= self->whole_digits)
        return refuse_range(self);

    int64_t weight = weight_of(rounded.highest);
    int64_t count = weight - weight_of(rounded.lowest) + 1;
    char *groups = datum_begin(out, HEADER_BYTES + 2 * (size_t)count) + HEADER_BYTES;
    for (int64_t i = 0; i < count; i++) {
        uint16_t group = htobe16((uint16_t)rounded_group(number, &rounded, weight - i));
        memcpy(groups + 2 * i, &group, sizeof group);
    }
    return end_value(out, count, weight, number->negative ? NUMERIC_NEGATIVE : 0, MAX(scale, 0));
}

G_GNUC_NO_INLINE static EncodeResult encode_any(NumericEncoder *self, Text text, Buffer *out)
{
    Number number;
    EncodeResult result = number_read_any(&self->encoder, text, &number);
    if (result != VALUE_OK)
        return result;
    if (number.kind == NUMBER_NAN)
        return put_header(out, NUMERIC_NAN, 0);
    if (number.kind == NUMBER_INFINITE && self->declared)
        return refuse_range(self);
    if (number.kind == NUMBER_INFINITE)
        return put_header(out, number.negative ? NUMERIC_NEGATIVE_INFINITY : NUMERIC_INFINITY,
                          SCALE_OF_INFINITY);
    if (number.exponent == 0 && is_short(self, &number))
        return put_short(self, &number, out);
    if (self->scale <= 0 &&
        number_check_unrounded(&self->encoder, &number, self->scale) != VALUE_OK)
        return VALUE_BAD;
    return put_long(self, &number, out);
}

G_GNUC_NO_INLINE static EncodeResult encode_plain(NumericEncoder *self, Text text, Buffer *out)
{
    Number number;
    if (number_read_plain(self->encoder.conventions, text, &number) && is_short(self, &number))
        return put_short(self, &number, out);
    return encode_any(self, text, out);
}

/* Most amounts are like "-1234.50", and their mark need not be searched for. */
static EncodeResult encode(Encoder *encoder, Text text, Buffer *out)
{
    NumericEncoder *self = (NumericEncoder *)encoder;
    bool negative = text.data[0] == '-';
    int64_t whole_length = (int64_t)text.length - negative - 3;
    if (whole_length < 1 || whole_length > MIN(self->short_whole, 8) || self->short_scale < 2 ||
        text.data[text.length - 3] != number_mark(encoder->conventions))
        return encode_plain(self, text, out);
    uint64_t whole = digits_load_values(text.data + negative) << (64 - 8 * whole_length);
    int cents = digits_pair(text.data + text.length - 2);
    uint64_t groups = two_groups(whole) << 32 | (uint64_t)cents * 100 << 16;
    if (digits_non_digits(whole) || cents < 0 || groups == 0)
        return encode_plain(self, text, out);
    unsigned leading = (unsigned)__builtin_clzll(groups) / 16;
    unsigned trailing = (unsigned)__builtin_ctzll(groups) / 16;
    datum_store_64(datum_begin(out, 16) + HEADER_BYTES, groups << (16 * leading));
    return end_value(out, 4 - leading - trailing, 1 - (int64_t)leading,
                     negative ? NUMERIC_NEGATIVE : 0, self->declared ? self->scale : 2);
}

Encoder *numeric_encoder_new(int32_t typmod)
{
    bool declared = typmod >= TYPMOD_HEADER;
    Encoder base = {
        .encode = encode, .survey = number_survey, .canonical = true, .exact = declared};
    NumericEncoder *self = encoder_allocate(sizeof *self, &base);
    self->declared = declared;
    self->scale = MAX_SCALE;
    self->whole_digits = MAX_WHOLE_DIGITS;
    if (declared) {
        /* The precision is in the high half, and the scale is a signed number of 11 bits. */
        self->scale = (((typmod - TYPMOD_HEADER) & 0x7ff) ^ 0x400) - 0x400;
        self->whole_digits = ((typmod - TYPMOD_HEADER) >> 16) - self->scale;
    }
    self->encoder.decimals = declared ? self->scale : ANY_DECIMALS;
    self->short_whole = MIN(self->whole_digits, SHORT_DIGITS);
    self->short_scale = MIN(self->scale, SHORT_DIGITS);
    return &self->encoder;
}
