/* `hold_on_failure`: a delivery that fails holds its feed for as long as its row says `failed`,
 * unless the next delivery of its name takes its place or it is dismissed. */
#pragma once

#include "ledger/status.h"

/* Sets *failed to the file that holds the feed, or to NULL. A feed without the setting costs no
 * query. The status tables must be up to date. */
MUST_CHECK bool hold_find(Db *db, const Feed *feed, Outcome **failed, GError **error);

/* The same for those who only read, and may find older tables or none. */
MUST_CHECK bool hold_find_in_any_version(Db *db, const Feed *feed, Outcome **failed,
                                         GError **error);

/* The hold and the ways out of it, in words. The caller frees it. */
char *hold_describe(const Outcome *failed);

/* Inside a load's transaction: fails with FAULT_REFUSED if a delivery of this name must wait. */
MUST_CHECK bool hold_admit(Db *db, const Feed *feed, const char *file_name, GError **error);

/* After status_record: each new delivery takes over the hold of its name, or begins or ends one. */
MUST_CHECK bool hold_update(Db *db, const Feed *feed, const StatusRow *rows, size_t count,
                            GError **error);

/* Gives a failed file up. FAULT_REFUSED says that it is not one. */
MUST_CHECK bool hold_dismiss(Db *db, const Outcome *file, GError **error);

/* Removes the dismissed files from a list of the feed's failed Outcomes. */
MUST_CHECK bool hold_drop_dismissed(Db *db, const char *feed, GPtrArray *failed, GError **error);
