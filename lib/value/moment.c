#include "value/moment.h"

#include "value/spelling.h"

/* Which of the three parts is which. */
static const struct {
    size_t year;
    size_t month;
    size_t day;
} places[] = {[ORDER_DMY] = {2, 1, 0}, [ORDER_MDY] = {2, 0, 1}, [ORDER_YMD] = {0, 1, 2}};

/* Evidence goes by the look of a date and not by the calendar. Otherwise one slip, such as
 * 30/02/24 or 32/01/24, would prove that a whole file has its years first. */
#define DAY_LOOKS_UP_TO 39

#define NO_SUCH_DAY INT64_MIN

static bool looks_like(const Spelling *spelling, DateOrder order)
{
    const DatePart *year = &spelling->parts[places[order].year];
    const DatePart *month = &spelling->parts[places[order].month];
    const DatePart *day = &spelling->parts[places[order].day];
    bool year_fits = year->digits == 4 || (year->digits > 4 && order == ORDER_YMD) ||
                     (year->digits == 2 && !spelling->before_christ);
    return year_fits && month->digits <= 2 && month->value <= 12 && day->digits >= 1 &&
           day->digits <= 2 && day->value <= DAY_LOOKS_UP_TO;
}

static int64_t days_in_order(const Spelling *spelling, DateOrder order)
{
    const DatePart *parts = spelling->parts;
    int year = parts[places[order].year].value;
    if (parts[places[order].year].digits == 2)
        year = calendar_year_of_two_digits(year);
    int64_t days = 0;
    bool exists = year > 0 && calendar_days(spelling->before_christ ? 1 - year : year,
                                            parts[places[order].month].value,
                                            parts[places[order].day].value, &days);
    return exists ? days : NO_SUCH_DAY;
}

/* The order that a month's name or a leading year gives away, whatever the rest of the file has. */
static DateOrder evident_order(const Conventions *conventions, const Spelling *spelling)
{
    const DatePart *parts = spelling->parts;
    if (parts[0].digits > 2)
        return ORDER_YMD;
    if (parts[0].digits == 0)
        return ORDER_MDY;
    if (parts[1].digits > 0)
        return ORDER_UNKNOWN;
    bool years_first = conventions->orders.set && conventions->date_order == ORDER_YMD;
    return years_first && parts[2].digits <= 2 ? ORDER_YMD : ORDER_DMY;
}

/* A date of three numbers, read in each order that it looks like. */
typedef struct {
    Choices orders;
    int64_t days[G_N_ELEMENTS(places)];
} Readings;

/* Whether all of these orders give one result, which is then in `days`. */
static bool readings_agree(const Readings *readings, Choices orders, int64_t *days)
{
    *days = orders ? readings->days[__builtin_ctz(orders)] : NO_SUCH_DAY;
    for (DateOrder order = ORDER_DMY; order <= ORDER_YMD; order++)
        if ((orders & CHOICE(order)) && readings->days[order] != *days)
            return false;
    return true;
}

static Verdict doubt_order(Encoder *encoder, Choices orders)
{
    if (!(orders & CHOICE(ORDER_YMD)))
        return encoder_doubt(encoder, "may have the day or the month first, and nothing in the "
                                      "file shows which: set date_order to \"dmy\" or \"mdy\"");
    return encoder_doubt(encoder, "can be read in more than one order, and nothing in the file "
                                  "shows which: set date_order to \"dmy\", \"mdy\" or \"ymd\"");
}

static void note_ends(DateEnds *ends, const Spelling *spelling, const Readings *readings)
{
    const Choices both = CHOICE(ORDER_DMY) | CHOICE(ORDER_YMD);
    if ((readings->orders & both) != both)
        return;

    Spelling next_day = *spelling;
    next_day.parts[2].value++;
    bool month_ends = readings->days[ORDER_YMD] != NO_SUCH_DAY &&
                      days_in_order(&next_day, ORDER_YMD) == NO_SUCH_DAY;
    ends->first |= (uint64_t)1 << spelling->parts[0].value;
    ends->last |= (uint64_t)1 << spelling->parts[2].value;
    ends->mid_month |= spelling->parts[2].value != 1 && !month_ends;
}

static Verdict choose_reading(Encoder *encoder, Text text, const Spelling *spelling, int64_t *days)
{
    Conventions *conventions = encoder->conventions;
    Readings readings = {0};
    for (DateOrder order = ORDER_DMY; order <= ORDER_YMD; order++)
        if (looks_like(spelling, order)) {
            readings.orders |= CHOICE(order);
            readings.days[order] = days_in_order(spelling, order);
        }
    bool order_matters = !readings_agree(&readings, readings.orders, days);
    if (!order_matters && *days == NO_SUCH_DAY)
        return VALUE_OK;
    if (conventions->date_order == ORDER_UNKNOWN)
        note_ends(&conventions->ends, spelling, &readings);
    Choices left = conventions_weigh_order(conventions, readings.orders, text);
    if (!left)
        return encoder_refuse_contrary(encoder, &conventions->orders, "date order", "date_order");
    if (!readings_agree(&readings, left, days))
        return doubt_order(encoder, left);
    conventions->orders.relied |= order_matters;
    return VALUE_OK;
}

static Verdict read_days(Encoder *encoder, Text text, const Spelling *spelling, int64_t *days)
{
    DateOrder order = evident_order(encoder->conventions, spelling);
    Verdict verdict = VALUE_OK;
    if (order == ORDER_UNKNOWN)
        verdict = choose_reading(encoder, text, spelling, days);
    else
        *days = looks_like(spelling, order) ? days_in_order(spelling, order) : NO_SUCH_DAY;
    return verdict == VALUE_OK && *days == NO_SUCH_DAY ? moment_refuse_day(encoder) : verdict;
}

static Verdict refuse_spelling(Encoder *encoder, Text text)
{
    bool serial = digits_count(text.data, text.length) == 5 &&
                  (text.length == 5 || text.data[5] == '.' || text.data[5] == ',');
    if (serial)
        return encoder_refuse(encoder, "is not a date: if it is a spreadsheet's count of days, "
                                       "save the column as dates");
    return encoder_refuse(encoder, "is not a date in any usual spelling (a column's format can "
                                   "describe others)");
}

Verdict moment_read(Encoder *encoder, Text text, Moment *moment)
{
    Spelling spelling;
    if (!spelling_read(text, &spelling))
        return refuse_spelling(encoder, text);
    Verdict verdict = moment_set_clock(encoder, &spelling.clock, moment);
    if (verdict == VALUE_OK)
        verdict = read_days(encoder, text, &spelling, &moment->days);
    return verdict == VALUE_OK ? moment_check_weekday(encoder, moment, spelling.weekday) : verdict;
}

Verdict moment_set_clock(Encoder *encoder, const Clock *clock, Moment *moment)
{
    moment->has_offset = clock->has_offset;
    moment->offset = clock->offset;
    if (!clock_time(clock, &moment->usec))
        return encoder_refuse(encoder, "has a time of day that does not exist");
    return VALUE_OK;
}

Verdict moment_check_weekday(Encoder *encoder, const Moment *moment, int weekday)
{
    if (weekday >= 0 && weekday != calendar_weekday(moment->days))
        return encoder_refuse(encoder, "names a weekday on which that date does not fall");
    return VALUE_OK;
}

Verdict moment_refuse_day(Encoder *encoder)
{
    return encoder_refuse(encoder, "is not a date that exists");
}
