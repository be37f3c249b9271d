/* Names for the tables and columns that pgchute proposes or adds. */
#pragma once

#include <glib.h>

#define IDENTIFIER_MAX_BYTES 63

/* Any text as a name in lower case with underscores, short enough for PostgreSQL. It may be empty.
 * The caller frees it. */
char *identifier_from_text(const char *text);

/* The same without accents, and never the name of a system column. */
char *identifier_for_header(const char *header);

/* Cuts a name between characters, and not after an underscore. */
void identifier_shorten(GString *name, size_t max_bytes);
