/* The words for a bad row. */
#pragma once

#include "read/damage.h"

/* Why the reader's current row is bad, or NULL if it is good. The reader owns the text. */
const char *flaw_describe(Reader *reader, Damage damage, bool repeats_header);
