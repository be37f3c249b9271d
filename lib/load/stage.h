/* The staged route: COPY into a temporary table, then INSERT and UPDATE from it. */
#pragma once

#include "load/chunk.h"
#include "load/session.h"

/* Makes the stage ready for the session's plan, and empty. */
MUST_CHECK bool stage_reset(Session *session, GError **error);

/* Gets rid of it, before the plan changes. */
MUST_CHECK bool stage_drop(Session *session, GError **error);

/* Stages rows [from, to) of a chunk. */
MUST_CHECK bool stage_send(Session *session, const Chunk *chunk, size_t from, size_t to,
                           GError **error);

/* What the caller knows of the staged rows. */
typedef struct {
    int64_t count;
    bool distinct; /* no two have one key */
    bool stored;   /* the table has each one's key */
} Staged;

/* Moves them into the table as the mode says. On failure the tally is as it was. */
MUST_CHECK bool stage_merge(Session *session, Staged staged, Tally *tally, GError **error);

/* Has the server check the statements of stage_merge, without running them. */
MUST_CHECK bool stage_rehearse(Session *session, GError **error);
