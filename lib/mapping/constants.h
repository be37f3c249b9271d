/* Values that come from the delivery and not from its records: `meta` and `from_name`. */
#pragma once

#include "mapping/mapping.h"
#include "model/outcome.h"

/* What `from_name` takes from a file's name, or NULL if it does not match. The caller frees it. */
char *constant_from_name(const GRegex *from_name, const char *name);

/* Appends the column's COPY field, which is the same for every row of this file. */
MUST_CHECK bool constant_encode(const Mapping *mapping, const Binding *binding, const Outcome *file,
                                Buffer *out, GError **error);
