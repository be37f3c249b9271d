#include "format/xlsx/cell.h"

#include "format/cells.h"
#include "format/xml/names.h"

#include <math.h>

#define SHOWN_DIGITS 15
#define MAX_LEADING_ZEROS 20
#define NUMBER_MAX_BYTES 64

#define DAY_MSEC INT64_C(86400000)
#define LAST_SERIAL 2958465 /* 9999-12-31 */
#define PHANTOM_SERIAL 60   /* 29 February 1900, which Excel believes in */
#define JULIAN_1899_12_30 693594
#define JULIAN_1904_01_01 695056

FieldKind cell_put_error(const char *reason, Buffer *out)
{
    buffer_append_string(out, reason);
    return FIELD_ERROR;
}

/* 0.DIGITS times ten to the power of `point`, with no zero at either end of the digits. */
typedef struct {
    bool negative;
    char digits[NUMBER_MAX_BYTES];
    int count;
    int point;
} Decimal;

static bool decimal_parse(const char *at, Decimal *number)
{
    number->negative = *at == '-';
    at += *at == '-' || *at == '+';
    int count = 0;
    int point = 0;
    bool has_digits = false;
    for (bool in_fraction = false; g_ascii_isdigit(*at) || (*at == '.' && !in_fraction); at++) {
        in_fraction |= *at == '.';
        has_digits |= *at != '.';
        if (*at == '.')
            continue;
        if (count == 0 && *at == '0') {
            point -= in_fraction;
            continue;
        }
        point += !in_fraction;
        if (count < NUMBER_MAX_BYTES)
            number->digits[count++] = *at;
    }
    gint64 exponent = 0;
    if (*at && (g_ascii_tolower(*at) != 'e' ||
                !g_ascii_string_to_signed(at + 1, 10, -400, 400, &exponent, NULL)))
        return false;
    while (count > 0 && number->digits[count - 1] == '0')
        count--;
    number->count = count;
    number->point = count ? point + (int)exponent : 0;
    return has_digits;
}

static void decimal_round(Decimal *number, const char *stored)
{
    /* The stored digits are rounded already, so only the binary number can settle a tie. */
    if (number->count == SHOWN_DIGITS + 1 && number->digits[SHOWN_DIGITS] == '5') {
        char exact[G_ASCII_DTOSTR_BUF_SIZE];
        Decimal rounded;
        if (decimal_parse(
                g_ascii_formatd(exact, sizeof exact, "%.14e", g_ascii_strtod(stored, NULL)),
                &rounded)) {
            *number = rounded;
            return;
        }
    }
    bool up = number->digits[SHOWN_DIGITS] >= '5';
    number->count = SHOWN_DIGITS;
    while (number->count > 0 && number->digits[number->count - 1] == (up ? '9' : '0'))
        number->count--;
    if (number->count == 0) {
        number->digits[number->count++] = '1';
        number->point++;
    } else if (up) {
        number->digits[number->count - 1]++;
    }
}

static FieldKind put_decimal(const Decimal *number, int min_digits, Buffer *out)
{
    char *start = buffer_reserve(out, NUMBER_MAX_BYTES);
    char *at = start;
    if (number->negative && number->count)
        *at++ = '-';
    if (number->point > SHOWN_DIGITS || number->point < -MAX_LEADING_ZEROS) {
        at += g_snprintf(at, NUMBER_MAX_BYTES - 1, "%c%s%.*sE%+d", number->digits[0],
                         number->count > 1 ? "." : "", number->count - 1, number->digits + 1,
                         number->point - 1);
    } else {
        int whole_digits = MAX(number->point, number->count > number->point ? 1 : min_digits);
        for (int i = number->point - MAX(whole_digits, 1); i < MAX(number->count, number->point);
             i++) {
            if (i == number->point)
                *at++ = '.';
            *at++ = (char)(i >= 0 && i < number->count ? number->digits[i] : '0');
        }
    }
    out->length += (size_t)(at - start);
    return number->point > SHOWN_DIGITS ? FIELD_ROUNDED : FIELD_NUMBER;
}

/* Writes `value` in `width` digits, after `mark` unless that is NUL. */
static void put_digits(char mark, int64_t value, size_t width, Buffer *out)
{
    if (mark)
        buffer_append(out, &mark, 1);
    char *digits = buffer_reserve(out, width);
    out->length += width;
    for (; width > 0; value /= 10)
        digits[--width] = (char)('0' + value % 10);
}

static void put_time(char mark, int64_t msec, Buffer *out)
{
    int64_t hours = msec / 3600000;
    put_digits(mark, hours, hours < 100 ? 2 : (size_t)log10((double)hours) + 1, out);
    put_digits(':', msec / 60000 % 60, 2, out);
    put_digits(':', msec / 1000 % 60, 2, out);
    if (msec % 1000)
        put_digits('.', msec % 1000, 3, out);
}

