/* Reading the status tables. Call schema_check first: they may not exist yet. */
#pragma once

#include "base/outcome.h"
#include "db/db.h"

/* A field that is NULL or 0 does not filter. */
typedef struct {
    int64_t id;
    const char *claim_id;
    const char *feed;
    const char *status;
    const char *name_pattern; /* for ILIKE */
    int64_t since_usec;       /* on finished_at, since 1970 */
    int64_t until_usec;
    int64_t limit;
} HistoryFilter;

/* Returns Outcomes, the latest first, without their problems. */
GPtrArray *history_list(Db *db, const HistoryFilter *filter, GError **error);

/* Fills outcome->problems with its first `limit` rejected rows. */
MUST_CHECK bool history_read_problems(Db *db, Outcome *outcome, int64_t limit, GError **error);

typedef struct {
    int64_t last_load_usec; /* since 1970; 0 if it never loaded a file */
    int64_t files[STATUS_COUNT];
    int64_t rows_loaded;
    int64_t rows_rejected;
} FeedSummary;

/* Fills summaries[i] for feeds[i]. The counts are of what finished since `since_usec`. */
MUST_CHECK bool history_summarize(Db *db, const char *const *feeds, size_t count,
                                  int64_t since_usec, FeedSummary *summaries, GError **error);
