#include "service/job.h"

#include "base/text.h"
#include "service/journal.h"
#include "service/loop.h"
#include "service/state.h"
#include "spool/spool.h"

#include <errno.h>

#define WATCHED_INTERVAL_USEC 5000000
#define UNWATCHED_INTERVAL_USEC 1000000
#define STANDBY_INTERVAL_USEC 250000

/* Regular scans take at most a hundredth of the time, and those that events ask for a fifth. */
#define INTERVAL_PER_SCAN_TIME 100
#define DISTANCE_PER_SCAN_TIME 5
#define UNMATCHED_TO_LOG 100

typedef struct {
    Job job;
    Runner *runner;
    Config *config;
    FeedScope scope;
    Watcher *watcher;
    char *former_home;
    uint64_t mark;
    unsigned listing_version;

    Spool *spool;
    GPtrArray *claims;  /* set if this job opened the spool */
    GPtrArray *orphans; /* likewise: what to say of claims that no feed will take up */
    bool stale;
    bool held_by_daemon;
    int watch_errno;
    FolderListing *listing;
    int64_t took_usec;
    GError *error;
} ScanJob;

static void watch(void *context, int folder, const char *name)
{
    ScanJob *job = context;
    if (job->watcher && !watcher_add(job->watcher, job->runner, folder, name, job->mark))
        job->watch_errno = errno;
}

static bool open_spool(ScanJob *job)
{
    g_autoptr(GPtrArray) claims = g_ptr_array_new_with_free_func((GDestroyNotify)claim_free);
    job->spool = spool_open(job->scope.feed, job->former_home, claims, &job->error);
    if (!job->spool) {
        job->held_by_daemon = error_is(job->error, FAULT_BUSY) && state_is_daemons(job->scope.feed);
        return false;
    }
    state_forget(spool_home(job->spool));
    job->claims = g_steal_pointer(&claims);
    job->orphans = spool_find_orphans(&job->scope);
    return true;
}

static void run(Job *base, void **kept G_GNUC_UNUSED)
{
    ScanJob *job = (ScanJob *)base;
    job->stale = job->spool && !spool_is_intact(job->spool, job->scope.feed);
    if (job->stale || (!job->spool && !open_spool(job)))
        return;
    int64_t start = g_get_monotonic_time();
    job->listing = scan_incoming(&job->scope, watch, job, &job->error);
    job->took_usec = g_get_monotonic_time() - start;
}

static void take_spool(Runner *runner, ScanJob *job)
{
    const char *feed = job->scope.feed->name;
    if (runner->spool_state == SPOOL_STANDBY)
        journal_write(EVENT_RESUMED, feed, NULL, "taking over from the other pgchute");
    if (job->claims->len > 0)
        journal_write(EVENT_RECOVERED, feed, NULL,
                      "taking up %u file%s that an earlier run claimed", job->claims->len,
                      PLURAL(job->claims->len));
    for (guint i = 0; i < job->orphans->len; i++)
        journal_write(EVENT_ERROR, feed, NULL, "%s", (const char *)job->orphans->pdata[i]);
    g_ptr_array_set_free_func(job->claims, NULL);
    for (guint i = 0; i < job->claims->len; i++) {
        Claim *claim = job->claims->pdata[i];
        if (queue_is_suspect(claim))
            journal_write(
                EVENT_DYING, feed, claim->name,
                "pgchute has died %u times while loading %s; it is now tried last and alone",
                claim->deaths + 1, claim->name);
        queue_add_claim(runner->queue, claim, g_get_monotonic_time());
    }
    runner->spool = job->spool;
    if (runner->spool_state == SPOOL_STANDBY)
        runner_require_check(runner, 0);
    runner_set_spool_state(runner, SPOOL_OPEN);
    if (job->former_home)
        g_clear_pointer(&runner->former_home, g_free);
}

static void log_unmatched(Runner *runner, GHashTable *unmatched)
{
    const char *feed = runner->scope.feed->name;
    unsigned count = 0;
    GHashTableIter iterator;
    void *name = NULL;
    void *why = NULL;
    g_hash_table_iter_init(&iterator, unmatched);
    while (g_hash_table_iter_next(&iterator, &name, &why))
        if ((!runner->unmatched || !g_hash_table_contains(runner->unmatched, name)) &&
            ++count <= UNMATCHED_TO_LOG)
            journal_write(EVENT_IGNORED, feed, name, "%s is left alone: %s", (const char *)name,
                          (const char *)why);
    if (count > UNMATCHED_TO_LOG)
        journal_write(EVENT_IGNORED, feed, NULL, "%u more files are left alone",
                      count - UNMATCHED_TO_LOG);
    runner->changed |= count > 0 || !runner->unmatched ||
                       g_hash_table_size(unmatched) != g_hash_table_size(runner->unmatched);
    g_clear_pointer(&runner->unmatched, g_hash_table_unref);
    runner->unmatched = g_hash_table_ref(unmatched);
}

