#include "documents.h"

#include "base/fd.h"
#include "format/open.h"

#include <sys/mman.h>

#define MAX_COLUMNS 8
#define REJECTS_MAX_BYTES 1024

static void write_record(GString *out, const Record *record, size_t field_count)
{
    static const char *const MARKS[] = {
        [FIELD_QUOTED] = "",   [FIELD_ABSENT] = "-", [FIELD_NULL] = "~",   [FIELD_NUMBER] = "=",
        [FIELD_BOOLEAN] = "=", [FIELD_NESTED] = "=", [FIELD_MARKUP] = "=", [FIELD_ERROR] = "?",
    };
    g_string_append_printf(out, " %d", (int)record->place);
    if (record->problem)
        g_string_append_printf(out, "!%s", record->problem);
    for (size_t i = 0; !record->problem && i < field_count; i++) {
        const Field *field = &record->fields[i];
        g_string_append_printf(out, "%c%s%.*s", i ? '|' : ':', MARKS[field->kind],
                               (int)field->text.length, field->text.data);
    }
}

static void read_records(Reader *reader, GString *out, char *rejects, GError **error)
{
    const Layout *layout = reader_layout(reader);
    for (size_t i = 0; i < layout->field_count; i++)
        g_string_append_printf(out, "%c%s", i ? '|' : '[', layout->header[i]);
    g_string_append(out, layout->field_count ? "]" : "");

    g_auto(Fd) fd = memfd_create("rejects", 0);
    g_autoptr(RejectsWriter) writer = reader_write_rejects(reader, fd);
    Record record;
    while (reader_next(reader, &record, error) == READ_RECORD) {
        write_record(out, &record, layout->field_count);
        if (record.ordinal % 2)
            g_assert_true(writer->add(writer, record.ordinal, record.raw, NULL));
    }
    g_assert_true(writer->finish(writer, NULL));
    g_assert_cmpint(fd_read_at(fd, rejects, REJECTS_MAX_BYTES - 1, 0, NULL), >=, 0);
}

static int save(const Document *document, size_t *size)
{
    g_autofree char *text = g_strdelimit(g_strdup(document->text), "'", '"');
    *size = strlen(text);
    g_autofree char *bytes =
        document->saved_as ? g_convert(text, -1, document->saved_as, "UTF-8", NULL, size, NULL)
                           : g_strdup(text);
    int fd = memfd_create("file", 0);
    g_assert_true(fd_write(fd, bytes, *size, "the file", NULL));
    return fd;
}

static void check_reading(const Document *document, const Input *input, const ReadOptions *options)
{
    g_autoptr(GString) out = g_string_new(NULL);
    g_autoptr(GError) error = NULL;
    char rejects[REJECTS_MAX_BYTES] = "";
    g_autoptr(Reader) reader = reader_open(input, options, &error);
    if (reader)
        read_records(reader, out, rejects, &error);
    if (error) {
        g_assert_true(error_is(error, FAULT_FILE));
        g_string_append_printf(out, " FAILS %s", error->message);
    }
    if (!g_pattern_match_simple(document->transcript, g_strdelimit(out->str, "\"", '\'')))
        g_test_fail_printf("%s: got <%.2000s>, not <%s>", document->about, out->str,
                           document->transcript);
    if (document->rejects)
        g_assert_cmpstr(g_strdelimit(rejects, "\"", '\''), ==, document->rejects);
}

void document_check(const Document *document)
{
    g_auto(GStrv) columns = g_strsplit(document->columns, " ", MAX_COLUMNS);
    g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
    PathRequest paths[MAX_COLUMNS];
    for (size_t i = 0; columns[i]; i++) {
        paths[i] = (PathRequest){columns[i], g_str_has_suffix(columns[i], "*")};
        columns[i][strcspn(columns[i], "*")] = '\0';
        g_ptr_array_add(names, text_fold_name(text_of(columns[i])));
    }
    Dialect dialect = {
        .records = document->records,
        .encoding = document->encoding ? document->encoding : "UTF-8",
        .header = true,
        .trim = true,
        .max_record_bytes = document->max_record ? document->max_record : 16 << 20,
    };
    size_t size = 0;
    g_auto(Fd) fd = save(document, &size);
    Input input = {fd, size, document->name, UINT64_MAX, -1};
    ReadOptions options = {.dialect = &dialect,
                           .names = (const char *const *)names->pdata,
                           .paths = paths,
                           .name_count = names->len};
    static const size_t BUFFER_BYTES[] = {0, 1, 7, 64};
    for (size_t i = 0; i < G_N_ELEMENTS(BUFFER_BYTES) && !g_test_failed(); i++) {
        options.buffer_bytes = BUFFER_BYTES[i];
        check_reading(document, &input, &options);
    }
}

static void run_document(const void *document)
{
    document_check(document);
}

void documents_add(const char *usual_name, const Document *documents, size_t count)
{
    g_test_set_nonfatal_assertions();
    for (size_t i = 0; i < count; i++) {
        Document *document = g_memdup2(&documents[i], sizeof *document);
        document->name = document->name ? document->name : usual_name;
        g_autofree char *path = g_strconcat("/documents/", document->about, NULL);
        g_test_add_data_func_full(g_strdelimit(path, " ", '-'), document, run_document, g_free);
    }
}
