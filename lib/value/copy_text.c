#include "value/copy_text.h"

#include "base/bytes.h"
#include "value/binary_flags.h"
#include "value/calendar.h"
#include "value/cursor.h"
#include "value/types.h"

#include <arpa/inet.h>
#include <float.h>

/* More than any value of a fixed size needs. */
#define SHORT_SPELLING_BYTES 96

#define NULL_LENGTH (-1)

bool copy_text_can_spell(const ValueType *type)
{
    return !value_type_contains(type, OID_MONEY);
}

/* Takes a signed, big-endian integer. */
static inline int64_t take_integer(Cursor *datum, size_t bytes)
{
    uint64_t value = 0;
    if (bytes == sizeof(uint32_t)) {
        uint32_t half;
        memcpy(&half, datum->at, sizeof half);
        value = (uint64_t)be32toh(half) << 32;
    } else {
        for (size_t i = 0; i < bytes; i++)
            value |= (uint64_t)(uint8_t)datum->at[i] << (56 - 8 * i);
    }
    datum->at += bytes;
    return (int64_t)value >> ((64 - 8 * bytes) & 63);
}

/* Takes a length and that many bytes. Returns false for NULL. */
static inline bool take_field(Cursor *fields, Cursor *datum)
{
    int64_t length = take_integer(fields, sizeof(int32_t));
    if (length == NULL_LENGTH)
        return false;
    *datum = (Cursor){fields->at, fields->at + length};
    fields->at += length;
    return true;
}

/* The spell_ functions write at `end`, and return the new end. */

static inline char *spell_padded(char *end, uint64_t value, size_t width)
{
    while (width <= DIGITS_MAX && value >= digits_power_of_ten[width])
        width++;
    for (char *at = end + width; at > end; value /= 10)
        *--at = (char)('0' + value % 10);
    return end + width;
}

static inline char *spell_integer(char *end, int64_t value)
{
    *end = '-';
    return spell_padded(end + (value < 0), value < 0 ? 0 - (uint64_t)value : (uint64_t)value, 1);
}

static char *spell_hex(char *end, Cursor bytes)
{
    for (; !cursor_done(&bytes); bytes.at++) {
        *end++ = "0123456789abcdef"[(uint8_t)*bytes.at >> 4];
        *end++ = "0123456789abcdef"[*bytes.at & 0xf];
    }
    return end;
}

/* In hexadecimal, which is exact, and quick both to write and to read. */
static char *spell_real(char *end, Cursor datum)
{
    bool single = cursor_left(&datum) == sizeof(float);
    int fraction_bits = single ? FLT_MANT_DIG - 1 : DBL_MANT_DIG - 1;
    int64_t bias = (single ? FLT_MAX_EXP : DBL_MAX_EXP) - 1;
    int64_t bits = take_integer(&datum, cursor_left(&datum));
    int64_t exponent = bits >> fraction_bits & (2 * bias + 1);
    uint64_t fraction = (uint64_t)bits & ((UINT64_C(1) << fraction_bits) - 1);
    if (exponent == 2 * bias + 1)
        return stpcpy(end, fraction ? "NaN" : bits < 0 ? "-Infinity" : "Infinity");
    char bytes[sizeof fraction];
    datum_store_64(bytes, fraction | (uint64_t)(exponent > 0) << fraction_bits);
    end = stpcpy(end, bits < 0 ? "-0x" : "0x");
    end = spell_hex(end, (Cursor){bytes + (single ? 5 : 1), bytes + sizeof bytes});
    return spell_integer(stpcpy(end, "p"), MAX(exponent, 1) - bias - fraction_bits);
}

