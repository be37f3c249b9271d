/* Choosing files' places in processed/, rejected/ and failed/, and moving them there. */
#pragma once

#include "model/feed.h"
#include "model/outcome.h"
#include "spool/file.h"

/* For one batch, on one thread. The names that it chooses are reserved until it is freed. */
typedef struct Archiver Archiver;

Archiver *archiver_new(const Feed *feed, int stop_fd);
void archiver_free(Archiver *archiver);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Archiver, archiver_free)

/* Sets outcome->archive_path to a path that is free, along with those of the files that go beside
 * it. `owner` stands for the file, which may be placed again. Nothing is created for it yet. */
MUST_CHECK bool archiver_place(Archiver *archiver, const void *owner, Outcome *outcome,
                               GError **error);

/* Moves a file to outcome->archive_path, after its reason file or its `rejects` (if that has a name
 * and exists). Safe to repeat after a crash. FAULT_BUSY says that another file has the path. */
MUST_CHECK bool archiver_store(Archiver *archiver, PathAt file, PathAt rejects,
                               const Outcome *outcome, GError **error);

/* Whether the outcome's path, where nothing lies yet, is in a folder that the feed no longer uses.
 */
bool archiver_is_outdated(const Archiver *archiver, const Outcome *outcome);

/* Writes or replaces the reason beside an archived file. */
MUST_CHECK bool archiver_write_reason(PathAt file, const Outcome *outcome, GError **error);

/* Makes what was stored durable. */
MUST_CHECK bool archiver_sync(Archiver *archiver, GError **error);
