/* Some of a file's records, written as a file that the same feed can read: in the same encoding,
 * under the same header, and above the same footer with its row count put right. */
#pragma once

#include "read/reader.h"

typedef struct Excerpt Excerpt;

/* Borrows the reader and the descriptor. */
Excerpt *excerpt_new(const Reader *reader, int fd);
void excerpt_free(Excerpt *excerpt);

/* Adds a record by its raw text. */
MUST_CHECK bool excerpt_add(Excerpt *excerpt, Text raw, GError **error);

/* Writes what is left. The reader must have returned READ_END. */
MUST_CHECK bool excerpt_finish(Excerpt *excerpt, GError **error);
