/* date, time, timestamp and timestamptz: days or microseconds from 2000, or from midnight. */
#include "value/temporal.h"

#include "value/datetime_format.h"

#define MAX_PRECISION 6

/* PostgreSQL's ranges, in days: from 4714 BC, and up to the years 5874898 and 294277. */
#define FIRST_DAY INT64_C(-2451545)
#define END_OF_DATES INT64_C(2145031949)
#define END_OF_TIMESTAMPS INT64_C(106751983)

/* The dates that Access, Excel and SQL Server put before a bare time: 1899-12-30 to 1900-01-01. */
#define FIRST_STAND_IN_DAY (-36526)
#define LAST_STAND_IN_DAY (-36524)

typedef struct {
    Encoder encoder;
    Temporal kind;
    const char *format;
    bool cuts;         /* `sql` casts the value, which is to drop what the type has no room for */
    int64_t unit_usec; /* what the column's precision rounds to */
} TemporalEncoder;

#define PLAIN_DATE_LENGTH 10
#define PLAIN_TIME_LENGTH 8

/* The fast paths read dates and times whose digits are in fixed places. They refuse nothing. */

static inline bool is_plain_separator(char byte)
{
    return byte >= '-' && byte <= '/';
}

/* 31/01/2024 or 01/31/2024, once the file's order is known. */
static inline bool read_plain_year_last(Conventions *conventions, const char *at, int64_t *days)
{
    bool day_first = conventions->date_order == ORDER_DMY;
    int pairs[3];
    int year = digits_pair(at + 8);
    if ((!day_first && conventions->date_order != ORDER_MDY) || !is_plain_separator(at[2]) ||
        !digits_three_pairs(at, at[2], pairs) || year < 0 || pairs[2] == 0)
        return false;
    int day = day_first ? pairs[0] : pairs[1];
    int month = day_first ? pairs[1] : pairs[0];
    if (!calendar_days(pairs[2] * 100 + year, month, day, days))
        return false;
    conventions->orders.relied |= (day <= 12) & (day != month);
    return true;
}

static inline bool read_plain_date(Conventions *conventions, const char *at, int64_t *days)
{
    if (!is_plain_separator(at[4]))
        return read_plain_year_last(conventions, at, days);
    int pairs[3];
    int century = digits_pair(at);
    return century > 0 && digits_three_pairs(at + 2, at[4], pairs) &&
           calendar_days(century * 100 + pairs[0], pairs[1], pairs[2], days);
}

/* 10:30, or 10:30:00 with any fraction and offset. */
ALWAYS_INLINE static inline bool read_plain_time(Text text, DateTime *datetime)
{
    int pairs[3];
    if (text.length == strlen("10:30") && text.data[2] == ':') {
        int hour = digits_pair(text.data);
        int minute = digits_pair(text.data + 3);
        return hour >= 0 && minute >= 0 && calendar_time(hour, minute, 0, 0, &datetime->usec);
    }
    if (text.length < PLAIN_TIME_LENGTH || !digits_three_pairs(text.data, ':', pairs))
        return false;
    int64_t fraction_usec = 0;
    datetime->has_offset = text.length == PLAIN_TIME_LENGTH + 1 && text.data[8] == 'Z';
    if (text.length > PLAIN_TIME_LENGTH && !datetime->has_offset) {
        Cursor rest = {text.data + PLAIN_TIME_LENGTH, text.data + text.length};
        TimeOfDay time = {0};
        if (cursor_take(&rest, '.') && !time_take_fraction(&rest, &time))
            return false;
        datetime->has_offset =
            !cursor_done(&rest) && (cursor_take(&rest, 'Z') || time_take_offset(&rest, &time));
        if (!cursor_done(&rest) || time.shared_name)
            return false;
        fraction_usec = time.fraction_usec;
        datetime->offset = time.offset;
    }
    return calendar_time(pairs[0], pairs[1], pairs[2], fraction_usec, &datetime->usec);
}

/* A plain date, alone or with a plain time. `datetime` starts zeroed. */
ALWAYS_INLINE static inline bool read_plain(Conventions *conventions, Text text, DateTime *datetime)
{
    if (text.length < PLAIN_DATE_LENGTH)
        return false;
    if (text.length > PLAIN_DATE_LENGTH) {
        char joint = text.data[PLAIN_DATE_LENGTH];
        Text time = {text.data + PLAIN_DATE_LENGTH + 1, text.length - PLAIN_DATE_LENGTH - 1};
        if ((joint != ' ' && joint != 'T') || !read_plain_time(time, datetime))
            return false;
    }
    return read_plain_date(conventions, text.data, &datetime->days);
}

static inline int64_t round_to_unit(int64_t usec, int64_t unit)
{
    return unit == 1 ? usec : (usec + (usec < 0 ? -unit : unit) / 2) / unit * unit;
}

