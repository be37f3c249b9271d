#include "format/text/rejects.h"

#include "base/fd.h"

#define FLUSH_BYTES 65536

typedef struct {
    RejectsWriter writer;
    const TextLayout *layout;
    const Footer *footer;
    const Decoder *decoder;
    int fd;
    iconv_t converter; /* NULL for UTF-8, and until the first write */
    Buffer text;
    Buffer encoded;
    int64_t rows;
} TextRejects;

static void add_line(TextRejects *rejects, Text line)
{
    const char *row_end = rejects->layout->row_end;
    buffer_append(&rejects->text, line.data, line.length);
    buffer_append(&rejects->text, row_end, strlen(row_end));
}

static void rejects_free(RejectsWriter *writer)
{
    TextRejects *rejects = (TextRejects *)writer;
    if (rejects->converter)
        iconv_close(rejects->converter);
    buffer_clear(&rejects->text);
    buffer_clear(&rejects->encoded);
    g_free(rejects);
}

static bool encode(TextRejects *rejects, bool last, GError **error)
{
    const char *encoding = rejects->decoder->encoding;
    if (!rejects->converter && !transcode_open(&rejects->converter, encoding, "UTF-8", error))
        return false;
    char *input = rejects->text.data;
    size_t left = rejects->text.length;
    rejects->encoded.length = 0;
    if (transcode_run(rejects->converter, &input, &left, &rejects->encoded) != 0)
        return error_fail(error, FAILURE_ENCODING,
                          "the rejected rows cannot be written in `encoding` %s", encoding);
    if (last)
        transcode_run(rejects->converter, NULL, &left, &rejects->encoded);
    return true;
}

static bool flush(TextRejects *rejects, bool last, GError **error)
{
    bool converts = rejects->decoder->converter != NULL;
    if (converts && !encode(rejects, last, error))
        return false;
    Buffer bytes = converts ? rejects->encoded : rejects->text;
    rejects->text.length = 0;
    return fd_write(rejects->fd, bytes.data, bytes.length, "the rejected rows", error);
}

static bool rejects_add(RejectsWriter *writer, Text raw, GError **error)
{
    TextRejects *rejects = (TextRejects *)writer;
    add_line(rejects, raw);
    rejects->rows++;
    return rejects->text.length < FLUSH_BYTES || flush(rejects, false, error);
}

static bool rejects_finish(RejectsWriter *writer, GError **error)
{
    TextRejects *rejects = (TextRejects *)writer;
    footer_write(rejects->footer, rejects->rows, &rejects->text);
    return flush(rejects, true, error);
}

RejectsWriter *text_rejects_new(const TextLayout *layout, const Footer *footer, int fd)
{
    TextRejects *rejects = g_new0(TextRejects, 1);
    rejects->writer = (RejectsWriter){rejects_add, rejects_finish, rejects_free};
    rejects->layout = layout;
    rejects->footer = footer;
    rejects->decoder = layout->splitter.window->decoder;
    rejects->fd = fd;
    if (layout->has_byte_order_mark)
        buffer_append(&rejects->text, BYTE_ORDER_MARK, strlen(BYTE_ORDER_MARK));
    /* The feed will skip as many lines of this as it did of the file. */
    g_autofree char *blank = g_strnfill(layout->splitter.record_width, ' ');
    for (int64_t i = 0; i < layout->splitter.options->dialect->skip_rows; i++)
        add_line(rejects, text_of(blank));
    if (layout->sep_line)
        add_line(rejects, text_of(layout->sep_line));
    if (layout->header_line)
        add_line(rejects, text_of(layout->header_line));
    return &rejects->writer;
}
