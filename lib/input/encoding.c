#include "input/encoding.h"

#include "base/bytes.h"

#include <errno.h>
#include <inttypes.h>

#define UTF8_MAX_BYTES 4
#define VALIDATE_BYTES 64
#define SPARE_BYTES 64

bool transcode_open(iconv_t *converter, const char *to, const char *from, GError **error)
{
    iconv_t opened = iconv_open(to, from);
    if ((intptr_t)opened == -1)
        return error_set(error, FAULT_SETUP,
                         "cannot convert %s to %s: `encoding` must be a name that `iconv -l` lists",
                         from, to);
    *converter = opened;
    return true;
}

int transcode_run(iconv_t converter, char **input, size_t *left, Buffer *out)
{
    int result = E2BIG;
    while (result == E2BIG) {
        size_t room = *left * 2 + SPARE_BYTES;
        char *to = buffer_reserve(out, room);
        result = iconv(converter, input, left, &to, &room) == (size_t)-1 ? errno : 0;
        out->length = (size_t)(to - out->data);
    }
    return result;
}

bool decoder_open(Decoder *decoder, const Input *input, const char *encoding, GError **error)
{
    *decoder =
        (Decoder){.stream = stream_open(input, error), .encoding = encoding, .last_byte = '\n'};
    if (!decoder->stream || !signature_check_text(stream_head(decoder->stream), error))
        return false;
    Text head = stream_head(decoder->stream);
    if (g_strstr_len(head.data, (gssize)MIN(head.length, strlen(BYTE_ORDER_MARK)), BYTE_ORDER_MARK))
        decoder->encoding = "UTF-8";
    return g_ascii_strcasecmp(decoder->encoding, "UTF-8") == 0 ||
           transcode_open(&decoder->converter, "UTF-8", encoding, error);
}

void decoder_close(Decoder *decoder)
{
    if (decoder->converter)
        iconv_close(decoder->converter);
    if (decoder->measurer)
        iconv_close(decoder->measurer);
    buffer_clear(&decoder->pending);
    stream_free(decoder->stream);
}

/* In UTF-16 and in binary data a NUL soon follows a letter, a digit or another NUL. */
static bool pass_nul(Decoder *decoder, int before)
{
    bool passes = decoder->allows_nul && before != '\0' && !g_ascii_isalnum(before);
    decoder->has_nul |= passes;
    return passes;
}

static inline bool is_two_byte_character(const unsigned char *at)
{
    return at[0] >= 0xc2 && at[0] <= 0xdf && (at[1] & 0xc0) == 0x80;
}

/* GLib validates a byte at a time, so it is given only what is neither ASCII nor an accented
 * letter. */
static size_t count_valid(Decoder *decoder, const char *data, size_t length)
{
    const char *at = data;
    const char *end = data + length;
    for (const char *before = NULL; at != before;) {
        before = at;
        at += bytes_count_ascii(at, (size_t)(end - at));
        const char *accents = at;
        while (end - at >= 2 && is_two_byte_character((const unsigned char *)at))
            at += 2;
        if (at == accents)
            g_utf8_validate_len(at, MIN((size_t)(end - at), VALIDATE_BYTES), &at);
        at += at < end && *at == '\0' && pass_nul(decoder, at > data ? at[-1] : decoder->last_byte);
    }
    if (at > data)
        decoder->last_byte = at[-1];
    return (size_t)(at - data);
}

static void stick(Decoder *decoder, char byte)
{
    decoder->state = DECODER_STUCK;
    decoder->bad_byte = (unsigned char)byte;
}

static bool append_stream(Decoder *decoder, size_t length, Buffer *out, GError **error)
{
    ssize_t count = stream_read(decoder->stream, buffer_reserve(out, length), length, error);
    if (count < 0)
        return false;
    out->length += (size_t)count;
    if ((size_t)count < length)
        decoder->state = DECODER_ENDED;
    return true;
}