static EncodeResult refuse_range(TemporalEncoder *self)
{
    return encoder_refuse(&self->encoder, "is outside the years that PostgreSQL can store");
}

static inline EncodeResult put_date(TemporalEncoder *self, const DateTime *datetime, Buffer *out)
{
    if (datetime->usec != 0 && !self->cuts)
        return encoder_refuse(&self->encoder, "has a time of day, which a date column would lose");
    if (datetime->days < FIRST_DAY || datetime->days >= END_OF_DATES)
        return refuse_range(self);
    return datum_put_integer(out, (uint64_t)datetime->days, sizeof(int32_t));
}

static inline EncodeResult put_time(TemporalEncoder *self, const DateTime *datetime, Buffer *out)
{
    if (datetime->has_offset && !self->cuts)
        return encoder_refuse(&self->encoder, "has an offset, which a time column would lose");
    int64_t usec = round_to_unit(datetime->usec, self->unit_usec);
    return datum_put_integer(out, (uint64_t)usec, sizeof usec);
}

/* From local time to UTC, or the other way. Returns whether the clocks changed around then. */
static inline bool apply_zone(Zone *zone, bool to_local, int64_t *usec, ClockChange *change)
{
    int64_t seconds = calendar_floor(*usec, USEC_PER_SECOND);
    int32_t set_back = 0;
    change->previous_usec = change->written_usec;
    change->written_usec = *usec;
    if (!to_local) {
        *usec -= USEC_PER_SECOND * zone_offset_at_local(zone, seconds, &set_back);
        change->repeat_usec = USEC_PER_SECOND * MAX(set_back, 0);
        return set_back != 0;
    }
    int32_t offset = zone_offset_at_utc(zone, seconds);
    *usec += USEC_PER_SECOND * offset;
    zone_offset_at_local(zone, seconds + offset, &set_back);
    change->repeat_usec = 0;
    return set_back > 0;
}

static inline bool is_timestamp_day(int64_t days)
{
    return days >= FIRST_DAY - 1 && days <= END_OF_TIMESTAMPS;
}

static inline EncodeResult put_timestamp(TemporalEncoder *self, const DateTime *datetime,
                                         Buffer *out)
{
    Encoder *encoder = &self->encoder;
    if (!is_timestamp_day(datetime->days))
        return refuse_range(self);
    bool wants_instant = self->kind == TEMPORAL_TIMESTAMPTZ;
    bool is_instant = datetime->has_offset && (wants_instant || !self->cuts);
    int64_t usec = datetime->days * USEC_PER_DAY + datetime->usec -
                   (is_instant ? datetime->offset * USEC_PER_SECOND : 0);
    bool at_change = false;
    if (is_instant != wants_instant) {
        if (!encoder->conventions->zone)
            return encoder_ambiguous(encoder, "needs a time zone, and the database's is not an "
                                              "IANA name: set timezone");
        at_change =
            apply_zone(encoder->conventions->zone, is_instant, &usec, &encoder->clock_change);
    }
    usec = round_to_unit(usec, self->unit_usec);
    if (usec < FIRST_DAY * USEC_PER_DAY || usec >= END_OF_TIMESTAMPS * USEC_PER_DAY)
        return refuse_range(self);
    datum_put_integer(out, (uint64_t)usec, sizeof usec);
    return at_change && encoder->clock_change.wanted ? VALUE_AT_CLOCK_CHANGE : VALUE_OK;
}

static bool put_infinity(const TemporalEncoder *self, Text text, Buffer *out)
{
    Cursor cursor = cursor_of(text);
    bool negative = !cursor_take(&cursor, '+') && cursor_take(&cursor, '-');
    if (!cursor_take_word(&cursor, "infinity") || !cursor_done(&cursor))
        return false;
    if (self->kind == TEMPORAL_DATE)
        datum_put_integer(out, (uint64_t)INT32_MAX + negative, sizeof(int32_t));
    else
        datum_put_integer(out, (uint64_t)INT64_MAX + negative, sizeof(int64_t));
    return true;
}

static EncodeResult read_any_date(TemporalEncoder *self, Text text, DateTime *datetime)
{
    Encoder *encoder = &self->encoder;
    *datetime = (DateTime){0};
    EncodeResult result = self->format ? datetime_format_read(encoder, self->format, text, datetime)
                                       : datetime_read(encoder, text, datetime);
    if (result == VALUE_OK && datetime->offset_alone && datetime->offset < 0 &&
        self->kind != TEMPORAL_DATE)
        return encoder_refuse(encoder, "may end in a time or in an offset (a column's format can "
                                       "say which)");
    return result;
}

G_GNUC_NO_INLINE static EncodeResult encode_any_date(Encoder *encoder, Text text, Buffer *out)
{
    TemporalEncoder *self = (TemporalEncoder *)encoder;
    DateTime datetime;
    text = guard_trim(text);
    if (put_infinity(self, text, out))
        return VALUE_OK;
    EncodeResult result = read_any_date(self, text, &datetime);
    if (result != VALUE_OK)
        return result;
    return self->kind == TEMPORAL_DATE ? put_date(self, &datetime, out)
                                       : put_timestamp(self, &datetime, out);
}

