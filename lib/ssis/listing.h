/* A translation as text. Nothing from a package can act on a terminal, or leave its comment. */
#pragma once

#include "ssis/translation.h"

/* Each remark as a line that begins with `prefix`. */
void listing_write_remarks(const Translation *translation, const char *prefix, GString *out);

void listing_write_tables(const Translation *translation, GString *out);

/* `folder` is that of a single feed, or holds those of several. It may be NULL. */
void listing_write_feeds(const Translation *translation, const char *folder, GString *out);
