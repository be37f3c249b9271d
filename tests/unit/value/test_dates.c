#include "probe.h"

#define DAY "2024-01-31"

static void test_dates_in_usual_spellings(void)
{
    expect(TYPE(OID_DATE),
           CASES({DAY, DAY}, {" 2024/1/31 ", DAY}, {"2024. 01. 31.", DAY}, {"20240131", DAY},
                 {"31012024", DAY}, {"31.01.2024", DAY}, {"31. 1. 2024", DAY}, {"1/31/24", DAY},
                 {"01-31-2024", DAY}, {"31-Jan-24", DAY}, {"31JAN2024", DAY}, {"2024-Jan-31", DAY},
                 {"Jan. 31, 2024", DAY}, {"Wednesday, January 31st, 2024", DAY},
                 {"wed 31st of january 2024", DAY}, {"5 Sept 2024", "2024-09-05"},
                 {"1-Jan-40", "2040-01-01"}, {"1-Jan-69", "1969-01-01"}, {"99/12/31", "1999-12-31"},
                 {"2000-02-29", "2000-02-29"}));
}

static void test_what_is_no_date_is_refused(void)
{
    expect(TYPE(OID_DATE),
           CASES({"2023-02-29", "BAD: exists"}, {"1900-02-29", "BAD"}, {"31/04/2024", "BAD"},
                 {"13/13/2024", "BAD"}, {"2024-31-01", "BAD"}, {"0000-01-01", "BAD"},
                 {"0000-00-00", "BAD: null_values"}, {"45322", "BAD: spreadsheet"},
                 {"240131", "BAD: format"}, {"2024-01", "BAD"}, {"Jan 2024", "BAD"},
                 {"Jan 31", "BAD"}, {"31/01/202", "BAD"}, {"31/01-2024", "BAD"}, {"1.2.3", "BAD"},
                 {"Jan Feb 2024", "BAD"}, {"Monday 31 Jan 2024", "BAD: weekday"}, {"today", "BAD"},
                 {"2024-01-31x", "BAD"}, {"", "BAD"}, {"5874898-01-01", "BAD: years"}));
}

static void test_two_digit_years_far_ahead_need_first_year(void)
{
    expect(TYPE(OID_DATE), CASES({"1-Jan-68", "AMBIGUOUS: first_year"}, {"3/25/68", "AMBIGUOUS"},
                                 {"3/25/2068", "2068-03-25"}, {"3/25/88", "1988-03-25"}));
    Conventions file = file_with(DECIMAL_UNKNOWN, ORDER_MDY);
    ColumnSettings compact = {.format = "%d%m%y"};
    expect_each(&file, TYPE(OID_DATE), &compact, CASES({"250368", "AMBIGUOUS: first_year"}));

    conventions_start(&file, &(Target){.first_year = 1927}, NULL);
    expect_each(
        &file, TYPE(OID_DATE), NULL,
        CASES({"3/25/27", "1927-03-25"}, {"3/25/26", "2026-03-25"}, {"2/29/00", "2000-02-29"}));
    expect_each(&file, TYPE(OID_DATE), &compact, CASES({"250368", "1968-03-25"}));
    conventions_start(&file, &(Target){.first_year = 2000}, NULL);
    expect_each(&file, TYPE(OID_DATE), NULL, CASES({"3/25/99", "2099-03-25"}));
}

static void test_names_in_other_languages(void)
{
    expect(TYPE(OID_DATE),
           CASES({"3 févr. 2024", "2024-02-03"}, {"3 fe\u0301vr. 2024", "2024-02-03"},
                 {"14 AOÛT 2024", "2024-08-14"}, {"1er déc. 2024", "2024-12-01"},
                 {"3-janv.-24", "2024-01-03"}, {"Dienstag, 5. März 2024", "2024-03-05"},
                 {"05. Mrz 24", "2024-03-05"}, {"5 Maerz 2024", "2024-03-05"},
                 {"5 mrt 2024", "2024-03-05"}, {"miércoles, 31 de enero de 2024", DAY},
                 {"31/gen/2024", DAY}, {"quarta-feira, 31 de janeiro de 2024", DAY},
                 {"1º out 2024", "2024-10-01"}, {"5 mei 2024", "2024-05-05"},
                 {"5 juil. 2024", "2024-07-05"}, {"5 juin 2024", "2024-06-05"},
                 {"5 set 2024", "2024-09-05"}, {"5 dic 2024", "2024-12-05"},
                 {"Mar 5 2024", "2024-03-05"}, {"5 jui 2024", "BAD"},
                 {"lundi 31 janvier 2024", "BAD: weekday"}));
}