static EncodeResult survey_date(Encoder *encoder, Text text, Buffer *out G_GNUC_UNUSED)
{
    DateTime datetime = {0};
    if (read_plain(encoder->conventions, text, &datetime))
        return VALUE_OK;
    return read_any_date((TemporalEncoder *)encoder, guard_trim(text), &datetime);
}

int64_t temporal_read_local(Encoder *encoder, Text text, bool *repeats)
{
    DateTime datetime;
    int32_t set_back = 0;
    *repeats = false;
    if (read_any_date((TemporalEncoder *)encoder, guard_trim(text), &datetime) != VALUE_OK ||
        datetime.has_offset || !is_timestamp_day(datetime.days))
        return NO_TIME;
    int64_t usec = datetime.days * USEC_PER_DAY + datetime.usec;
    zone_offset_at_local(encoder->conventions->zone, calendar_floor(usec, USEC_PER_SECOND),
                         &set_back);
    *repeats = set_back > 0;
    return usec;
}

static EncodeResult read_time(Encoder *encoder, Text text, DateTime *datetime)
{
    Cursor cursor = cursor_of(text);
    TimeOfDay time = {0};
    cursor_take(&cursor, 'T');
    if (time_take(&cursor, TIME_COMPACT, &time) && cursor_done(&cursor))
        return datetime_set_time(encoder, &time, datetime);

    /* A date here is no evidence for the file, so it is tried in both orders, apart from it. */
    for (DateOrder order = ORDER_DMY; order <= ORDER_MDY; order++) {
        Conventions apart;
        conventions_start(&apart, &(Target){.date_order = order, .first_year = 1969}, NULL);
        if (datetime_read(&(Encoder){.conventions = &apart}, text, datetime) != VALUE_OK)
            continue;
        if (((TemporalEncoder *)encoder)->cuts ||
            (datetime->days >= FIRST_STAND_IN_DAY && datetime->days <= LAST_STAND_IN_DAY))
            return VALUE_OK;
        return encoder_refuse(encoder, "has a date, which a time column would lose");
    }
    return encoder_refuse(encoder, "is not a time of day");
}

G_GNUC_NO_INLINE static EncodeResult encode_any_time(Encoder *encoder, Text text, Buffer *out)
{
    TemporalEncoder *self = (TemporalEncoder *)encoder;
    DateTime datetime = {0};
    text = guard_trim(text);
    EncodeResult result = self->format
                              ? datetime_format_read(encoder, self->format, text, &datetime)
                              : read_time(encoder, text, &datetime);
    return result == VALUE_OK ? put_time(self, &datetime, out) : result;
}

static EncodeResult encode_date(Encoder *encoder, Text text, Buffer *out)
{
    DateTime datetime = {0};
    if (read_plain(encoder->conventions, text, &datetime))
        return put_date((TemporalEncoder *)encoder, &datetime, out);
    return encode_any_date(encoder, text, out);
}

static EncodeResult encode_time(Encoder *encoder, Text text, Buffer *out)
{
    DateTime datetime = {0};
    if (read_plain_time(text, &datetime))
        return put_time((TemporalEncoder *)encoder, &datetime, out);
    return encode_any_time(encoder, text, out);
}

static EncodeResult encode_timestamp(Encoder *encoder, Text text, Buffer *out)
{
    DateTime datetime = {0};
    if (read_plain(encoder->conventions, text, &datetime))
        return put_timestamp((TemporalEncoder *)encoder, &datetime, out);
    return encode_any_date(encoder, text, out);
}

static EncodeFunction *choose_function(Temporal kind, const char *format)
{
    if (kind == TEMPORAL_TIME)
        return format ? encode_any_time : encode_time;
    if (format)
        return encode_any_date;
    return kind == TEMPORAL_DATE ? encode_date : encode_timestamp;
}

Encoder *temporal_encoder_new(Temporal kind, int32_t typmod, const ColumnSettings *settings,
                              GError **error)
{
    const char *format = settings->format;
    if (format && !datetime_format_check(format, kind == TEMPORAL_TIME, error))
        return NULL;
    Encoder base = {.encode = choose_function(kind, format),
                    .survey = kind != TEMPORAL_TIME && !format ? survey_date : NULL,
                    .canonical = true,
                    .exact = true};
    TemporalEncoder *self = encoder_allocate(sizeof *self, &base);
    int precision = typmod >= 0 ? MIN(typmod, MAX_PRECISION) : MAX_PRECISION;
    self->kind = kind;
    self->format = format;
    self->cuts = settings->sql && !settings->type;
    self->unit_usec = (int64_t)digits_power_of_ten[MAX_PRECISION - precision];
    return &self->encoder;
}
