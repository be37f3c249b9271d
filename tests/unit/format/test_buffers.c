/* Seeded properties: what is written is read back, and the size of a read changes nothing. */
#include "reading.h"

#define PICK(random, array) ((array)[g_rand_int_range(random, 0, G_N_ELEMENTS(array))])

static const Setup setups[] = {
    {.names = "a b c"},
    {.names = ""},
    {.names = "a b c", .max_record = 20},
    {.names = "a b c", .escape = "\\", .skip_rows = 1},
    {.names = "a b c", .delimiter = ",;", .row_end = ";\r\n"},
    {.names = "a b c", .footer = "^END(\\d*)", .encoding = "WINDOWS-1252"},
    {.headerless = true, .fields = 3},
    {.names = "a b c", .skip_lines = "^[1E]", .from_line = "^(.)", .pads = true, .merges = true},
    {.headerless = true, .fields = 3, .only_lines = "^[1a]", .others_lines = "^[^1a]"},
    {.headerless = true, .spans = {{1, 2}, {3, 3}}, .width_unit = WIDTH_BYTES},
    {.headerless = true, .spans = {{1, 2}, {3, 3}}},
    {.spans = {{1, 2}, {3, 3}}, .row_end = ""},
};

static const char *const pieces[] = {
    "a,b,c\n",
    "1,x,y\n",
    "2,\"p\nq\",z\r\n",
    "3,\"\"\"\",\n",
    ",",
    ",",
    ";",
    ",;",
    "\"",
    "\"",
    "\n",
    "\r",
    "\r\n",
    ";\r\n",
    " ",
    "\\",
    "é",
    "€",
    "😀",
    "12\"",
    "Total",
    "END",
    "\x1a",
    "=",
    "\uFEFF",
    "a long stretch of text with no mark in it, but for this comma, which is near to its end",
};

static void test_any_buffer_size_gives_the_same(void)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (int i = 0; i < 4000; i++) {
        g_autoptr(GString) file = g_string_new(g_rand_boolean(random) ? "a,b,c\n" : "");
        for (int count = g_rand_int_range(random, 0, 50); count > 0; count--)
            g_string_append(file, g_rand_int_range(random, 0, 400) ? PICK(random, pieces) : "\xff");
        Setup setup = PICK(random, setups);
        g_autofree char *whole = reading_transcript(&setup, (Text){file->str, file->len});
        setup.buffer_bytes = (size_t)g_rand_int_range(random, 1, i % 2 ? 5 : 100);
        g_autofree char *stepped = reading_transcript(&setup, (Text){file->str, file->len});
        g_assert_cmpstr(stepped, ==, whole);
    }
}

static void write_value(GRand *random, GString *file, GString *expected)
{
    static const char *const parts[] = {",", "\"", "\n", "\r\n", "x", "12", " ", "é", ";", "\\"};
    g_autoptr(GString) value = g_string_new(NULL);
    for (int count = g_rand_int_range(random, 0, 40) - 20; count > 0; count--)
        g_string_append(value, PICK(random, parts));
    g_string_append_printf(expected, "|%s", value->str);
    g_string_replace(value, "\"", "\"\"", 0);
    g_string_append_printf(file, strpbrk(value->str, ",\"\n ") ? ",\"%s\"" : ",%s", value->str);
}

static void test_valid_csv_is_read_as_written(void)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(2);
    for (int i = 0; i < 300; i++) {
        g_autoptr(GString) file = g_string_new("a,b,c\n");
        g_autoptr(GString) expected = g_string_new("[a|b|c]");
        for (int row = 0, line = 2; row < 50; row++) {
            size_t start = file->len;
            g_string_append_printf(file, "%d", row);
            g_string_append_printf(expected, " %d:%d", line, row);
            write_value(random, file, expected);
            write_value(random, file, expected);
            g_string_append(file, i % 2 ? "\n" : "\r\n");
            for (size_t at = start; at < file->len; at++)
                line += file->str[at] == '\n';
        }
        Setup setup = {.names = "a b c", .buffer_bytes = (size_t)i};
        g_autofree char *transcript = reading_transcript(&setup, (Text){file->str, file->len});
        g_assert_cmpstr(transcript, ==, expected->str);
    }
}

static void test_an_endless_record_is_refused_early(void)
{
    static const Setup setup = {.names = "a b", .max_record = 1000};
    static const char *const starts[] = {"", "a,b\n1,", "a,b\n1,\""};
    for (size_t i = 0; i < G_N_ELEMENTS(starts); i++) {
        g_autofree char *file = g_strnfill(4 << 20, 'x');
        memcpy(file, starts[i], strlen(starts[i]));
        g_autoptr(Reading) reading = reading_open(&setup, text_of(file));
        Record record;
        if (reading->reader) {
            g_assert_cmpint(reader_next(reading->reader, &record, &reading->error), ==, READ_ERROR);
            g_assert_cmpuint(reader_position(reading->reader), <, 1 << 20);
        }
        g_assert_nonnull(strstr(reading->error->message, "`max_record`"));
    }
}

static void test_a_row_of_endless_delimiters_is_one_bad_row(void)
{
    g_autofree char *commas = g_strnfill(100000, ',');
    g_autofree char *file = g_strconcat("a,b\n1,x\n2", commas, "\n3,y\n", NULL);
    example_check(&(Example){"commas",
                             {.names = "a b"},
                             text_of(file),
                             "[a|b] 2:1|x 3!the row has 100001 fields* 4:3|y"});
}

static void test_a_file_that_shrinks_is_not_at_fault(void)
{
    g_autoptr(GString) file = g_string_new("a,b\n");
    while (file->len < 10000)
        g_string_append(file, "1,x\n");
    static const Setup setup = {.names = "a b", .buffer_bytes = 64};
    g_autoptr(Reading) reading = reading_open(&setup, text_of(file->str));
    g_assert_cmpint(ftruncate(reading->fd, 5000), ==, 0);
    Record record;
    while (reader_next(reading->reader, &record, &reading->error) == READ_RECORD)
        g_assert_null(record.problem);
    g_assert_true(error_is(reading->error, FAULT_BUSY));
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/buffers/any-size-gives-the-same", test_any_buffer_size_gives_the_same);
    g_test_add_func("/buffers/valid-csv-is-read-as-written", test_valid_csv_is_read_as_written);
    g_test_add_func("/buffers/endless-record", test_an_endless_record_is_refused_early);
    g_test_add_func("/buffers/endless-delimiters", test_a_row_of_endless_delimiters_is_one_bad_row);
    g_test_add_func("/buffers/shrinking-file", test_a_file_that_shrinks_is_not_at_fault);
    return g_test_run();
}
