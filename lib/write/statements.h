/* The SQL that carries out a plan. Pure. Each function returns a string to free. */
#pragma once

#include "mapping/plan.h"

#define STAGE "pg_temp.pgchute_stage"
#define STAGED_KEYS "pg_temp.pgchute_keys"

char *statement_copy(const Mapping *mapping, const Plan *plan);

/* The stage has the plan's fields as they are encoded, then the line. */
char *statement_create_stage(const Plan *plan);
char *statement_analyze_stage(const Plan *plan);

/* From the stage to the table. `repeats` says that a key may be staged more than once. */
char *statement_insert(const Mapping *mapping, const Plan *plan, bool repeats);
char *statement_update(const Mapping *mapping, const Plan *plan,
                       bool repeats); /* NULL: none to set */

/* Works out the staged values of one source. */
char *statement_evaluate(const Mapping *mapping, const Plan *plan, size_t source);

/* `count` and first `line` of the staged rows whose values the table does not have under their key.
 */
char *statement_count_differing(const Mapping *mapping, const Plan *plan);

/* `count` of the stage's distinct keys, and how many of those are `incomplete`. */
char *statement_count_keys(const Mapping *mapping, const Plan *plan);

/* Adds the stage's keys to STAGED_KEYS, or with `create` makes that table, empty. */
char *statement_keep_keys(const Mapping *mapping, const Plan *plan, bool create);

/* Copies out the first `count` sources of at most `limit` stored rows. With `range`, only of those
 * whose first key column lies within its two values. */
char *statement_fetch(const Mapping *mapping, const Plan *plan, size_t count, const int64_t *range,
                      size_t limit);
