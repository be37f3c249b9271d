/* Asks the status table about files whose locks are held, and applies the dedupe decision. */
#pragma once

#include "load/file_load.h"

/* Sets what each file skips, replaces or mends or, for a duplicate or a conflict, its outcome's
 * status and reason. No two files may share a name or content. A retry that would do harm is
 * FAULT_REFUSED. */
MUST_CHECK bool duplicates_find(const LoadContext *context, FileLoad *const *files, size_t count,
                                GError **error);

/* With `replace_by`, whether a retried or mended file is out of date shows only once it has been
 * read. Fails if a later file had any of the values in one target's `scope_keys`. */
MUST_CHECK bool duplicates_check_scopes(const LoadContext *context, const FileLoad *file,
                                        const char *scope_keys, GError **error);
