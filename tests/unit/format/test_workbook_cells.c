/* What a workbook's stored numbers, formats and escapes stand for. */
#include "format/xlsx/cell.h"

typedef struct {
    const char *stored;
    const char *code; /* or a built-in format's id */
    FieldKind kind;
    const char *text; /* a pattern */
    bool is_1904;
} Case;

static const Case numbers[] = {
    {"0.57999999999999996", "General", FIELD_NUMBER, "0.58"},
    {"-274.65999999999997", "General", FIELD_NUMBER, "-274.66"},
    {"999.99999999999989", "General", FIELD_NUMBER, "1000"},
    {"1.0000000000000002", "General", FIELD_NUMBER, "1"},
    {"7.0000000000000007E-2", "General", FIELD_NUMBER, "0.07"},
    {"1.5e+3", "0.0E+0", FIELD_NUMBER, "1500"},
    {"1E-30", "General", FIELD_NUMBER, "1E-30"},
    {"-0", "General", FIELD_NUMBER, "0"},
    {"12.0", "General", FIELD_NUMBER, "12"},
    {"999999999999999", "General", FIELD_NUMBER, "999999999999999"},
    {"4111111111111110", "0", FIELD_ROUNDED, "4.11111111111111E+15"},
    {"123", "00000", FIELD_NUMBER, "00123"},
    {"1234567", "00000\\-0000", FIELD_NUMBER, "001234567"},
    {"1.5", "000", FIELD_NUMBER, "1.5"},
    {"5", "0.00", FIELD_NUMBER, "5"},
    {"0.15", "9", FIELD_NUMBER, "0.15"},
    {"0.15", "00%", FIELD_NUMBER, "0.15"},
    {"2500000", "0.0,,", FIELD_NUMBER, "2500000"},
    {"3", "0.0\" days\"", FIELD_NUMBER, "3"},
    {"3", "#\\d\\h", FIELD_NUMBER, "3"},
    {"3", "#_m*s", FIELD_NUMBER, "3"},
    {"3", "[Red][>9][$USD-409]#", FIELD_NUMBER, "3"},
    {"3", "#,##0.00 DM", FIELD_NUMBER, "3"},
    {"3", "\"open", FIELD_NUMBER, "3"},
    {"1,5", "General", FIELD_ERROR, "*holds none"},
    {"NaN", "General", FIELD_ERROR, "*holds none"},
};

static const Case dates[] = {
    {"45322", "14", FIELD_DATE, "2024-01-31"},
    {"45322", "27", FIELD_DATE, "2024-01-31"},
    {"45322", "58", FIELD_DATE, "2024-01-31"},
    {"45322", "81", FIELD_DATE, "2024-01-31"},
    {"45322", "[$-409]mmmm", FIELD_DATE, "2024-01-31"},
    {"45322", "DD.MM.YYYY;@", FIELD_DATE, "2024-01-31"},
    {"45322", "22", FIELD_DATE, "2024-01-31 00:00:00"},
    {"43860", "14", FIELD_DATE, "2024-01-31", true},
    {"0", "14", FIELD_DATE, "1904-01-01", true},
    {"1", "14", FIELD_DATE, "1900-01-01"},
    {"59", "14", FIELD_DATE, "1900-02-28"},
    {"60", "14", FIELD_ERROR, "*29 February 1900*"},
    {"61", "14", FIELD_DATE, "1900-03-01"},
    {"0", "14", FIELD_ERROR, "*before the first day"},
    {"-5", "14", FIELD_ERROR, "*before the first day"},
    {"2958465", "14", FIELD_DATE, "9999-12-31"},
    {"2958465", "14", FIELD_ERROR, "*after the year 9999", true},
    {"1e300", "14", FIELD_ERROR, "*too large"},
    {"45322.479166666664", "14", FIELD_DATE, "2024-01-31 11:30:00"},
    {"45322.9999999999", "22", FIELD_DATE, "2024-02-01 00:00:00"},
    {"0.47916666666666663", "h:mm AM/PM", FIELD_DATE, "11:30:00"},
    {"0.5", "20", FIELD_DATE, "12:00:00", true},
    {"1.4467592592592593E-5", "mm:ss.00", FIELD_DATE, "00:00:01.250"},
    {"45322.5", "20", FIELD_DATE, "2024-01-31 12:00:00"},
    {"1.5", "46", FIELD_DATE, "36:00:00"},
    {"60", "[hh]:mm", FIELD_DATE, "1440:00:00"},
    {"-0.25", "[m]", FIELD_DATE, "-06:00:00", true},
};

static const Case strings[] = {
    {"a_x000D_\nb", NULL, FIELD_BARE, "a\r\nb"},
    {"_x005F_x0041_", NULL, FIELD_BARE, "_x0041_"},
    {"_x41_ _x00041_ _X0041_ a_", NULL, FIELD_BARE, "_x41_ _x00041_ _X0041_ a_"},
    {"_xD83D__xde00_", NULL, FIELD_BARE, "😀"},
    {"_xD83D_", NULL, FIELD_ERROR, "*half a character*"},
    {"a_x0000_", NULL, FIELD_ERROR, "*NUL*"},
    {" a b ", NULL, FIELD_BARE, "a b"},
    {"", NULL, FIELD_QUOTED, ""},
};

static char *put(const Case *example, FieldKind *kind)
{
    g_auto(Buffer) out = {0};
    const char *code = example->code;
    guint64 id = 0;
    buffer_reserve(&out, 0);
    if (!code)
        *kind = cell_put_string(text_of(example->stored), true, &out);
    else if (*code != '0' && g_ascii_string_to_unsigned(code, 10, 0, 100, &id, NULL))
        *kind =
            cell_put_number(example->stored, number_format_built_in(id), example->is_1904, &out);
    else
        *kind =
            cell_put_number(example->stored, number_format_from_code(code), example->is_1904, &out);
    return g_strndup(out.data, out.length);
}

static void check(const Case *cases, size_t count)
{
    for (const Case *example = cases; example < cases + count; example++) {
        FieldKind kind;
        g_autofree char *text = put(example, &kind);
        if (kind != example->kind || !g_pattern_match_simple(example->text, text))
            g_test_fail_printf("%s gave <%s>, of kind %d", example->stored, text, (int)kind);
    }
}

static void test_numbers(void)
{
    check(numbers, G_N_ELEMENTS(numbers));
}

static void test_dates(void)
{
    check(dates, G_N_ELEMENTS(dates));
}

static void test_strings(void)
{
    check(strings, G_N_ELEMENTS(strings));
}

static void test_any_double_rounds_as_printf_does(void)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (int i = 0; i < 100000; i++) {
        double value = g_rand_double_range(random, -1, 1) / g_rand_double_range(random, 1e-9, 1);
        g_autofree char *stored = g_strdup_printf("%.17g", value);
        g_autofree char *shown = g_strdup_printf("%.15g", value);
        FieldKind kind;
        g_autofree char *text = put(&(Case){stored, "General"}, &kind);
        g_assert_cmpfloat(g_ascii_strtod(text, NULL), ==, g_ascii_strtod(shown, NULL));
    }
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/numbers", test_numbers);
    g_test_add_func("/dates", test_dates);
    g_test_add_func("/strings", test_strings);
    g_test_add_func("/any-double-rounds-as-printf-does", test_any_double_rounds_as_printf_does);
    return g_test_run();
}