static void test_a_date_may_have_an_offset(void)
{
    expect(TYPE(OID_DATE), CASES({DAY "Z", DAY}, {DAY "+02:00", DAY}, {DAY "-05:00", DAY},
                                 {"'" DAY, DAY}, {DAY "+25:00", "BAD"}));
    expect(TYPE(OID_TIMESTAMPTZ), CASES({DAY "+02:00", "2024-01-30 22:00:00"}));
}

static void test_a_cast_in_sql_drops_what_its_type_has_no_room_for(void)
{
    Conventions file = file_with(DECIMAL_UNKNOWN, ORDER_UNKNOWN);
    ColumnSettings cast = {.sql = "value::date"};
    const char *text = DAY " 22:30:00+02";
    expect_in(&file, TYPE(OID_DATE), &cast, (Case){text, DAY});
    expect_in(&file, TYPE(OID_TIME), &cast, (Case){text, "22:30:00"});
    expect_in(&file, TYPE(OID_TIMESTAMP), &cast, (Case){text, DAY " 22:30:00"});
}

static void test_a_date_column_takes_only_midnight(void)
{
    expect(TYPE(OID_DATE),
           CASES({DAY " 00:00:00.000", DAY}, {DAY "T00:00:00Z", DAY}, {"1/31/2024 12:00 AM", DAY},
                 {DAY " 00:00:01", "BAD: time of day"}, {"1/31/2024 12:00 PM", "BAD"}));
}

static void test_timestamps_in_usual_spellings(void)
{
    const char *evening = DAY " 22:30:00";
    expect(TYPE(OID_TIMESTAMP),
           CASES({DAY "T22:30", evening}, {"20240131T223000", evening}, {"20240131223000", evening},
                 {"1/31/2024, 10:30:00\u202fPM", evening}, {"Jan 31 2024 10:30PM", evening},
                 {"January 31, 2024 at 10:30 p.m.", evening}, {"31.1.2024 22.30", evening},
                 {"Wed Jan 31 22:30:00 2024", evening}, {"31JAN2024:22:30:00", evening},
                 {"31-JAN-24 10.30.00.000000 PM", evening}, {DAY "-22.30.00.000000", evening},
                 {"Jan 31 2024 10:30:00:120PM", DAY " 22:30:00.120000"},
                 {DAY " 22:30:00,5", DAY " 22:30:00.500000"},
                 {DAY " 10:01:36.827000000", DAY " 10:01:36.827000"},
                 {DAY " 23:59:59.9999999", "2024-02-01 00:00:00"},
                 {DAY " 24:00:00", "2024-02-01 00:00:00"}, {DAY " 24:00:01", "BAD"},
                 {DAY " 10:60:00", "BAD"}, {DAY " 13:00 PM", "BAD"}, {DAY " 10", "BAD"},
                 {DAY " 10:30:00.", "BAD"}, {DAY "-05:00", "BAD"}, {"Jan 31 10:15:00", "BAD"},
                 {"31 01 10:15:00", "BAD"}));
}

static void test_offsets_are_honoured(void)
{
    const char *noon = DAY " 12:00:00";
    expect(TYPE(OID_TIMESTAMPTZ),
           CASES({DAY "T12:00:00Z", noon}, {DAY " 12:00 UTC", noon}, {DAY " 13:00:00+01", noon},
                 {DAY " 17:30:00.0000000 +05:30", noon}, {"31/Jan/2024:04:00:00 -0800", noon},
                 {"Wed, 31 Jan 2024 12:00:00 GMT", noon}, {"Wed Jan 31 07:00:00 EST 2024", noon},
                 {DAY " 2 pm UTC+2", noon}, {DAY " 13:00:00 +0100 CET", noon},
                 {DAY "T13:00+01:00[Europe/Paris]", noon},
                 {"Wed Jan 31 2024 13:00:00 GMT+0100 (Central European Standard Time)", noon},
                 {DAY " 12:00 UTC EST", "BAD"}, {DAY " 01:00+01 PM", "BAD"},
                 {DAY " 12:00:00+16", "BAD"}, {DAY " 12:00:00 IST", "BAD"},
                 {DAY " 12:00:00", "AMBIGUOUS: timezone"}));
}

