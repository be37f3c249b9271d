/* Fails a file that has lines which look like rows and are none: totals, notes, rulers, and a
 * second header. It knows nothing of the table, and costs a clean file next to nothing. */
#pragma once

#include "format/format.h"

typedef struct RowGuard RowGuard;

/* Borrows its arguments. `reader` is open on `input` with `options`, and has given no record. */
RowGuard *row_guard_new(const Input *input, const ReadOptions *options, const Reader *reader);
void row_guard_free(RowGuard *guard);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(RowGuard, row_guard_free)

/* For each of the reader's records, in order. */
MUST_CHECK bool row_guard_check(RowGuard *guard, const Record *record, GError **error);

/* After the last of them. */
MUST_CHECK bool row_guard_finish(const RowGuard *guard, GError **error);
