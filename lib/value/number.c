/*   ( $ -   1,234.50      e3      ) EUR
 *   `---'   `------'   `------'   `---'
 *  affixes  mantissa   exponent  affixes
 *
 * The mantissa is read with each decimal mark, and the conventions choose between the readings. */
#include "value/number.h"

#include "base/bytes.h"
#include "value/currency.h"

#define ESTIMATE_MAX_DIGITS 40
#define AFFIX_MAX_BYTES 12
#define FULL_WIDTH_OFFSET 0xfee0
#define FULL_WIDTH_SPACE 0x3000

/* Runs of digits with a mark between each two. The last mark is kept apart from those before it,
 * since only it can be the decimal mark. */
typedef struct {
    Text digits; /* all of them, in the scratch */
    size_t marks;
    char last_mark;
    size_t last_run;
    char group_mark;  /* of the marks before the last, which are all alike */
    size_t group_run; /* the run before the last mark */
    size_t inner_run; /* of the runs between the first and that one, which are all alike */
    size_t first_run;
} Mantissa;

/* Takes a mark that may stand between digits. Returns its ASCII kin, or NUL. */
static char take_mark(Cursor *cursor)
{
    char next = cursor_peek(cursor, 0);
    if (next == '.' || next == ',' || next == '\'' || next == ' ')
        return *cursor->at++;
    if (!(next & 0x80))
        return '\0';
    if (cursor_take_string(cursor, "\u2019"))
        return '\'';
    return cursor_take_blank(cursor) ? ' ' : '\0';
}

/* Notes a mark and the run after it. Fails if what came before is no grouping. */
static bool mantissa_add(Mantissa *mantissa, char mark, size_t run)
{
    if (mantissa->marks >= 2 && mantissa->last_mark != mantissa->group_mark)
        return false;
    if (mantissa->marks >= 3 && mantissa->group_run != mantissa->inner_run)
        return false;
    if (mantissa->marks >= 2)
        mantissa->inner_run = mantissa->group_run;
    mantissa->group_mark = mantissa->last_mark;
    mantissa->group_run = mantissa->last_run;
    mantissa->last_mark = mark;
    mantissa->last_run = run;
    mantissa->marks++;
    return true;
}

static size_t take_run(Cursor *cursor, char *digits, Mantissa *mantissa)
{
    size_t run = cursor_count_digits(cursor);
    for (size_t i = 0; i < run; i++)
        digits[mantissa->digits.length++] = *cursor->at++;
    return run;
}

/* Fails if there is no digit, or if no decimal mark could make sense of the marks. */
static bool mantissa_take(Cursor *cursor, Buffer *scratch, Mantissa *mantissa)
{
    char *digits = buffer_reserve(scratch, cursor_left(cursor) + TEXT_PADDING);
    *mantissa = (Mantissa){.digits = {digits, 0}};
    mantissa->first_run = mantissa->last_run = take_run(cursor, digits, mantissa);
    for (;;) {
        Cursor ahead = *cursor;
        char mark = take_mark(&ahead);
        bool ends = !g_ascii_isdigit(cursor_peek(&ahead, 0));
        if (!mark || (ends && mark != '.'))
            return mantissa->digits.length > 0;
        *cursor = ahead;
        if (!mantissa_add(mantissa, mark, take_run(cursor, digits, mantissa)))
            return false;
    }
}

/* Whether all the marks of `mantissa`, or all but the last, part thousands: by threes or, with
 * commas, as in India's 12,34,567. */
static bool mantissa_is_grouped(const Mantissa *mantissa, bool with_last)
{
    Mantissa whole = *mantissa;
    if (with_last && !mantissa_add(&whole, '\0', 0))
        return false;
    bool indian = whole.inner_run == 2 && whole.group_mark == ',' && whole.first_run <= 2;
    return digits_can_lead_groups((Text){whole.digits.data, whole.first_run}) &&
           whole.group_run == 3 && (whole.marks == 2 || whole.inner_run == 3 || indian);
}

/* Whether digits with marks are a number, given this decimal mark. One with an exponent comes from
 * a program, which writes no thousands marks. */
