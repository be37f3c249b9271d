/* interval: microseconds, days and months. It is written as "1 day 02:30", "1-6", "90 min ago" or
 * ISO 8601's "P1DT2H30M". */
#include "value/constructors.h"
#include "value/time_of_day.h"

#include <math.h>

#define DAYS_PER_MONTH 30
#define MONTHS_PER_YEAR 12
#define MAX_PRECISION 6
#define MAX_WHOLE_DIGITS 18

/* The fields that a column's typmod can name. */
#define FIELD_BIT_MONTH (1 << 17)
#define FIELD_BIT_DAY (1 << 19)
#define FIELD_BIT_HOUR (1 << 26)
#define FIELD_BIT_MINUTE (1 << 27)
#define FIELD_BIT_SECOND (1 << 28)
#define FIELD_BITS 0x7fff0000

typedef enum {
    UNIT_MICROSECOND,
    UNIT_MILLISECOND,
    UNIT_SECOND,
    UNIT_MINUTE,
    UNIT_HOUR,
    UNIT_DAY,
    UNIT_WEEK,
    UNIT_MONTH,
    UNIT_YEAR,
    UNIT_DECADE,
    UNIT_CENTURY,
    UNIT_MILLENNIUM,
    UNIT_NONE,
} IntervalUnit;

/* Sizes are in microseconds below a day, in days below a month, and then in months. */
static const struct {
    int64_t size;
    const char *names[8];
} units[] = {
    {1, {"us", "usec", "usecs", "usecond", "useconds", "microsecond", "microseconds"}},
    {1000, {"ms", "msec", "msecs", "msecond", "mseconds", "millisecond", "milliseconds"}},
    {USEC_PER_SECOND, {"s", "sec", "secs", "second", "seconds"}},
    {60 * USEC_PER_SECOND, {"m", "min", "mins", "minute", "minutes"}},
    {3600 * USEC_PER_SECOND, {"h", "hr", "hrs", "hour", "hours"}},
    {1, {"d", "day", "days"}},
    {7, {"w", "week", "weeks"}},
    {1, {"mon", "mons", "month", "months"}},
    {12, {"y", "yr", "yrs", "year", "years"}},
    {120, {"dec", "decs", "decade", "decades"}},
    {1200, {"c", "cent", "century", "centuries"}},
    {12000, {"mil", "mils", "millennium", "millennia"}},
};

typedef struct {
    Encoder encoder;
    IntervalUnit last_unit; /* the column's last field, which a number without a unit counts */
    int64_t precision_usec;
    bool minutes_first; /* 10:30 is minutes and seconds */
    bool has_infinity;
    bool sign_leads;
} IntervalEncoder;

typedef struct {
    int64_t usec;
    int64_t days;
    int64_t months;
    unsigned units_seen;
    bool repeats_unit;
    bool overflows;
} Interval;

/* Both parts have the sign. */
typedef struct {
    bool negative;
    int64_t whole;
    double fraction;
} Quantity;

static void add_product(Interval *interval, int64_t *sum, int64_t count, int64_t size)
{
    int64_t product = 0;
    interval->overflows |=
        __builtin_mul_overflow(count, size, &product) || __builtin_add_overflow(*sum, product, sum);
}

/* As in PostgreSQL, a half goes toward zero. */
static void add_usec(Interval *interval, double usec)
{
    int64_t whole = (int64_t)usec;
    double rest = usec - (double)whole;
    add_product(interval, &interval->usec, whole + (rest > 0.5) - (rest < -0.5), 1);
}

static void add_days(Interval *interval, double days)
{
    double whole = trunc(days);
    add_product(interval, &interval->days, (int64_t)whole, 1);
    add_usec(interval, (days - whole) * (double)USEC_PER_DAY);
}

