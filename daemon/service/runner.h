/* One feed at work. All of this is the loop's; jobs get copies of what they need.
 *
 *   events, job_scan --> queue --> job_load --> journal, or back to the queue
 *
 * Files load while the runner is RUNNER_ACTIVE, SPOOL_OPEN, LISTING_CURRENT and CHECK_PASSED.
 * Each of those four states is changed by one runner_set_ function. */
#pragma once

#include "config/config.h"
#include "model/outcome.h"
#include "service/pool.h"
#include "service/watcher.h"
#include "spool/queue.h"
#include "spool/spool.h"

#include <jansson.h>
#include <stdatomic.h>

/* What the runners share. */
typedef struct {
    Pool *workers;    /* each has a database connection */
    Pool *background; /* for other work that may block */
    Pool *notifiers;  /* they run `notify`, and have connections too */
    Watcher *watcher; /* NULL with `once` */
    int stop_fd;
    bool once;
    const Feed *only; /* with `once`: the one feed to run, or NULL for all */
    bool reporting;   /* a job is writing in the feeds' homes */
    bool has_served;  /* a worker has had a job */
    size_t batch_files;
    int64_t started_usec;
    unsigned worker_limit;
    int64_t refused_usec; /* when the database last refused a worker */
    bool unreachable;     /* `once` has found the database out of reach */
    bool misconfigured;   /* libpq cannot read the `database` setting */
} Runtime;

typedef enum {
    RUNNER_ACTIVE,
    RUNNER_RETIRED,  /* the feed is no longer configured */
    RUNNER_GIVEN_UP, /* `once` cannot finish this feed */
} RunnerState;

typedef enum {
    SPOOL_CLOSED,
    SPOOL_STANDBY, /* another process has it */
    SPOOL_OPEN,
    SPOOL_STALE, /* it must be closed once the jobs have ended, and opened anew */
} SpoolState;

/* How well the queue knows the incoming folder, from best to worst. */
typedef enum {
    LISTING_CURRENT,
    LISTING_INCOMPLETE, /* it may lack files */
    LISTING_UNORDERED,  /* events were lost, so it may also have them out of order */
} ListingState;

typedef enum {
    CHECK_DUE, /* at `check_due_usec` */
    CHECK_RUNNING,
    CHECK_PASSED,
} CheckState;

/* Advice that the journal gets once. */
typedef enum {
    ADVICE_SETUP = 1 << 0, /* the check's, for each configuration */
    ADVICE_WRITERS = 1 << 1,
    ADVICE_WATCHES = 1 << 2,
} Advice;

/* Why a feed is not loading. */
typedef struct {
    char *reason; /* NULL: nothing is wrong */
    unsigned failures;
    bool announced;
    bool from_load; /* the check does not see it, so only a load can show that it is over */
} FeedPause;

/* Since the process began. */
typedef struct {
    uint64_t files[STATUS_COUNT];
    uint64_t rows_loaded;
    uint64_t rows_duplicate;
    uint64_t rows_rejected;
    uint64_t bytes;
    uint64_t left;     /* files that `once` did not wait for */
    uint64_t unusable; /* things that `once` met which a person must mend */
} FeedCounters;

/* How far a batch has come. Its worker writes this, and the loop reads it meanwhile. */
typedef struct {
    const Feed *feed;
    _Atomic(const char *) file_name;
    atomic_size_t files; /* 0 until they are claimed */
    atomic_uint_fast64_t total_bytes;
    atomic_uint_fast64_t bytes;
    atomic_int_fast64_t rows;
} LoadProgress;

/* What `notify` is still to be told. The events of files wait in the database. */
typedef struct {
    GQueue feed_events; /* of json_t, oldest first */
    Job *job;           /* the one under way, or NULL */
    int64_t due_usec;
    unsigned failures;
    guint logged; /* a hash of the last failure that the journal was given, or 0 */
} Notifications;

