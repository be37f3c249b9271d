#include "service/runner.h"

#include "output.h"
#include "service/job.h"
#include "service/journal.h"
#include "service/loop.h"

#define SCAN_SOON_USEC 200000

/* Whoever is replacing a folder gets a moment to do so before we make a new one. */
#define LOST_FOLDER_SCAN_USEC 1000000

/* On a machine that is never idle, a suspect file still gets its turn. */
#define SUSPECT_PATIENCE_USEC (600 * (int64_t)G_USEC_PER_SEC)

static void adopt(Runner *runner, Config *config, const Feed *feed)
{
    g_clear_pointer(&runner->config, config_unref);
    runner->config = config_ref(config);
    runner->scope = (FeedScope){feed, config->feeds, config->feed_count};
    runner->scanned = runner->checked = runner->advised = false;
    runner->upsets++;
    runner->scan_due_usec = runner->scan_allowed_usec = runner->check_due_usec = 0;
    runner->changed = true;
}

Runner *runner_new(Crew *crew, Config *config, const Feed *feed)
{
    Runner *runner = g_new(Runner, 1);
    *runner = (Runner){.crew = crew,
                       .queue = queue_new(feed_rules(feed).ordered),
                       .loads = g_ptr_array_new(),
                       .since_usec = g_get_real_time()};
    adopt(runner, config, feed);
    return runner;
}

/* Claims stay on disk, and whoever opens the spool next takes them up. */
static void release(Runner *runner)
{
    if (runner->crew->watcher)
        watcher_sweep(runner->crew->watcher, runner, 0);
    g_clear_pointer(&runner->queue, queue_free);
    g_clear_pointer(&runner->spool, spool_free);
    g_clear_pointer(&runner->stated, json_decref);
}

void runner_free(Runner *runner)
{
    release(runner);
    g_clear_pointer(&runner->unmatched, g_hash_table_unref);
    g_free(runner->former_home);
    g_free(runner->folder_trouble.reason);
    g_free(runner->load_trouble.reason);
    g_ptr_array_unref(runner->loads);
    config_unref(runner->config);
    g_free(runner);
}

void runner_reconfigure(Runner *runner, Config *config, const Feed *feed)
{
    const Feed *old = runner->scope.feed;
    runner->retired = !feed;
    if (!feed)
        return;
    bool moved = !g_str_equal(old->folder, feed->folder);
    if (moved && !runner->former_home && !runner->standby)
        runner->former_home = spool_home_path(old);
    runner->stale |= moved || !g_str_equal(old->incoming, feed->incoming) ||
                     feed_rules(old).ordered != feed_rules(feed).ordered;
    adopt(runner, config, feed);
}

bool runner_is_busy(const Runner *runner)
{
    return runner->scanning || runner->checking || runner->loads->len > 0;
}

unsigned runner_loading(const Runner *runner)
{
    size_t count = 0;
    for (guint i = 0; i < runner->loads->len; i++)
        count += ((const LoadJob *)runner->loads->pdata[i])->files;
    return (unsigned)count;
}

unsigned runner_waiting(const Runner *runner)
{
    return queue_length(runner->queue) - runner_loading(runner);
}

bool runner_is_finished(const Runner *runner)
{
    bool drained = runner->scanned && runner->checked && queue_length(runner->queue) == 0;
    return !runner_is_busy(runner) && (runner->given_up || drained);
}

static void start_afresh(Runner *runner)
{
    release(runner);
    runner->queue = queue_new(feed_rules(runner->scope.feed).ordered);
    runner->stale = runner->scanned = runner->checked = false;
    runner->scan_due_usec = runner->scan_allowed_usec = 0;
}

/* How long until the feed is overdue, or NEVER. */
static int64_t patience_usec(const Runner *runner)
{
    const Feed *feed = runner->scope.feed;
    bool has_asked_database = runner->advised || runner->load_trouble.reason;
    if (!feed->expect_every_usec || runner->standby || !has_asked_database)
        return NEVER;
    int64_t last = runner->last_load_usec ? runner->last_load_usec : runner->since_usec;
    return last + (int64_t)feed->expect_every_usec - g_get_real_time();
}

static void watch_for_silence(Runner *runner)
{
    const Feed *feed = runner->scope.feed;
    bool overdue =
        patience_usec(runner) <= 0 && (!runner->crew->once || runner_is_finished(runner));
    if (overdue && !runner->overdue) {
        g_autofree char *limit = output_duration((int64_t)feed->expect_every_usec);
        journal_write(EVENT_OVERDUE, feed->name, NULL,
                      "overdue: no file has loaded for over %s (`expect_every`)", limit);
    }
    runner->changed |= overdue != runner->overdue;
    runner->overdue = overdue;
}

