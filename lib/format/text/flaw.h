/* The words for a bad row. */
#pragma once

#include "format/text/reader_state.h"

/* Why the reader's current row is bad, or NULL if it is good. The reader owns the text. */
const char *flaw_describe(TextReader *reader, Damage damage, bool repeats_header);
