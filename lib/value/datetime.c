/* Two steps: the text is split into parts as they were written, and then the file's date order
 * says which part is which. */
#include "value/datetime.h"

#include "value/date_names.h"

typedef struct {
    int value;
    size_t digits; /* 0 for a month's name */
} DatePart;

/* The parts of a date and time, before any is given a meaning. */
typedef struct {
    DatePart parts[3];
    int weekday; /* from 0 for Sunday, or -1 if none is named */
    bool before_christ;
    TimeOfDay time;    /* midnight if none is written */
    bool offset_alone; /* as XML writes dates: 2016-04-23Z */
    Text zone_name;    /* in place of an offset: Europe/Paris */
} WrittenDate;

#define MAX_YEAR_DIGITS 7

/* Takes what stands between two parts. Returns its mark, a space for blanks alone, or NUL. */
static char take_separator(Cursor *cursor)
{
    bool blank = cursor_skip_blanks(cursor);
    char mark = cursor_peek(cursor, 0);
    if (mark != '-' && mark != '/' && mark != '.' && mark != ',') {
        mark = blank ? ' ' : '\0';
    } else {
        cursor->at++;
        /* An abbreviation's full stop comes before the mark: 3-févr.-24. */
        if (mark == '.' && !g_ascii_isdigit(cursor->at[-2]))
            (void)(cursor_take(cursor, '-') || cursor_take(cursor, '/'));
        if (mark == '.')
            cursor_take(cursor, ',');
        blank = cursor_skip_blanks(cursor);
    }
    if (blank && g_ascii_isalpha(cursor_peek(cursor, 0)) &&
        (cursor_take_word(cursor, "of") || cursor_take_word(cursor, "de") ||
         cursor_take_word(cursor, "del")))
        cursor_skip_blanks(cursor);
    return mark;
}

static void skip_ordinal(Cursor *cursor)
{
    if (cursor_peek_word(cursor).length == 2)
        (void)(cursor_take_word(cursor, "th") || cursor_take_word(cursor, "st") ||
               cursor_take_word(cursor, "nd") || cursor_take_word(cursor, "rd") ||
               cursor_take_word(cursor, "er"));
    else if (cursor_peek(cursor, 0) == '\xc2')
        (void)(cursor_take_string(cursor, "º") || cursor_take_string(cursor, "°"));
}

static bool take_part(Cursor *cursor, DatePart *part)
{
    part->digits = cursor_count_digits(cursor);
    if (part->digits > MAX_YEAR_DIGITS)
        return false;
    if (part->digits > 0) {
        part->value = cursor_take_number(cursor, part->digits);
        skip_ordinal(cursor);
        return true;
    }
    part->value = date_take_month(cursor);
    return part->value > 0;
}

static bool has_month_name(const WrittenDate *written)
{
    return written->parts[0].digits == 0 || written->parts[1].digits == 0;
}

/* 20240131, or 31012024: no month is 19 or 20. */
static void take_compact_date(Cursor *cursor, DatePart parts[static 3])
{
    int century = digits_pair(cursor->at + 4);
    size_t year = century == 19 || century == 20 ? 2 : 0;
    for (size_t i = 0; i < 3; i++) {
        parts[i].digits = i == year ? 4 : 2;
        parts[i].value = cursor_take_number(cursor, parts[i].digits);
    }
}

/* Takes a time that follows a date, if one does. */
static bool take_time(Cursor *cursor, WrittenDate *written)
{
    unsigned spellings = TIME_SHORT_DOTTED | (written->parts[0].digits >= 4 ? TIME_COMPACT : 0);
    Cursor ahead = *cursor;
    bool joined = cursor_take(&ahead, 'T') || cursor_take(&ahead, 't') ||
                  cursor_take(&ahead, '_') ||
                  (has_month_name(written) && cursor_take(&ahead, ':')) ||
                  /* Db2's 2024-01-31-10.30.00, but not XML's date and offset, 2024-01-31-05:00. */
                  (cursor_peek(&ahead, 3) == '.' && cursor_take(&ahead, '-'));
    if (!joined) {
        cursor_take(&ahead, ',');
        joined = cursor_skip_blanks(&ahead);
        if (cursor_take_word(&ahead, "at") || cursor_take_word(&ahead, "um") ||
            cursor_take_word(&ahead, "om") || cursor_take_string(&ahead, "à "))
            cursor_skip_blanks(&ahead);
    }
    if (!joined || !g_ascii_isdigit(cursor_peek(&ahead, 0))) {
        written->offset_alone = written->parts[0].digits >= 4 && !cursor_done(cursor) &&
                                time_take_offset(cursor, &written->time);
        return true;
    }
    *cursor = ahead;
    return time_take(cursor, spellings, &written->time);
}

static bool take_compact(Cursor *cursor, size_t count, WrittenDate *written)
{
    take_compact_date(cursor, written->parts);
    if (count == 8)
        return take_time(cursor, written);
    return written->parts[0].digits == 4 && time_take(cursor, TIME_COMPACT, &written->time);
}

