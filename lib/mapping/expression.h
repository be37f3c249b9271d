/* Makes the casts of `value` in a column's `sql` follow the file's conventions. */
#pragma once

#include "mapping/binding.h"

/* Fills in the binding's `sql`, and its `readings` or `value_is_respelled`. It has its `type` and
 * `null_values`, and `found` is what type_lookup_value gave. */
void expression_bind(Binding *binding, const ValueType *found);
