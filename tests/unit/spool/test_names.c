#include "base/name.h"
#include "spool/marker.h"

#include <limits.h>

#define MD5 "d41d8cd98f00b204e9800998ecf8427e"

static void assert_name(char *made, const char *expected)
{
    g_assert_cmpstr(made, ==, expected);
    g_free(made);
}

static void test_a_tag_goes_before_the_whole_extension(void)
{
    assert_name(name_fit("a.csv", ".1", NAME_MAX), "a.1.csv");
    assert_name(name_fit("a.b.CSV.GZ", ".1", NAME_MAX), "a.b.1.CSV.GZ");
    assert_name(name_fit("a.zip", ".1", NAME_MAX), "a.1.zip");
    assert_name(name_fit("plain", ".1", NAME_MAX), "plain.1");
    assert_name(name_fit("v1.not an extension", ".1", NAME_MAX), "v1.not an extension.1");
}

static void test_a_shortened_name_keeps_whole_characters_and_its_extension(void)
{
    g_autoptr(GString) name = g_string_new(".csv.gz");
    for (int i = 0; i < 24; i++)
        g_string_prepend(name, "aé€😀");
    for (size_t limit = 200; limit <= NAME_MAX; limit++) {
        g_autofree char *fitted = name_fit(name->str, ".12345678", limit);
        g_assert_cmpuint(strlen(fitted), <=, limit);
        g_assert_cmpuint(strlen(fitted), >, limit - 4);
        g_assert_true(g_utf8_validate(fitted, -1, NULL));
        g_assert_true(g_str_has_suffix(fitted, ".12345678.csv.gz"));
    }
}

static void test_rejected_lines_are_named_like_their_file_uncompressed(void)
{
    assert_name(name_of_rejects("a.tsv", NULL, NULL), "a.tsv.rejected.tsv");
    assert_name(name_of_rejects("a.txt.zst", NULL, NULL), "a.txt.rejected.txt");
    assert_name(name_of_rejects("a.zip", NULL, NULL), "a.rejected.csv");
    assert_name(name_of_rejects("a.2024.zip", NULL, NULL), "a.2024.rejected.csv");
    assert_name(name_of_rejects("a.zip.gpg", "t", NULL), "a.zip.t.rejected.csv.gpg");
    const char *const tables[] = {"Shop.\"Orders/EU\"", "t", "T"};
    assert_name(name_table_tag(tables, 0), "shop_orders_eu");
    assert_name(name_table_tag(tables, 1), "t");
    assert_name(name_table_tag(tables, 2), "t-2");
}

static void test_a_checksum_is_a_whole_word_of_a_known_length(void)
{
    assert_name(marker_checksum(text_of(MD5 " *a.csv\r\n")), MD5);
    assert_name(marker_checksum(text_of("\xef\xbb\xbf" MD5)), MD5);
    assert_name(marker_checksum(text_of("{\"md5\":\"" MD5 "\"}")), MD5);
    assert_name(marker_checksum(text_of("MD5(00000000000000000000000000000000.csv)= " MD5)), MD5);
    assert_name(marker_checksum(text_of(MD5 "0")), NULL);
    assert_name(marker_checksum(text_of(MD5 ".csv is complete")), NULL);
    assert_name(marker_checksum(text_of("")), NULL);
}

static void test_only_some_markers_promise_a_checksum(void)
{
    g_assert_true(marker_needs_checksum(".SHA256"));
    g_assert_true(marker_needs_checksum(".md5sum"));
    g_assert_false(marker_needs_checksum(".done"));
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/names/tag", test_a_tag_goes_before_the_whole_extension);
    g_test_add_func("/names/shortened",
                    test_a_shortened_name_keeps_whole_characters_and_its_extension);
    g_test_add_func("/names/rejects", test_rejected_lines_are_named_like_their_file_uncompressed);
    g_test_add_func("/names/checksum", test_a_checksum_is_a_whole_word_of_a_known_length);
    g_test_add_func("/names/promise", test_only_some_markers_promise_a_checksum);
    return g_test_run();
}
