/* The status tables as `retry`, `undo` and `mark-loaded` use them. */
#pragma once

#include "ledger/status.h"

/* Notes that a retried file is where its row says. */
MUST_CHECK bool amend_forget_move(Db *db, int64_t id, GError **error);

/* The rest run inside a transaction. */

/* Takes the locks that loading a recorded file took. FAULT_BUSY says that someone has one. */
MUST_CHECK bool amend_lock_file(Db *db, const char *feed, int64_t id, GError **error);

/* The same for any keys. */
MUST_CHECK bool amend_lock_keys(Db *db, const char *feed, const FileKeys *keys, GError **error);

/* Sets *id to a file that loaded after this one and dropped rows as duplicates, or to 0. */
MUST_CHECK bool amend_find_dependant(Db *db, const Outcome *file, int64_t *id, GError **error);

/* Has it announced with NOTIFY at the commit. */
MUST_CHECK bool amend_mark_undone(Db *db, int64_t id, int64_t rows_deleted, GError **error);

MUST_CHECK bool amend_new_ids(Db *db, int64_t *ids, size_t count, GError **error);
