/* The `done_file` by which a sender says that a file is whole. No I/O. */
#pragma once

#include "base/text.h"

#define MARKER_MAX_BYTES 4096

/* "a.csv.done"; or "a.done" where that would be too long. The caller frees these three. */
char *marker_name(const char *name, const char *done_file);

/* "a.done", which is accepted too. */
char *marker_short_name(const char *name, const char *done_file);

/* The first word that is an MD5, SHA-1, SHA-256 or SHA-512 in hex, in lower case; or NULL. */
char *marker_checksum(Text content);

/* Whether the suffix, such as ".sha256", promises a checksum. */
bool marker_needs_checksum(const char *done_file);
