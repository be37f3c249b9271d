#include "probe.h"

#include <math.h>
#include <stdlib.h>

static void test_thousands_marks_need_valid_groups(void)
{
    expect(TYPE(OID_NUMERIC),
           CASES({"1,234.50", "1234.50"}, {"1.234,50", "1234.50"}, {"1 234,50", "1234.50"},
                 {"1\u00a0234\u00a0567", "1234567"}, {"1\u202f234,567", "1234.567"},
                 {"11'373.94", "11373.94"}, {"1\u2019234", "1234"}, {"1,234,567", "1234567"},
                 {"1.234.567.890", "1234567890"}, {"12,34,567.8", "1234567.8"},
                 {"1,23,45,678", "12345678"}, {"1,2,3", "BAD"}, {"1,23.4", "BAD"},
                 {"1234,567.8", "BAD"}, {"1,234,56", "BAD"}, {"1.23.456", "BAD"},
                 {"123,45,678", "BAD"}, {"1,234,56,789", "BAD"}, {"1,23,456,789", "BAD"},
                 {"1 234,567.8", "BAD"}, {"1 234'567", "BAD"}, {"12 34", "BAD"}, {"0 123", "BAD"},
                 {"1.234,567.8", "BAD"}, {"0.123 456", "BAD"}, {"31.01.2024", "BAD"},
                 {"1,234.", "1234"}, {"1,", "BAD"}, {"1..2", "BAD"}, {",123,456", "BAD"},
                 {".5", "0.5"}, {",5", "0.5"}, {".", "BAD"}, {"", "BAD"}, {" ", "BAD"}));
}

static void test_signs_and_currencies(void)
{
    expect(TYPE(OID_NUMERIC),
           CASES({"  +12.5\t", "12.5"}, {"(12.5)", "-12.5"}, {"12.5-", "-12.5"},
                 {"\u221212.5", "-12.5"}, {"-$12.5", "-12.5"}, {"$-12.5", "-12.5"},
                 {"($12.5)", "-12.5"}, {" $ (1,200.00)", "-1200.00"}, {"12,5 €", "12.5"},
                 {"-12,5\u00a0€", "-12.5"}, {"12,5- EUR", "-12.5"}, {"12EUR", "12"},
                 {"CHF 1'200", "1200"}, {"R$ 12,5", "12.5"}, {"Rs.50", "50"}, {"12 zł", "12"},
                 {"£.5", "0.5"}, {" $ -   ", "0"}, {"- €", "0"}, {"-0.0", "0.0"},
                 {"-", "BAD: null_values"}, {"N/A", "BAD: null_values"}, {"$", "BAD"},
                 {"--5", "BAD"}, {"-5-", "BAD"}, {"(-5)", "BAD"}, {"(5", "BAD"}, {"5)", "BAD"},
                 {"(5)-", "BAD"}, {"$5€", "BAD"}, {"100+", "BAD"}, {"12.-", "BAD"}, {"1-2", "BAD"},
                 {"5 CR", "BAD: negative"}, {"'-5.25", "-5.25"}, {"=\"007\"", "7"}, {"'5'", "BAD"},
                 {"12,3O", "BAD: \"12,3O\" is not a number"}));
}

static void test_units_are_not_dropped(void)
{
    expect(TYPE(OID_NUMERIC),
           CASES({"12%", "BAD: % is a unit"}, {"50¢", "BAD"}, {"5 kg", "BAD"}, {"5 KGS", "BAD"},
                 {"$5M", "BAD"}, {"5M$", "BAD"}, {"5k€", "BAD"}));
}

static void test_full_width_digits(void)
{
    expect(TYPE(OID_NUMERIC),
           CASES({"１２", "12"}, {"－１，２３４．５", "-1234.5"}, {"￥９８０\u3000", "980"},
                 {"１２％", "BAD: % is a unit"}, {"5²", "BAD"}, {"١٢", "BAD: 0 to 9"}));
    expect(TYPE(OID_INTEGER), CASES({"１２", "12"}));
    expect(TYPE(OID_DATE), CASES({"２０２４-01-05", "BAD: full-width"}));
}

static void test_exponents_and_non_numbers(void)
{
    expect(TYPE(OID_NUMERIC),
           CASES({"1e3", "1000"}, {"1.234E+02", "123.4"}, {"1,234E-02", "0.01234"},
                 {"1.50e1", "15.0"}, {"0e999999", "0"}, {"1e131072", "BAD: range"},
                 {"1e-16384", "BAD: range"}, {"1e", "BAD"}, {"e3", "BAD"}, {"1,234.5e3", "BAD"},
                 {"nan", "NaN"}, {"-Inf", "-Infinity"}, {" infinity ", "Infinity"}, {"-nan", "BAD"},
                 {"$inf", "BAD"}));
}

