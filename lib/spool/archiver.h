/* Choosing files' places in processed/, rejected/ and failed/, and moving them there. */
#pragma once

#include "model/feed.h"
#include "model/outcome.h"
#include "spool/file.h"

/* For one batch, on one thread. The names that it chooses are reserved until it is freed. */
typedef struct Archiver Archiver;

/* Commits a new archive_path to the outcome's status row. */
typedef struct {
    bool (*record)(void *context, const Outcome *outcome, GError **error);
    void *context;
} PathRecorder;

/* Where a file's rejected lines wait until it is archived. Each may exist or not. */
typedef struct {
    int folder;
    GPtrArray *names; /* by target; owned */
} WaitingRejects;

void waiting_rejects_clear(WaitingRejects *rejects);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(WaitingRejects, waiting_rejects_clear)

/* Makes those that exist durable. `what` names them in the error. */
MUST_CHECK bool waiting_rejects_sync(const WaitingRejects *rejects, const char *what,
                                     GError **error);

Archiver *archiver_new(const Feed *feed, int stop_fd, PathRecorder recorder);
void archiver_free(Archiver *archiver);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Archiver, archiver_free)

/* Sets outcome->archive_path to a path that is free, along with those of the files that go beside
 * it. `owner` stands for the file, which may be placed again. Nothing is created for it yet. */
MUST_CHECK bool archiver_place(Archiver *archiver, const void *owner, Outcome *outcome,
                               GError **error);

/* Moves a file to outcome->archive_path, after its reason file or its `rejects`. Safe to repeat
 * after a crash. If the path has been lost since the commit, the file gets another, which is
 * recorded before it moves. */
MUST_CHECK bool archiver_store(Archiver *archiver, FolderEntry file, const WaitingRejects *rejects,
                               Outcome *outcome, GError **error);

/* Writes or replaces the reason beside an archived file. */
MUST_CHECK bool archiver_write_reason(const Feed *feed, FolderEntry file, const Outcome *outcome,
                                      GError **error);

/* Makes what was stored durable. */
MUST_CHECK bool archiver_sync(Archiver *archiver, GError **error);