static void test_times(void)
{
    expect(TYPE(OID_TIME),
           CASES({"9:05", "09:05:00"}, {"12:05 am", "00:05:00"}, {"12 PM", "12:00:00"},
                 {"090507", "09:05:07"}, {"11:46:03.004", "11:46:03.004000"},
                 {"1899-12-30 09:05", "09:05:00"}, {"12/30/1899 9:05 PM", "21:05:00"},
                 {DAY " 09:05", "BAD: has a date"}, {"09:05:00+02", "BAD: offset"},
                 {"25:00", "BAD"}, {"9.30", "BAD"}, {"9", "BAD"}, {"12:30.5", "BAD"}));
}

static void test_precision_rounds_away_from_2000(void)
{
    expect(SIZED(OID_TIME, 1), CASES({"10:00:00.25", "10:00:00.300000"}));
    expect(SIZED(OID_TIMESTAMP, 0), CASES({"2000-01-01 00:00:00.5", "2000-01-01 00:00:01"},
                                          {"1999-01-01 00:00:00.5", "1999-01-01 00:00:00"}));
}

static void test_days_across_four_centuries(void)
{
    Conventions day_first = file_with(DECIMAL_UNKNOWN, ORDER_DMY);
    GDate day;
    g_date_clear(&day, 1);
    for (g_date_set_dmy(&day, 1, 1, 1800); g_date_get_year(&day) < 2200;
         g_date_add_days(&day, 29)) {
        char iso[16];
        char spelled[48];
        g_date_strftime(iso, sizeof iso, "%F", &day);
        g_date_strftime(spelled, sizeof spelled, day.julian_days % 2 ? "%d/%m/%Y" : "%a %e %b %Y",
                        &day);
        expect_in(&day_first, TYPE(OID_DATE), NULL, (Case){spelled, iso});
    }
}

static void expect_formatted(uint32_t oid, const char *format, const Case *cases)
{
    Conventions month_first = file_with(DECIMAL_UNKNOWN, ORDER_MDY);
    expect_each(&month_first, TYPE(oid), &(ColumnSettings){.format = format}, cases);
}

static void test_a_format_is_followed_and_its_result_judged(void)
{
    expect_formatted(
        OID_DATE, "%d%m%y",
        CASES({"310124", DAY}, {"10224", "BAD"}, {"31014", "BAD"}, {"310224", "BAD: exists"}));
    expect_formatted(OID_DATE, "%-d/%m/%Y",
                     CASES({" 1/02/2024", "2024-02-01"}, {"1/02/24", "BAD: format"},
                           {"1/02/2024 x", "BAD"}, {DAY, "BAD"}));
    expect_formatted(OID_DATE, "%Y%j", CASES({"2024366", "2024-12-31"}, {"2023366", "BAD"}));
    expect_formatted(OID_DATE, "%b %Y", CASES({"Feb 2024", "2024-02-01"}));
    expect_formatted(OID_TIME, "%Hh%M", CASES({"9h05", "09:05:00"}));
    expect_formatted(OID_TIMESTAMPTZ, "%F %I:%M:%S.%f %p %z",
                     CASES({DAY " 01:00:00.25 PM +0100", DAY " 12:00:00.250000"}));
    expect_formatted(OID_TIMESTAMPTZ, "%s",
                     CASES({"1706702400", DAY " 12:00:00"}, {"-1", "1969-12-31 23:59:59"},
                           {"1706702400000", "BAD"}));
    expect_formatted(OID_TIMESTAMPTZ, "%Q",
                     CASES({"1706702400123", DAY " 12:00:00.123000"},
                           {"-1", "1969-12-31 23:59:59.999000"}, {"1706702400123456", "BAD"}));
    expect_formatted(OID_DATE, "%B %Y", CASES({"février 2024", "2024-02-01"}));
}

static void test_a_format_that_cannot_work_is_refused(void)
{
    static const struct {
        uint32_t oid;
        const char *format;
    } cases[] = {{OID_INTEGER, "%Y"},   {OID_DATE, "yyyy-MM-dd"}, {OID_DATE, "%Y-%M-%d"},
                 {OID_DATE, "%Y %U"},   {OID_DATE, "%Y%"},        {OID_TIME, "%F"},
                 {OID_TIME, "%I:%M:%S"}};
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(GError) error = NULL;
        g_assert_null(encoder_new(&TYPE(cases[i].oid), &(ColumnSettings){.format = cases[i].format},
                                  NULL, &error));
        g_assert_error(error, PGCHUTE_ERROR, FAULT_SETUP);
        g_assert_nonnull(strstr(error->message, "format"));
    }
}

