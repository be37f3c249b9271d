/* What a retry must not do, beyond what the loader refuses: all that takes the archive to know.
 * `row` is the file's status row as it was. Each refusal is FAULT_REFUSED. */
#pragma once

#include "db/db.h"
#include "model/outcome.h"

/* Before the file is opened. */
MUST_CHECK bool retry_guard_row(const Outcome *row, bool force, GError **error);

/* Inside the load's transaction, once the file, open as `fd`, has its new outcome. That may get a
 * note, or other times. */
MUST_CHECK bool retry_guard_outcome(Db *db, const Feed *feed, const Outcome *row, int fd,
                                    bool force, Outcome *outcome, GError **error);
