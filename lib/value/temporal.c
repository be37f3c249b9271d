/* date, time, timestamp and timestamptz: days or microseconds from 2000, or from midnight. */
#include "value/format.h"
#include "value/moment_plain.h"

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
    int64_t unit_usec; /* what the column's precision rounds to */
} TemporalEncoder;

static inline int64_t round_to_unit(int64_t usec, int64_t unit)
{
    return unit == 1 ? usec : (usec + (usec < 0 ? -unit : unit) / 2) / unit * unit;
}

static Verdict refuse_range(TemporalEncoder *self)
{
    return encoder_refuse(&self->encoder, "is outside the years that PostgreSQL can store");
}

static inline Verdict put_date(TemporalEncoder *self, const Moment *moment, Buffer *out)
{
    if (moment->usec != 0)
        return encoder_refuse(&self->encoder, "has a time of day, which a date column would lose");
    if (moment->days < FIRST_DAY || moment->days >= END_OF_DATES)
        return refuse_range(self);
    return field_put_integer(out, (uint64_t)moment->days, sizeof(int32_t));
}

static inline Verdict put_time(TemporalEncoder *self, const Moment *moment, Buffer *out)
{
    if (moment->has_offset)
        return encoder_refuse(&self->encoder, "has an offset, which a time column would lose");
    int64_t usec = round_to_unit(moment->usec, self->unit_usec);
    return field_put_integer(out, (uint64_t)usec, sizeof usec);
}

static inline Verdict put_timestamp(TemporalEncoder *self, const Moment *moment, Buffer *out)
{
    if (moment->days < FIRST_DAY - 1 || moment->days > END_OF_TIMESTAMPS)
        return refuse_range(self);
    int64_t usec = moment->days * USEC_PER_DAY + moment->usec - moment->offset * USEC_PER_SECOND;
    if (moment->has_offset != (self->kind == TEMPORAL_TIMESTAMPTZ)) {
        Zone *zone = self->encoder.conventions->zone;
        if (!zone)
            return encoder_doubt(&self->encoder, "needs a time zone, and the database's is not an "
                                                 "IANA name: set timezone");
        int64_t seconds = calendar_floor(usec, USEC_PER_SECOND);
        usec += USEC_PER_SECOND * (moment->has_offset ? zone_offset_at_utc(zone, seconds)
                                                      : -zone_offset_at_local(zone, seconds));
    }
    usec = round_to_unit(usec, self->unit_usec);
    if (usec < FIRST_DAY * USEC_PER_DAY || usec >= END_OF_TIMESTAMPS * USEC_PER_DAY)
        return refuse_range(self);
    return field_put_integer(out, (uint64_t)usec, sizeof usec);
}

static bool put_infinity(const TemporalEncoder *self, Text text, Buffer *out)
{
    Cursor cursor = cursor_of(text);
    bool negative = !cursor_take(&cursor, '+') && cursor_take(&cursor, '-');
    if (!cursor_take_word(&cursor, "infinity") || !cursor_done(&cursor))
        return false;
    if (self->kind == TEMPORAL_DATE)
        field_put_integer(out, (uint64_t)INT32_MAX + negative, sizeof(int32_t));
    else
        field_put_integer(out, (uint64_t)INT64_MAX + negative, sizeof(int64_t));
    return true;
}

G_GNUC_NO_INLINE static Verdict encode_any_date(Encoder *encoder, Text text, Buffer *out)
{
    TemporalEncoder *self = (TemporalEncoder *)encoder;
    Moment moment = {0};
    text = blanks_trim(text);
    if (put_infinity(self, text, out))
        return VALUE_OK;
    Verdict verdict = self->format ? format_read(encoder, self->format, text, &moment)
                                   : moment_read(encoder, text, &moment);
    if (verdict != VALUE_OK)
        return verdict;
    return self->kind == TEMPORAL_DATE ? put_date(self, &moment, out)
                                       : put_timestamp(self, &moment, out);
}

static Verdict read_time(Encoder *encoder, Text text, Moment *moment)
{
    Cursor cursor = cursor_of(text);
    Clock clock = {0};
    cursor_take(&cursor, 'T');
    if (clock_take(&cursor, CLOCK_COMPACT, &clock) && cursor_done(&cursor))
        return moment_set_clock(encoder, &clock, moment);

    /* A date here is no evidence for the file, so it is tried in both orders, apart from it. */
    for (DateOrder order = ORDER_DMY; order <= ORDER_MDY; order++) {
        Conventions apart;
        conventions_start(&apart, DECIMAL_UNKNOWN, order, NULL);
        if (moment_read(&(Encoder){.conventions = &apart}, text, moment) != VALUE_OK)
            continue;
        if (moment->days >= FIRST_STAND_IN_DAY && moment->days <= LAST_STAND_IN_DAY)
            return VALUE_OK;
        return encoder_refuse(encoder, "has a date, which a time column would lose");
    }
    return encoder_refuse(encoder, "is not a time of day");
}

G_GNUC_NO_INLINE static Verdict encode_any_time(Encoder *encoder, Text text, Buffer *out)
{
    TemporalEncoder *self = (TemporalEncoder *)encoder;
    Moment moment = {0};
    text = blanks_trim(text);
    Verdict verdict = self->format ? format_read(encoder, self->format, text, &moment)
                                   : read_time(encoder, text, &moment);
    return verdict == VALUE_OK ? put_time(self, &moment, out) : verdict;
}

static Verdict encode_date(Encoder *encoder, Text text, Buffer *out)
{
    Moment moment = {0};
    if (moment_read_plain(encoder->conventions, text, &moment))
        return put_date((TemporalEncoder *)encoder, &moment, out);
    return encode_any_date(encoder, text, out);
}

static Verdict encode_time(Encoder *encoder, Text text, Buffer *out)
{
    Moment moment = {0};
    if (moment_read_plain_time(text, &moment))
        return put_time((TemporalEncoder *)encoder, &moment, out);
    return encode_any_time(encoder, text, out);
}

static Verdict encode_timestamp(Encoder *encoder, Text text, Buffer *out)
{
    Moment moment = {0};
    if (moment_read_plain(encoder->conventions, text, &moment))
        return put_timestamp((TemporalEncoder *)encoder, &moment, out);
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

Encoder *temporal_encoder_new(Temporal kind, int32_t typmod, const char *format, GError **error)
{
    if (format && !format_check(format, kind, error))
        return NULL;
    Encoder traits = {.encode = choose_function(kind, format),
                      .surveyed = kind != TEMPORAL_TIME && !format,
                      .canonical = true,
                      .exact = true};
    TemporalEncoder *self = encoder_allocate(sizeof *self, &traits);
    int precision = typmod >= 0 ? MIN(typmod, MAX_PRECISION) : MAX_PRECISION;
    self->kind = kind;
    self->format = format;
    self->unit_usec = (int64_t)digits_power_of_ten[MAX_PRECISION - precision];
    return &self->encoder;
}
