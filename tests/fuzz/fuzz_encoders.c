/* The first bytes pick a type and conventions; the rest is a value, with a format after a newline.
 * Beyond not crashing: a field is well formed, the padding has no say, and a blank before a value,
 * which sends it past every fast path, changes neither the result nor the evidence. */
#include "value/types.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

#define NUMERIC_TYPMOD(precision, scale) (((precision) << 16 | ((scale)&0x7ff)) + 4)

static const char *const labels[] = {"a", "bc", "", NULL};

static ValueType parts[] = {
    {.oid = OID_NUMERIC, .typmod = -1}, {.oid = OID_TEXT, .typmod = -1}, {.oid = OID_DATE}};
static ValueType range = {.kind = TYPE_RANGE, .parts = parts, .part_count = 1};

/* Those that ignore blanks come first. */
#define BLANK_BLIND_TYPES 32
static const ValueType types[] = {
    {.oid = OID_SMALLINT},
    {.oid = OID_INTEGER},
    {.oid = OID_BIGINT},
    {.oid = OID_REAL},
    {.oid = OID_DOUBLE},
    {.oid = OID_BOOLEAN},
    {.oid = OID_UUID},
    {.oid = OID_DATE},
    {.oid = OID_NUMERIC, .typmod = -1},
    {.oid = OID_NUMERIC, .typmod = NUMERIC_TYPMOD(7, 2)},
    {.oid = OID_NUMERIC, .typmod = NUMERIC_TYPMOD(3, -2)},
    {.oid = OID_NUMERIC, .typmod = NUMERIC_TYPMOD(2, 5)},
    {.oid = OID_TIME, .typmod = -1},
    {.oid = OID_TIME, .typmod = 1},
    {.oid = OID_TIMESTAMP, .typmod = -1},
    {.oid = OID_TIMESTAMP, .typmod = 0},
    {.oid = OID_TIMESTAMPTZ, .typmod = -1},
    {.oid = 20000, .labels = labels},
    {.oid = 20001},
    {.oid = OID_MONEY, .typmod = 2},
    {.oid = OID_INET},
    {.oid = OID_CIDR},
    {.oid = OID_MACADDR},
    {.oid = OID_MACADDR8},
    {.oid = OID_INTERVAL, .typmod = -1, .has_infinity = true},
    {.oid = OID_INTERVAL, .typmod = 0x1800ffff},
    {.kind = TYPE_ARRAY, .parts = &parts[0], .part_count = 1},
    {.kind = TYPE_ARRAY, .parts = &parts[1], .part_count = 1},
    {.kind = TYPE_ARRAY, .parts = &range, .part_count = 1},
    {.kind = TYPE_RANGE, .parts = &parts[2], .part_count = 1},
    {.kind = TYPE_MULTIRANGE, .parts = &range, .part_count = 1},
    {.kind = TYPE_COMPOSITE, .parts = parts, .part_count = 3},
    {.oid = OID_BYTEA},
    {.oid = OID_JSONB},
    {.oid = OID_TEXT, .typmod = -1},
    {.oid = OID_VARCHAR, .typmod = 9},
    {.oid = OID_CHAR, .typmod = 9},
};

typedef struct {
    EncodeResult code;
    Buffer out;
    Conventions conventions;
} Result;

static void run(Encoder *encoder, const char *blank, Text value, char padding, Result *result)
{
    size_t length = strlen(blank) + value.length;
    g_autofree char *padded = g_malloc(length + TEXT_PADDING);
    memset(padded, padding, length + TEXT_PADDING);
    memcpy(mempcpy(padded, blank, strlen(blank)), value.data, value.length);
    Text text = {padded, length};

    Conventions start = *encoder->conventions;
    result->code = encoder->encode(encoder, text, &result->out);
    result->conventions = *encoder->conventions;
    *encoder->conventions = start;
    if (result->code == VALUE_OK) {
        uint32_t prefix;
        memcpy(&prefix, result->out.data, sizeof prefix);
        g_assert_cmpuint(be32toh(prefix) + sizeof prefix, ==, result->out.length);
    } else {
        g_autofree char *why = encoder_explain(encoder, text);
        g_assert_true(result->out.length == 0 && g_utf8_validate(why, -1, NULL));
    }
}

static void compare(const Result *a, const Result *b)
{
    g_assert_cmpint(a->code, ==, b->code);
    g_assert_cmpmem(a->out.data, (int)a->out.length, b->out.data, (int)b->out.length);
    g_assert_cmpuint(a->conventions.marks.possible, ==, b->conventions.marks.possible);
    g_assert_cmpuint(a->conventions.orders.possible, ==, b->conventions.orders.possible);
    g_assert_true(a->conventions.marks.relied == b->conventions.marks.relied);
    g_assert_true(a->conventions.orders.relied == b->conventions.orders.relied);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static Zone *zone;
    if (!zone)
        zone = zone_open("Europe/Dublin", NULL);
    if (size < 2 || !g_utf8_validate_len((const char *)data + 2, size - 2, NULL))
        return 0;
    g_autofree char *value = g_strndup((const char *)data + 2, size - 2);
    char *format = data[1] & 0x80 ? strchr(value, '\n') : NULL;
    if (format)
        *format++ = '\0';

    Conventions conventions;
    Target target = {.decimal_mark = (data[1] & 3) % 3, .date_order = data[1] >> 2 & 3};
    ColumnSettings settings = {.format = format};
    if (data[1] & 32)
        settings =
            (ColumnSettings){.implied_decimals = 2, .overpunch = true, .negative = NEGATIVE_DR};
    conventions_start(&conventions, &target, data[1] & 16 ? NULL : zone);
    size_t type = data[0] % G_N_ELEMENTS(types);
    g_autoptr(Encoder) encoder = encoder_new(&types[type], &settings, &conventions, NULL);
    if (!encoder)
        return 0;

    Result first = {0};
    Result second = {0};
    run(encoder, "", text_of(value), '1', &first);
    run(encoder, type < BLANK_BLIND_TYPES ? " " : "", text_of(value), '-', &second);
    compare(&first, &second);
    buffer_clear(&first.out);
    buffer_clear(&second.out);
    return 0;
}
