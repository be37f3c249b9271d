/* Makes a batch's files and folders durable on a thread of its own, while the rows are loading. */
#pragma once

#include "spool/folder.h"

typedef struct Flush Flush;

/* Copies `files`. Those descriptors, `work` and `sources` must stay as they are until flush_free.
 */
Flush *flush_start(const int *files, size_t count, int work, FolderSet *sources, bool remote);

/* May be called again, and gives the same answer. */
MUST_CHECK bool flush_wait(Flush *flush, GError **error);
void flush_free(Flush *flush);
