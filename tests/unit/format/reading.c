#include "reading.h"

#include "format/open.h"

#include <sys/mman.h>

static GRegex *regex_of(const char *pattern)
{
    return pattern ? g_regex_new(pattern, 0, 0, NULL) : NULL;
}

static Dialect dialect_of(const Setup *setup)
{
    return (Dialect){
        .encoding = setup->encoding ? setup->encoding : "UTF-8",
        .delimiter = setup->delimiter,
        .row_end = setup->row_end,
        .quote = setup->quote ? setup->quote : "\"",
        .escape = setup->escape,
        .header = !setup->headerless,
        .skip_rows = setup->skips || setup->skip_rows ? setup->skip_rows : -1,
        .footer = regex_of(setup->footer),
        .only_lines = regex_of(setup->only_lines),
        .merge_delimiters = setup->merges,
        .short_rows = setup->pads ? SHORT_ROWS_NULL : SHORT_ROWS_FAIL,
        .long_rows = setup->joins ? LONG_ROWS_JOIN : LONG_ROWS_FAIL,
        .width_unit = setup->width_unit,
        .trim = !setup->keep_blanks,
        .max_record_bytes = setup->max_record ? setup->max_record : 16 << 20,
    };
}

Reading *reading_open(const Setup *setup, Text bytes)
{
    Reading *reading = g_new0(Reading, 1);
    reading->dialect = dialect_of(setup);
    reading->skip_lines[0] = regex_of(setup->skip_lines);
    reading->dialect.skip_lines = setup->skip_lines ? reading->skip_lines : NULL;
    reading->other.only_lines = regex_of(setup->others_lines);
    reading->others[0] = setup->others_lines ? &reading->other : NULL;
    reading->dialect.others = reading->others;
    reading->from_line = regex_of(setup->from_line);
    reading->names = g_strsplit(setup->names ? setup->names : "", " ", -1);
    reading->paths = g_new0(PathRequest, g_strv_length(reading->names) + 1);
    reading->paths[0].takes_numbers = setup->first_takes_numbers;
    reading->options = (ReadOptions){
        .dialect = &reading->dialect,
        .names = (const char *const *)reading->names,
        .paths = reading->paths,
        .name_count = g_strv_length(reading->names),
        .field_count = setup->fields,
        .field_count_exact = setup->fields > 0 && !setup->at_least,
        .spans = setup->spans,
        .from_lines = &reading->from_line,
        .from_line_count = setup->from_line != NULL,
        .buffer_bytes = setup->buffer_bytes,
    };
    for (size_t i = 0; i < G_N_ELEMENTS(setup->spans); i++)
        reading->options.span_count += setup->spans[i].width > 0;
    reading->fd = memfd_create("file", 0);
    g_assert_true(fd_write(reading->fd, bytes.data, bytes.length, "the file", NULL));
    Input input = {reading->fd, bytes.length, "file",
                   setup->max_file ? setup->max_file : UINT64_MAX, -1};
    reading->reader = reader_open(&input, &reading->options, &reading->error);
    return reading;
}

void reading_free(Reading *reading)
{
    reader_free(reading->reader);
    close(reading->fd);
    g_clear_error(&reading->error);
    g_clear_pointer(&reading->dialect.footer, g_regex_unref);
    g_clear_pointer(&reading->dialect.only_lines, g_regex_unref);
    g_clear_pointer(&reading->other.only_lines, g_regex_unref);
    g_clear_pointer(&reading->skip_lines[0], g_regex_unref);
    g_clear_pointer(&reading->from_line, g_regex_unref);
    g_strfreev(reading->names);
    g_free(reading->paths);
    g_free(reading);
}

static void write_header(GString *out, const Layout *layout)
{
    for (size_t i = 0; layout->header && i < layout->field_count; i++)
        g_string_append_printf(out, "%c%s", i ? '|' : '[', layout->header[i]);
    if (layout->header)
        g_string_append_c(out, ']');
}

static void write_record(GString *out, const Record *record, size_t field_count)
{
    g_string_append_printf(out, " %d", (int)record->place);
    if (record->problem)
        g_string_append_printf(out, "!%s", record->problem);
    for (size_t i = 0; !record->problem && i < field_count; i++) {
        const Field *field = &record->fields[i];
        g_string_append_c(out, i ? '|' : ':');
        g_string_append_len(out, field->text.data, (gssize)field->text.length);
        if (field->kind == FIELD_QUOTED && field->text.length == 0)
            g_string_append(out, "<empty>");
        if (field->kind == FIELD_NULL)
            g_string_append(out, "<null>");
    }
}

char *reading_transcript(const Setup *setup, Text bytes)
{
    g_autoptr(Reading) reading = reading_open(setup, bytes);
    GString *out = g_string_new(NULL);
    if (reading->reader) {
        const Layout *layout = reader_layout(reading->reader);
        write_header(out, layout);
        Record record;
        while (reader_next(reading->reader, &record, &reading->error) == READ_RECORD)
            write_record(out, &record, layout->field_count + layout->carried_count);
    }
    if (reading->error) {
        g_assert_true(error_is(reading->error, FAULT_FILE));
        g_string_append_printf(out, " FAILS %s", reading->error->message);
    }
    return g_string_free(out, FALSE);
}

void example_check(const Example *example)
{
    static const size_t sizes[] = {0, 1, 7, 64};
    for (size_t i = 0; i < G_N_ELEMENTS(sizes); i++) {
        Setup setup = example->setup;
        setup.buffer_bytes = sizes[i];
        g_autofree char *transcript = reading_transcript(&setup, example->bytes);
        if (!g_pattern_match_simple(example->transcript, transcript)) {
            g_test_fail_printf("%s: got <%s>, not <%s>", example->name, transcript,
                               example->transcript);
            return;
        }
    }
}

static void run_example(const void *example)
{
    example_check(example);
}

void examples_add(const char *group, const Example *examples, size_t count)
{
    g_test_set_nonfatal_assertions();
    for (size_t i = 0; i < count; i++) {
        g_autofree char *path = g_strdup_printf("/%s/%s", group, examples[i].name);
        g_test_add_data_func(g_strdelimit(path, " ", '-'), &examples[i], run_example);
    }
}
