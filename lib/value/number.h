/* Text > a decimal number, however it is written. Every numeric type starts here. */
#pragma once

#include "value/cursor.h"
#include "value/encoder.h"

typedef enum {
    NUMBER_FINITE,
    NUMBER_INFINITE,
    NUMBER_NAN,
} NumberKind;

/* whole.fraction, times ten to the exponent. Both are bare digits, padded, and may be empty. They
 * are borrowed from the text or from the encoder's scratch. */
typedef struct {
    NumberKind kind;
    bool negative;
    Text whole;
    Text fraction;
    int64_t exponent;
} Number;

/* Reads every spelling, and weighs it as evidence of the decimal mark. */
EncodeResult number_read(Encoder *encoder, Text text, Number *number);

#define ESTIMATE_READINGS 2

/* A number roughly, with no conventions to read it by: for judging rows, never for storing them. */
typedef struct {
    /* With a decimal point, and with a decimal comma. They differ only for the likes of 1,234. */
    double value[ESTIMATE_READINGS];
    double unit[ESTIMATE_READINGS]; /* what its last digit counts */
    size_t significant_digits;
} Estimate;

/* False unless the text is digits with, at most, marks, a sign and a currency. */
bool number_estimate(Text text, Buffer *scratch, Estimate *estimate);

/* A number type's `survey`, and the part of it that follows the reading. */
EncodeFunction number_survey;
void number_note_unmarked(Encoder *encoder, const Number *number);

/* For a column of whole numbers, whose scale is 0 or less: refuses the likes of 1.23457E+18. */
EncodeResult number_check_unrounded(Encoder *encoder, const Number *number, int scale);

/* Takes a bookkeeper's DR or CR off the end of the text, and returns which it was. */
NegativeSuffix number_take_side(Text *text);

/* The digit that counts this power of ten. */
unsigned number_digit(const Number *number, int64_t power);

/* The powers of ten of the first and last digits that are not zero. False if there are none. */
bool number_extent(const Number *number, int64_t *highest, int64_t *lowest);

/* The file's decimal mark, or NUL while it is unknown. */
static inline char number_mark(const Conventions *conventions)
{
    static const char marks[] = {[DECIMAL_POINT] = '.', [DECIMAL_COMMA] = ','};
    return marks[conventions->decimal_mark];
}

/* Whether these digits can stand before a thousands mark. */
static inline bool digits_can_lead_groups(Text digits)
{
    return digits.length >= 1 && digits.length <= 3 && (digits.length > 1 || digits.data[0] != '0');
}

/* The fast path: reads "-12.5", if the file is known to use that mark. */
static inline bool number_read_plain(Conventions *conventions, Text text, Number *number)
{
    bool negative = (text.length > 0) & (text.data[0] == '-');
    Text rest = {text.data + negative, text.length - negative};
    Text whole = {rest.data, digits_count(rest.data, rest.length)};
    Text fraction = {whole.data + whole.length + 1, 0};
    if (whole.length == 0)
        return false;
    if (whole.length < rest.length) {
        fraction.length = rest.length - whole.length - 1;
        if (fraction.length == 0 || whole.data[whole.length] != number_mark(conventions) ||
            digits_count(fraction.data, fraction.length) != fraction.length)
            return false;
        if (!conventions->marks.relied && fraction.length == 3 && digits_can_lead_groups(whole))
            conventions->marks.relied = true;
    }
    *number = (Number){NUMBER_FINITE, negative, whole, fraction, 0};
    return true;
}

static inline EncodeResult number_read_any(Encoder *encoder, Text text, Number *number)
{
    return number_read_plain(encoder->conventions, text, number)
               ? VALUE_OK
               : number_read(encoder, text, number);
}
