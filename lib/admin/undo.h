/* Taking one file's rows out of the table again. */
#pragma once

#include "db/db.h"
#include "model/outcome.h"

/* Of the file together with its mended rejects files. */
typedef struct {
    int64_t rows_loaded;
    int64_t rows_deleted;
    unsigned mended_files;
    bool cascaded; /* a foreign key has deleted or changed other rows */
} UndoCounts;

/* Deletes the rows and marks those files as undone, in one transaction. With FAULT_REFUSED or
 * FAULT_BUSY nothing has changed. Without `force`, the rows that carry the file's id must be
 * plausibly the ones that it loaded, and no others may go with them. */
MUST_CHECK bool undo_file(Db *db, const Feed *feed, int64_t id, bool force, UndoCounts *counts,
                          GError **error);