static int64_t scan_time(const Runner *runner)
{
    return MAX(runner->scan_due_usec, runner->scan_allowed_usec);
}

void runner_tend(Runner *runner, int64_t now_usec)
{
    if (runner->crew->unreachable)
        runner->given_up = runner->unusable = true;
    if (runner->retired || runner->given_up)
        return;
    if (runner->stale && !runner_is_busy(runner) && !runner->crew->reporting)
        start_afresh(runner);
    if (scan_time(runner) <= now_usec && !runner->scanning && !runner->stale &&
        pool_has_room(runner->crew->chores))
        job_scan_start(runner);
    watch_for_silence(runner);
}

/* What is due already but could not start is waiting for a job to end, not for a time. */
static int64_t if_later(int64_t due_usec, int64_t now_usec)
{
    return due_usec > now_usec ? due_usec : NEVER;
}

int64_t runner_next_due(const Runner *runner, int64_t now_usec)
{
    int64_t patience = patience_usec(runner);
    int64_t overdue = patience == NEVER ? NEVER : if_later(now_usec + patience, now_usec);
    int64_t scan = if_later(scan_time(runner), now_usec);
    int64_t work = if_later(
        runner->checked ? queue_next_due(runner->queue) : runner->check_due_usec, now_usec);
    return MIN(work, MIN(scan, overdue));
}

Need runner_need(Runner *runner, int64_t now_usec)
{
    if (runner->retired || runner->given_up || runner->stale || runner->checking || runner->standby)
        return NEED_NOTHING;
    if (!runner->checked) {
        bool has_folders = runner->spool || (runner->scanning && !runner->folder_trouble.reason);
        return has_folders && runner->check_due_usec <= now_usec ? NEED_WORKER : NEED_NOTHING;
    }
    if (!runner->scanned || (runner->load_trouble.announced && runner->loads->len > 0))
        return NEED_NOTHING;
    const QueueEntry *next = queue_peek(runner->queue, now_usec);
    if (!next)
        return NEED_NOTHING;
    bool patient = now_usec - runner->crew->started_usec < SUSPECT_PATIENCE_USEC;
    return queue_is_suspect(next->candidate.claim) && patient ? NEED_QUIET : NEED_WORKER;
}

void runner_serve(Runner *runner, int64_t now_usec)
{
    runner->served_usec = now_usec;
    if (runner->checked)
        job_load_start(runner, queue_take(runner->queue, now_usec, runner->crew->batch_files));
    else
        job_check_start(runner);
}

static void scan_within(Runner *runner, int64_t delay_usec)
{
    if (runner->spool || runner->scanning)
        runner->scan_due_usec = MIN(runner->scan_due_usec, g_get_monotonic_time() + delay_usec);
}

void runner_scan_soon(Runner *runner)
{
    if (!runner->crew->once)
        scan_within(runner, SCAN_SOON_USEC);
}

static void on_file(void *owner, const char *name, FileEvent notice)
{
    Runner *runner = owner;
    const Feed *feed = runner->scope.feed;
    Match match = match_name(&runner->scope, name);
    g_autofree char *marked = NULL;
    if (match == MATCH_NONE)
        runner_scan_soon(runner);
    if (match == MATCH_MARKER) {
        name = marked = g_strndup(name, strlen(name) - strlen(feed->done_file));
        match = match_name(&runner->scope, name);
        notice = FILE_TOUCHED;
    }
    if (match != MATCH_FILE)
        return;
    queue_notice(runner->queue, name, notice, g_get_monotonic_time(),
                 feed->done_file ? 0 : (int64_t)feed->settle_usec);
    runner->changed = true;
}

static void on_upset(void *owner, Upset upset)
{
    Runner *runner = owner;
    if (upset == UPSET_OVERFLOW) {
        runner->scanned = false;
        runner->missed_events = true;
        runner->upsets++;
    }
    if (upset != UPSET_NEW_FOLDER || runner->scope.feed->recursive)
        scan_within(runner, upset == UPSET_LOST_FOLDER ? LOST_FOLDER_SCAN_USEC : 0);
}

const WatcherCalls RUNNER_WATCHER_CALLS = {on_file, on_upset};
