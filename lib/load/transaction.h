/* One attempt at some files of a feed: the only BEGIN and COMMIT of loading. */
#pragma once

#include "load/file_load.h"

/* On success each file has its outcome, committed, unless its locks were taken. On failure
 * the outcomes say how far each file got. No two files may share a name or content. */
MUST_CHECK bool transaction_load(LoadContext *context, FileLoad *const *files, size_t count,
                                 GError **error);

/* Checks the feed against its tables, and leaves that transaction open until it is freed. */
Rehearsal *transaction_rehearse(LoadContext *context, GPtrArray *advice, GError **error);
void rehearsal_free(Rehearsal *rehearsal);