static bool mantissa_fits(const Mantissa *mantissa, char decimal_mark, bool has_exponent)
{
    if (mantissa->last_mark != decimal_mark)
        return !has_exponent && mantissa_is_grouped(mantissa, true);
    return mantissa->marks == 1 || (!has_exponent && mantissa->group_mark != decimal_mark &&
                                    mantissa_is_grouped(mantissa, false));
}

/* What stands around the mantissa. */
typedef struct {
    bool plus;
    bool minus;
    Text currency;
    bool opened;
    bool closed;
} Affixes;

static bool take_signs(Cursor *cursor, Affixes *affixes, bool before)
{
    if (affixes->plus || affixes->minus || affixes->opened)
        return false;
    affixes->minus = cursor_take_minus(cursor);
    affixes->plus = before && !affixes->minus && cursor_take(cursor, '+');
    affixes->opened = before && !affixes->minus && !affixes->plus && cursor_take(cursor, '(');
    return affixes->plus || affixes->minus || affixes->opened;
}

static void take_affixes(Cursor *cursor, Affixes *affixes, bool before)
{
    for (;;) {
        cursor_skip_blanks(cursor);
        if (cursor_done(cursor) || g_ascii_isdigit(*cursor->at))
            return;
        const char *start = cursor->at;
        if (!before && affixes->opened && !affixes->closed && cursor_take(cursor, ')'))
            affixes->closed = true;
        else if (!affixes->currency.length && currency_take(cursor))
            affixes->currency = (Text){start, (size_t)(cursor->at - start)};
        else if (!take_signs(cursor, affixes, before))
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

NegativeSuffix number_take_side(Text *text)
{
    Text rest = blanks_trim(*text);
    rest.length -= rest.length > 0 && rest.data[rest.length - 1] == '.';
    if (rest.length < 3 || g_ascii_isalpha(rest.data[rest.length - 3]))
        return NEGATIVE_UNSET;
    rest.length -= 2;
    Text suffix = {rest.data + rest.length, 2};
    if (!word_is(suffix, "dr") && !word_is(suffix, "cr"))
        return NEGATIVE_UNSET;
    *text = rest;
    return word_is(suffix, "dr") ? NEGATIVE_DR : NEGATIVE_CR;
}

static EncodeResult refuse_spelling(Encoder *encoder, Text text)
{
    Text bare = text;
    if (number_take_side(&bare) != NEGATIVE_UNSET)
        return encoder_refuse(encoder, "is not a number: if CR or DR is its sign, set the "
                                       "column's negative to the one that means minus");
    if (text.length > 1 && digits_count(text.data, text.length) == text.length - 1 &&
        strchr("{}", text.data[text.length - 1]))
        return encoder_refuse(encoder, "is not a number: if it ends in a mainframe's sign, set the "
                                       "column's overpunch");
    bool percent = memchr(text.data, '%', text.length) != NULL;
    return encoder_refuse(encoder, "is not a number%s", percent ? ": % is a unit" : "");
}

static EncodeResult report_ambiguous_mark(Encoder *encoder, const Mantissa *mantissa)
{
    Choices mark = CHOICE(mantissa->last_mark == '.' ? DECIMAL_POINT : DECIMAL_COMMA);
    encoder->marks.ambiguous |= mark;
    encoder->marks.padded |= mantissa->digits.data[mantissa->digits.length - 1] == '0' ? mark : 0;
    return encoder_ambiguous(encoder, "may have a decimal mark or a thousands mark, and nothing in "
                                      "the file shows which: set decimal_mark to \".\" or \",\"");
}

static EncodeResult report_other_currency(Encoder *encoder)
{
    encoder_refuse(encoder,
                   "is not in the currency of the column's other amounts (%s), and would be stored "
                   "as if it were: convert them, or set mixed_currencies = true",
                   encoder->currency.sign);
    return VALUE_AMBIGUOUS;
}

/* Finds how many of the mantissa's digits are the fraction. */
static EncodeResult choose_scale(Encoder *encoder, Text text, const Mantissa *mantissa,
                                 bool has_exponent, size_t *scale)
{
    Conventions *conventions = encoder->conventions;
    bool point = mantissa_fits(mantissa, '.', has_exponent);
    bool comma = mantissa_fits(mantissa, ',', has_exponent);
    if (!point && !comma)
        return refuse_spelling(encoder, text);
    if (mantissa->last_mark != '.' && mantissa->last_mark != ',')
        return VALUE_OK;
    Choices readable = (point ? CHOICE(DECIMAL_POINT) : 0) | (comma ? CHOICE(DECIMAL_COMMA) : 0);
    if (!conventions_weigh_mark(conventions, readable, text))
        return encoder_refuse_contrary(encoder, &conventions->marks, "decimal mark",
                                       "decimal_mark");
    if (conventions->decimal_mark == DECIMAL_UNKNOWN)
        return report_ambiguous_mark(encoder, mantissa);
    conventions->marks.relied |= point && comma;
    if (mantissa->last_mark == number_mark(conventions))
        *scale = mantissa->last_run;
    return VALUE_OK;
}

/* NaN, infinity, and the "$ -" by which accountants mean zero. */
static bool read_without_mantissa(Cursor rest, const Affixes *affixes, Number *number)
{
    Text word = blanks_trim((Text){rest.at, cursor_left(&rest)});
    *number = (Number){.whole = {rest.at, 0}, .fraction = {rest.at, 0}};
    if (affixes->currency.length || affixes->opened)
        return affixes->currency.length && affixes->minus && word.length == 0;
    number->negative = affixes->minus;
    number->kind = word_is(word, "nan") ? NUMBER_NAN : NUMBER_INFINITE;
    if (number->kind == NUMBER_NAN)
        return !affixes->plus && !affixes->minus;
    return word_is(word, "inf") || word_is(word, "infinity");
}

static inline EncodeResult read_spelling(Encoder *encoder, Text text, Number *number)
{
    Cursor cursor = cursor_of(guard_trim(text));
    Affixes affixes = {0};
    Mantissa mantissa;
    take_affixes(&cursor, &affixes, true);
    Cursor start = cursor;
    if (!mantissa_take(&cursor, &encoder->scratch, &mantissa))
        return read_without_mantissa(start, &affixes, number) ? VALUE_OK
                                                              : refuse_spelling(encoder, text);
    int64_t exponent = 0;
    bool has_exponent = take_exponent(&cursor, &exponent);
    /* "12.-" is a price with no cents in Switzerland, and a debit elsewhere. */
    if (mantissa.last_run > 0 || !cursor_take_minus(&(Cursor){cursor.at, cursor.end}))
        take_affixes(&cursor, &affixes, false);
    if (!cursor_done(&cursor) || affixes.opened != affixes.closed)
        return refuse_spelling(encoder, text);

    size_t scale = 0;
    EncodeResult result =
        mantissa.marks ? choose_scale(encoder, text, &mantissa, has_exponent, &scale) : VALUE_OK;
    Text whole = {mantissa.digits.data, mantissa.digits.length - scale};
    *number = (Number){NUMBER_FINITE, affixes.minus || affixes.opened, whole,
                       (Text){whole.data + whole.length, scale}, exponent};
    if (affixes.currency.length && result != VALUE_BAD) {
        encoder->marks.has_currency = true;
        if (!encoder->conventions->mixed_currencies &&
            !currency_add(&encoder->currency, affixes.currency))
            return report_other_currency(encoder);
    }
    return result;
}

/* Chinese and Japanese keyboards type a twin of each ASCII character that is as wide as theirs. */
static Text narrow_full_width(Text text, Buffer *out)
{
    char *start = buffer_reserve(out, text.length + TEXT_PADDING);
    char *end = start;
    for (const char *at = text.data; at < text.data + text.length; at = g_utf8_next_char(at)) {
        gunichar character = g_utf8_get_char(at);
        if (character >= FULL_WIDTH_OFFSET + '!' && character <= FULL_WIDTH_OFFSET + '~')
            character -= FULL_WIDTH_OFFSET;
        end += g_unichar_to_utf8(character == FULL_WIDTH_SPACE ? ' ' : character, end);
    }
    return (Text){start, (size_t)(end - start)};
}

EncodeResult number_read(Encoder *encoder, Text text, Number *number)
{
    EncodeResult result = read_spelling(encoder, text, number);
    if (G_LIKELY(result != VALUE_BAD))
        return result;
    Text narrow = narrow_full_width(text, &encoder->rewritten);
    return narrow.length < text.length ? read_spelling(encoder, narrow, number) : result;
}

void number_note_unmarked(Encoder *encoder, const Number *number)
{
    /* Programs that pad other numbers often write a bare 0. */
    encoder->marks.has_unmarked |= number->kind == NUMBER_FINITE && number->fraction.length == 0 &&
                                   digits_can_lead_groups(number->whole);
}

EncodeResult number_survey(Encoder *encoder, Text text, Buffer *out G_GNUC_UNUSED)
{
    Number number;
    EncodeResult result = number_read_any(encoder, text, &number);
    if (result == VALUE_OK)
        number_note_unmarked(encoder, &number);
    return result;
}

/* From this power of ten up, a spreadsheet shows a number rounded, and saves what it shows. */
#define SPREADSHEET_ROUNDS_FROM 11

EncodeResult number_check_unrounded(Encoder *encoder, const Number *number, int scale)
{
    int64_t highest = 0;
    int64_t lowest = 0;
    if (number->exponent - (int64_t)number->fraction.length > -scale &&
        number_extent(number, &highest, &lowest) && highest >= SPREADSHEET_ROUNDS_FROM)
        return encoder_refuse(encoder, "lacks its last digits, as when a spreadsheet has "
                                       "rounded it: export the column as text");
    return VALUE_OK;
}

static size_t count_significant(Text digits)
{
    size_t first = 0;
    while (first < digits.length && digits.data[first] == '0')
        first++;
    while (digits.length > first && digits.data[digits.length - 1] == '0')
        digits.length--;
    return digits.length - first;
}

/* Most fields are words or dates, and looking for a currency in them is slow. */
static bool may_be_amount(Text text)
{
    Bytes bytes = bytes_load(text.data);
    uint64_t digits = bytes_bits((bytes >= '0') & (bytes <= '9'));
    size_t first = (size_t)__builtin_ctzll(digits | 1U << MIN(text.length, AFFIX_MAX_BYTES));
    size_t end = first + digits_count(text.data + first, text.length - first);
    char next = text.data[end];
    return end > first && (end + 1 >= text.length || (next != '-' && next != '/' && next != ':'));
}

static bool estimate_whole(Text text, Estimate *estimate)
{
    if (text.length > DIGITS_MAX || digits_count(text.data, text.length) < text.length)
        return false;
    double value = (double)digits_value(text.data, text.length);
    *estimate = (Estimate){{value, value}, {1, 1}, count_significant(text)};
    return true;
}

G_GNUC_NO_INLINE static bool estimate_any(Text text, Buffer *scratch, Estimate *estimate)
{
    Cursor cursor = cursor_of(text);
    Affixes affixes = {0};
    Mantissa mantissa;
    take_affixes(&cursor, &affixes, true);
    if (!mantissa_take(&cursor, scratch, &mantissa) || mantissa.digits.length > ESTIMATE_MAX_DIGITS)
        return false;
    take_affixes(&cursor, &affixes, false);
    if (!cursor_done(&cursor))
        return false;
    bool point = mantissa.marks == 0 || mantissa_fits(&mantissa, '.', false);
    bool comma = mantissa.marks == 0 || mantissa_fits(&mantissa, ',', false);
    const char marks[ESTIMATE_READINGS] = {point ? '.' : ',', comma ? ',' : '.'};
    double digits = 0;
    for (size_t i = 0; i < mantissa.digits.length; i++)
        digits = digits * 10 + (mantissa.digits.data[i] - '0');
    double scale = 1;
    for (size_t i = 0; mantissa.marks && i < mantissa.last_run; i++)
        scale *= 10;
    for (size_t i = 0; i < ESTIMATE_READINGS; i++) {
        estimate->unit[i] = mantissa.last_mark == marks[i] ? 1 / scale : 1;
        estimate->value[i] =
            (affixes.minus || affixes.opened ? -1 : 1) * digits * estimate->unit[i];
    }
    estimate->significant_digits = count_significant(mantissa.digits);
    return point || comma;
}

bool number_estimate(Text text, Buffer *scratch, Estimate *estimate)
{
    return may_be_amount(text) &&
           (estimate_whole(text, estimate) || estimate_any(text, scratch, estimate));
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
