#include "format/text/excerpt.h"

#include "base/fd.h"
#include "format/text/reader_state.h"

#define FLUSH_BYTES 65536

typedef struct {
    RejectsWriter writer;
    const TextReader *reader;
    int fd;
    iconv_t converter; /* NULL for UTF-8, and until the first write */
    Buffer text;
    Buffer encoded;
    int64_t rows;
} Excerpt;

static void add_line(Excerpt *excerpt, Text line)
{
    const char *row_end = excerpt->reader->top.layout.row_end;
    buffer_append(&excerpt->text, line.data, line.length);
    buffer_append(&excerpt->text, row_end, strlen(row_end));
}

static void excerpt_free(RejectsWriter *writer)
{
    Excerpt *excerpt = (Excerpt *)writer;
    if (excerpt->converter)
        iconv_close(excerpt->converter);
    buffer_clear(&excerpt->text);
    buffer_clear(&excerpt->encoded);
    g_free(excerpt);
}

static bool encode(Excerpt *excerpt, bool last, GError **error)
{
    const char *encoding = excerpt->reader->options.dialect->encoding;
    if (!excerpt->converter && !transcode_open(&excerpt->converter, encoding, "UTF-8", error))
        return false;
    char *input = excerpt->text.data;
    size_t left = excerpt->text.length;
    excerpt->encoded.length = 0;
    if (transcode_run(excerpt->converter, &input, &left, &excerpt->encoded) != 0)
        return error_fail(error, FAILURE_ENCODING,
                          "the rejected rows cannot be written in `encoding` %s", encoding);
    if (last)
        transcode_run(excerpt->converter, NULL, &left, &excerpt->encoded);
    return true;
}

static bool flush(Excerpt *excerpt, bool last, GError **error)
{
    bool converts = excerpt->reader->decoder.converter != NULL;
    if (converts && !encode(excerpt, last, error))
        return false;
    Buffer bytes = converts ? excerpt->encoded : excerpt->text;
    excerpt->text.length = 0;
    return fd_write(excerpt->fd, bytes.data, bytes.length, "the rejected rows", error);
}

static bool excerpt_add(RejectsWriter *writer, Text raw, GError **error)
{
    Excerpt *excerpt = (Excerpt *)writer;
    add_line(excerpt, raw);
    excerpt->rows++;
    return excerpt->text.length < FLUSH_BYTES || flush(excerpt, false, error);
}

static bool excerpt_finish(RejectsWriter *writer, GError **error)
{
    Excerpt *excerpt = (Excerpt *)writer;
    footer_write(&excerpt->reader->footer, excerpt->rows, &excerpt->text);
    return flush(excerpt, true, error);
}

RejectsWriter *excerpt_new(const Reader *base, int fd)
{
    const TextReader *reader = (const TextReader *)base;
    Excerpt *excerpt = g_new0(Excerpt, 1);
    excerpt->writer = (RejectsWriter){excerpt_add, excerpt_finish, excerpt_free};
    excerpt->reader = reader;
    excerpt->fd = fd;
    const Top *top = &reader->top;
    if (top->has_byte_order_mark)
        buffer_append(&excerpt->text, BYTE_ORDER_MARK, strlen(BYTE_ORDER_MARK));
    /* The feed will skip as many lines of the excerpt as it did of the file. */
    g_autofree char *blank = g_strnfill(top->splitter.record_width, ' ');
    for (int64_t i = 0; i < reader->options.dialect->skip_rows; i++)
        add_line(excerpt, text_of(blank));
    if (top->sep_line)
        add_line(excerpt, text_of(top->sep_line));
    if (top->header_line)
        add_line(excerpt, text_of(top->header_line));
    return &excerpt->writer;
}
