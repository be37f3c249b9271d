/* A grown or mended file counts on an earlier file's rows, which `before_sql` may delete. */
#pragma once

#include "load/file_load.h"

/* Notes how much the transaction has deleted from the targets so far. */
Rows *earlier_rows_mark(const LoadContext *context, GError **error);

/* If it has deleted more since the mark, a grown file is made to load whole where that is plainly
 * right, and otherwise the file fails. */
MUST_CHECK bool earlier_rows_check(const LoadContext *context, FileLoad *file, const Rows *mark,
                                   GError **error);
