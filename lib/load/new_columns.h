/* extra_columns = "add": a text column for each header that the table lacks. */
#pragma once

#include "load/file_load.h"

/* Alters the writer's table and describes it again, or in a dry run only notes what it would add.
 * The connection must be free. Fails with FAULT_FILE if the file's header does not fit otherwise,
 * or has too many new names or one that no column could have. */
MUST_CHECK bool new_columns_add(const LoadContext *context, const Writer *writer,
                                const FileLoad *file, GError **error);
