#include "service/schedule.h"

#include "service/job.h"
#include "service/journal.h"
#include "service/loop.h"

#include <fcntl.h>
#include <sys/resource.h>
#include <unistd.h>

/* How long we make do with fewer workers after the database has refused one. */
#define REFUSED_REST_USEC 5000000

#define FEW_FILES 16

#define SPARE_DESCRIPTORS 64
#define DESCRIPTORS_PER_FEED 4
#define DESCRIPTORS_PER_WORKER 16

/* The file itself; in a recursive feed, its folder and the one that it is archived in; and what is
 * inside each of two layers of OpenPGP. */
#define DESCRIPTORS_PER_FILE 5

/* The feed with the fewest workers goes first, and among equals the one served longest ago. */
static bool goes_before(const Runner *a, const Runner *b)
{
    if (a->loads->len != b->loads->len)
        return a->loads->len < b->loads->len;
    return a->served_usec < b->served_usec;
}

static Runner *next_to_serve(const Runtime *runtime, const GPtrArray *runners, int64_t now_usec)
{
    Runner *best = NULL;
    Runner *suspect = NULL;
    bool quiet = pool_running(runtime->workers) == 0;
    for (guint i = 0; i < runners->len; i++) {
        Runner *runner = runners->pdata[i];
        Need need = runner_need(runner, now_usec);
        if (need == NEED_WORKER && (!best || goes_before(runner, best)))
            best = runner;
        if (need == NEED_QUIET)
            suspect = runner;
        quiet &= runner->listing_state == LISTING_CURRENT || !runner->scan;
    }
    return best || !quiet ? best : suspect;
}

/* Whether the feed's check may go straight on to its first batch. No other worker serves the feed
 * until both are done, so there must be little else to serve, now or later. */
static bool may_load_with_check(Runner *runner, int64_t now_usec)
{
    const Feed *feed = runner->scope.feed;
    if (!runner->runtime->once || runner->listing_state != LISTING_CURRENT ||
        runner->locked_since_usec || feed->hold_on_failure || feed_may_take_long(feed))
        return false;
    const QueueEntry *next = queue_peek(runner->queue, now_usec);
    return next && !next->candidate.claim && next->candidate.size <= BATCH_MAX_BYTES &&
           queue_length(runner->queue) <= FEW_FILES;
}

static Job *next_batch(Runner *runner, int64_t now_usec)
{
    /* In a batch, the first file would wait until the last was converted, and those behind a file
     * that holds the feed would wait out of their sender's sight. */
    const Feed *feed = runner->scope.feed;
    size_t files = feed->convert || feed->hold_on_failure ? 1 : runner->runtime->batch_files;
    return job_load_new(runner, queue_take(runner->queue, now_usec, files));
}

static void serve(Runner *runner, int64_t now_usec)
{
    runner->served_usec = now_usec;
    runner->runtime->has_served = true;
    bool checked = runner->check_state == CHECK_PASSED;
    Job *load =
        checked || may_load_with_check(runner, now_usec) ? next_batch(runner, now_usec) : NULL;
    pool_start(runner->runtime->workers, checked ? load : job_check_new(runner, load));
}

static void drop_retired(const Runtime *runtime, GPtrArray *runners)
{
    for (guint i = runners->len; i-- > 0;) {
        const Runner *runner = runners->pdata[i];
        if (runner->state != RUNNER_RETIRED || runner_is_busy(runner) ||
            runner->notifications.job || runtime->reporting)
            continue;
        unsigned claims = queue_claims(runner->queue);
        g_autofree char *home = spool_home_path(runner->scope.feed);
        if (claims > 0)
            journal_write(EVENT_ERROR, runner->scope.feed->name, NULL,
                          "the feed is no longer configured, but %u of its files are claimed under "
                          "%s; they load if it is configured again",
                          claims, home);
        g_ptr_array_remove_index(runners, i);
    }
}

int64_t schedule_work(Runtime *runtime, GPtrArray *runners)
{
    int64_t now = g_get_monotonic_time();
    drop_retired(runtime, runners);
    if (now - runtime->refused_usec > REFUSED_REST_USEC)
        pool_set_limit(runtime->workers, runtime->worker_limit);
    for (guint i = 0; i < runners->len; i++) {
        Runner *runner = runners->pdata[i];
        runner_update(runner);
        if (runner_needs_scan(runner, now) && pool_has_room(runtime->background))
            job_scan_start(runner);
        if (runner_needs_notifier(runner, now) && pool_has_room(runtime->notifiers))
            job_notify_start(runner);
    }
    for (Runner *runner;
         pool_has_room(runtime->workers) && (runner = next_to_serve(runtime, runners, now));)
        serve(runner, now);
    int64_t next = NEVER;
    for (guint i = 0; i < runners->len; i++)
        next = MIN(next, runner_next_due(runners->pdata[i], now));
    return next;
}

/* Once a process has threads, each doubling of its table of descriptors stalls them for 10 ms. */
static void reserve_descriptors(size_t count)
{
    int highest = fcntl(STDERR_FILENO, F_DUPFD_CLOEXEC, (int)count - 1);
    if (highest >= 0)
        close(highest);
}

/* Each file in a batch holds two locks. A server has room for some 6,400 by default, in all. */
#define ALL_BATCHES_MAX_FILES 1600

/* Raises the limit on descriptors as far as it goes, and keeps the batches within it. */
static size_t files_per_batch(const Config *config)
{
    struct rlimit limit = {0};
    getrlimit(RLIMIT_NOFILE, &limit);
    if (setrlimit(RLIMIT_NOFILE, &(struct rlimit){limit.rlim_max, limit.rlim_max}) == 0)
        limit.rlim_cur = limit.rlim_max;
    size_t fixed = SPARE_DESCRIPTORS + config->feed_count * DESCRIPTORS_PER_FEED +
                   (size_t)config->workers * DESCRIPTORS_PER_WORKER;
    size_t share = (MAX(limit.rlim_cur, fixed) - fixed) / config->workers / DESCRIPTORS_PER_FILE;
    size_t files = CLAMP(share, 1, MIN(BATCH_MAX_FILES, ALL_BATCHES_MAX_FILES / config->workers));
    reserve_descriptors(MIN(fixed + config->workers * files, limit.rlim_cur));
    return files;
}

void schedule_configure(Runtime *runtime, GPtrArray *runners, Config *config)
{
    g_autoptr(GHashTable) added = g_hash_table_new(g_str_hash, g_str_equal);
    for (const Feed *feed = config->feeds; feed < config->feeds + config->feed_count; feed++)
        g_hash_table_insert(added, (char *)feed->name, (Feed *)feed);
    for (guint i = 0; i < runners->len; i++) {
        Runner *runner = runners->pdata[i];
        const Feed *feed = g_hash_table_lookup(added, runner->scope.feed->name);
        g_hash_table_remove(added, runner->scope.feed->name);
        runner_reconfigure(runner, config, feed);
    }
    for (const Feed *feed = config->feeds; feed < config->feeds + config->feed_count; feed++)
        if (g_hash_table_contains(added, feed->name) && (!runtime->only || feed == runtime->only))
            g_ptr_array_add(runners, runner_new(runtime, config, feed));
    runtime->worker_limit = config->workers;
    pool_set_limit(runtime->workers, config->workers);
    runtime->batch_files = files_per_batch(config);
}
