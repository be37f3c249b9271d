/* The names in a file's header: which column each one means, and how to compare them. */
#pragma once

#include "mapping/mapping.h"

/* Sets `field` to the header that spells the binding's name best, or to NO_FIELD. `folded` has each
 * header as text_fold_name gives it. Fails if two headers, or two columns, fit equally well. */
MUST_CHECK bool header_find(const Mapping *mapping, const Binding *binding,
                            const char *const *header, const GPtrArray *folded, size_t *field,
                            GError **error);

/* Whether a column of this name, with no settings, could take the header. */
bool header_fits_column(const char *header, const char *column);

/* Whether two headers say the same, perhaps in another case or with other punctuation. */
bool header_equal(const char *a, const char *b);

/* Whether a header matches one of the globs, as written or in the way that names are compared. */
bool header_matches(const char *header, const char *const *globs);

/* The first few names, quoted, for a message; NULL if there are none. The caller frees it. */
char *header_list(const GPtrArray *names);
