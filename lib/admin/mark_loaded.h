/* Recording files that another tool loaded, so that they count as loaded from now on. */
#pragma once

#include "db/db.h"
#include "model/outcome.h"

#include <stdio.h>

/* The names in a list that another tool exported, one to a line, perhaps quoted or with a Windows
 * path before them. `path` names the list in errors, which are FAULT_USAGE. */
GPtrArray *mark_loaded_read_names(const Feed *feed, FILE *file, const char *path, GError **error);

/* The files to record. */
typedef struct LoadedFiles LoadedFiles;

/* Borrows the feed. */
LoadedFiles *loaded_files_new(const Feed *feed);
void loaded_files_free(LoadedFiles *files);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(LoadedFiles, loaded_files_free)

/* Fails with FAULT_REFUSED if the feed would load a file again whose name alone is known. */
MUST_CHECK bool loaded_files_check_names_count(const LoadedFiles *files, GError **error);

/* Add in the order of loading. `name` is relative to `incoming`. Repeats are dropped. */
void loaded_files_add_name(LoadedFiles *files, const char *name);
MUST_CHECK bool loaded_files_add_file(LoadedFiles *files, const char *name, const char *path,
                                      int fd, uint64_t size, GError **error);

size_t loaded_files_count(const LoadedFiles *files);

/* Records, in one transaction, those that are not known yet, and sets *recorded to their number.
 * After FAULT_BUSY it may be called again. */
MUST_CHECK bool loaded_files_record(LoadedFiles *files, Db *db, size_t *recorded, GError **error);