/* The end of "Wed Jan 31 10:30:00 2024". */
static bool take_time_then_year(Cursor *cursor, WrittenDate *written)
{
    return has_month_name(written) && time_take(cursor, 0, &written->time) &&
           cursor_skip_blanks(cursor) && take_part(cursor, &written->parts[2]) &&
           written->parts[2].digits == 4;
}

static bool take_separated(Cursor *cursor, WrittenDate *written)
{
    DatePart *parts = written->parts;
    if (!take_part(cursor, &parts[0]))
        return false;
    char first = take_separator(cursor);
    if (!take_part(cursor, &parts[1]))
        return false;
    char second = take_separator(cursor);
    size_t count = cursor_count_digits(cursor);
    if (count <= 2 && cursor_peek(cursor, count) == ':' && g_ascii_isspace(cursor->at[-1]))
        return take_time_then_year(cursor, written);
    if (count == 0 || !take_part(cursor, &parts[2]))
        return false;
    if (!has_month_name(written) && (first != second || first == ',' || first == '\0'))
        return false;
    if (first == '.')
        cursor_take(cursor, '.');
    return take_time(cursor, written);
}

/* What JavaScript, Java and Go add to an offset: "(Central European Time)", "[Europe/Paris]" or
 * "CET". The offset has said it all. */
static bool is_zone_label(Cursor rest)
{
    if (!g_ascii_isdigit(rest.at[-1]) && rest.at[-1] != 'Z')
        return false;
    cursor_skip_blanks(&rest);
    Text word = cursor_peek_word(&rest);
    size_t letters = word.length;
    if (letters == cursor_left(&rest))
        return (letters == 3 || letters == 4) && (rest.end[-1] == 'T' || word_is(word, "utc"));
    return (*rest.at == '(' && rest.end[-1] == ')') || (*rest.at == '[' && rest.end[-1] == ']');
}

/* Whether the whole of the text is a date, with or without a time. */
static bool split_date(Text text, WrittenDate *written)
{
    Cursor cursor = cursor_of(text);
    *written = (WrittenDate){.weekday = date_take_weekday(&cursor)};
    if (written->weekday >= 0)
        take_separator(&cursor);
    size_t count = cursor_count_digits(&cursor);
    if (!(count >= 8 ? take_compact(&cursor, count, written) : take_separated(&cursor, written)))
        return false;
    if (written->time.has_offset && is_zone_label(cursor))
        return true;
    if (cursor_skip_blanks(&cursor)) {
        if (!written->time.has_offset && g_ascii_isupper(cursor_peek(&cursor, 0)) &&
            memchr(cursor.at, '/', cursor_left(&cursor))) {
            written->zone_name = (Text){cursor.at, cursor_left(&cursor)};
            return true;
        }
        written->before_christ = cursor_take_word(&cursor, "bc");
        if (!written->before_christ)
            cursor_take_word(&cursor, "ad");
    }
    return cursor_done(&cursor);
}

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

static bool looks_like(const WrittenDate *written, DateOrder order)
{
    const DatePart *year = &written->parts[places[order].year];
    const DatePart *month = &written->parts[places[order].month];
    const DatePart *day = &written->parts[places[order].day];
    bool year_fits = year->digits == 4 || (year->digits > 4 && order == ORDER_YMD) ||
                     (year->digits == 2 && !written->before_christ);
    return year_fits && month->digits <= 2 && month->value <= 12 && day->digits >= 1 &&
           day->digits <= 2 && day->value <= DAY_LOOKS_UP_TO;
}

static int64_t days_in_order(const Conventions *conventions, const WrittenDate *written,
                             DateOrder order)
{
    const DatePart *parts = written->parts;
    int year = parts[places[order].year].value;
    if (parts[places[order].year].digits == 2)
        year = conventions_full_year(conventions, year);
    int64_t days = 0;
    bool exists = year > 0 && calendar_days(written->before_christ ? 1 - year : year,
                                            parts[places[order].month].value,
                                            parts[places[order].day].value, &days);
    return exists ? days : NO_SUCH_DAY;
}

