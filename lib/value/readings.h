/* A field's text together with its readings as other types, for SQL that takes it both ways. */
#pragma once

#include "model/value_type.h"
#include "value/encoder.h"

/* Whether the file's decimal mark or date order has a say in reading this type. */
bool readings_can_differ(const ValueType *type);

/* Its datum is a text[]: the text, and then for each of the ValueTypes what the text is by the
 * file's conventions, spelled for the server, or NULL if it is none. Money is spelled as a numeric.
 * Borrows the types. */
Encoder *readings_encoder_new(const GPtrArray *types, const ColumnSettings *settings,
                              Conventions *conventions);
