/* `parallel`: one large file over several connections, and finishing one that a crash left partly
 * loaded.
 *
 * read and distribute the rows > each part passes its constraints > status row > the file is
 * durable > each other part commits, with its record > part 0 commits, with the status row */
#pragma once

#include "load/file_load.h"
#include "write/route.h"

/* Sets *reason, to free, to why the feed's files cannot load in parallel, or to NULL. The writer
 * has a plan, and no COPY open. */
MUST_CHECK bool parallel_find_obstacle(const Feed *feed, const Writer *writer, char **reason,
                                       GError **error);

/* Whether the file may take the route below. */
bool parallel_is_possible(const LoadContext *context, const Writer *writer, const FileLoad *file);

/* A direct route that sets file->parallel, and opens more connections, once the file proves large.
 * When it has finished, nothing is left for a COMMIT to refuse. */
Route *parallel_route_new(const LoadContext *context, Writer *writer, FileLoad *file,
                          RejectFunction *reject, void *reject_context);

/* After the route has failed: clears `may_go_parallel` if one connection could do better. */
void parallel_give_up(LoadContext *context, FileLoad *file, const GError *cause);

/* Commits every part but the loader's own, whose transaction must commit next. */
MUST_CHECK bool parallel_commit(ParallelLoad *parallel, GError **error);

/* Rolls back what has not committed. */
void parallel_free(ParallelLoad *parallel);

/* With the file's locks held: sets file->unfinished if this very file is partly loaded, and fails
 * if it must wait for another that is, or if it cannot be finished. */
MUST_CHECK bool parallel_find_unfinished(const LoadContext *context, FileLoad *file,
                                         GError **error);

/* After the last row: notes how the file was loaded, and adds any parts that had committed to the
 * counts, which must have had `committed_rows` good rows. */
MUST_CHECK bool parallel_account(const FileLoad *file, int64_t committed_rows, RowCounts *counts,
                                 GError **error);
