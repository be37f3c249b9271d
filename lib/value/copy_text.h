/* Binary tuples > rows of COPY's text format.
 *
 * One COPY has one format, and a type without an encoder can be sent only as text. So the row's
 * other values are spelled again, in a way that no setting of the session changes. */
#pragma once

#include "base/buffer.h"
#include "base/text.h"
#include "model/value_type.h"

/* Whether an encoded value of this type has such a spelling. Money's depends on the locale. */
bool copy_text_can_spell(const ValueType *type);

/* Appends the spelling of one field that is not NULL, without COPY's escapes. */
void copy_text_spell(const ValueType *type, Text field, Buffer *out);

/* `types` has one for each field of a tuple, or NULL where the field is text already. */
void copy_text_append(const ValueType *const *types, Text tuples, Buffer *out);
