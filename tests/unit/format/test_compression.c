/* Compressed files give their rows, and damaged ones never end well. */
#include "reading.h"

#include "base/buffer.h"

#include <archive.h>
#include <archive_entry.h>

#define FILE_TEXT "a,b\n1,one\n2,two\n3,three\n"
#define TRANSCRIPT "[a|b] 2:1|one 3:2|two 4:3|three"

static const Setup setup = {.names = "a b"};

/* Appends an archive whose `members` each hold `text`. */
static void pack(Buffer *out, const char *format, const char *filter, const char *members,
                 Text text)
{
    struct archive *archive = archive_write_new();
    size_t room = 1 << 16;
    size_t used = 0;
    g_assert_cmpint(archive_write_set_format_by_name(archive, format), ==, ARCHIVE_OK);
    if (filter)
        g_assert_cmpint(archive_write_add_filter_by_name(archive, filter), ==, ARCHIVE_OK);
    if (filter && !g_str_equal(filter, "zstd"))
        archive_write_set_filter_option(archive, NULL, "compression-level", "1");
    archive_write_set_bytes_in_last_block(archive, 1);
    archive_write_open_memory(archive, buffer_reserve(out, room), room, &used);
    g_auto(GStrv) names = g_strsplit(members, " ", -1);
    for (char **name = names; *name; name++) {
        struct archive_entry *entry = archive_entry_new();
        bool folder = g_str_has_suffix(*name, "/");
        archive_entry_set_pathname(entry, *name);
        archive_entry_set_filetype(entry, folder ? AE_IFDIR : AE_IFREG);
        archive_entry_set_size(entry, folder ? 0 : (la_int64_t)text.length);
        g_assert_cmpint(archive_write_header(archive, entry), ==, ARCHIVE_OK);
        if (!folder)
            archive_write_data(archive, text.data, text.length);
        archive_entry_free(entry);
    }
    g_assert_cmpint(archive_write_free(archive), ==, ARCHIVE_OK);
    out->length += used;
}

static void compress(Buffer *out, const char *kind, Text text)
{
    bool zip = g_str_equal(kind, "zip");
    pack(out, zip ? "zip" : "raw", zip ? NULL : kind, "data.csv", text);
}

static void expect(const Setup *with, const Buffer *file, const char *transcript)
{
    example_check(&(Example){"compressed", *with, {file->data, file->length}, transcript});
}

static void test_gives_its_rows(const void *kind)
{
    g_auto(Buffer) file = {0};
    compress(&file, kind, text_of(FILE_TEXT));
    expect(&setup, &file, TRANSCRIPT);
    g_autoptr(Reading) reading = reading_open(&setup, (Text){file.data, file.length});
    g_assert_cmpstr(reader_layout(reading->reader)->compression, ==, kind);

    file.length = 0;
    compress(&file, kind, text_of(""));
    expect(&setup, &file, "");
}

static void test_joined_streams_are_one_file(const void *kind)
{
    g_auto(Buffer) file = {0};
    compress(&file, kind, text_of("a,b\n1,one\n2,t"));
    size_t second = file.length;
    compress(&file, kind, text_of("wo\n3,three\n"));
    expect(&setup, &file, TRANSCRIPT);
    file.data[second] ^= 1;
    expect(&setup, &file, "* FAILS *corrupt or cut*");
}

static void test_a_cut_file_fails(const void *kind)
{
    g_auto(Buffer) file = {0};
    compress(&file, kind, text_of(FILE_TEXT));
    for (size_t length = 10; length < file.length; length++) {
        g_autofree char *transcript = reading_transcript(&setup, (Text){file.data, length});
        if (!strstr(transcript, "corrupt or cut"))
            g_test_fail_printf("cut at %zu of %zu: %s", length, file.length, transcript);
    }
}

static void test_a_flipped_bit_changes_no_row(const void *kind)
{
    g_auto(Buffer) file = {0};
    compress(&file, kind, text_of(FILE_TEXT));
    for (size_t at = 0; at < file.length; at++) {
        file.data[at] ^= 4;
        g_autofree char *transcript = reading_transcript(&setup, (Text){file.data, file.length});
        if (!strstr(transcript, "FAILS") && !g_str_equal(transcript, TRANSCRIPT))
            g_test_fail_printf("flipped at %zu: %s", at, transcript);
        file.data[at] ^= 4;
    }
}

static void test_max_file_counts_decompressed_bytes(const void *kind)
{
    g_autofree char *text = g_strnfill(300000, '\n');
    g_auto(Buffer) file = {0};
    compress(&file, kind, text_of(text));
    g_assert_cmpuint(file.length, <, 10000);
    expect(&(Setup){.names = "a b", .max_file = 10000}, &file, " FAILS *`max_file`*decompressed");
}

static void test_archives_are_named(void)
{
    static const struct {
        const char *format;
        const char *filter;
        const char *members;
        const char *transcript;
    } archives[] = {
        {"zip", NULL, "out/ out/a.csv __MACOSX/out/._a.csv", TRANSCRIPT},
        {"zip", NULL, "a.csv b.csv", " FAILS *holds 2 files*"},
        {"zip", NULL, "", " FAILS *"},
        {"zip", NULL, "[Content_Types].xml _rels/.rels xl/workbook.xml", " FAILS *Excel workbook*"},
        {"zip", NULL, "mimetype content.xml", " FAILS *OpenDocument*"},
        {"ustar", "gzip", "a.csv", " FAILS *tar archive*"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(archives); i++) {
        g_auto(Buffer) file = {0};
        pack(&file, archives[i].format, archives[i].filter, archives[i].members,
             text_of(FILE_TEXT));
        expect(&setup, &file, archives[i].transcript);
    }
}

static void add(const char *kind, const char *name, GTestDataFunc test)
{
    g_autofree char *path = g_strdup_printf("/%s/%s", kind, name);
    g_test_add_data_func(path, kind, test);
}

int main(int argc, char **argv)
{
    static const char *const kinds[] = {"gzip", "zstd", "bzip2", "xz", "zip"};
    g_test_init(&argc, &argv, NULL);
    g_test_set_nonfatal_assertions();
    for (size_t i = 0; i < G_N_ELEMENTS(kinds); i++) {
        add(kinds[i], "gives-its-rows", test_gives_its_rows);
        add(kinds[i], "cut", test_a_cut_file_fails);
        add(kinds[i], "max-file", test_max_file_counts_decompressed_bytes);
        if (!g_str_equal(kinds[i], "zip"))
            add(kinds[i], "joined", test_joined_streams_are_one_file);
        /* libarchive may write zstd without its optional checksum. */
        if (!g_str_equal(kinds[i], "zstd"))
            add(kinds[i], "flipped-bit", test_a_flipped_bit_changes_no_row);
    }
    g_test_add_func("/archives/are-named", test_archives_are_named);
    return g_test_run();
}
