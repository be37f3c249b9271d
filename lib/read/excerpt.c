#include "read/excerpt.h"

#include "base/fd.h"
#include "read/reader_state.h"

#define FLUSH_BYTES 65536

struct Excerpt {
    const Reader *reader;
    int fd;
    iconv_t converter; /* NULL for UTF-8, and until the first write */
    Buffer text;
    Buffer encoded;
    int64_t rows;
};

static void add_line(Excerpt *excerpt, Text line)
{
    const char *row_end = excerpt->reader->top.layout.row_end;
    buffer_append(&excerpt->text, line.data, line.length);
    buffer_append(&excerpt->text, row_end, strlen(row_end));
}

Excerpt *excerpt_new(const Reader *reader, int fd)
{
    Excerpt *excerpt = g_new0(Excerpt, 1);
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
    return excerpt;
}

void excerpt_free(Excerpt *excerpt)
{
    if (!excerpt)
        return;
    if (excerpt->converter)
        iconv_close(excerpt->converter);
    buffer_clear(&excerpt->text);
    buffer_clear(&excerpt->encoded);
    g_free(excerpt);
}

static bool encode(Excerpt *excerpt, bool last, GError **error)
{
    const char *encoding = excerpt->reader->options.dialect->encoding;
    if (!excerpt->converter && !converter_open(&excerpt->converter, encoding, "UTF-8", error))
        return false;
    char *input = excerpt->text.data;
    size_t left = excerpt->text.length;
    excerpt->encoded.length = 0;
    if (converter_run(excerpt->converter, &input, &left, &excerpt->encoded) != 0)
        return error_set(error, FAULT_FILE, "the rejected rows cannot be written in `encoding` %s",
                         encoding);
    if (last)
        converter_run(excerpt->converter, NULL, &left, &excerpt->encoded);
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

bool excerpt_add(Excerpt *excerpt, Text raw, GError **error)
{
    add_line(excerpt, raw);
    excerpt->rows++;
    return excerpt->text.length < FLUSH_BYTES || flush(excerpt, false, error);
}

bool excerpt_finish(Excerpt *excerpt, GError **error)
{
    footer_write(&excerpt->reader->footer, excerpt->rows, &excerpt->text);
    return flush(excerpt, true, error);
}
