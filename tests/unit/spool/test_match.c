#include "spool/match.h"

#define FEED(label, ...)                                                                           \
    {                                                                                              \
        .name = (label), .folder = "/f", .processed = "/in/done", .rejected = "/f/rejected",       \
        .failed = "/f/failed", __VA_ARGS__                                                         \
    }
#define PATTERNS(...)                                                                              \
    .match = (const char *const[])                                                                 \
    {                                                                                              \
        __VA_ARGS__, NULL                                                                          \
    }

static const Feed FEEDS[] = {
    FEED("sales", .incoming = "/in", .done_file = ".ok.txt", PATTERNS("sales_*.csv", "ÄÖ.csv")),
    FEED("rest", .incoming = "/in", .recursive = true, PATTERNS("*.csv", "*.txt", "east/*.tmp")),
    FEED("nested", .incoming = "/in/nested", PATTERNS("*")),
};

static FeedScope route_of(size_t index)
{
    return (FeedScope){&FEEDS[index], FEEDS, G_N_ELEMENTS(FEEDS)};
}

static void test_each_name_concerns_at_most_one_feed_of_a_folder(void)
{
    static const struct {
        const char *name;
        Match sales;
        Match rest;
    } CASES[] = {
        {"sales_1.csv", MATCH_FILE, MATCH_SILENT},
        {"SALES_1.CSV.Gz", MATCH_FILE, MATCH_SILENT},
        {"äö.csv", MATCH_FILE, MATCH_SILENT},
        {"other.csv", MATCH_SILENT, MATCH_FILE},
        {"\xff.CSV", MATCH_SILENT, MATCH_FILE},
        {"sub/sales_1.csv", MATCH_SILENT, MATCH_FILE},
        {"sales_1.csv.ok.txt", MATCH_MARKER, MATCH_SILENT},
        {"a.pdf", MATCH_NONE, MATCH_SILENT},
        {"a.csv.reason.txt", MATCH_NONE, MATCH_SILENT},
        {"sub/a.pdf", MATCH_SILENT, MATCH_NONE},
        {"a.csv.gz.gz", MATCH_NONE, MATCH_SILENT},
        {"sub/.a.csv", MATCH_SILENT, MATCH_SILENT},
        {"~$a.csv", MATCH_SILENT, MATCH_SILENT},
        {"west/a.tmp", MATCH_SILENT, MATCH_SILENT},
        {"east/a.tmp", MATCH_SILENT, MATCH_FILE},
    };
    FeedScope sales = route_of(0);
    FeedScope rest = route_of(1);
    for (size_t i = 0; i < G_N_ELEMENTS(CASES); i++) {
        g_test_message("case %zu", i);
        g_assert_cmpint(match_name(&sales, CASES[i].name), ==, CASES[i].sales);
        g_assert_cmpint(match_name(&rest, CASES[i].name), ==, CASES[i].rest);
    }
}

static void test_a_recursive_feed_stays_out_of_any_feeds_folders(void)
{
    FeedScope flat = route_of(0);
    FeedScope deep = route_of(1);
    g_assert_false(match_folder(&flat, "sub"));
    g_assert_true(match_folder(&deep, "sub"));
    g_assert_true(match_folder(&deep, "sub/done"));
    g_assert_false(match_folder(&deep, "done"));
    g_assert_false(match_folder(&deep, "nested"));
    g_assert_false(match_folder(&deep, "sub/.~tmp~"));
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/match/names", test_each_name_concerns_at_most_one_feed_of_a_folder);
    g_test_add_func("/match/folders", test_a_recursive_feed_stays_out_of_any_feeds_folders);
    return g_test_run();
}
