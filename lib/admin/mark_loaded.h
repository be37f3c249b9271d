/* Recording files that another tool loaded, so that they count as loaded from now on. */
#pragma once

#include "db/db.h"
#include "model/outcome.h"

typedef struct Marks Marks;

/* Borrows the feed. */
Marks *marks_new(const Feed *feed);
void marks_free(Marks *marks);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Marks, marks_free)

/* Fails with FAULT_REFUSED if the feed would load a file again whose name alone is known. */
MUST_CHECK bool marks_check_names_count(const Marks *marks, GError **error);

/* Add in the order of loading. `name` is relative to `incoming`. Repeats are dropped. */
void marks_add_name(Marks *marks, const char *name);
MUST_CHECK bool marks_add_file(Marks *marks, const char *name, const char *path, int fd,
                               uint64_t size, GError **error);

size_t marks_count(const Marks *marks);

/* Records, in one transaction, those that are not known yet, and sets *recorded to their number.
 * After FAULT_BUSY it may be called again. */
MUST_CHECK bool marks_record(Marks *marks, Db *db, size_t *recorded, GError **error);
