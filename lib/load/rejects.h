/* One target's bad rows: into its outcome, rejected_row and the rejects file, up to `max_rejects`.
 */
#pragma once

#include "load/file_load.h"
#include "write/route.h"

typedef struct Rejects Rejects;

/* Borrows its arguments. The caller keeps the outcome's rows.read up to date. */
Rejects *rejects_new(const LoadContext *context, Writer *writer, FileLoad *file,
                     const Reader *reader);
void rejects_free(Rejects *rejects);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Rejects, rejects_free)

/* In the order of the file. Fails with FAULT_FILE once the file is past its limit and enough has
 * been listed. */
MUST_CHECK bool rejects_add(Rejects *rejects, const BadRow *row, GError **error);

/* After the target's last record: stores the rest. */
MUST_CHECK bool rejects_finish(Rejects *rejects, GError **error);

/* After the last target: fails with FAULT_FILE if the file has too many bad rows. */
MUST_CHECK bool rejects_check_limit(const Feed *feed, const Outcome *outcome, GError **error);
