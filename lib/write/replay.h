/* Has the server write rows one by one, in a loop of its own, say which it refuses, and undo it
 * all. A bad row then costs neither a round trip nor the planning of a statement. */
#pragma once

#include "write/chunk.h"
#include "write/writer.h"

typedef enum {
    /* The rows whose unique values meet those of another, staged or stored, and where there are
     * triggers also those that seem to violate a constraint. What it says is true only if the table
     * then takes all the rest and, with triggers, replay_confirm agrees. */
    REPLAY_SUSPECTS,
    REPLAY_ALL,
} ReplayScope;

typedef struct {
    size_t row;
    bool is_superseded; /* in `upsert`, by a later row of its key that was not refused */
    bool of_foreign_key;
    char *column; /* or NULL */
    char *reason;
} RefusedRow;

typedef struct {
    const Chunk *chunk;
    GArray *refused; /* of RefusedRow, in the chunk's order; NULL if there could be no replay */
    size_t end;      /* it stops early, before this row, rather than list too many */
} Replay;

void replay_clear(Replay *replay);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Replay, replay_clear)

/* Replays the chunk's rows from `from` on. */
MUST_CHECK bool replay_run(Writer *writer, ReplayScope scope, const Chunk *chunk, size_t from,
                           Replay *replay, GError **error);

/* A trigger can make any row bear on any other. Once the rest are written, this fails with
 * FAULT_FILE unless the table still refuses the replay's bad rows, for the same reasons. */
MUST_CHECK bool replay_confirm(Writer *writer, const Replay *replay, GError **error);
