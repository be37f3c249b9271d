/* Text in a sender's encoding, to UTF-8 and back. */
#pragma once

#include "base/buffer.h"
#include "input/stream.h"

#include <iconv.h>

/* Fails with FAULT_SETUP, and leaves *converter as it was. */
MUST_CHECK bool transcode_open(iconv_t *converter, const char *to, const char *from,
                               GError **error);

/* Appends the conversion of `*input` or, if `input` is NULL, what iconv has held back. Returns 0,
 * or iconv's errno with `*input` at the bytes that it could not take. */
int transcode_run(iconv_t converter, char **input, size_t *left, Buffer *out);

typedef enum {
    DECODER_READING,
    DECODER_ENDED,
    DECODER_STUCK, /* at bytes that are not text; all before them has been delivered */
} DecoderState;

/* An input's text, as valid UTF-8 with no NUL. A byte-order mark is left in it. */
typedef struct {
    Stream *stream;
    const char *encoding;
    iconv_t converter; /* NULL for UTF-8 */
    Buffer pending;    /* bytes read and not yet decoded */
    iconv_t measurer;  /* the other way, once decoder_count_bytes needs it */
    DecoderState state;
    bool allows_nul; /* set by the caller: a NUL that could be a whole field is let through */
    bool has_nul;    /* one has been */
    char last_byte;  /* of the text so far */
    unsigned char bad_byte;
} Decoder;

/* Fails if the input is of a known kind that is not text. One that begins with UTF-8's byte-order
 * mark is UTF-8, whatever `encoding` says. Borrows `encoding`. Close the decoder
 * even if this fails. */
MUST_CHECK bool decoder_open(Decoder *decoder, const Input *input, const char *encoding,
                             GError **error);
void decoder_close(Decoder *decoder);

/* Reads `length` more bytes of the stream and appends their text. */
MUST_CHECK bool decoder_read(Decoder *decoder, size_t length, Buffer *out, GError **error);

/* How many bytes a piece of the text had in the input. */
size_t decoder_count_bytes(Decoder *decoder, Text text);

/* Sets the error that says why the decoder is stuck, and returns false. */
bool decoder_refuse(const Decoder *decoder, int64_t line, GError **error);
