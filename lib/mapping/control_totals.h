/* The sums that a `footer` states for columns, checked against the file's rows, exactly. */
#pragma once

#include "mapping/plan.h"

typedef struct ControlTotals ControlTotals;

/* Fails with FAULT_SETUP if a group in the `footer` of one of a feed's tables names a column of
 * none that shares that footer. */
MUST_CHECK bool control_totals_check_names(const Mapping *const *mappings, size_t count,
                                           GError **error);

/* Returns NULL if the footer names none of the mapping's columns. Borrows its arguments. */
ControlTotals *control_totals_new(Mapping *mapping, const Plan *plan);
void control_totals_free(ControlTotals *totals);

/* For every record, whether or not it is loaded, once the converter has seen it. */
void control_totals_add(ControlTotals *totals, const Record *record);

/* After the reader's READ_END. */
MUST_CHECK bool control_totals_verify(ControlTotals *totals, const Reader *reader, GError **error);
