/* Any bytes as JSON or XML, for any of several tables: the reader stays within its memory, yields
 * only valid text in order of place, and gives the same records for any size of buffer. Its rejects
 * file, given every record, reads back as the same records. */
#include "base/fd.h"
#include "format/open.h"
#include "format/xml/fragment.h"

#include <sys/mman.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

#define SETTING_BYTES 3
#define PICK(array, byte) ((array)[(byte) % G_N_ELEMENTS(array)])

typedef struct {
    GString *fields;
    GString *raw;
    bool has_problems;
    bool is_whole;
} Transcript;

static void transcript_clear(Transcript *transcript)
{
    g_string_free(transcript->fields, TRUE);
    g_string_free(transcript->raw, TRUE);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Transcript, transcript_clear)

static void write_field(GString *out, const Field *field)
{
    Text text = field->text;
    g_assert_true(g_utf8_validate_len(text.data, text.length, NULL));
    (void)*(const volatile char *)(text.data + text.length + TEXT_PADDING - 1);
    g_string_append_printf(out, "|%d%.*s", (int)field->kind, (int)text.length, text.data);
    if (field->kind != FIELD_MARKUP)
        return;
    g_auto(Buffer) scratch = {0};
    xml_fragment_write_json(text, &scratch);
    xml_fragment_write_items(text, &scratch);
    xml_fragment_write_text(text, &scratch);
}

static Transcript read_all(int fd, const char *name, const ReadOptions *options, int rejects_fd)
{
    Transcript out = {g_string_new(NULL), g_string_new(NULL)};
    Input input = {fd, (uint64_t)lseek(fd, 0, SEEK_END), name, 1 << 20, -1};
    g_autoptr(Reader) reader = reader_open(&input, options, NULL);
    if (!reader)
        return out;
    g_autoptr(RejectsWriter) rejects = reader_write_rejects(reader, rejects_fd);
    Record record;
    ReadStep step = READ_END;
    for (Place place = 0; (step = reader_next(reader, &record, NULL)) == READ_RECORD;) {
        g_assert_cmpint(record.place, >, place);
        place = record.place;
        out.has_problems |= record.problem != NULL;
        g_string_append_len(out.raw, record.raw.data, (gssize)record.raw.length);
        for (size_t i = 0; !record.problem && i < reader_layout(reader)->field_count; i++)
            write_field(out.fields, &record.fields[i]);
        g_assert_true(rejects_fd < 0 || rejects->add(rejects, record.ordinal, record.raw, NULL));
    }
    out.is_whole = step == READ_END;
    g_assert_true(rejects_fd < 0 || rejects->finish(rejects, NULL));
    return out;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static const char *const FILE_NAMES[] = {"a.json", "a.jsonl", "a.xml", "a.xml"};
    static const char *const RECORDS[] = {NULL, NULL, "a", "a/b", ".", "b"};
    static const char *const NAMES[] = {"a", "b", "ab", "c", "ab", "."};
    static const PathRequest PATHS[] = {{"a"},    {"b", true},         {"a/b"},
                                        {"../c"}, {"../../a/b", true}, {".", true}};
    if (size < SETTING_BYTES)
        return 0;
    const char *name = PICK(FILE_NAMES, data[0]);
    Dialect dialect = {.records = PICK(RECORDS, data[0] >> 2),
                       .encoding = "UTF-8",
                       .header = true,
                       .trim = data[0] & 128,
                       .max_record_bytes = 1 << 20};
    ReadOptions options = {.dialect = &dialect,
                           .names = NAMES,
                           .paths = PATHS,
                           .name_count = data[1] % (G_N_ELEMENTS(NAMES) + 1)};
    g_auto(Fd) fd = memfd_create("file", 0);
    g_auto(Fd) rejects = memfd_create("rejects", 0);
    g_assert_true(fd_write(fd, data + SETTING_BYTES, size - SETTING_BYTES, "the file", NULL));

    g_auto(Transcript) whole = read_all(fd, name, &options, rejects);
    options.buffer_bytes = 1 + data[2];
    g_auto(Transcript) stepped = read_all(fd, name, &options, -1);
    g_assert_true(whole.is_whole == stepped.is_whole);
    if (!whole.is_whole)
        return 0;
    g_assert_cmpstr(whole.fields->str, ==, stepped.fields->str);
    g_assert_cmpstr(whole.raw->str, ==, stepped.raw->str);
    if (dialect.records && !whole.has_problems) {
        g_auto(Transcript) again = read_all(rejects, name, &options, -1);
        g_assert_cmpstr(whole.raw->str, ==, again.raw->str);
    }
    return 0;
}
