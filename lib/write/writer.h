/* One target's table, for the length of a transaction: all that the files written to it share. */
#pragma once

#include "mapping/plan.h"
#include "write/copy_stream.h"

/* Whether to look for the rows that the server refuses. Most files load without. Each further
 * level is a new transaction, after the one before failed. */
typedef enum {
    BISECT_OFF,
    BISECT_ROWS,     /* send ranges under savepoints, narrowed until each bad row fails alone */
    BISECT_DEFERRED, /* the same, with deferred constraints checked at once */
} Bisection;

typedef enum {
    STAGE_ABSENT,
    STAGE_EMPTY,
    STAGE_USED,
} StageState;

typedef struct {
    Db *db;
    int stop_fd;
    Bisection bisection;
    bool shares_copy; /* a file leaves its COPY statement open for the next */

    Table *table;
    Mapping *mapping;
    CopyStream stream;
    Plan *plan; /* the latest file's, with its direct COPY and its stage */
    char *copy_sql;
    StageState stage;
} Writer;

/* Locks and describes the target's table, for a writer that has its first three members. `zones`
 * keeps each Zone that is opened, by name; without it no rows can be written. Clear the writer even
 * if this fails. */
MUST_CHECK bool writer_open(Writer *writer, const Target *target, GHashTable *zones,
                            GError **error);

/* Makes any open COPY fail, so the transaction must be rolled back unless it has ended. */
void writer_clear(Writer *writer);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Writer, writer_clear)

/* Sets `plan` for a file with this layout, or for one that has every column if that is NULL. */
MUST_CHECK bool writer_plan(Writer *writer, const Layout *layout, GError **error);

/* Frees the connection and the stage for another writer. */
MUST_CHECK bool writer_yield(Writer *writer, GError **error);

MUST_CHECK bool writer_delete_all(Writer *writer, GError **error);

/* Deletes the rows of the files whose ids are in an SQL array, and counts them. */
MUST_CHECK bool writer_delete_files(Writer *writer, const char *ids, int64_t *deleted,
                                    GError **error);