/* A fraction spills into the smaller fields, but that of a year only into months. */
static void add(Interval *interval, Quantity quantity, IntervalUnit unit)
{
    int64_t size = units[unit].size;
    int64_t *field = unit < UNIT_DAY     ? &interval->usec
                     : unit < UNIT_MONTH ? &interval->days
                                         : &interval->months;
    add_product(interval, field, quantity.whole, size);
    /* A second's fraction gives its milliseconds and microseconds too. */
    unsigned given = unit == UNIT_SECOND && quantity.fraction != 0 ? (2U << unit) - 1 : 1U << unit;
    interval->repeats_unit |= (interval->units_seen & given) != 0;
    interval->units_seen |= given;
    if (quantity.fraction == 0)
        return;
    int64_t years = size / MONTHS_PER_YEAR;
    if (unit < UNIT_DAY)
        add_usec(interval, quantity.fraction * (double)size);
    else if (unit <= UNIT_MONTH)
        add_days(interval,
                 quantity.fraction * (double)(unit == UNIT_MONTH ? DAYS_PER_MONTH : size));
    else
        add_product(interval, field, llrint(quantity.fraction * (double)years * MONTHS_PER_YEAR),
                    1);
}

static void add_whole(Interval *interval, bool negative, int64_t magnitude, IntervalUnit unit)
{
    add(interval, (Quantity){.whole = negative ? -magnitude : magnitude}, unit);
}

static bool take_quantity(Cursor *cursor, Quantity *quantity)
{
    bool negative = !cursor_take(cursor, '+') && cursor_take(cursor, '-');
    cursor_skip_blanks(cursor);
    size_t count = cursor_count_digits(cursor);
    if (count > MAX_WHOLE_DIGITS)
        return false;
    int64_t whole = (int64_t)digits_value(cursor->at, count);
    cursor->at += count;
    double fraction = 0;
    size_t decimals = cursor_take(cursor, '.') ? cursor_count_digits(cursor) : 0;
    if (decimals) {
        size_t kept = MIN(decimals, DIGITS_MAX);
        fraction = (double)digits_value(cursor->at, kept) / (double)digits_power_of_ten[kept];
        cursor->at += decimals;
    }
    *quantity = (Quantity){negative, negative ? -whole : whole, negative ? -fraction : fraction};
    return count + decimals > 0;
}

static bool take_small(Cursor *cursor, char mark, int largest, int *value)
{
    size_t count = cursor_take(cursor, mark) ? cursor_count_digits(cursor) : 0;
    if (count == 0 || count > 2)
        return false;
    *value = cursor_take_number(cursor, count);
    return *value <= largest;
}

/* The rest of 10:30, 10:30:00.5 or 30:00.5, after its first number. */
static bool take_clock(Cursor *cursor, Quantity first, bool minutes_first, Interval *interval)
{
    int64_t hours = ABS(first.whole);
    TimeOfDay time = {0};
    if (first.fraction != 0 || !take_small(cursor, ':', 60, &time.minute))
        return false;
    bool has_seconds = cursor_peek(cursor, 0) == ':';
    if (has_seconds && !take_small(cursor, ':', 60, &time.second))
        return false;
    bool has_fraction = cursor_take(cursor, '.');
    if (has_fraction)
        time_take_fraction(cursor, &time);
    if (!has_seconds && (has_fraction || minutes_first)) {
        time.second = time.minute;
        time.minute = (int)MIN(hours, 60);
        hours = 0;
    }
    add_whole(interval, first.negative, hours, UNIT_HOUR);
    add_whole(interval, first.negative, time.minute, UNIT_MINUTE);
    add_whole(interval, first.negative, time.second, UNIT_SECOND);
    add_whole(interval, first.negative, time.fraction_usec, UNIT_MICROSECOND);
    return time.minute < 60;
}

static IntervalUnit take_unit(Cursor *cursor)
{
    Text word = cursor_peek_word(cursor);
    /* Days are the most common. */
    for (size_t i = 0; word.length && i < UNIT_NONE; i++) {
        IntervalUnit unit = (UNIT_DAY + i) % UNIT_NONE;
        for (const char *const *name = units[unit].names; *name; name++)
            if (**name == (word.data[0] | 0x20) && word_is(word, *name)) {
                cursor->at += word.length;
                return unit;
            }
    }
    return UNIT_NONE;
}

/* A number without a unit counts days if hours follow it. */
static bool hours_follow(Cursor cursor)
{
    Quantity next;
    if (!take_quantity(&cursor, &next))
        return false;
    cursor_skip_blanks(&cursor);
    return cursor_peek(&cursor, 0) == ':' || take_unit(&cursor) == UNIT_HOUR;
}

