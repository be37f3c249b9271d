#include "probe.h"

/* The values are one file's, in order. Returns what conventions_check says at its end, or NULL. */
static char *read_file(Conventions file, uint32_t oid, const Case *cases)
{
    for (; cases->text; cases++)
        expect_in(&file, TYPE(oid), NULL, *cases);
    g_autoptr(GError) error = NULL;
    return conventions_check(&file, &error) ? NULL : g_strdup(error->message);
}

static void expect_file(uint32_t oid, const Case *cases)
{
    g_assert_null(read_file(file_with(DECIMAL_UNKNOWN, ORDER_UNKNOWN), oid, cases));
}

static void test_a_value_with_one_reading_proves_the_mark(void)
{
    const char *commas[] = {"1,5", "0,123", "1234,567", "1.234.567", "1 234,567", "1,234e3"};
    for (size_t i = 0; i < G_N_ELEMENTS(commas); i++) {
        Conventions file = file_with(DECIMAL_UNKNOWN, ORDER_UNKNOWN);
        g_free(probe(TYPE(OID_DOUBLE), NULL, &file, commas[i]));
        g_assert_cmpint(file.decimal_mark, ==, DECIMAL_COMMA);
    }
    expect_file(OID_NUMERIC, CASES({"1.234", "AMBIGUOUS: decimal_mark"}, {"2.5", "2.5"},
                                   {"1.234", "1.234"}, {"1,234", "1234"}));
}

static void test_other_values_prove_nothing(void)
{
    expect_file(OID_NUMERIC, CASES({"12", "12"}, {"1 234", "1234"}, {"1e3", "1000"},
                                   {"1.5 kg", "BAD"}, {"1,234", "AMBIGUOUS"}));
    expect_file(OID_DATE,
                CASES({"2024-01-31", "2024-01-31"}, {"31 Jan 2024", "2024-01-31"},
                      {"05/05/2024", "2024-05-05"}, {"31/02/2024", "BAD"},
                      {"31/01/2024 25:00", "BAD"}, {"01/02/2024", "AMBIGUOUS: date_order"}));
}

static void test_a_comma_delimited_file_ends_with_the_point(void)
{
    Conventions file = file_with(DECIMAL_UNKNOWN, ORDER_UNKNOWN);
    conventions_conclude(&file, false);
    expect_in(&file, TYPE(OID_INTEGER), NULL, (Case){"1,234", "AMBIGUOUS"});
    conventions_conclude(&file, true);
    g_assert_null(read_file(file, OID_INTEGER, CASES({"1,234", "1234"}, {"1.234", "BAD: whole"})));
}

static void test_a_value_with_one_reading_proves_the_order(void)
{
    expect_file(OID_DATE, CASES({"13/01/2024", "2024-01-13"}, {"01/02/2024", "2024-02-01"},
                                {"1/2/03", "2003-02-01"}, {"2024-01-02", "2024-01-02"}));
    expect_file(OID_DATE, CASES({"10/13/10", "2010-10-13"}, {"01/02/2024", "2024-01-02"}));
    expect_file(OID_DATE, CASES({"98-01-02", "1998-01-02"}, {"01-02-03", "2001-02-03"}));
}

static void test_two_digit_years_may_come_first_or_last(void)
{
    expect_file(OID_DATE, CASES({"31/01/24", "AMBIGUOUS: \"ymd\""}, {"30/02/24", "AMBIGUOUS"},
                                {"32/01/24", "AMBIGUOUS"}, {"5/01/24", "2024-01-05"},
                                {"31/01/24", "2024-01-31"}, {"30/02/24", "BAD: exists"}));
    g_assert_null(read_file(file_with(DECIMAL_UNKNOWN, ORDER_YMD), OID_DATE,
                            CASES({"24/01/31", "2024-01-31"}, {"24-Jan-31", "2024-01-31"})));
}

/* What the first of a file's dates is read as, once all have been seen. */
static void expect_series(const char *dates, const char *first)
{
    Conventions file = file_with(DECIMAL_UNKNOWN, ORDER_UNKNOWN);
    g_auto(GStrv) each = g_strsplit(dates, " ", -1);
    for (char **date = each; *date; date++)
        g_free(probe(TYPE(OID_DATE), NULL, &file, *date));
    conventions_conclude(&file, true);
    expect_in(&file, TYPE(OID_DATE), NULL, (Case){each[0], first});
}

