/* Writes a zip of rejected rows, one file after another. A failure is kept for zip_writer_finish.
 */
#pragma once

#include "base/error.h"
#include "base/text.h"

typedef struct ZipWriter ZipWriter;

/* Borrows the descriptor. A zip must have been read before, which has loaded libarchive. */
ZipWriter *zip_writer_new(int fd);
void zip_writer_free(ZipWriter *writer);

void zip_writer_begin_file(ZipWriter *writer, const char *path);
void zip_writer_append(ZipWriter *writer, Text bytes);
MUST_CHECK bool zip_writer_finish(ZipWriter *writer, GError **error);
