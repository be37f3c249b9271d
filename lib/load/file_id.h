/* Deleting exactly the rows that earlier files loaded, for `undo` and `resend`. */
#pragma once

#include "ledger/lineage.h"
#include "write/writer.h"

/* Deletes from the writer's table the rows that carry the id of any LoadedFile in `files`, and adds
 * to each one's rows_deleted and to *deleted. If foreign keys took that further, it sets *others to
 * words for those rows, such as "3 rows of lines", to free. */
MUST_CHECK bool file_id_delete_rows(Writer *writer, GArray *files, int64_t *deleted, char **others,
                                    GError **error);

/* After the last table: NULL, or why the ids of one of the files are not to be trusted, to free. */
char *file_id_find_mismatch(const GArray *files);
