#include "format/text/rejects.h"

#include "format/rejects_file.h"

typedef struct {
    RejectsWriter writer;
    const TextLayout *layout;
    const Footer *footer;
    RejectsFile file;
    int64_t rows;
} TextRejects;

static void add_line(TextRejects *rejects, Text line)
{
    const char *row_end = rejects->layout->row_end;
    buffer_append(&rejects->file.text, line.data, line.length);
    buffer_append(&rejects->file.text, row_end, strlen(row_end));
}

static void rejects_free(RejectsWriter *writer)
{
    TextRejects *rejects = (TextRejects *)writer;
    rejects_file_clear(&rejects->file);
    g_free(rejects);
}

/* A footer also counts the other tables' lines that `from_line` has put above a row. */
static int64_t count_others_lines(const TextLayout *layout, Text raw)
{
    LineFilter *filter = layout->splitter.filter;
    size_t row_end_bytes = strlen(layout->row_end);
    const char *end = raw.data + raw.length;
    int64_t count = 0;
    for (const char *at = raw.data; filter && row_end_bytes > 0;) {
        const char *stop = memmem(at, (size_t)(end - at), layout->row_end, row_end_bytes);
        LineOwner owner = stop ? filter_owner(filter, (Text){at, (size_t)(stop - at)}) : LINE_OWN;
        if (owner == LINE_OWN)
            break;
        count += owner == LINE_OTHERS;
        at = stop + row_end_bytes;
    }
    return count;
}

static bool rejects_add(RejectsWriter *writer, G_GNUC_UNUSED int64_t ordinal, Text raw,
                        GError **error)
{
    TextRejects *rejects = (TextRejects *)writer;
    add_line(rejects, raw);
    rejects->rows += 1 + count_others_lines(rejects->layout, raw);
    return rejects_file_flush(&rejects->file, false, error);
}

static bool rejects_finish(RejectsWriter *writer, GError **error)
{
    TextRejects *rejects = (TextRejects *)writer;
    footer_write(rejects->footer, rejects->rows, &rejects->file.text);
    return rejects_file_flush(&rejects->file, true, error);
}

RejectsWriter *text_rejects_new(const TextLayout *layout, const Footer *footer, int fd)
{
    TextRejects *rejects = g_new0(TextRejects, 1);
    rejects->writer = (RejectsWriter){rejects_add, rejects_finish, rejects_free, ".csv"};
    rejects->layout = layout;
    rejects->footer = footer;
    const Decoder *decoder = layout->splitter.window->decoder;
    rejects->file = (RejectsFile){fd, decoder->converter ? decoder->encoding : NULL};
    if (layout->has_byte_order_mark)
        buffer_append(&rejects->file.text, BYTE_ORDER_MARK, strlen(BYTE_ORDER_MARK));
    if (layout->title_count > 0)
        buffer_append(&rejects->file.text, layout->titles.data, layout->titles.length);
    /* The feed will skip as many lines of this as it did of the file. */
    g_autofree char *blank = g_strnfill(layout->splitter.record_width, ' ');
    for (int64_t i = (int64_t)layout->title_count; i < layout->splitter.options->dialect->skip_rows;
         i++)
        add_line(rejects, text_of(blank));
    if (layout->sep_line)
        add_line(rejects, text_of(layout->sep_line));
    if (layout->header_line)
        add_line(rejects, text_of(layout->header_line));
    return &rejects->writer;
}
