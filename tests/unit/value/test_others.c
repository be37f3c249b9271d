#include "probe.h"

#define OID_POINT 600

static void test_booleans(void)
{
    expect(TYPE(OID_BOOLEAN),
           CASES({"t", "1"}, {" TRUE ", "1"}, {"Yes", "1"}, {"on", "1"}, {"1", "1"}, {"WAHR", "1"},
                 {"F", "0"}, {"fal", "0"}, {"n", "0"}, {"of", "0"}, {"0", "0"}, {"FAUX", "0"},
                 {"o", "BAD"}, {"2", "BAD"}, {"10", "BAD"}, {"truer", "BAD"}, {"", "BAD"}));
}

static void test_lengths_count_characters_and_spare_only_spaces(void)
{
    expect(SIZED(OID_VARCHAR, 3 + 4),
           CASES({"äöü", "äöü"}, {" a", " a"}, {"ab    ", "ab "}, {"", ""},
                 {"abcd", "BAD: 4 characters"}, {"abc\t", "BAD"}));
    expect(SIZED(OID_CHAR, 3 + 4),
           CASES({"ä", "ä  "}, {"", "   "}, {"abc ", "abc"}, {"abcd", "BAD"}));
}

static void test_uuids(void)
{
    const char *bytes = "694215b708f74c0dacb1d734ba44c0c8";
    expect(TYPE(OID_UUID), CASES({"694215b7-08f7-4c0d-acb1-d734ba44c0c8", bytes}, {bytes, bytes},
                                 {" {694215B7-08F7-4C0D-ACB1-D734BA44C0C8} ", bytes},
                                 {"{694215b7-08f7-4c0d-acb1-d734ba44c0c8", "BAD"},
                                 {"694215b7-08f7-4c0d-acb1-d734ba44c0cg", "BAD"},
                                 {"694215b7-08f7-4c0d-acb1-d734ba44c0é", "BAD"},
                                 {"694215b7-08f7-4c0d-acb1-d734ba44c0c", "BAD"}));
}

static void test_bytea(void)
{
    expect(TYPE(OID_BYTEA),
           CASES({"\\xDEADbeef00 01", "deadbeef0001"}, {"0xFF", "ff"}, {"a\\\\\\001 ", "615c0120"},
                 {"\\x", ""}, {"\\x1", "BAD"}, {"\\400", "BAD"}, {"a\\", "BAD"}));
}

static void test_enums(void)
{
    ValueType mood = {.oid = 20000, .labels = (const char *[]){"sad", "ok", " odd", NULL}};
    expect(mood, CASES({"ok", "ok"}, {" sad ", "sad"}, {" odd", " odd"}, {"OK", "BAD: sad, ok"}));
}

static void test_other_types_go_as_text(void)
{
    expect(TYPE(OID_POINT), CASES({" (1,2)\u00a0", "(1,2)"}));
    expect((ValueType){.oid = 20000, .is_string = true}, CASES({" a ", " a "}));
    expect(SIZED(OID_MONEY, 2), CASES({"($1,200.50)", "-120050"}, {"0.005", "1"},
                                      {"1e17", "BAD: range"}, {"NaN", "BAD"}));
    expect(TYPE(OID_JSONB), CASES({"{}", "\001{}"}));
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/others/booleans", test_booleans);
    g_test_add_func("/others/lengths-count-characters-and-spare-only-spaces",
                    test_lengths_count_characters_and_spare_only_spaces);
    g_test_add_func("/others/uuids", test_uuids);
    g_test_add_func("/others/bytea", test_bytea);
    g_test_add_func("/others/enums", test_enums);
    g_test_add_func("/others/other-types-go-as-text", test_other_types_go_as_text);
    return g_test_run();
}