static void append_numeric(Cursor datum, Buffer *out)
{
    int64_t count = (uint16_t)take_integer(&datum, 2);
    int64_t weight = take_integer(&datum, 2);
    uint16_t sign = (uint16_t)take_integer(&datum, 2);
    int64_t scale = take_integer(&datum, 2);
    char *end = buffer_reserve(out, (size_t)(4 * MAX(weight, 0) + scale) + SHORT_SPELLING_BYTES);
    if (sign >= NUMERIC_NAN) {
        end = stpcpy(end, sign == NUMERIC_NAN ? "NaN" : sign == NUMERIC_INFINITY ? "inf" : "-inf");
    } else {
        *end = '-';
        end += sign == NUMERIC_NEGATIVE;
        for (int64_t at = MAX(weight, 0); 4 * at + 3 >= -scale; at--) {
            int64_t group = at <= weight && count-- > 0 ? take_integer(&datum, 2) : 0;
            *end = '.';
            end = spell_padded(end + (at == -1), (uint64_t)group, at == MAX(weight, 0) ? 1 : 4);
        }
        end -= -scale & 3;
    }
    out->length = (size_t)(end - out->data);
}

static char *spell_clock(char *end, uint64_t usec)
{
    uint64_t seconds = usec / USEC_PER_SECOND;
    end = stpcpy(spell_padded(end, seconds / 3600, 2), ":");
    end = stpcpy(spell_padded(end, seconds / 60 % 60, 2), ":");
    end = spell_padded(end, seconds % 60, 2);
    return usec % USEC_PER_SECOND ? spell_padded(stpcpy(end, "."), usec % USEC_PER_SECOND, 6) : end;
}

static char *spell_datetime(char *end, uint32_t oid, int64_t value)
{
    int64_t largest = oid == OID_DATE ? INT32_MAX : INT64_MAX;
    if (value == largest || value == -largest - 1)
        return stpcpy(end, value < 0 ? "-infinity" : "infinity");
    int64_t days = oid == OID_DATE ? value : calendar_floor(value, USEC_PER_DAY);
    CalendarDate date = calendar_date(days);
    end = spell_padded(end, (uint64_t)(date.year > 0 ? date.year : 1 - date.year), 4);
    end = spell_padded(stpcpy(end, "-"), (uint64_t)date.month, 2);
    end = spell_padded(stpcpy(end, "-"), (uint64_t)date.day, 2);
    if (oid != OID_DATE)
        end = spell_clock(stpcpy(end, " "), (uint64_t)(value - days * USEC_PER_DAY));
    if (oid == OID_TIMESTAMPTZ)
        end = stpcpy(end, "+00");
    return date.year > 0 ? end : stpcpy(end, " BC");
}

/* Each part has its sign, so that IntervalStyle has no say. */
static char *spell_interval(char *end, Cursor datum)
{
    int64_t usec = take_integer(&datum, sizeof(int64_t));
    int64_t days = take_integer(&datum, sizeof(int32_t));
    int64_t months = take_integer(&datum, sizeof(int32_t));
    if (usec == INT64_MAX || usec == INT64_MIN)
        return stpcpy(end, usec < 0 ? "-infinity" : "infinity");
    if (months)
        end = stpcpy(spell_integer(stpcpy(end, months < 0 ? "" : "+"), months), " mon ");
    if (days)
        end = stpcpy(spell_integer(stpcpy(end, days < 0 ? "" : "+"), days), " d ");
    return spell_clock(stpcpy(end, usec < 0 ? "-" : "+"), (uint64_t)ABS(usec));
}

static char *spell_address(char *end, Cursor datum)
{
    const uint8_t *header = (const uint8_t *)datum.at;
    inet_ntop(header[3] == 4 ? AF_INET : AF_INET6, header + 4, end, INET6_ADDRSTRLEN);
    return spell_integer(stpcpy(end + strlen(end), "/"), header[1]);
}

/* Returns NULL for a type whose binary value is its text. */
static inline char *spell_fixed_size(char *end, uint32_t oid, Cursor datum)
{
    switch (oid) {
    case OID_BOOLEAN:
        return stpcpy(end, *datum.at ? "t" : "f");
    case OID_SMALLINT:
    case OID_INTEGER:
    case OID_BIGINT:
        return spell_integer(end, take_integer(&datum, cursor_left(&datum)));
    case OID_REAL:
    case OID_DOUBLE:
        return spell_real(end, datum);
    case OID_TIME:
        return spell_clock(end, (uint64_t)take_integer(&datum, sizeof(int64_t)));
    case OID_DATE:
    case OID_TIMESTAMP:
    case OID_TIMESTAMPTZ:
        return spell_datetime(end, oid, take_integer(&datum, cursor_left(&datum)));
    case OID_INTERVAL:
        return spell_interval(end, datum);
    case OID_INET:
    case OID_CIDR:
        return spell_address(end, datum);
    case OID_UUID:
    case OID_MACADDR:
    case OID_MACADDR8:
        return spell_hex(end, datum);
    default:
        return NULL;
    }
}

