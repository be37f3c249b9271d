/* The text of a rejects file, on its way to a descriptor in the sender's encoding. */
#pragma once

#include "input/encoding.h"

typedef struct {
    int fd;
    const char *encoding; /* borrowed; NULL for UTF-8 */
    Buffer text;          /* UTF-8 that is yet to be written: append to it */
    iconv_t converter;
    Buffer encoded;
} RejectsFile;

/* Writes the text if there is enough of it, or if it is the `last`. */
MUST_CHECK bool rejects_file_flush(RejectsFile *file, bool last, GError **error);

/* Leaves the descriptor open. */
void rejects_file_clear(RejectsFile *file);