static bool take_term(const IntervalEncoder *self, Cursor *cursor, Interval *interval)
{
    Quantity quantity;
    int months = 0;
    if (!take_quantity(cursor, &quantity))
        return false;
    if (cursor_peek(cursor, 0) == ':')
        return take_clock(cursor, quantity, self->minutes_first, interval);
    if (cursor_peek(cursor, 0) == '-') {
        if (quantity.fraction != 0 || !take_small(cursor, '-', MONTHS_PER_YEAR - 1, &months))
            return false;
        add(interval, quantity, UNIT_YEAR);
        add_whole(interval, quantity.negative, months, UNIT_MONTH);
        return true;
    }
    cursor_skip_blanks(cursor);
    IntervalUnit unit = take_unit(cursor);
    if (unit == UNIT_NONE && hours_follow(*cursor))
        unit = UNIT_DAY;
    if (unit == UNIT_NONE && cursor_count_digits(cursor) == cursor_left(cursor) &&
        (cursor_done(cursor) || self->last_unit == UNIT_HOUR))
        unit = cursor_done(cursor) ? self->last_unit : UNIT_DAY;
    if (unit != UNIT_NONE)
        add(interval, quantity, unit);
    return unit != UNIT_NONE;
}

/* Takes a minus that no other sign follows. The dash of 1-6 is no sign. */
static bool take_only_sign(Cursor *cursor)
{
    for (const char *at = cursor->at + 1; at < cursor->end; at++)
        if (*at == '+' || (*at == '-' && !g_ascii_isdigit(at[-1])))
            return false;
    return cursor_take(cursor, '-');
}

static bool read_terms(const IntervalEncoder *self, Cursor cursor, Interval *interval,
                       bool *negated)
{
    cursor_take(&cursor, '@');
    cursor_skip_blanks(&cursor);
    *negated = self->sign_leads && take_only_sign(&cursor);
    bool ago = false;
    do {
        if (!take_term(self, &cursor, interval))
            return false;
        /* Python writes "1 day, 2:00:00"; a comma that touches a digit may be a decimal mark. */
        if (!g_ascii_isdigit(cursor.at[-1]) || cursor_peek(&cursor, 1) == ' ')
            cursor_take(&cursor, ',');
        cursor_skip_blanks(&cursor);
        ago = cursor_take_word(&cursor, "ago");
    } while (!ago && !cursor_done(&cursor));
    *negated ^= ago;
    return cursor_done(&cursor);
}

/* One half of ISO 8601's: 1Y2M3D or 0001-02-03 before the T, and 4H5M6S or 04:05:06 after it. */
static bool take_iso_half(Cursor *cursor, bool is_time, Interval *interval)
{
    static const IntervalUnit order[][4] = {{UNIT_YEAR, UNIT_MONTH, UNIT_DAY, UNIT_WEEK},
                                            {UNIT_HOUR, UNIT_MINUTE, UNIT_SECOND}};
    const char *letters = is_time ? "HMS" : "YMDW";
    bool lettered = false;
    for (size_t place = 0; !cursor_done(cursor) && *cursor->at != 'T'; place++) {
        Quantity quantity;
        const char *start = cursor->at;
        if (!take_quantity(cursor, &quantity))
            return false;
        const char *letter = cursor_done(cursor) ? NULL : strchr(letters, *cursor->at);
        if (place > 0 && (lettered != (letter != NULL) || (!letter && place > 2)))
            return false;
        lettered = letter != NULL;
        if (!letter && place == 0 && cursor->at - start == (is_time ? 6 : 8)) {
            add_whole(interval, false, quantity.whole / 10000, order[is_time][place++]);
            add_whole(interval, false, quantity.whole / 100 % 100, order[is_time][place++]);
            quantity.whole %= 100;
        }
        add(interval, quantity, order[is_time][letter ? (size_t)(letter - letters) : place]);
        cursor_take(cursor, (char)(letter ? *letter : is_time ? ':' : '-'));
    }
    return true;
}