static void test_numeric_rounds_to_its_scale(void)
{
    expect(NUMERIC(5, 2),
           CASES({"1", "1.00"}, {"1.0050", "1.01"}, {"-1.0049", "-1.00"}, {"-0.0040", "0.00"},
                 {"0.005", "0.01"}, {"99.9950", "100.00"}, {"000999.99", "999.99"},
                 {"999.9950", "BAD: too large for numeric(5,2)"}, {"1000", "BAD"},
                 {"1e-99999", "0.00"}, {"NaN", "NaN"}, {"inf", "BAD"}));
    expect(NUMERIC(2, -3),
           CASES({"499", "0"}, {"500", "1000"}, {"99499", "99000"}, {"99500", "BAD"}));
    expect(NUMERIC(2, 4), CASES({"0.00994", "0.0099"}, {"0.00995", "BAD"}, {"0", "0.0000"}));
}

static void test_integers_are_whole_and_in_range(void)
{
    expect(TYPE(OID_SMALLINT), CASES({"32767", "32767"}, {"-32768", "-32768"},
                                     {"32768", "BAD: range for smallint"}, {"-32769", "BAD"}));
    expect(TYPE(OID_INTEGER),
           CASES({"2147483647", "2147483647"}, {"2147483648", "BAD"}, {"12.0", "12"},
                 {"0000000000000000000000007", "7"}, {"1e+05", "100000"}, {"(7)", "-7"},
                 {"12.5", "BAD: whole"}, {"1e-1", "BAD"}, {"NaN", "BAD"}, {"-", "BAD"}, {"", "BAD"},
                 {"1:", "BAD"}, {"1,234", "AMBIGUOUS: decimal_mark"}));
    expect(TYPE(OID_BIGINT),
           CASES({"-9223372036854775808", "-9223372036854775808"}, {"9223372036854775808", "BAD"},
                 {"18446744073709551617", "BAD"}));
}

static void test_a_spreadsheets_rounded_id_is_refused(void)
{
    expect(TYPE(OID_BIGINT), CASES({"1.23E+15", "BAD: spreadsheet"}, {"1,23457E+11", "BAD"},
                                   {"1.23456789012E+11", "123456789012"}));
    expect(NUMERIC(20, 0), CASES({"1.23457E+18", "BAD: spreadsheet"}, {"1.2E+3", "1200"}));
    expect(NUMERIC(20, 2), CASES({"1.5E+12", "1500000000000.00"}));
}

static void test_settings_explain_scale_and_sign(void)
{
    Conventions file = file_with(DECIMAL_UNKNOWN, ORDER_UNKNOWN);
    expect_each(&file, TYPE(OID_NUMERIC),
                &(ColumnSettings){.implied_decimals = 2, .overpunch = true},
                CASES({"001234E", "123.45"}, {"000050}", "-5.00"}, {" 0001999 ", "19.99"},
                      {"{", "0.00"}, {"J", "-0.01"}, {"J2345", "-123.45"}, {"1234u", "-123.45"},
                      {"-5", "-0.05"}, {"150-", "-1.50"}, {"12.5", "12.5"}, {"J234E", "BAD"},
                      {"-123E", "BAD"}, {"12S", "BAD"}, {"", "BAD"}));
    expect_each(&file, NUMERIC(6, 2), &(ColumnSettings){.negative = NEGATIVE_DR},
                CASES({"10.00 CR", "10.00"}, {"4,50DR", "-4.50"}, {"$1,200.00 Dr.", "-1200.00"},
                      {"-3", "-3.00"}, {"5 IDR", "5.00"}, {"-3 DR", "BAD: both"}, {"DR", "BAD"},
                      {"1,234 DR", "AMBIGUOUS"}, {"10000 CR", "BAD: too large"}));
    expect_each(&file, TYPE(OID_INTEGER), &(ColumnSettings){.negative = NEGATIVE_CR},
                CASES({"10 CR", "-10"}, {"10 DR", "10"}));
}

static char *random_decimal(void)
{
    GString *text = g_string_new(g_random_boolean() ? "-" : "");
    g_string_append_c(text, (char)g_random_int_range('1', '9' + 1));
    int whole = g_random_int_range(0, g_random_boolean() ? 3 : 19);
    int length = whole + g_random_int_range(0, 20);
    for (int i = 0; i < length; i++)
        g_string_append_printf(text, "%s%d", i == whole ? "." : "",
                               g_random_boolean() ? 0 : g_random_int_range(0, 10));
    return g_string_free(text, FALSE);
}