/* The order that a month's name or a leading year gives away, whatever the rest of the file has. */
static DateOrder evident_order(const Conventions *conventions, const WrittenDate *written)
{
    const DatePart *parts = written->parts;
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

static EncodeResult report_ambiguous_order(Encoder *encoder, Choices orders)
{
    if (!(orders & CHOICE(ORDER_YMD)))
        return encoder_ambiguous(encoder, "may have the day or the month first, and nothing in the "
                                          "file shows which: set date_order to \"dmy\" or \"mdy\"");
    return encoder_ambiguous(encoder, "can be read in more than one order, and nothing in the file "
                                      "shows which: set date_order to \"dmy\", \"mdy\" or \"ymd\"");
}

static void note_ends(DateEnds *ends, Text text, const WrittenDate *written,
                      const Readings *readings)
{
    const Choices both = CHOICE(ORDER_DMY) | CHOICE(ORDER_YMD);
    if ((readings->orders & both) != both)
        return;
    ends->first |= (uint64_t)1 << written->parts[0].value;
    ends->middle |= (uint64_t)1 << written->parts[1].value;
    ends->last |= (uint64_t)1 << written->parts[2].value;
    ends->has_hyphens |= text.data[written->parts[0].digits] == '-';
}

static EncodeResult choose_reading(Encoder *encoder, Text text, const WrittenDate *written,
                                   int64_t *days)
{
    Conventions *conventions = encoder->conventions;
    Readings readings = {0};
    for (DateOrder order = ORDER_DMY; order <= ORDER_YMD; order++)
        if (looks_like(written, order)) {
            readings.orders |= CHOICE(order);
            readings.days[order] = days_in_order(conventions, written, order);
        }
    bool order_matters = !readings_agree(&readings, readings.orders, days);
    if (!order_matters && *days == NO_SUCH_DAY)
        return VALUE_OK;
    if (conventions->date_order == ORDER_UNKNOWN)
        note_ends(&conventions->ends, text, written, &readings);
    Choices left = conventions_weigh_order(conventions, readings.orders, text);
    if (!left)
        return encoder_refuse_contrary(encoder, &conventions->orders, "date order", "date_order");
    if (!readings_agree(&readings, left, days))
        return report_ambiguous_order(encoder, left);
    conventions->orders.relied |= order_matters;
    return VALUE_OK;
}

static EncodeResult read_days(Encoder *encoder, Text text, const WrittenDate *written,
                              int64_t *days)
{
    DateOrder order = evident_order(encoder->conventions, written);
    EncodeResult result = VALUE_OK;
    if (order == ORDER_UNKNOWN)
        result = choose_reading(encoder, text, written, days);
    else
        *days = looks_like(written, order) ? days_in_order(encoder->conventions, written, order)
                                           : NO_SUCH_DAY;
    if (result != VALUE_OK)
        return result;
    if (*days == NO_SUCH_DAY)
        return datetime_refuse_day(encoder);
    bool has_full_year = written->parts[0].digits > 2 || written->parts[2].digits > 2;
    return has_full_year ? VALUE_OK : datetime_check_century(encoder, *days);
}

static EncodeResult refuse_unreadable(Encoder *encoder, Text text)
{
    bool serial = digits_count(text.data, text.length) == 5 &&
                  (text.length == 5 || text.data[5] == '.' || text.data[5] == ',');
    if (serial)
        return encoder_refuse(encoder, "is not a date: if it is a spreadsheet's count of days, "
                                       "save the column as dates");
    return encoder_refuse(encoder, "is not a date in any usual spelling (a column's format can "
                                   "describe others)");
}

static EncodeResult set_offset_of_zone(Encoder *encoder, Text name, DateTime *datetime)
{
    Zone *zone = zone_named(name);
    if (!zone)
        return encoder_refuse(encoder, "does not end in the name of a known time zone");
    int64_t local = datetime->days * SECONDS_PER_DAY + datetime->usec / USEC_PER_SECOND;
    int32_t set_back = 0;
    datetime->has_offset = true;
    datetime->offset = zone_offset_at_local(zone, local, &set_back);
    if (set_back > 0)
        return encoder_refuse(encoder, "names two instants, since that zone's clocks went back: "
                                       "write its offset");
    return VALUE_OK;
}

EncodeResult datetime_read(Encoder *encoder, Text text, DateTime *datetime)
{
    WrittenDate written;
    if (!split_date(text, &written))
        return refuse_unreadable(encoder, text);
    datetime->offset_alone = written.offset_alone;
    EncodeResult result = datetime_set_time(encoder, &written.time, datetime);
    if (result == VALUE_OK)
        result = read_days(encoder, text, &written, &datetime->days);
    if (result == VALUE_OK && written.zone_name.length)
        result = set_offset_of_zone(encoder, written.zone_name, datetime);
    return result == VALUE_OK ? datetime_check_weekday(encoder, datetime, written.weekday) : result;
}

EncodeResult datetime_set_time(Encoder *encoder, const TimeOfDay *time, DateTime *datetime)
{
    datetime->has_offset = time->has_offset;
    datetime->offset = time->offset;
    Zone *zone = encoder->conventions->zone;
    if (time->shared_name &&
        !(zone && zone_find_abbreviation(zone, time->shared_name, &datetime->offset)))
        return encoder_refuse(encoder,
                              "has %s, which several zones use: set timezone to the "
                              "sender's",
                              time->shared_name);
    if (!time_to_usec(time, &datetime->usec))
        return encoder_refuse(encoder, "has a time of day that does not exist");
    return VALUE_OK;
}

EncodeResult datetime_check_weekday(Encoder *encoder, const DateTime *datetime, int weekday)
{
    if (weekday >= 0 && weekday != calendar_weekday(datetime->days))
        return encoder_refuse(encoder, "names a weekday on which that date does not fall");
    return VALUE_OK;
}

EncodeResult datetime_refuse_day(Encoder *encoder)
{
    return encoder_refuse(encoder, "is not a date that exists");
}

EncodeResult datetime_check_century(Encoder *encoder, int64_t days)
{
    if (days < encoder->conventions->unlikely_day)
        return VALUE_OK;
    return encoder_ambiguous(encoder, "has a year of two digits that may be long past or far "
                                      "ahead: set first_year to the earliest year that the feed's "
                                      "dates can have");
}
