/* A Lookup on a table or a plain query, as subqueries. */
#pragma once

#include "ssis/branch.h"

/* Whether the lookup's error output carries rows without a match on to be loaded, and not to a
 * place for errors. */
bool lookup_passes_unmatched(const Branch *branch, const Element *lookup, const Element *output);

/* Narrows the branch to the rows that leave by `output`, and adds the columns that they gain. */
void lookup_apply(Branch *branch, const Element *component, const Element *output);

/* Whether this is the output for rows without a match, although the Lookup treats those as errors.
 */
bool lookup_output_is_idle(const Element *lookup, const Element *output);
