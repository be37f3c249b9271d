/* A source's bytes > valid UTF-8 with no NUL. */
#pragma once

#include "input/source.h"
#include "input/transcode.h"

typedef enum {
    DECODER_READING,
    DECODER_ENDED,
    DECODER_STUCK, /* at bytes that are not text; all before them has been delivered */
} DecoderState;

typedef struct {
    Source *source;
    const char *encoding;
    iconv_t converter; /* NULL for UTF-8 */
    Buffer pending;    /* bytes read and not yet decoded */
    DecoderState state;
    unsigned char bad_byte;
} Decoder;

/* Borrows both. Close the decoder even if this fails. */
MUST_CHECK bool decoder_open(Decoder *decoder, Source *source, const char *encoding,
                             GError **error);
void decoder_close(Decoder *decoder);

/* Reads `length` more bytes of the source and appends their text. */
MUST_CHECK bool decoder_read(Decoder *decoder, size_t length, Buffer *out, GError **error);

/* Sets the error that says why the decoder is stuck, and returns false. */
bool decoder_refuse(const Decoder *decoder, int64_t line, GError **error);