static void test_numeric_keeps_every_digit(void)
{
    Conventions point = file_with(DECIMAL_POINT, ORDER_UNKNOWN);
    for (int i = 0; i < 5000; i++) {
        g_autofree char *text = random_decimal();
        expect_in(&point, TYPE(OID_NUMERIC), NULL, (Case){text, text});
    }
}

static void expect_as_strtod(const char *text)
{
    Conventions point = file_with(DECIMAL_POINT, ORDER_UNKNOWN);
    union {
        double value;
        uint64_t bits;
    } wide = {strtod(text, NULL)};
    union {
        float value;
        uint32_t bits;
    } narrow = {strtof(text, NULL)};
    char hex[17];
    g_snprintf(hex, sizeof hex, "%016" G_GINT64_MODIFIER "x", wide.bits);
    expect_in(&point, TYPE(OID_DOUBLE), NULL, (Case){text, hex});
    g_snprintf(hex, sizeof hex, "%08x", narrow.bits);
    expect_in(&point, TYPE(OID_REAL), NULL, (Case){text, hex});
}

static void test_floats_round_correctly(void)
{
    for (int i = 0; i < 5000; i++) {
        g_autofree char *text = random_decimal();
        g_autofree char *scaled = g_strdup_printf("%se%d", text, g_random_int_range(-30, 19));
        g_autofree char *small = g_strdup_printf("%.17g", g_random_double() / 1000);
        expect_as_strtod(text);
        expect_as_strtod(scaled);
        expect_as_strtod(small);
    }
}

/* Rounding twice goes wrong only for numbers that are nearly halfway between two values. */
static void test_floats_round_correctly_near_halfway(void)
{
    for (int i = 0; i < 3000; i++) {
        double wide = g_random_double_range(1, 1000);
        float narrow = (float)wide;
        long double halfway = i % 2 ? ((long double)wide + nextafter(wide, INFINITY)) / 2
                                    : ((long double)narrow + nextafterf(narrow, INFINITY)) / 2;
        g_autofree char *near = g_strdup_printf("%.*Lg", 16 + i / 2 % 4, halfway);
        g_autofree char *just_above = g_strdup_printf("%.800Lf1", halfway);
        expect_as_strtod(near);
        if (i < 50)
            expect_as_strtod(just_above);
    }
}

static void test_floats_have_a_range(void)
{
    expect(TYPE(OID_REAL), CASES({"1e39", "BAD: range for real"}, {"1e-46", "BAD"},
                                 {"1e-45", "00000001"}, {"-0", "80000000"}, {"NaN", "7fc00000"},
                                 {"-inf", "ff800000"}, {"(1.234,5 €)", "c49a5000"}));
    expect(TYPE(OID_DOUBLE),
           CASES({"1e309", "BAD"}, {"1e-400", "BAD"}, {"0e999", "0000000000000000"}));
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_random_set_seed(1);
    g_test_add_func("/numbers/thousands-marks-need-valid-groups",
                    test_thousands_marks_need_valid_groups);
    g_test_add_func("/numbers/signs-and-currencies", test_signs_and_currencies);
    g_test_add_func("/numbers/units-are-not-dropped", test_units_are_not_dropped);
    g_test_add_func("/numbers/full-width", test_full_width_digits);
    g_test_add_func("/numbers/exponents-and-non-numbers", test_exponents_and_non_numbers);
    g_test_add_func("/numbers/numeric-rounds-to-its-scale", test_numeric_rounds_to_its_scale);
    g_test_add_func("/numbers/integers-are-whole-and-in-range",
                    test_integers_are_whole_and_in_range);
    g_test_add_func("/numbers/a-spreadsheets-rounded-id-is-refused",
                    test_a_spreadsheets_rounded_id_is_refused);
    g_test_add_func("/numbers/numeric-keeps-every-digit", test_numeric_keeps_every_digit);
    g_test_add_func("/numbers/floats-round-correctly", test_floats_round_correctly);
    g_test_add_func("/numbers/floats-round-correctly-near-halfway",
                    test_floats_round_correctly_near_halfway);
    g_test_add_func("/numbers/floats-have-a-range", test_floats_have_a_range);
    g_test_add_func("/numbers/settings-explain-scale-and-sign",
                    test_settings_explain_scale_and_sign);
    return g_test_run();
}
