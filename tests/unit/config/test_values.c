/* What valid configurations mean. */
#include "scratch.h"

#define assert_strings(actual, ...)                                                                \
    g_assert_true(g_strv_equal(actual, (const char *const[]){__VA_ARGS__, NULL}))

static void test_three_settings_get_every_default(void)
{
    g_autoptr(Config) config = scratch_load(WITH_FEED(""));
    g_assert_cmpstr(config->database.schema, ==, "pgchute");
    g_assert_true(config->workers >= 2 && config->workers <= 8);
    const Feed *feed = config->feeds;
    g_assert_cmpstr(feed->incoming, ==, "/a/incoming");
    g_assert_cmpstr(feed->failed, ==, "/a/failed");
    assert_strings(feed->match, "*.csv", "*.tsv", "*.txt");
    g_assert_cmpuint(feed->settle_usec, ==, 2000000);
    g_assert_null(feed->targets->null_values);
    g_assert_cmpint(feed->targets->dialect.skip_rows, <, 0);
    g_assert_cmpuint(feed->max_file_bytes, ==, 107374182400);
}

static void test_quantities_have_units(void)
{
    g_autoptr(Config) config = scratch_load(
        WITH_FEED("settle = \"0.25s\"; expect_every = \"1d 2h\"; max_record = \"1.5K\";"
                  "max_file = \"5 GB\"; max_rejects = \"0.5%\";"));
    const Feed *feed = config->feeds;
    g_assert_cmpuint(feed->settle_usec, ==, 250000);
    g_assert_cmpuint(feed->expect_every_usec, ==, 93600000000);
    g_assert_cmpuint(feed->targets->dialect.max_record_bytes, ==, 1536);
    g_assert_cmpuint(feed->max_file_bytes, ==, 5368709120);
    g_assert_cmpfloat(feed->max_rejects.percent, ==, 0.5);
}

static void test_choices_are_their_enums(void)
{
    g_autoptr(Config) config = scratch_load(WITH_FEED(
        "mode = \"upsert\"; key = \"id\"; dedupe = \"content\"; decimal_mark = \",\";"
        "date_order = \"mdy\"; extra_columns = \"fail\"; missing_columns = \"null\";"
        "timezone = \"Europe/Dublin\"; columns = ({ name = \"at\"; meta = \"loaded_at\"; });"));
    const Feed *feed = config->feeds;
    g_assert_true(feed->targets->mode == MODE_UPSERT && feed->dedupe == DEDUPE_CONTENT);
    g_assert_true(feed->targets->decimal_mark == DECIMAL_COMMA &&
                  feed->targets->date_order == ORDER_MDY);
    g_assert_true(feed->targets->extra_columns == EXTRA_FAIL &&
                  feed->targets->missing_columns == MISSING_NULL);
    g_assert_true(feed->targets->column_count == 1 &&
                  feed->targets->columns[0].meta == META_LOADED_AT);
    assert_strings(feed->targets->key, "id");
}

static void test_an_empty_footer_is_the_empty_pattern(void)
{
    g_autoptr(Config) config = scratch_load(WITH_FEED("footer = \"\";"));
    g_assert_cmpstr(g_regex_get_pattern(config->feeds->targets->dialect.footer), ==, "");
}

static void test_defaults_reach_the_feeds_that_can_use_them(void)
{
    g_autoptr(Config) config =
        scratch_load("database = \"\"; feeds = ("
                     "{ name = \"a\"; folder = \"/a\"; max_rejects = 3; done_file = \"\"; },"
                     "{ name = \"b\"; folder = \"/b\"; mode = \"unique\"; });"
                     "defaults = { table = \"t\"; key = [\"x\", \"y\"]; resend = \"replace\";"
                     "max_rejects = \"1%\"; done_file = \".ok\"; };");
    const Feed *a = &config->feeds[0];
    const Feed *b = &config->feeds[1];
    g_assert_true(!a->targets->key && a->resend == RESEND_REPLACE && !a->done_file);
    g_assert_true(a->max_rejects.rows == 3 && a->max_rejects.percent == 0);
    g_assert_true(b->resend == RESEND_REJECT && b->max_rejects.percent == 1);
    assert_strings(b->targets->key, "x", "y");
    g_assert_cmpstr(b->done_file, ==, ".ok");
}

static void test_drop_ins_add_feeds_in_order_of_name(void)
{
    scratch_write("conf.d/2.conf", "feeds = ({ name = \"c\"; folder = \"c/\"; table = \"t\"; });");
    scratch_write("conf.d/1.conf", "feeds = ({ name = \"b\"; folder = \"/b\"; table = \"t\"; });");
    scratch_write("conf.d/1.conf.bak", "?");
    scratch_write("conf.d/.#1.conf", "?");
    g_autoptr(Config) config = scratch_load(WITH_FEED("") "defaults = { trim = false; };");
    g_assert_cmpuint(config->feed_count, ==, 3);
    g_assert_cmpstr(config->feeds[1].name, ==, "b");
    g_assert_false(config->feeds[2].targets->dialect.trim);
    g_autofree char *folder = scratch_path("c");
    g_assert_cmpstr(config->feeds[2].folder, ==, folder);
}

static void test_a_file_saved_on_windows_reads_the_same(void)
{
    g_autoptr(Config) config =
        scratch_load("\xef\xbb\xbf" WITH_FEED("after_sql = \"a\r\nb\" \"c\";\r\n"
                                              "match = [\"/*\", \"#\",];") "# caf\xe9 \"");
    g_assert_cmpstr(config->feeds->after_sql, ==, "a\nbc");
    assert_strings(config->feeds->match, "/*", "#");
}

static void test_no_feeds_is_valid(void)
{
    g_autoptr(Config) config = scratch_load("database = \"\"; feeds = ();");
    g_assert_cmpuint(config->feed_count, ==, 0);
}

static void test_a_reference_keeps_the_feeds_and_finds_the_nearest(void)
{
    Config *first = scratch_load(WITH_FEED(""));
    g_autoptr(Config) config = config_ref(first);
    config_unref(first);
    g_autoptr(GError) error = NULL;
    g_assert_true(config_find_feed(config, "a", &error) == config->feeds);
    g_assert_null(config_find_feed(config, "A\n", &error));
    g_assert_cmpstr(error->message, ==, "there is no feed \"A\\n\"; did you mean \"a\"?");
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/config/three_settings_get_every_default",
                    test_three_settings_get_every_default);
    g_test_add_func("/config/quantities_have_units", test_quantities_have_units);
    g_test_add_func("/config/choices_are_their_enums", test_choices_are_their_enums);
    g_test_add_func("/config/an_empty_footer_is_the_empty_pattern",
                    test_an_empty_footer_is_the_empty_pattern);
    g_test_add_func("/config/defaults_reach_the_feeds_that_can_use_them",
                    test_defaults_reach_the_feeds_that_can_use_them);
    g_test_add_func("/config/drop_ins_add_feeds_in_order_of_name",
                    test_drop_ins_add_feeds_in_order_of_name);
    g_test_add_func("/config/a_file_saved_on_windows_reads_the_same",
                    test_a_file_saved_on_windows_reads_the_same);
    g_test_add_func("/config/no_feeds_is_valid", test_no_feeds_is_valid);
    g_test_add_func("/config/a_reference_keeps_the_feeds_and_finds_the_nearest",
                    test_a_reference_keeps_the_feeds_and_finds_the_nearest);
    return g_test_run();
}
