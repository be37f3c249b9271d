/* Numbers whose scale or sign a column's settings explain: `implied_decimals`, `overpunch` and
 * `negative`. Each is spelled again plainly, for the encoder of the column's type. */
#include "value/constructors.h"
#include "value/number.h"

#include <inttypes.h>

#define EXPONENT_BYTES 24

typedef struct {
    Encoder encoder;
    size_t implied_decimals;
    bool overpunch;
    NegativeSuffix negative;
    Conventions plain; /* the part's */
} CodedEncoder;

/* Turns a digit that carries the sign into a plain one. Returns the sign, or 0 for other bytes. */
static int unpunch(char *byte)
{
    /* As EBCDIC has them, and the minus of COBOL on ASCII machines. */
    static const char punched[] = "{ABCDEFGHI}JKLMNOPQRpqrstuvwxy";
    const char *found = *byte ? strchr(punched, *byte) : NULL;
    if (!found)
        return 0;
    *byte = (char)('0' + (found - punched) % 10);
    return found - punched < 10 ? 1 : -1;
}

/* Reads digits whose last or first carries the sign. */
static bool read_punched(Text text, Buffer *scratch, Number *number)
{
    char *digits =
        memcpy(buffer_reserve(scratch, text.length + TEXT_PADDING), text.data, text.length);
    int sign = text.length ? unpunch(&digits[text.length - 1]) : 0;
    if (sign == 0 && text.length)
        sign = unpunch(&digits[0]);
    *number =
        (Number){NUMBER_FINITE, sign < 0, {digits, text.length}, {digits + text.length, 0}, 0};
    return sign != 0 && digits_count(digits, text.length) == text.length;
}

static EncodeResult read_coded(CodedEncoder *self, Text text, Number *number)
{
    Encoder *encoder = &self->encoder;
    if (self->overpunch && read_punched(blanks_trim(text), &encoder->scratch, number))
        return VALUE_OK;
    NegativeSuffix side = self->negative ? number_take_side(&text) : NEGATIVE_UNSET;
    EncodeResult result = number_read_any(encoder, text, number);
    if (result != VALUE_OK || side == NEGATIVE_UNSET)
        return result;
    if (number->negative)
        return encoder_refuse(encoder, "has both a sign and CR or DR");
    number->negative = side == self->negative;
    return VALUE_OK;
}

/* A decimal mark that is written holds over the implied one. */
static Text spell(const Number *number, size_t implied_decimals, Buffer *scratch)
{
    Text whole = number->whole;
    Text fraction = number->fraction;
    int64_t exponent = number->exponent;
    if (fraction.length == 0 && whole.length > implied_decimals) {
        whole.length -= implied_decimals;
        fraction = (Text){whole.data + whole.length, implied_decimals};
    } else if (fraction.length == 0) {
        exponent -= (int64_t)implied_decimals;
    }
    char *start =
        buffer_reserve(scratch, whole.length + fraction.length + EXPONENT_BYTES + TEXT_PADDING);
    char *end = mempcpy(mempcpy(start, "-", number->negative), whole.data, whole.length);
    if (fraction.length)
        end = mempcpy(stpcpy(end, "."), fraction.data, fraction.length);
    if (exponent)
        end += g_snprintf(end, EXPONENT_BYTES, "e%" PRId64, exponent);
    return (Text){start, (size_t)(end - start)};
}

static EncodeResult encode(Encoder *encoder, Text text, Buffer *out)
{
    CodedEncoder *self = (CodedEncoder *)encoder;
    Encoder *part = encoder->parts->pdata[0];
    Number number;
    EncodeResult result = read_coded(self, text, &number);
    if (result != VALUE_OK)
        return result;

    /* NaN and "$ -" have no digits, and stay as they are. */
    if (number.whole.length + number.fraction.length > 0)
        text = spell(&number, self->implied_decimals, &encoder->rewritten);
    result = part->encode(part, text, out);
    return result == VALUE_OK ? result : encoder_refuse(encoder, "%s", part->problem);
}

static EncodeResult survey(Encoder *encoder, Text text, Buffer *out G_GNUC_UNUSED)
{
    Number number;
    EncodeResult result = read_coded((CodedEncoder *)encoder, text, &number);
    if (result == VALUE_OK)
        number_note_unmarked(encoder, &number);
    return result;
}

Encoder *coded_number_encoder_new(Encoder *part, const ColumnSettings *settings)
{
    Encoder base = {.encode = encode,
                    .survey = survey,
                    .canonical = true,
                    .exact = true,
                    .decimals = part->decimals};
    CodedEncoder *self = encoder_allocate(sizeof *self, &base);
    self->implied_decimals = (size_t)settings->implied_decimals;
    self->overpunch = settings->overpunch;
    self->negative = settings->negative;
    conventions_start(&self->plain,
                      &(Target){.decimal_mark = DECIMAL_POINT, .mixed_currencies = true}, NULL);
    part->conventions = &self->plain;
    encoder_add_part(&self->encoder, part);
    return &self->encoder;
}