static void put_date(int64_t serial, bool is_1904, Buffer *out)
{
    int64_t day_zero = is_1904 ? JULIAN_1904_01_01 : JULIAN_1899_12_30 + (serial < PHANTOM_SERIAL);
    GDate date;
    g_date_clear(&date, 1);
    g_date_set_julian(&date, (guint32)(day_zero + serial));
    put_digits('\0', g_date_get_year(&date), 4, out);
    put_digits('-', g_date_get_month(&date), 2, out);
    put_digits('-', g_date_get_day(&date), 2, out);
}

/* A day or a time that the format hides is still written, so that no column drops it unseen. */
static FieldKind put_serial(double serial, ShownAs shown_as, bool is_1904, Buffer *out)
{
    if (!(fabs(serial) < LAST_SERIAL + 1))
        return cell_put_error("the cell is formatted as a date, but its number is too large", out);
    int64_t msec = llround(serial * (double)DAY_MSEC);
    int64_t day = msec / DAY_MSEC;
    if (shown_as == SHOWN_AS_DURATION || (shown_as == SHOWN_AS_TIME && msec <= DAY_MSEC) ||
        (shown_as == SHOWN_AS_DATE_TIME && day == 0 && msec > 0 && !is_1904)) {
        put_time(msec < 0 ? '-' : '\0', ABS(msec), out);
        return FIELD_DATE;
    }
    if (msec < 0 || (day == 0 && !is_1904))
        return cell_put_error("the cell is formatted as a date, but lies before the first day",
                              out);
    if (day == PHANTOM_SERIAL && !is_1904)
        return cell_put_error("the cell holds 29 February 1900, a day that never was", out);
    if (day > LAST_SERIAL - (is_1904 ? JULIAN_1904_01_01 - JULIAN_1899_12_30 : 0))
        return cell_put_error("the cell is formatted as a date, but lies after the year 9999", out);
    put_date(day, is_1904, out);
    if (shown_as != SHOWN_AS_DATE || msec % DAY_MSEC)
        put_time(' ', msec % DAY_MSEC, out);
    return FIELD_DATE;
}

FieldKind cell_put_number(const char *stored, NumberFormat format, bool is_1904, Buffer *out)
{
    Decimal number;
    if (!decimal_parse(stored, &number))
        return cell_put_error("the cell is marked as a number, but holds none", out);
    if (format.shown_as != SHOWN_AS_NUMBER)
        return put_serial(g_ascii_strtod(stored, NULL), format.shown_as, is_1904, out);
    if (number.count > SHOWN_DIGITS)
        decimal_round(&number, stored);
    return put_decimal(&number, format.min_digits, out);
}

FieldKind cell_put_boolean(const char *stored, Buffer *out)
{
    bool is_true = g_str_equal(stored, "1") || g_ascii_strcasecmp(stored, "true") == 0;
    if (!is_true && !g_str_equal(stored, "0") && g_ascii_strcasecmp(stored, "false") != 0)
        return cell_put_error("the cell is marked as a boolean, but holds none", out);
    buffer_append_string(out, is_true ? "true" : "false");
    return FIELD_BOOLEAN;
}

/* Excel has no zones, so the Z that some programs add to every date means nothing. */
FieldKind cell_put_iso_date(const char *stored, NumberFormat format, Buffer *out)
{
    Text text = text_of(stored + (*stored == 'T'));
    text.length -= g_str_has_suffix(text.data, "Z") ? 1 : 0;
    const char *mark = memchr(text.data, 'T', text.length);
    size_t date_length = mark ? (size_t)(mark - text.data) : text.length;
    buffer_append(out, text.data, date_length);
    if (mark && (format.shown_as != SHOWN_AS_DATE ||
                 date_length + 1 + strspn(mark + 1, "0:.") < text.length)) {
        buffer_append(out, " ", 1);
        buffer_append(out, mark + 1, text.length - date_length - 1);
    }
    return FIELD_DATE;
}

/* False for NUL, and for half a surrogate pair. */
static bool put_unescaped(Text text, Buffer *out)
{
    const char *at = text.data;
    const char *end = at + text.length;
    for (const char *mark; (mark = memchr(at, '_', (size_t)(end - at)));) {
        int unit = xml_escape_at(mark, end);
        buffer_append(out, at, (size_t)(mark - at) + (unit < 0));
        at = mark + (unit < 0 ? 1 : XML_ESCAPE_BYTES);
        if (unit < 0)
            continue;
        int low = xml_escape_at(at, end);
        if (unit >> 10 == 0xd800 >> 10 && low >> 10 == 0xdc00 >> 10) {
            unit = 0x10000 + ((unit & 0x3ff) << 10 | (low & 0x3ff));
            at += XML_ESCAPE_BYTES;
        }
        if (unit == 0 || !g_unichar_validate((gunichar)unit))
            return false;
        out->length += (size_t)g_unichar_to_utf8((gunichar)unit, buffer_reserve(out, 6));
    }
    buffer_append(out, at, (size_t)(end - at));
    return true;
}

FieldKind cell_put_string(Text stored, bool trim, Buffer *out)
{
    size_t start = out->length;
    if (stored.length == 0)
        return FIELD_QUOTED;
    if (put_unescaped(trim ? text_trim_blanks(stored) : stored, out))
        return FIELD_BARE;
    out->length = start;
    return cell_put_error("the cell holds a NUL or half a character, which text cannot", out);
}
