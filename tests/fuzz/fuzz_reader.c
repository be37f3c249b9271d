/* Any bytes, under any of several dialects: the reader stays within its memory, yields only valid
 * text in order of line, and gives the same result for any size of buffer. */
#include "base/fd.h"
#include "format/open.h"

#include <fcntl.h>
#include <sys/mman.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

#define SETTING_BYTES 4
#define PICK(array, byte) ((array)[(byte) % G_N_ELEMENTS(array)])

static Dialect dialect_of(const uint8_t *bytes)
{
    static const char *const encodings[] = {"UTF-8", "UTF-8", "UTF-16LE", "WINDOWS-1252"};
    static const char *const delimiters[] = {NULL, ",", "+|", " "};
    static const char *const row_ends[] = {NULL, NULL, "\n", ",\r\n"};
    static const char *const quotes[] = {"\"", "\"", "", "þ"};
    static GRegex *footer;
    static GRegex *comments[2];
    static Dialect other;
    static const Dialect *const others[] = {&other, NULL};
    if (!footer) {
        footer = g_regex_new("^END(\\d*)", 0, 0, NULL);
        comments[0] = g_regex_new("^#(.?)", 0, 0, NULL);
        other.only_lines = g_regex_new("^[^#aE1]", 0, 0, NULL);
    }
    return (Dialect){
        .encoding = PICK(encodings, bytes[0]),
        .delimiter = PICK(delimiters, bytes[0] >> 2),
        .row_end = PICK(row_ends, bytes[0] >> 4),
        .quote = PICK(quotes, bytes[0] >> 6),
        .escape = bytes[1] & 1 ? "\\" : NULL,
        .header = !(bytes[1] & 2),
        .skip_rows = bytes[1] & 4 ? 1 : -1,
        .footer = bytes[1] & 8 ? footer : NULL,
        .skip_lines = bytes[1] & 64 ? comments : NULL,
        .only_lines = bytes[1] & 128 ? comments[0] : NULL,
        .others = others,
        .merge_delimiters = bytes[2] & 8,
        .short_rows = bytes[2] & 16 ? SHORT_ROWS_NULL : SHORT_ROWS_FAIL,
        .long_rows = bytes[2] & 64 ? LONG_ROWS_JOIN : LONG_ROWS_FAIL,
        .width_unit = bytes[2] & 32 ? WIDTH_BYTES : WIDTH_UNSET,
        .trim = !(bytes[1] & 16),
        .max_record_bytes = bytes[1] & 32 ? 24 : 1 << 16,
    };
}

static ReadOptions options_of(Dialect *dialect, uint8_t byte)
{
    static const char *const names[] = {"a", "b", "c"};
    static const Span spans[] = {{4, 2}, {1, 3}, {7, 4}};
    ReadOptions options = {.dialect = dialect};
    options.from_lines = dialect->skip_lines;
    options.from_line_count = dialect->skip_lines && byte & 64;
    if (byte % 4 == 3) {
        options.spans = spans;
        options.span_count = G_N_ELEMENTS(spans);
        dialect->row_end = byte & 4 ? "" : dialect->row_end;
    } else if (!dialect->header) {
        options.field_count = 1 + byte % 4;
        options.field_count_exact = byte & 4;
    } else if (byte % 4 > 0) {
        options.names = names;
        options.name_count = byte & 4 ? 1 : G_N_ELEMENTS(names);
    }
    return options;
}

static void write_record(GString *out, const Record *record, size_t field_count)
{
    g_string_append_printf(out, "\n%" G_GINT64_FORMAT " %s ", record->place,
                           record->problem ? record->problem : "");
    g_string_append_len(out, record->raw.data, (gssize)record->raw.length);
    for (size_t i = 0; !record->problem && i < field_count; i++) {
        Text text = record->fields[i].text;
        g_assert_true(g_utf8_validate_len(text.data, text.length, NULL));
        (void)*(const volatile char *)(text.data + text.length + TEXT_PADDING - 1);
        g_string_append_c(out, record->fields[i].kind == FIELD_QUOTED ? '"' : '|');
        g_string_append_len(out, text.data, (gssize)text.length);
    }
}

static bool read_records(Reader *reader, GString *out, GError **error)
{
    g_auto(Fd) sink = open("/dev/null", O_WRONLY | O_CLOEXEC);
    g_autoptr(RejectsWriter) excerpt = reader_write_rejects(reader, sink);
    Record record;
    ReadStep step = READ_END;
    for (int64_t line = 0; (step = reader_next(reader, &record, error)) == READ_RECORD;) {
        g_assert_cmpint(record.place, >, line);
        line = record.place;
        write_record(out, &record,
                     reader_layout(reader)->field_count + reader_layout(reader)->carried_count);
        g_assert_true(excerpt->add(excerpt, record.ordinal, record.raw, NULL));
    }
    g_assert_true(step == READ_ERROR || excerpt->finish(excerpt, NULL));
    return step == READ_END;
}

static char *transcript(int fd, size_t size, const ReadOptions *options)
{
    GString *out = g_string_new(NULL);
    g_autoptr(GError) error = NULL;
    g_autoptr(Reader) reader =
        reader_open(&(Input){fd, size, "file", 1 << 16, -1}, options, &error);
    if (!reader || !read_records(reader, out, &error))
        g_string_append(out, error->message);
    return g_string_free(out, FALSE);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    if (size < SETTING_BYTES)
        return 0;
    Dialect dialect = dialect_of(data);
    ReadOptions options = options_of(&dialect, data[2]);
    size -= SETTING_BYTES;
    g_auto(Fd) fd = memfd_create("file", 0);
    g_assert_true(fd_write(fd, data + SETTING_BYTES, size, "the file", NULL));

    g_autofree char *whole = transcript(fd, size, &options);
    options.buffer_bytes = 1 + data[3];
    g_autofree char *stepped = transcript(fd, size, &options);
    /* How many rows come out of a bad compressed file before it fails is up to the library. */
    if (!strstr(whole, "`max_file`") && !strstr(whole, "corrupt or cut"))
        g_assert_cmpstr(whole, ==, stepped);
    return 0;
}
