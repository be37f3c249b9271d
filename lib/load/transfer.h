/* One file's records > one target's table: read, convert, route. */
#pragma once

#include "load/file_load.h"

/* Passes over the records that an earlier file loaded, and adds to the outcome's counts, notes and
 * problems. After FAULT_FILE the transaction must be rolled back. */
MUST_CHECK bool transfer_records(const LoadContext *context, Writer *writer, FileLoad *file,
                                 GError **error);