static bool read_iso(Cursor cursor, Interval *interval)
{
    return take_iso_half(&cursor, false, interval) &&
           (!cursor_take(&cursor, 'T') || take_iso_half(&cursor, true, interval)) &&
           cursor_done(&cursor) && interval->units_seen;
}

static EncodeResult put(int64_t usec, int64_t days, int64_t months, Buffer *out)
{
    char *value = datum_begin(out, 16);
    datum_store_64(value, (uint64_t)usec);
    datum_store_64(value + 8, (uint64_t)(uint32_t)days << 32 | (uint32_t)months);
    return datum_end(out, 16);
}

/* Drops what is below the column's last field, and rounds to its precision. */
static void fit(const IntervalEncoder *self, Interval *interval)
{
    int64_t size = units[self->last_unit].size;
    if (self->last_unit >= UNIT_MONTH) {
        interval->months -= interval->months % size;
        interval->days = 0;
    }
    if (self->last_unit >= UNIT_DAY) {
        interval->usec = 0;
    } else if (self->last_unit > UNIT_SECOND) {
        interval->usec -= interval->usec % size;
    } else if (self->precision_usec > 1) {
        add_product(interval, &interval->usec, interval->usec < 0 ? -1 : 1,
                    self->precision_usec / 2);
        interval->usec -= interval->usec % self->precision_usec;
    }
}

static EncodeResult encode(Encoder *encoder, Text text, Buffer *out)
{
    IntervalEncoder *self = (IntervalEncoder *)encoder;
    Cursor cursor = cursor_of(guard_trim(text));
    Cursor unsigned_rest = cursor;
    bool negated = !cursor_take(&unsigned_rest, '+') && cursor_take(&unsigned_rest, '-');
    if (self->has_infinity &&
        word_is((Text){unsigned_rest.at, cursor_left(&unsigned_rest)}, "infinity"))
        return negated ? put(INT64_MIN, INT32_MIN, INT32_MIN, out)
                       : put(INT64_MAX, INT32_MAX, INT32_MAX, out);

    Interval interval = {0};
    bool read = cursor_take(&unsigned_rest, 'P') ? read_iso(unsigned_rest, &interval)
                                                 : read_terms(self, cursor, &interval, &negated);
    if (!read || interval.repeats_unit)
        return encoder_refuse(encoder, "is not an interval, such as 1 day 02:30:00 or P1DT2H30M");
    Interval total = {.overflows = interval.overflows};
    add_product(&total, &total.usec, interval.usec, negated ? -1 : 1);
    add_product(&total, &total.days, interval.days, negated ? -1 : 1);
    add_product(&total, &total.months, interval.months, negated ? -1 : 1);
    total.overflows |= total.days != (int32_t)total.days || total.months != (int32_t)total.months;
    fit(self, &total);
    if (total.overflows)
        return encoder_refuse(encoder, "is out of range for interval");
    return put(total.usec, total.days, total.months, out);
}

static IntervalUnit last_field(int32_t fields)
{
    if (fields & FIELD_BIT_SECOND)
        return UNIT_SECOND;
    if (fields & (FIELD_BIT_MINUTE | FIELD_BIT_HOUR))
        return fields & FIELD_BIT_MINUTE ? UNIT_MINUTE : UNIT_HOUR;
    if (fields & FIELD_BIT_DAY)
        return UNIT_DAY;
    return fields & FIELD_BIT_MONTH ? UNIT_MONTH : UNIT_YEAR;
}

Encoder *interval_encoder_new(const ValueType *type)
{
    IntervalEncoder *self =
        encoder_allocate(sizeof *self, &(Encoder){.encode = encode, .canonical = true});
    int32_t fields = type->typmod & FIELD_BITS;
    self->last_unit = last_field(fields);
    self->precision_usec =
        (int64_t)digits_power_of_ten[MAX_PRECISION - MIN(type->typmod & 0xffff, MAX_PRECISION)];
    self->minutes_first = fields == (FIELD_BIT_MINUTE | FIELD_BIT_SECOND);
    self->has_infinity = type->has_infinity;
    self->sign_leads = type->sign_leads;
    return &self->encoder;
}