/* What follows a backslash for the bytes that need one: in COPY, and inside a value's quotes. */
static const char COPY_ESCAPES[256] = {['\\'] = '\\', ['\t'] = 't', ['\n'] = 'n', ['\r'] = 'r'};
static const char QUOTED_ESCAPES[256] = {['\\'] = '\\', ['"'] = '"'};

/* Escapes, in place, what has been appended since `start`. */
static void escape_from(Buffer *out, size_t start, const char escapes[static 256])
{
    size_t count = 0;
    for (size_t i = start; i < out->length; i++)
        count += escapes[(uint8_t)out->data[i]] != 0;
    char *from = buffer_reserve(out, count);
    out->length += count;
    for (char *to = from + count; to > from;) {
        char escape = escapes[(uint8_t) * --from];
        *--to = (char)(escape ? escape : *from);
        if (escape)
            *--to = '\\';
    }
}

static void append_mark(Buffer *out, char mark)
{
    buffer_append(out, &mark, 1);
}

static bool append_value(const ValueType *type, Cursor datum, Buffer *out);

/* Takes an element, a bound or an attribute. */
static void append_part(const ValueType *type, Cursor *fields, const char *null, Buffer *out)
{
    Cursor datum;
    if (!take_field(fields, &datum)) {
        buffer_append(out, null, strlen(null));
        return;
    }
    append_mark(out, '"');
    size_t start = out->length;
    if (append_value(type, datum, out))
        escape_from(out, start, QUOTED_ESCAPES);
    append_mark(out, '"');
}

/* `shape` is at the length of the first of so many dimensions. */
static void append_dimension(const ValueType *element, Cursor shape, int64_t dimensions,
                             Cursor *fields, Buffer *out)
{
    int64_t length = take_integer(&shape, sizeof(int32_t));
    shape.at += sizeof(int32_t);
    for (int64_t i = 0; i < length; i++) {
        append_mark(out, i ? ',' : '{');
        if (dimensions > 1)
            append_dimension(element, shape, dimensions - 1, fields, out);
        else
            append_part(element, fields, "NULL", out);
    }
    append_mark(out, '}');
}

static void append_array(const ValueType *element, Cursor datum, Buffer *out)
{
    int64_t dimensions = take_integer(&datum, sizeof(int32_t));
    datum.at += 2 * sizeof(int32_t);
    Cursor shape = datum;
    size_t start = out->length;
    bool usual_bounds = true;
    for (int64_t i = 0; i < dimensions; i++) {
        int64_t length = take_integer(&datum, sizeof(int32_t));
        int64_t lower = take_integer(&datum, sizeof(int32_t));
        char *end = spell_integer(stpcpy(buffer_reserve(out, SHORT_SPELLING_BYTES), "["), lower);
        end = stpcpy(spell_integer(stpcpy(end, ":"), lower + length - 1), "]");
        out->length = (size_t)(end - out->data);
        usual_bounds &= lower == 1;
    }
    append_mark(out, '=');
    if (usual_bounds)
        out->length = start;
    if (dimensions)
        append_dimension(element, shape, dimensions, &datum, out);
    else
        buffer_append(out, "{}", 2);
}

static void append_range(const ValueType *bound, Cursor datum, Buffer *out)
{
    int64_t flags = take_integer(&datum, 1);
    if (flags & RANGE_EMPTY) {
        buffer_append(out, "empty", strlen("empty"));
        return;
    }
    append_mark(out, flags & RANGE_LOWER_INCLUSIVE ? '[' : '(');
    if (!(flags & RANGE_LOWER_INFINITE))
        append_part(bound, &datum, "", out);
    append_mark(out, ',');
    if (!(flags & RANGE_UPPER_INFINITE))
        append_part(bound, &datum, "", out);
    append_mark(out, flags & RANGE_UPPER_INCLUSIVE ? ']' : ')');
}

