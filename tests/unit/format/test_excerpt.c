/* The bad rows of a file, written so that the same feed can read them. */
#include "reading.h"

#include <sys/mman.h>

typedef struct {
    const char *name;
    Setup setup;
    Text file;
    Text excerpt;
} Case;

static const Case cases[] = {
    {"/excerpt/keeps-header-and-line-ends",
     {.names = "a b"},
     BYTES("\uFEFFTitle\r\n\"a\",b\r\n1,x\r\n2,\"p\r\nq\",z\r\n3,y\r\n4"),
     BYTES("\uFEFF\"a\",b\r\n2,\"p\r\nq\",z\r\n4\r\n")},
    {"/excerpt/keeps-skipped-and-sep-lines",
     {.names = "a b", .skip_rows = 1},
     BYTES("Title\nsep=:\na:b\n1:x\n2\n"),
     BYTES("\nsep=:\na:b\n2\n")},
    {"/excerpt/corrects-the-footer",
     {.names = "a b", .footer = "^END (\\d+)"},
     BYTES("a,b\n1,x\n2\n3,y\nEND 003 rows\nbye\n"),
     BYTES("a,b\n2\nEND 001 rows\nbye\n")},
    {"/excerpt/keeps-the-code-page",
     {.headerless = true, .fields = 2, .encoding = "WINDOWS-1252"},
     BYTES("1,x\n\x80\n2,y\n"),
     BYTES("\x80\n")},
    {"/excerpt/keeps-utf-16",
     {.names = "a b", .encoding = "UTF-16LE"},
     BYTES("\xff\xfe\x61\0,\0b\0\n\0\xe9\0"),
     BYTES("\xff\xfe\x61\0,\0b\0\n\0\xe9\0\n\0")},
};

static void test_case(const void *data)
{
    const Case *each = data;
    g_autoptr(Reading) reading = reading_open(&each->setup, each->file);
    g_auto(Fd) fd = memfd_create("excerpt", 0);
    g_autoptr(RejectsWriter) excerpt = reader_write_rejects(reading->reader, fd);
    Record record;
    while (reader_next(reading->reader, &record, &reading->error) == READ_RECORD)
        g_assert_true(!record.problem || excerpt->add(excerpt, record.ordinal, record.raw, NULL));
    g_assert_no_error(reading->error);
    g_assert_true(excerpt->finish(excerpt, NULL));

    char written[100];
    ssize_t length = fd_read_at(fd, written, sizeof written, 0, NULL);
    g_assert_true(text_equal((Text){written, (size_t)length}, each->excerpt));
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
        g_test_add_data_func(cases[i].name, &cases[i], test_case);
    return g_test_run();
}