static void plan_next(Runner *runner, const ScanJob *job, int64_t now_usec)
{
    if (job->watch_errno && runner_should_advise(runner, ADVICE_WATCHES))
        journal_write(EVENT_ADVICE, job->scope.feed->name, NULL,
                      "inotify cannot watch %s (%s), so it is scanned every second; raise "
                      "fs.inotify.max_user_watches and max_user_instances",
                      job->scope.feed->incoming, g_strerror(job->watch_errno));
    if (!job->watch_errno)
        runner->advised &= ~(Advice)ADVICE_WATCHES;
    bool watched = !job->listing->remote && !job->watch_errno;
    int64_t interval = MAX(watched ? WATCHED_INTERVAL_USEC : UNWATCHED_INTERVAL_USEC,
                           job->took_usec * INTERVAL_PER_SCAN_TIME);
    /* On a whole second, so that the feeds share their wake-ups. */
    int64_t due = (now_usec + interval) / G_USEC_PER_SEC * G_USEC_PER_SEC;
    if (!runner->runtime->once)
        runner->scan_due_usec = MIN(runner->scan_due_usec, due);
    if (runner->listing_state == LISTING_CURRENT)
        runner->scan_allowed_usec = now_usec + job->took_usec * DISTANCE_PER_SCAN_TIME;
}

static void take_scan(Runner *runner, const ScanJob *job)
{
    int64_t now = g_get_monotonic_time();
    unsigned waiting = queue_length(runner->queue);
    if (job->watcher)
        watcher_sweep(job->watcher, runner, job->mark);
    if (job->config == runner->config) {
        queue_merge(runner->queue, job->listing, job->mark,
                    runner->listing_state == LISTING_UNORDERED, now);
        log_unmatched(runner, job->listing->unmatched);
    }
    if (job->listing_version == runner->listing_version)
        runner_set_listing_state(runner, LISTING_CURRENT);
    runner->changed |= waiting != queue_length(runner->queue);
    runner_resume(runner, &runner->folder_pause);
    plan_next(runner, job, now);
}

static void stand_by(Runner *runner, const ScanJob *job)
{
    if (runner->runtime->once && job->held_by_daemon) {
        journal_write(EVENT_PAUSED, job->scope.feed->name, NULL,
                      "cannot load: %s: a running daemon loads this feed's files",
                      job->error->message);
        runner_give_up(runner);
        return;
    }
    if (runner->spool_state != SPOOL_STANDBY)
        journal_write(EVENT_STANDBY, job->scope.feed->name, NULL, "standing by: %s",
                      job->error->message);
    runner_set_spool_state(runner, SPOOL_STANDBY);
    runner_resume(runner, &runner->folder_pause);
    runner->scan_due_usec = g_get_monotonic_time() + STANDBY_INTERVAL_USEC;
}

static void done(Job *base)
{
    g_autofree ScanJob *job = (ScanJob *)base;
    Runner *runner = job->runner;
    runner->scan = NULL;
    if (job->stale)
        runner_set_spool_state(runner, SPOOL_STALE);
    if (job->claims)
        take_spool(runner, job);
    if (job->listing)
        take_scan(runner, job);
    else if (error_is(job->error, FAULT_BUSY))
        stand_by(runner, job);
    else if (job->error)
        runner->scan_due_usec = runner_pause(runner, &runner->folder_pause, job->error, 0);
    g_clear_pointer(&job->claims, g_ptr_array_unref);
    g_clear_pointer(&job->orphans, g_ptr_array_unref);
    g_clear_pointer(&job->listing, listing_free);
    g_clear_error(&job->error);
    g_free(job->former_home);
    config_unref(job->config);
}

void job_scan_start(Runner *runner)
{
    ScanJob job = {
        .job = {run, done},
        .runner = runner,
        .config = config_ref(runner->config),
        .scope = runner->scope,
        .watcher = runner->runtime->watcher,
        .former_home = g_strdup(runner->former_home),
        .mark = queue_mark(runner->queue),
        .listing_version = runner->listing_version,
        .spool = runner->spool,
    };
    runner->scan = g_memdup2(&job, sizeof job);
    runner->scan_due_usec = NEVER;
    pool_start(runner->runtime->background, runner->scan);
}
