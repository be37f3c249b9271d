#include "probe.h"

static int64_t signed_at(const char *bytes, size_t length)
{
    uint64_t value = (bytes[0] & 0x80) ? UINT64_MAX : 0;
    for (size_t i = 0; i < length; i++)
        value = value << 8 | (unsigned char)bytes[i];
    return (int64_t)value;
}

static char *show_hex(Text value)
{
    GString *shown = g_string_new(NULL);
    for (size_t i = 0; i < value.length; i++)
        g_string_append_printf(shown, "%02x", (unsigned char)value.data[i]);
    return g_string_free(shown, FALSE);
}

static char *show_numeric(Text value)
{
    int64_t count = signed_at(value.data, 2);
    int64_t weight = signed_at(value.data + 2, 2);
    int64_t scale = signed_at(value.data + 6, 2);
    unsigned char sign = (unsigned char)value.data[4];
    const char *groups = value.data + 8;
    g_assert_cmpint(8 + 2 * count, ==, (int64_t)value.length);
    if (sign >= 0xc0)
        return g_strdup(sign == 0xc0 ? "NaN" : sign == 0xd0 ? "Infinity" : "-Infinity");
    g_assert_true(count == 0 || (signed_at(groups, 2) && signed_at(groups + 2 * count - 2, 2)));

    GString *shown = g_string_new(sign ? "-" : "");
    for (int64_t at = MAX(weight, 0); 4 * at + 3 >= -scale; at--) {
        int64_t index = weight - at;
        int group = index >= 0 && index < count ? (int)signed_at(groups + 2 * index, 2) : 0;
        g_string_append_printf(shown, "%s%0*d", at == -1 ? "." : "", at == MAX(weight, 0) ? 1 : 4,
                               group);
    }
    g_string_truncate(shown, shown->len - (size_t)(-scale & 3));
    return g_string_free(shown, FALSE);
}

static char *show_moment(int64_t usec, const char *format)
{
    g_autoptr(GDateTime) start = g_date_time_new_utc(2000, 1, 1, 0, 0, 0);
    g_autoptr(GDateTime) moment = g_date_time_add(start, usec);
    char *shown = g_date_time_format(moment, format);
    if (g_str_has_suffix(shown, ".000000"))
        shown[strlen(shown) - 7] = '\0';
    return shown;
}

static char *show(uint32_t oid, Text value)
{
    switch (oid) {
    case OID_BOOLEAN:
    case OID_SMALLINT:
    case OID_INTEGER:
    case OID_BIGINT:
    case OID_MONEY:
        return g_strdup_printf("%" G_GINT64_FORMAT, signed_at(value.data, value.length));
    case OID_NUMERIC:
        return show_numeric(value);
    case OID_DATE:
        return show_moment(signed_at(value.data, value.length) * G_TIME_SPAN_DAY, "%F");
    case OID_TIME:
        return show_moment(signed_at(value.data, value.length), "%T.%f");
    case OID_TIMESTAMP:
    case OID_TIMESTAMPTZ:
        return show_moment(signed_at(value.data, value.length), "%F %T.%f");
    case OID_REAL:
    case OID_DOUBLE:
    case OID_UUID:
    case OID_BYTEA:
        return show_hex(value);
    default:
        return g_strndup(value.data, value.length);
    }
}

char *probe(ValueType type, const ColumnSettings *settings, Conventions *conventions,
            const char *text)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(Encoder) encoder = encoder_new(&type, settings, conventions, &error);
    g_assert_no_error(error);

    /* Digits are the padding most likely to be mistaken for part of a value. */
    g_autofree char *padded = g_strnfill(strlen(text) + TEXT_PADDING - 1, '1');
    Text field = {memcpy(padded, text, strlen(text)), strlen(text)};
    g_auto(Buffer) out = {0};
    EncodeResult result = encoder->encode(encoder, field, &out);
    if (result == VALUE_OK) {
        g_assert_cmpint(signed_at(out.data, 4) + 4, ==, (int64_t)out.length);
        return show(type.oid, (Text){out.data + 4, out.length - 4});
    }
    g_assert_cmpuint(out.length, ==, 0);
    g_autofree char *why = encoder_explain(encoder, field);
    return g_strconcat(result == VALUE_BAD ? "BAD: " : "AMBIGUOUS: ", why, NULL);
}

static bool is_as_expected(const char *got, const char *expected)
{
    if (!g_str_has_prefix(expected, "BAD") && !g_str_has_prefix(expected, "AMBIGUOUS"))
        return strcmp(got, expected) == 0;
    const char *words = strstr(expected, ": ");
    return strncmp(got, expected, 3) == 0 && (!words || strstr(got, words + 2));
}

void expect_in(Conventions *conventions, ValueType type, const ColumnSettings *settings,
               Case expected)
{
    g_autofree char *got = probe(type, settings, conventions, expected.text);
    if (is_as_expected(got, expected.expected))
        return;
    g_printerr("[%s] gave [%s], not [%s]\n", expected.text, got, expected.expected);
    g_test_fail();
}

void expect_each(const Conventions *start, ValueType type, const ColumnSettings *settings,
                 const Case *cases)
{
    for (; cases->text; cases++) {
        Conventions conventions = *start;
        expect_in(&conventions, type, settings, *cases);
    }
}

Conventions file_with(DecimalMark decimal_mark, DateOrder date_order)
{
    Conventions conventions;
    conventions_start(&conventions,
                      &(Target){.decimal_mark = decimal_mark, .date_order = date_order}, NULL);
    return conventions;
}

void expect(ValueType type, const Case *cases)
{
    Conventions unknown = file_with(DECIMAL_UNKNOWN, ORDER_UNKNOWN);
    expect_each(&unknown, type, NULL, cases);
}