static void expect_in_zone(const char *name, uint32_t oid, const Case *cases)
{
    g_autoptr(Zone) zone = zone_open(name, NULL);
    Conventions conventions;
    conventions_start(&conventions, &(Target){0}, zone);
    expect_each(&conventions, TYPE(oid), NULL, cases);
}

static void test_zones_follow_postgresql(void)
{
    expect_in_zone("America/New_York", OID_TIMESTAMPTZ,
                   CASES({"2024-03-10 02:30:00", "2024-03-10 07:30:00"},
                         {"2024-11-03 01:30:00", "2024-11-03 06:30:00"},
                         {"1800-01-01 00:00:00", "1800-01-01 04:56:02"},
                         {"9999-07-01 00:00:00", "9999-07-01 04:00:00"}));
    expect_in_zone("Europe/Dublin", OID_TIMESTAMPTZ,
                   CASES({"2024-10-27 01:30:00", "2024-10-27 01:30:00"}));
    expect_in_zone("Asia/Kolkata", OID_TIMESTAMP, CASES({DAY "T12:00:00Z", DAY " 17:30:00"}));
}

static void test_a_shared_abbreviation_is_that_of_the_feeds_zone(void)
{
    const char *noon = DAY " 12:00:00";
    expect_in_zone("America/Chicago", OID_TIMESTAMPTZ,
                   CASES({DAY " 06:00:00 CST", noon}, {DAY " 06:00:00 IST", "BAD: timezone"}));
    expect_in_zone("Asia/Shanghai", OID_TIMESTAMPTZ, CASES({DAY " 20:00 CST", noon}));
    expect_in_zone("Europe/Dublin", OID_TIMESTAMPTZ, CASES({DAY " 13:00 IST", noon}));
    expect_in_zone("America/New_York", OID_TIMESTAMPTZ, CASES({DAY " 06:00:00 CST", "BAD"}));
}

static void test_only_iana_names_are_zones(void)
{
    const char *names[] = {"+02:00", "EST5", "Europe", "", "zone.tab", "Etc/../UTC", "localtime"};
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
        g_autoptr(GError) error = NULL;
        g_assert_null(zone_open(names[i], &error));
        g_assert_nonnull(strstr(error->message, "timezone"));
    }
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/dates/dates-in-usual-spellings", test_dates_in_usual_spellings);
    g_test_add_func("/dates/what-is-no-date-is-refused", test_what_is_no_date_is_refused);
    g_test_add_func("/dates/a-date-column-takes-only-midnight",
                    test_a_date_column_takes_only_midnight);
    g_test_add_func("/dates/timestamps-in-usual-spellings", test_timestamps_in_usual_spellings);
    g_test_add_func("/dates/offsets-are-honoured", test_offsets_are_honoured);
    g_test_add_func("/dates/times", test_times);
    g_test_add_func("/dates/precision-rounds-away-from-2000", test_precision_rounds_away_from_2000);
    g_test_add_func("/dates/days-across-four-centuries", test_days_across_four_centuries);
    g_test_add_func("/dates/a-format-is-followed-and-its-result-judged",
                    test_a_format_is_followed_and_its_result_judged);
    g_test_add_func("/dates/a-format-that-cannot-work-is-refused",
                    test_a_format_that_cannot_work_is_refused);
    g_test_add_func("/dates/zones-follow-postgresql", test_zones_follow_postgresql);
    g_test_add_func("/dates/only-iana-names-are-zones", test_only_iana_names_are_zones);
    g_test_add_func("/dates/two-digit-years-far-ahead-need-first-year",
                    test_two_digit_years_far_ahead_need_first_year);
    g_test_add_func("/dates/names-in-other-languages", test_names_in_other_languages);
    g_test_add_func("/dates/a-date-may-have-an-offset", test_a_date_may_have_an_offset);
    g_test_add_func("/dates/a-cast-in-sql-drops-what-its-type-has-no-room-for",
                    test_a_cast_in_sql_drops_what_its_type_has_no_room_for);
    g_test_add_func("/dates/a-shared-abbreviation-is-that-of-the-feeds-zone",
                    test_a_shared_abbreviation_is_that_of_the_feeds_zone);
    return g_test_run();
}
