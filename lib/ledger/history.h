/* Reading the status tables. Call schema_check first: they may not exist yet. They need
 * not be migrated. */
#pragma once

#include "db/db.h"
#include "model/outcome.h"

/* A field that is NULL or 0 does not filter. */
typedef struct {
    int64_t id;
    const char *claim_id;
    const char *feed;
    const char *status;
    const char *name_key;  /* see FileKeys */
    const char *name_glob; /* with * and ?, in any letter case */
    int64_t since_usec;    /* on finished_at, since 1970 */
    int64_t until_usec;
    int64_t limit;
} HistoryFilter;

/* Returns Outcomes, the latest first, without their problems and tables. */
GPtrArray *history_list(Db *db, const HistoryFilter *filter, GError **error);

/* One of them. FAULT_REFUSED says that there is no such file. It calls schema_check itself. */
Outcome *history_get(Db *db, int64_t id, GError **error);

/* Fills outcome->problems with its first `limit` rejected rows, or with all if that is 0. */
MUST_CHECK bool history_read_problems(Db *db, Outcome *outcome, int64_t limit, GError **error);

/* Fills outcome->tables. */
MUST_CHECK bool history_read_tables(Db *db, Outcome *outcome, GError **error);

/* Advances *id to the feed's next file that a retry has yet to move, and sets *former_path, to
 * free, to where it was. After the last they become 0 and NULL. */
MUST_CHECK bool history_find_move(Db *db, const char *feed, int64_t *id, char **former_path,
                                  GError **error);

/* Sets *id to another file that was archived at `path` since `since_usec`, or to 0. No index
 * helps. */
MUST_CHECK bool history_find_holder(Db *db, const char *path, int64_t except_id, int64_t since_usec,
                                    int64_t *id, GError **error);

typedef struct {
    int64_t last_load_usec; /* since 1970; 0 if it never loaded a file that had bytes */
    int64_t files[STATUS_COUNT];
    int64_t rows_loaded;
    int64_t rows_rejected;
} FeedSummary;

/* Fills summaries[i] for feeds[i]. The counts are of what finished since `since_usec`. It has a
 * transaction of its own. */
MUST_CHECK bool history_summarize(Db *db, const char *const *feeds, size_t count,
                                  int64_t since_usec, FeedSummary *summaries, GError **error);
