/* The rows that make way for a file's. A target's deletion is a step of its own, before any row of
 * the delivery is inserted, so that several tables can be cleared last first. */
#pragma once

#include "model/outcome.h"
#include "write/writer.h"

/* Forgets what the step did for the file before. */
void deletion_reset(Writer *writer);

/* For `replace`, and for `delete_when` if the writer deletes ahead; otherwise it does nothing.
 * Where the file's values say what to delete, it reads the file for itself. Sets the writer's
 * rows_deleted, rows_left and updates_in_place. Unless `force`, it fails with FAULT_FILE if it has
 * changed other rows by way of a key that the file may still have. */
MUST_CHECK bool deletion_run(Writer *writer, const Input *input, const Outcome *file, bool force,
                             GError **error);

/* Does only the reading, for a file that adds to a snapshot. */
MUST_CHECK bool deletion_read_ahead(Writer *writer, const Input *input, const Outcome *file,
                                    GError **error);

/* After either of those, with `replace_by`: sets *keys to hashes of the values that the file has in
 * those columns, to free, or to NULL if they are too many or there was nothing to read. */
MUST_CHECK bool deletion_list_scopes(Writer *writer, char **keys, GError **error);

/* Once the file's rows are written: fails with FAULT_FILE if the deletion may have reached other
 * tables for keys that the file has, on its rejected rows. */
MUST_CHECK bool deletion_check_rejects(const Writer *writer, int64_t rejected, GError **error);

/* Fails with FAULT_FILE if `loaded` rows in the place of the writer's rows_deleted and rows_left
 * are more of a loss than `max_shrink` allows. */
MUST_CHECK bool deletion_check_shrink(const Writer *writer, int64_t loaded, GError **error);