typedef struct {
    Runtime *runtime;
    Config *config;
    FeedScope scope;
    RunnerState state;
    Queue *queue;

    SpoolState spool_state;
    Spool *spool;      /* NULL until opened */
    char *former_home; /* where claims may be since a reload, or NULL */
    FeedPause folder_pause;

    ListingState listing_state;
    unsigned listing_version; /* rises whenever a scan that is under way goes out of date */
    Job *scan;                /* the one under way, or NULL */
    int64_t scan_due_usec;
    int64_t scan_allowed_usec; /* scans of a large folder keep their distance */
    GHashTable *unmatched;     /* as the last scan found them, or NULL */

    CheckState check_state;
    int64_t check_due_usec;
    FeedPause load_pause;
    int64_t locked_since_usec; /* when a job first found the table locked, or 0 */

    GPtrArray *loads; /* of LoadProgress: the batches under way */
    int64_t served_usec;

    Outcome *hold;         /* the failed file that holds the later ones back, or NULL */
    int64_t hold_due_usec; /* when to ask whether it still does */
    Notifications notifications;

    FeedCounters counters;
    int64_t last_load_usec; /* since 1970, or 0 */
    int64_t since_usec;     /* when the runner began, since 1970 */
    bool overdue;
    Advice advised;
    bool changed;   /* since the last report */
    json_t *stated; /* what its state file says, or NULL */
} Runner;

Runner *runner_new(Runtime *runtime, Config *config, const Feed *feed);
void runner_free(Runner *runner);

/* Goes on with new settings; with no feed, ends once its jobs have. */
void runner_reconfigure(Runner *runner, Config *config, const Feed *feed);

void runner_set_state(Runner *runner, RunnerState state);

/* SPOOL_STALE gives way only to SPOOL_CLOSED. */
void runner_set_spool_state(Runner *runner, SpoolState state);

/* LISTING_UNORDERED gives way only to LISTING_CURRENT. */
void runner_set_listing_state(Runner *runner, ListingState state);

void runner_set_check_state(Runner *runner, CheckState state);

/* No more files load until a check has passed, which starts no sooner than `due_usec`. */
void runner_require_check(Runner *runner, int64_t due_usec);

/* Whether the advice is still to give. From now on it is not. */
bool runner_should_advise(Runner *runner, Advice advice);

/* Says so once. `pause` is one of the runner's two. Returns when to try again, which is later if
 * finding out cost much time. With `once`, it gives up. */
int64_t runner_pause(Runner *runner, FeedPause *pause, const GError *error, int64_t cost_usec);

/* For `once`: ends its work on a feed that a person must mend. */
void runner_give_up(Runner *runner);

/* From the `done` of a job that could not connect. The server may only be short of connections, so
 * the feed pauses once no other worker is left to try. */
void runner_pause_unconnected(Runner *runner, const GError *error);

/* After FAULT_LOCKED: the feed asks again shortly, and pauses only if the lock stays. */
void runner_wait_for_lock(Runner *runner, const GError *error);

/* For a passing fault of one load: `status` shows it, but the feed goes on. */
void runner_note_fault(Runner *runner, FeedPause *pause, const GError *error);

void runner_resume(Runner *runner, FeedPause *pause);

/* Takes over `failed`, which the database has just given as the feed's hold; NULL ends the hold. */
void runner_set_hold(Runner *runner, Outcome *failed);

/* Has `notify` run soon, if there is one. */
void runner_notify_soon(Runner *runner);

/* Makes the changes of state that have become due. */
void runner_update(Runner *runner);

bool runner_needs_scan(const Runner *runner, int64_t now_usec);
bool runner_needs_notifier(const Runner *runner, int64_t now_usec);

/* When time alone will next give it something to do, or NEVER. */
int64_t runner_next_due(const Runner *runner, int64_t now_usec);

typedef enum {
    NEED_NOTHING,
    NEED_QUIET, /* a worker, once no other work is left */
    NEED_WORKER,
} Need;

Need runner_need(Runner *runner, int64_t now_usec);

/* Has the folder scanned sooner than it would be. `once` scans only at its start. */
void runner_scan_soon(Runner *runner);

/* Whether a job is using its folders or its queue. */
bool runner_is_busy(const Runner *runner);

/* How many files are loading, and how many others there are. */
unsigned runner_loading(const Runner *runner);
unsigned runner_waiting(const Runner *runner);

/* For `once`: whether it will do no more. */
bool runner_is_finished(const Runner *runner);

extern const WatcherCalls RUNNER_WATCHER_CALLS;
