/*   ( $ - 1,234.50 e3 ) EUR
 *   `---' `------' `' `---'
 *   dress  figure  exponent, dress
 *
 * The figure is read once with each decimal mark, and the conventions choose between the readings.
 */
#include "value/number.h"

#include "value/currency.h"
#include "value/figure.h"

/* What stands around the figure. */
typedef struct {
    bool plus;
    bool minus;
    bool currency;
    bool opened;
    bool closed;
} Dress;

static bool take_signs(Cursor *cursor, Dress *dress, bool before)
{
    if (dress->plus || dress->minus || dress->opened)
        return false;
    dress->minus = cursor_take_minus(cursor);
    dress->plus = before && !dress->minus && cursor_take(cursor, '+');
    dress->opened = before && !dress->minus && !dress->plus && cursor_take(cursor, '(');
    return dress->plus || dress->minus || dress->opened;
}

static void take_dress(Cursor *cursor, Dress *dress, bool before)
{
    for (;;) {
        cursor_skip_blanks(cursor);
        if (cursor_done(cursor) || g_ascii_isdigit(*cursor->at))
            return;
        if (!before && dress->opened && !dress->closed && cursor_take(cursor, ')'))
            dress->closed = true;
        else if (!dress->currency && currency_take(cursor))
            dress->currency = true;
        else if (!take_signs(cursor, dress, before))
            return;
    }
}

static bool take_exponent(Cursor *cursor, int64_t *exponent)
{
    Cursor ahead = *cursor;
    if (!cursor_take(&ahead, 'e') && !cursor_take(&ahead, 'E'))
        return false;
    bool negative = !cursor_take(&ahead, '+') && cursor_take_minus(&ahead);
    size_t count = cursor_count_digits(&ahead);
    if (count == 0 || count > 9)
        return false;
    *exponent = (int64_t)cursor_take_number(&ahead, count) * (negative ? -1 : 1);
    *cursor = ahead;
    return true;
}

static Verdict refuse_spelling(Encoder *encoder, Text text)
{
    bool percent = memchr(text.data, '%', text.length) != NULL;
    return encoder_refuse(encoder, "is not a number%s", percent ? ": % is a unit" : "");
}

/* Finds how many of the figure's digits are the fraction. */
static Verdict choose_scale(Encoder *encoder, Text text, const Figure *figure, bool has_exponent,
                            size_t *scale)
{
    Conventions *conventions = encoder->conventions;
    bool point = figure_fits(figure, '.', has_exponent);
    bool comma = figure_fits(figure, ',', has_exponent);
    if (!point && !comma)
        return refuse_spelling(encoder, text);
    if (figure->last_mark != '.' && figure->last_mark != ',')
        return VALUE_OK;
    Choices readable = (point ? CHOICE(DECIMAL_POINT) : 0) | (comma ? CHOICE(DECIMAL_COMMA) : 0);
    if (!conventions_weigh_mark(conventions, readable, text))
        return encoder_refuse_contrary(encoder, &conventions->marks, "decimal mark",
                                       "decimal_mark");
    if (conventions->decimal_mark == DECIMAL_UNKNOWN)
        return encoder_doubt(encoder, "may have a decimal mark or a thousands mark, and nothing in "
                                      "the file shows which: set decimal_mark to \".\" or \",\"");
    conventions->marks.relied |= point && comma;
    if (figure->last_mark == number_mark(conventions))
        *scale = figure->last_run;
    return VALUE_OK;
}

/* NaN, infinity, and the "$ -" by which accountants mean zero. */
static bool read_without_figure(Cursor rest, const Dress *dress, Number *number)
{
    Text word = blanks_trim((Text){rest.at, cursor_left(&rest)});
    *number = (Number){.whole = {rest.at, 0}, .fraction = {rest.at, 0}};
    if (dress->currency || dress->opened)
        return dress->currency && dress->minus && word.length == 0;
    number->negative = dress->minus;
    number->kind = word_is(word, "nan") ? NUMBER_NAN : NUMBER_INFINITE;
    if (number->kind == NUMBER_NAN)
        return !dress->plus && !dress->minus;
    return word_is(word, "inf") || word_is(word, "infinity");
}

Verdict number_read(Encoder *encoder, Text text, Number *number)
{
    Cursor cursor = cursor_of(text);
    Dress dress = {0};
    Figure figure;
    take_dress(&cursor, &dress, true);
    Cursor start = cursor;
    if (!figure_take(&cursor, &encoder->scratch, &figure))
        return read_without_figure(start, &dress, number) ? VALUE_OK
                                                          : refuse_spelling(encoder, text);
    int64_t exponent = 0;
    bool has_exponent = take_exponent(&cursor, &exponent);
    /* "12.-" is a price with no cents in Switzerland, and a debit elsewhere. */
    if (figure.last_run > 0 || !cursor_take_minus(&(Cursor){cursor.at, cursor.end}))
        take_dress(&cursor, &dress, false);
    if (!cursor_done(&cursor) || dress.opened != dress.closed)
        return refuse_spelling(encoder, text);

    size_t scale = 0;
    Verdict verdict =
        figure.marks ? choose_scale(encoder, text, &figure, has_exponent, &scale) : VALUE_OK;
    Text whole = {figure.digits.data, figure.digits.length - scale};
    *number = (Number){NUMBER_FINITE, dress.minus || dress.opened, whole,
                       (Text){whole.data + whole.length, scale}, exponent};
    return verdict;
}

unsigned number_digit(const Number *number, int64_t power)
{
    int64_t place = power - number->exponent;
    if (place >= (int64_t)number->whole.length || -place > (int64_t)number->fraction.length)
        return 0;
    const char *digit = place >= 0 ? number->whole.data + number->whole.length - 1 - place
                                   : number->fraction.data - 1 - place;
    return (unsigned)(*digit - '0');
}

bool number_extent(const Number *number, int64_t *highest, int64_t *lowest)
{
    *highest = number->exponent + (int64_t)number->whole.length - 1;
    *lowest = number->exponent - (int64_t)number->fraction.length;
    while (*highest >= *lowest && number_digit(number, *highest) == 0)
        --*highest;
    while (*lowest < *highest && number_digit(number, *lowest) == 0)
        ++*lowest;
    return *highest >= *lowest;
}