static void append_multirange(const ValueType *bound, Cursor datum, Buffer *out)
{
    append_mark(out, '{');
    datum.at += sizeof(int32_t);
    for (Cursor range; !cursor_done(&datum) && take_field(&datum, &range);) {
        append_range(bound, range, out);
        buffer_append(out, ",", !cursor_done(&datum));
    }
    append_mark(out, '}');
}

static void append_composite(const ValueType *type, Cursor datum, Buffer *out)
{
    datum.at += sizeof(int32_t);
    for (size_t i = 0; i < type->part_count; i++) {
        append_mark(out, i ? ',' : '(');
        datum.at += sizeof(uint32_t);
        append_part(&type->parts[i], &datum, "", out);
    }
    append_mark(out, ')');
}

/* Returns whether what it appended may need escapes. */
static bool append_value(const ValueType *type, Cursor datum, Buffer *out)
{
    char *end = spell_fixed_size(buffer_reserve(out, SHORT_SPELLING_BYTES), type->oid, datum);
    if (end) {
        out->length = (size_t)(end - out->data);
    } else if (type->oid == OID_NUMERIC) {
        append_numeric(datum, out);
    } else if (type->oid == OID_BYTEA) {
        char *hex = stpcpy(buffer_reserve(out, 2 * cursor_left(&datum) + 2), "\\x");
        out->length = (size_t)(spell_hex(hex, datum) - out->data);
    } else if (type->kind == TYPE_ARRAY) {
        append_array(&type->parts[0], datum, out);
    } else if (type->kind == TYPE_RANGE) {
        append_range(&type->parts[0], datum, out);
    } else if (type->kind == TYPE_MULTIRANGE) {
        append_multirange(&type->parts[0].parts[0], datum, out);
    } else if (type->kind == TYPE_COMPOSITE) {
        append_composite(type, datum, out);
    } else {
        datum.at += type->oid == OID_JSONB;
        buffer_append(out, datum.at, cursor_left(&datum));
    }
    return !end && type->oid != OID_NUMERIC;
}

void copy_text_spell(const ValueType *type, Text field, Buffer *out)
{
    Cursor datum = cursor_of(field);
    datum.at += sizeof(int32_t);
    append_value(type, datum, out);
}

/* A string that is short, needs no escape and has bytes after it takes no loop and no call. */
static inline bool append_short_string(Cursor datum, const Cursor *fields, Buffer *out)
{
    size_t length = cursor_left(&datum);
    if (length > sizeof(Bytes) || cursor_left(fields) < sizeof(Bytes))
        return false;
    Bytes bytes = bytes_load(datum.at);
    Bytes escaped = (bytes == '\\') | (bytes == '\t') | (bytes == '\n') | (bytes == '\r');
    if (bytes_bits(escaped) & ((1U << length) - 1))
        return false;
    memcpy(buffer_reserve(out, sizeof bytes), &bytes, sizeof bytes);
    out->length += length;
    return true;
}

void copy_text_append(const ValueType *const *types, Text tuples, Buffer *out)
{
    static const ValueType text = {.oid = OID_TEXT, .is_string = true};
    for (Cursor fields = cursor_of(tuples); !cursor_done(&fields);) {
        int64_t count = take_integer(&fields, sizeof(int16_t));
        for (int64_t i = 0; i < count; i++) {
            size_t start = out->length;
            Cursor datum;
            const ValueType *type = types[i] ? types[i] : &text;
            bool is_string = type->is_string || type->labels;
            if (!take_field(&fields, &datum))
                buffer_append(out, "\\N", 2);
            else if (!(is_string && append_short_string(datum, &fields, out)) &&
                     append_value(type, datum, out))
                escape_from(out, start, COPY_ESCAPES);
            append_mark(out, i + 1 < count ? '\t' : '\n');
        }
    }
}
