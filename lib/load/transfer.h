/* One file's records > one target's table: read, convert, route. */
#pragma once

#include "load/file_load.h"

/* Passes over the records that an earlier file loaded, and counts in `rows`. The outcome gets notes
 * and problems, and the rows read and rejected, by which `max_rejects` judges all targets together.
 * After FAULT_FILE the transaction must be rolled back. */
MUST_CHECK bool transfer_records(const LoadContext *context, Writer *writer, FileLoad *file,
                                 Counts *rows, GError **error);
