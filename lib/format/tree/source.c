#include "format/tree/source.h"

#include "base/fd.h"

#include <inttypes.h>

#define DEFAULT_STEP_BYTES (128 << 10)

/* A document begins with a byte-order mark or with ASCII, and either gives UTF-16 away. */
static char *find_utf16(Text head)
{
    if (head.length < 2)
        return NULL;
    if (memcmp(head.data, "\xff\xfe", 2) == 0 || (head.data[0] && !head.data[1]))
        return g_strdup("UTF-16LE");
    if (memcmp(head.data, "\xfe\xff", 2) == 0 || (!head.data[0] && head.data[1]))
        return g_strdup("UTF-16BE");
    return NULL;
}

static bool follow_declaration(Source *source, const Input *input, EncodingFinder *find,
                               GError **error)
{
    Text head = stream_head(source->decoder.stream);
    source->encoding = find_utf16(head);
    if (!source->encoding && find)
        source->encoding = find(head);
    if (!source->encoding)
        return true;

    /* A name that iconv lacks is the sender's fault here, and must not pause the feed. */
    iconv_t converter = NULL;
    if (!transcode_open(&converter, "UTF-8", source->encoding, NULL))
        return error_fail(error, FAILURE_ENCODING,
                          "the file declares the unknown encoding \"%s\": set `encoding` to the "
                          "name that `iconv -l` has for it",
                          source->encoding);
    iconv_close(converter);
    decoder_close(&source->decoder);
    return decoder_open(&source->decoder, input, source->encoding, error);
}

bool source_open(Source *source, const Input *input, const ReadOptions *options,
                 EncodingFinder *find, GError **error)
{
    *source = (Source){.start = 1,
                       .max_record_bytes = options->dialect->max_record_bytes,
                       .stop_fd = input->stop_fd};
    buffer_pad(&source->text, TEXT_PADDING);
    if (!decoder_open(&source->decoder, input, options->dialect->encoding, error))
        return false;
    size_t step = MIN(stream_size(source->decoder.stream), DEFAULT_STEP_BYTES - 1) + 1;
    source->step_bytes = options->buffer_bytes ? options->buffer_bytes : step;
    return source->decoder.converter || follow_declaration(source, input, find, error);
}

void source_close(Source *source)
{
    decoder_close(&source->decoder);
    buffer_clear(&source->text);
    g_free(source->encoding);
}

bool source_check_length(const Source *source, uint64_t length, int64_t line, GError **error)
{
    return length <= source->max_record_bytes ||
           error_fail(error, FAILURE_TOO_LARGE,
                      "line %" PRId64 ": a record or a value is larger than `max_record` (%" PRIu64
                      " bytes): see that `records` names the rows, or raise the limit",
                      line, source->max_record_bytes);
}

bool source_extend(Source *source, Offset keep, Offset at, int64_t line, GError **error)
{
    Text held = source_slice(source, keep, source_end(source));
    if (source->decoder.state == DECODER_STUCK) {
        Text ahead = source_slice(source, at, source_end(source));
        for (size_t i = 0; i < ahead.length; i++)
            line += ahead.data[i] == '\n';
        return decoder_refuse(&source->decoder, line, error);
    }
    if (!source_check_length(source, held.length, line, error) ||
        !fd_check_stop(source->stop_fd, error))
        return false;

    memmove(source->text.data, held.data, held.length);
    source->text.length = held.length;
    source->start = keep;
    /* Growing by a share of what is held keeps the rereading of a long value linear. */
    bool read = decoder_read(&source->decoder, MAX(source->step_bytes, held.length / 2),
                             &source->text, error);
    source->final = source->decoder.state == DECODER_ENDED;
    buffer_pad(&source->text, TEXT_PADDING);
    return read;
}
