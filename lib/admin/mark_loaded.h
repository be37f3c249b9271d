/* Recording files that another tool loaded, so that they count as loaded from now on. */
#pragma once

#include "db/db.h"
#include "model/outcome.h"

#include <stdio.h>

/* The names in a list that another tool exported, one to a line, perhaps quoted or with a Windows
 * path before them. `path` names the list in errors, which are FAULT_USAGE. */
GPtrArray *mark_loaded_read_names(const Feed *feed, FILE *file, const char *path, GError **error);

/* The files to record. */
typedef struct MarkList MarkList;

/* Borrows the feed. */
MarkList *mark_list_new(const Feed *feed);
void mark_list_free(MarkList *files);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(MarkList, mark_list_free)

/* Fails with FAULT_REFUSED if the feed would load a file again whose name alone is known. */
MUST_CHECK bool mark_list_check_names_suffice(const MarkList *files, GError **error);

/* Add in the order of loading. `name` is relative to `incoming`. Repeats are dropped. */
void mark_list_add_name(MarkList *files, const char *name);
MUST_CHECK bool mark_list_add_file(MarkList *files, const char *name, const char *path, int fd,
                                   uint64_t size, GError **error);

size_t mark_list_count(const MarkList *files);

/* Records, in one transaction, those that are not known yet, and sets *recorded to their number.
 * After FAULT_BUSY it may be called again. */
MUST_CHECK bool mark_list_record(MarkList *files, Db *db, size_t *recorded, GError **error);
