/* A LinePattern's short cuts never change what its regex matches. */
#include "format/pattern.h"

static void test_agrees_with_its_regex(void)
{
    static const char *const expressions[] = {
        "^a",   "^[a1]",     "^ab?,",  "^a$",     "^a\\b", "^a|^b,", "^a|b",    "ab",
        "ab*,", "^(?!a1)",   "^.{3}b", "(?i)^A",  "^é",    "^\\d+,", "^a(?=,)", ",$",
        "^$",   "^(a|b)\\1", "^[^a]",  "(?<=a)b", "^.*1$", "^a{2,}", "\\Aa+?b",
    };
    static const char *const pieces[] = {"a", "a", "b", "A", "1", ",", " ", "é"};
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (size_t i = 0; i < G_N_ELEMENTS(expressions); i++) {
        g_autoptr(GRegex) regex = g_regex_new(expressions[i], 0, 0, NULL);
        LinePattern *pattern = pattern_new(regex);
        for (int trial = 0; trial < 2000; trial++) {
            g_autoptr(GString) line = g_string_new(NULL);
            for (int count = g_rand_int_range(random, 0, 7); count > 0; count--)
                g_string_append(line, pieces[g_rand_int_range(random, 0, G_N_ELEMENTS(pieces))]);
            if (pattern_matches(pattern, text_of(line->str)) !=
                g_regex_match(regex, line->str, 0, NULL))
                g_test_fail_printf("%s on <%s>", expressions[i], line->str);
        }
        pattern_free(pattern);
    }
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/pattern/agrees-with-its-regex", test_agrees_with_its_regex);
    return g_test_run();
}
