/* One file's records > the table: read, convert, route. */
#pragma once

#include "load/session.h"

/* Passes over the first `skip` records, which an earlier file loaded, and fills in the outcome's
 * counts, notes and problems. After FAULT_FILE the transaction must be rolled back. */
MUST_CHECK bool file_load(Session *session, Delivery *delivery, int64_t skip, Outcome *outcome,
                          GError **error);
