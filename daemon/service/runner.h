/* One feed at work. All of this is the loop's; jobs get copies of what they need.
 *
 *   events, job_scan --> queue --> job_load --> aftermath --> journal, or back to the queue
 *
 * Files load once the spool is open, the folder has been scanned and job_check has passed. */
#pragma once

#include "config/config.h"
#include "model/outcome.h"
#include "service/pool.h"
#include "service/watcher.h"
#include "spool/queue.h"
#include "spool/spool.h"

#include <jansson.h>

/* What the runners share. */
typedef struct {
    Pool *workers;    /* each has a database connection */
    Pool *chores;     /* for other work that may block */
    Watcher *watcher; /* NULL with `once` */
    int stop_fd;
    bool once;
    bool reporting; /* a chore is writing in the feeds' homes */
    size_t batch_files;
    int64_t started_usec;
    unsigned worker_limit;
    int64_t refused_usec; /* when the database last refused a worker */
    bool unreachable;     /* `once` has found the database out of reach */
    bool misconfigured;   /* libpq cannot read the `database` setting */
} Crew;

/* Why a feed is not loading. */
typedef struct {
    char *reason; /* NULL: nothing is wrong */
    unsigned failures;
    bool announced;
    bool from_load; /* the check does not see it, so only a load can show that it is over */
} Trouble;

/* Since the process began. */
typedef struct {
    uint64_t files[STATUS_COUNT];
    uint64_t rows_loaded;
    uint64_t rows_duplicate;
    uint64_t rows_rejected;
    uint64_t bytes;
    uint64_t left; /* files that `once` did not wait for */
} Tally;

typedef struct {
    Crew *crew;
    Config *config;
    FeedScope scope;
    Spool *spool; /* NULL until opened */
    Queue *queue;
    GHashTable *unmatched; /* as the last scan found them, or NULL */
    char *former_home;     /* where claims may be since a reload, or NULL */

    bool scanning;
    bool scanned; /* false while the queue may lack files or have them out of order */
    bool missed_events;
    unsigned upsets; /* counts what makes a scan that is under way out of date */
    int64_t scan_due_usec;
    int64_t scan_allowed_usec; /* scans of a large folder keep their distance */
    Trouble folder_trouble;
    bool standby;

    bool checking;
    bool checked;
    int64_t check_due_usec;
    Trouble load_trouble;

    GPtrArray *loads; /* the LoadJobs under way */
    int64_t served_usec;
    bool stale;    /* the spool must be opened anew once the jobs have ended */
    bool retired;  /* the feed is no longer configured */
    bool given_up; /* `once` cannot finish this feed */
    bool unusable; /* `once` met something that a person must mend */

    Tally tally;
    int64_t last_load_usec; /* since 1970, or 0 */
    int64_t since_usec;     /* when the runner began, since 1970 */
    bool overdue;
    bool advised;
    bool told_of_writers;
    bool told_of_watches;
    bool changed;   /* since the last report */
    json_t *stated; /* what its state file says, or NULL */
} Runner;

Runner *runner_new(Crew *crew, Config *config, const Feed *feed);
void runner_free(Runner *runner);

/* Goes on with new settings; with no feed, ends once its jobs have. */
void runner_reconfigure(Runner *runner, Config *config, const Feed *feed);

/* Starts the chores that are due. */
void runner_tend(Runner *runner, int64_t now_usec);

/* When time alone will next give it something to do, or NEVER. */
int64_t runner_next_due(const Runner *runner, int64_t now_usec);

typedef enum {
    NEED_NOTHING,
    NEED_QUIET, /* a worker, once no other work is left */
    NEED_WORKER,
} Need;

Need runner_need(Runner *runner, int64_t now_usec);

/* Gives it the worker that it needs. */
void runner_serve(Runner *runner, int64_t now_usec);

/* Has the folder scanned sooner than it would be. `once` scans only at its start. */
void runner_scan_soon(Runner *runner);

bool runner_is_busy(const Runner *runner);

/* How many files are loading, and how many others there are. */
unsigned runner_loading(const Runner *runner);
unsigned runner_waiting(const Runner *runner);

/* For `once`: whether it will do no more. */
bool runner_is_finished(const Runner *runner);

extern const WatcherCalls RUNNER_WATCHER_CALLS;
