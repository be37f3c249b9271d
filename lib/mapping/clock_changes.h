/* Timestamps around a change of the clocks, for one file.
 *
 * When the clocks go back, an hour's local times each name two instants. The encoder takes the
 * later one, as PostgreSQL does. Where the order of the rows shows that they pass through that hour
 * twice, the earlier pass is moved here. Two rows that would still get one key fail the file. */
#pragma once

#include "mapping/survey.h"

typedef struct ClockChanges ClockChanges;

/* For the source's column. Copies `start`, a survey that has read nothing, and borrows the plan. */
ClockChanges *clock_changes_new(const Survey *start, const Plan *plan, const ColumnSource *source);
void clock_changes_free(ClockChanges *changes);

/* Call it when `encoder` has appended the record's value to `out` with VALUE_AT_CLOCK_CHANGE.
 * `collides` says whether a row that may mean another time has the same key: an earlier one, or
 * one of another file, if this file stops in an hour that it may have passed once or twice. */
MUST_CHECK bool clock_changes_resolve(ClockChanges *changes, Encoder *encoder, const Record *record,
                                      Buffer *out, bool *collides, GError **error);
