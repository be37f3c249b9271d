/* Loading one archived file after all, under its own status row. */
#pragma once

#include "retry_move.h"

#include "load/loader.h"

/* Returns the committed outcome, which is a failure if the file failed again, with the file moved.
 * With FAULT_REFUSED or FAULT_BUSY nothing has changed. The lock's Db must be the loader's. */
Outcome *retry_file(Loader *loader, const RetryLock *lock, int64_t id, bool force, GError **error);