static void test_a_series_of_days_shows_where_the_year_is(void)
{
    expect_series("25.03.24 26.03.24", "2024-03-25");
    expect_series("11/03/19 14/03/19 17/03/19", "2019-03-11");
    expect_series("11-03-24 14-03-24 17-03-24", "2024-03-11");
    expect_series("21/03/15 23/03/15 25/03/16", "AMBIGUOUS: date_order");
    expect_series("02/03/09 17/03/09 31/03/09", "2009-03-02");
    expect_series("21-03-15 23-03-15 25-03-16", "AMBIGUOUS: date_order");
    expect_series("01-03-15 13-03-15 24-03-15", "AMBIGUOUS: date_order");
    expect_series("03-02-01 13-02-01 24-02-01", "AMBIGUOUS: date_order");
}

static void test_days_late_in_a_recent_month_may_have_hyphens(void)
{
    g_autoptr(GDateTime) now = g_date_time_new_now_utc();
    int year = g_date_time_get_year(now) - 1;
    int yy = year % 100;
    g_autofree char *days = g_strdup_printf("24-12-%d 26-12-%d 28-12-%d", yy, yy, yy);
    g_autofree char *first = g_strdup_printf("%d-12-24", year);
    expect_series(days, first);
    g_autofree char *months = g_strdup_printf("25-11-%d 25-12-%d 26-01-%d", yy, yy, yy);
    expect_series(months, "AMBIGUOUS: date_order");
}

static void test_a_contrary_value_is_bad_and_cites_the_proof(void)
{
    expect_file(OID_NUMERIC, CASES({"2.5", "2.5"}, {"2,5", "BAD: \"2.5\""}, {"0.125", "0.125"}));
    expect_file(OID_DATE, CASES({"13/01/2024", "2024-01-13"}, {"01/13/2024", "BAD: \"13/01/2024\""},
                                {"14/01/2024", "2024-01-14"}, {"01/01/2024", "2024-01-01"}));
}

static void test_conflicting_proof_fails_a_file_that_relied_on_it(void)
{
    Conventions unknown = file_with(DECIMAL_UNKNOWN, ORDER_UNKNOWN);
    const Case relying[] = {{"1.234", "1.234"}, {"$1,234", "1234"}};
    for (size_t i = 0; i < G_N_ELEMENTS(relying); i++) {
        g_autofree char *why =
            read_file(unknown, OID_NUMERIC, CASES({"2.5", "2.5"}, relying[i], {"2,5", "BAD"}));
        g_assert_nonnull(strstr(why, "decimal_mark"));
    }
    const char *dates[] = {"01/02/2024", "1/2/2024"};
    for (size_t i = 0; i < G_N_ELEMENTS(dates); i++) {
        g_autofree char *why = read_file(
            unknown, OID_DATE,
            CASES({"13/01/2024", "2024-01-13"}, {"01/13/2024", "BAD"}, {dates[i], "2024-02-01"}));
        g_assert_nonnull(strstr(why, "date_order"));
    }
}

static void test_a_setting_outweighs_the_file(void)
{
    Conventions set = file_with(DECIMAL_COMMA, ORDER_DMY);
    g_assert_null(read_file(set, OID_NUMERIC,
                            CASES({"1.234", "1234"}, {"1,", "BAD"}, {"2.5", "BAD: decimal_mark"})));
    g_assert_null(read_file(
        set, OID_DATE, CASES({"01/02/2024", "2024-02-01"}, {"01/13/2024", "BAD: date_order"})));
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/conventions/a-value-with-one-reading-proves-the-mark",
                    test_a_value_with_one_reading_proves_the_mark);
    g_test_add_func("/conventions/other-values-prove-nothing", test_other_values_prove_nothing);
    g_test_add_func("/conventions/a-comma-delimited-file-ends-with-the-point",
                    test_a_comma_delimited_file_ends_with_the_point);
    g_test_add_func("/conventions/a-value-with-one-reading-proves-the-order",
                    test_a_value_with_one_reading_proves_the_order);
    g_test_add_func("/conventions/two-digit-years-may-come-first-or-last",
                    test_two_digit_years_may_come_first_or_last);
    g_test_add_func("/conventions/a-series-of-days-shows-where-the-year-is",
                    test_a_series_of_days_shows_where_the_year_is);
    g_test_add_func("/conventions/late-in-a-month",
                    test_days_late_in_a_recent_month_may_have_hyphens);
    g_test_add_func("/conventions/a-contrary-value-is-bad-and-cites-the-proof",
                    test_a_contrary_value_is_bad_and_cites_the_proof);
    g_test_add_func("/conventions/conflicting-proof-fails-a-file-that-relied-on-it",
                    test_conflicting_proof_fails_a_file_that_relied_on_it);
    g_test_add_func("/conventions/a-setting-outweighs-the-file", test_a_setting_outweighs_the_file);
    return g_test_run();
}