static bool read_utf8(Decoder *decoder, size_t length, Buffer *out, GError **error)
{
    size_t start = out->length;
    if (decoder->pending.length > 0)
        buffer_append(out, decoder->pending.data, decoder->pending.length);
    decoder->pending.length = 0;
    if (!append_stream(decoder, length, out, error))
        return false;
    size_t valid = start + count_valid(decoder, out->data + start, out->length - start);
    size_t left = out->length - valid;
    if (left >= UTF8_MAX_BYTES || (left > 0 && decoder->state == DECODER_ENDED))
        stick(decoder, out->data[valid]);
    else if (left > 0)
        buffer_append(&decoder->pending, out->data + valid, left);
    out->length = valid;
    return true;
}

static bool read_converted(Decoder *decoder, size_t length, Buffer *out, GError **error)
{
    Buffer *pending = &decoder->pending;
    if (!append_stream(decoder, length, pending, error))
        return false;
    size_t start = out->length;
    char *input = pending->data;
    int result = transcode_run(decoder->converter, &input, &pending->length, out);
    if (result == 0 && decoder->state == DECODER_ENDED)
        transcode_run(decoder->converter, NULL, &pending->length, out);
    else if (result == EILSEQ || decoder->state == DECODER_ENDED)
        stick(decoder, *input);
    memmove(pending->data, input, pending->length);

    size_t valid = start + count_valid(decoder, out->data + start, out->length - start);
    if (valid < out->length)
        stick(decoder, out->data[valid]);
    out->length = valid;
    return true;
}

bool decoder_read(Decoder *decoder, size_t length, Buffer *out, GError **error)
{
    return decoder->converter ? read_converted(decoder, length, out, error)
                              : read_utf8(decoder, length, out, error);
}

static size_t measure(iconv_t measurer, Text text)
{
    char *from = (char *)text.data;
    size_t bytes = 0;
    for (bool full = true; full;) {
        char scratch[SPARE_BYTES];
        char *to = scratch;
        size_t room = sizeof scratch;
        full = iconv(measurer, &from, &text.length, &to, &room) == (size_t)-1 && errno == E2BIG;
        bytes += sizeof scratch - room;
    }
    return bytes;
}

size_t decoder_count_bytes(Decoder *decoder, Text text)
{
    /* The first output may begin with a byte-order mark, so it is thrown away. */
    if (decoder->converter && !decoder->measurer &&
        transcode_open(&decoder->measurer, decoder->encoding, "UTF-8", NULL))
        measure(decoder->measurer, text_of(" "));
    return decoder->measurer ? measure(decoder->measurer, text) : text.length;
}

/* Windows adds characters to several encodings, and still calls them by the standard's name. */
static const char *advice_on(const char *encoding)
{
    static const struct {
        const char *names;
        const char *advice;
    } WINDOWS[] = {
        {"^(shift.?jis|sjis|ms.kanji)$", "\"CP932\", which is the Shift-JIS of Windows"},
        {"^(gb2312|euc.?cn|gbk)$", "\"GB18030\", which has all that Windows adds"},
        {"^euc.?kr$", "\"CP949\", which is the EUC-KR of Windows"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(WINDOWS); i++)
        if (g_regex_match_simple(WINDOWS[i].names, encoding, G_REGEX_CASELESS, 0))
            return WINDOWS[i].advice;
    return "\"WINDOWS-1252\" or \"UTF-16\"";
}

bool decoder_refuse(const Decoder *decoder, int64_t line, GError **error)
{
    if (!stream_check_intact(decoder->stream, error))
        return false;
    if (decoder->bad_byte == 0)
        return error_fail(error, FAILURE_ENCODING,
                          "line %" PRId64 ": a NUL byte is not text: the file is binary or "
                          "damaged, or needs another `encoding`, such as \"UTF-16\"",
                          line);
    return error_fail(error, FAILURE_ENCODING,
                      "line %" PRId64 ": byte 0x%02x is not %s text: unless the file is binary, "
                      "set `encoding` to what the sender uses, such as %s",
                      line, decoder->bad_byte, decoder->encoding, advice_on(decoder->encoding));
}
