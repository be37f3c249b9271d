/* All that loading one file does to the database: `before_sql`, deleting the rows that it takes the
 * place of, its own rows for each target, `after_sql`. */
#pragma once

#include "load/file_load.h"

MUST_CHECK bool apply_file(const LoadContext *context, FileLoad *file, GError **error);
