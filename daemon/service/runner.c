#include "service/runner.h"

#include "ledger/hold.h"
#include "output.h"
#include "service/journal.h"
#include "service/loop.h"

#define SCAN_SOON_USEC 200000
#define LOCKED_RETRY_USEC 250000
#define LOCKED_PAUSE_USEC (15 * G_TIME_SPAN_SECOND)
#define RETRY_LIMIT_USEC 3000000
#define HOLD_POLL_USEC 1000000

/* While `notify` is failing, a new event cuts the wait for the next try down to this. */
#define NOTIFY_SOON_USEC 5000000
#define FEED_EVENTS_MAX 100

/* Whoever is replacing a folder gets a moment to do so before we make a new one. */
#define LOST_FOLDER_SCAN_USEC 1000000

/* On a machine that is never idle, a suspect file still gets its turn. */
#define SUSPECT_MAX_WAIT_USEC (600 * (int64_t)G_USEC_PER_SEC)

void runner_set_state(Runner *runner, RunnerState state)
{
    runner->state = state;
}

void runner_set_spool_state(Runner *runner, SpoolState state)
{
    if (runner->spool_state == SPOOL_STALE && state != SPOOL_CLOSED)
        return;
    runner->changed |= runner->spool_state != state;
    runner->spool_state = state;
}

void runner_set_listing_state(Runner *runner, ListingState state)
{
    runner->changed |= runner->listing_state != state;
    runner->listing_version += state != LISTING_CURRENT;
    runner->listing_state = state == LISTING_CURRENT ? state : MAX(state, runner->listing_state);
}

void runner_set_check_state(Runner *runner, CheckState state)
{
    runner->changed |= (runner->check_state == CHECK_PASSED) != (state == CHECK_PASSED);
    runner->check_state = state;
}

void runner_require_check(Runner *runner, int64_t due_usec)
{
    if (runner->check_state == CHECK_PASSED)
        runner_set_check_state(runner, CHECK_DUE);
    runner->check_due_usec = due_usec;
}

bool runner_should_advise(Runner *runner, Advice advice)
{
    bool given = runner->advised & advice;
    runner->advised |= advice;
    return !given;
}

void runner_notify_soon(Runner *runner)
{
    Notifications *notifications = &runner->notifications;
    int64_t soon = notifications->failures ? g_get_monotonic_time() + NOTIFY_SOON_USEC : 0;
    notifications->due_usec = MIN(notifications->due_usec, soon);
}

static void notify(Runner *runner, NotifyEvent event, const char *text)
{
    const Feed *feed = runner->scope.feed;
    GQueue *events = &runner->notifications.feed_events;
    if (!feed_notifies(feed, event))
        return;
    if (events->length >= FEED_EVENTS_MAX)
        json_decref(g_queue_pop_head(events));
    g_autofree char *message = g_strconcat(feed->name, ": ", text, NULL);
    g_queue_push_tail(events, json_pack("{ss ss so}", "event", NOTIFY_EVENT_NAMES[event], "feed",
                                        feed->name, "message", output_json_text(message)));
    runner_notify_soon(runner);
}

void runner_set_hold(Runner *runner, Outcome *failed)
{
    const char *feed = runner->scope.feed->name;
    g_autoptr(Outcome) former = runner->hold;
    runner->hold = failed;
    runner->hold_due_usec = runner->runtime->once ? NEVER : g_get_monotonic_time() + HOLD_POLL_USEC;
    if ((former ? former->id : 0) == (failed ? failed->id : 0))
        return;
    queue_await(runner->queue, failed ? failed->file_name : NULL);
    runner->changed = true;
    g_autofree char *reason = failed ? hold_describe(failed) : NULL;
    if (failed)
        journal_write(EVENT_HELD, feed, failed->file_name, "%s", reason);
    else
        journal_write(EVENT_RESUMED, feed, NULL, "no longer held by %s", former->file_name);
}

void runner_give_up(Runner *runner)
{
    runner->counters.unusable++;
    runner_set_state(runner, RUNNER_GIVEN_UP);
}

void runner_note_fault(Runner *runner, FeedPause *pause, const GError *error)
{
    g_free(pause->reason);
    pause->reason = g_strdup(error->message);
    runner->changed = true;
}

int64_t runner_pause(Runner *runner, FeedPause *pause, const GError *error, int64_t cost_usec)
{
    if (error_is(error, FAULT_STOPPED))
        return NEVER;
    const FeedPause *other =
        pause == &runner->load_pause ? &runner->folder_pause : &runner->load_pause;
    bool said = (pause->announced && g_str_equal(pause->reason, error->message)) ||
                (other->announced && g_str_equal(other->reason, error->message));
    g_autofree char *text =
        g_strconcat(runner->runtime->once ? "cannot load: " : "paused: ", error->message, NULL);
    if (!said)
        journal_write(EVENT_PAUSED, runner->scope.feed->name, NULL, "%s", text);
    if (!pause->announced && !other->announced)
        notify(runner, NOTIFY_PAUSED, text);
    runner_note_fault(runner, pause, error);
    pause->announced = true;
    pause->from_load = false;
    if (runner->runtime->once)
        runner_give_up(runner);
    return g_get_monotonic_time() +
           loop_backoff_usec(++pause->failures, RETRY_LIMIT_USEC, cost_usec);
}

void runner_pause_unconnected(Runner *runner, const GError *error)
{
    Runtime *runtime = runner->runtime;
    runtime->refused_usec = g_get_monotonic_time();
    if (pool_shrink(runtime->workers))
        return;
    runner_require_check(runner, runner_pause(runner, &runner->load_pause, error, 0));
    runtime->unreachable = runtime->once;
    runtime->misconfigured = error_is(error, FAULT_USAGE);
}

void runner_wait_for_lock(Runner *runner, const GError *error)
{
    int64_t now = g_get_monotonic_time();
    if (!runner->locked_since_usec)
        runner->locked_since_usec = now;
    bool persists = now - runner->locked_since_usec > LOCKED_PAUSE_USEC;
    runner_require_check(runner, persists ? runner_pause(runner, &runner->load_pause, error, 0)
                                          : now + LOCKED_RETRY_USEC);
}

void runner_resume(Runner *runner, FeedPause *pause)
{
    if (runner->state == RUNNER_GIVEN_UP)
        return;
    bool announced = pause->announced;
    runner->changed |= pause->reason != NULL;
    g_free(pause->reason);
    *pause = (FeedPause){0};
    if (!announced || runner->folder_pause.announced || runner->load_pause.announced)
        return;
    journal_write(EVENT_RESUMED, runner->scope.feed->name, NULL, "resumed");
    notify(runner, NOTIFY_RESUMED, "resumed");
}

static void require_scan_and_check(Runner *runner)
{
    runner_set_listing_state(runner, LISTING_INCOMPLETE);
    runner->scan_due_usec = runner->scan_allowed_usec = 0;
    runner_require_check(runner, 0);
}

static void take_settings(Runner *runner, Config *config, const Feed *feed)
{
    g_clear_pointer(&runner->config, config_unref);
    runner->config = config_ref(config);
    runner->scope = (FeedScope){feed, config->feeds, config->feed_count};
    runner->advised &= ~(Advice)ADVICE_SETUP;
    require_scan_and_check(runner);
    runner->notifications.due_usec = 0;
    runner->changed = true;
}

Runner *runner_new(Runtime *runtime, Config *config, const Feed *feed)
{
    Runner *runner = g_new(Runner, 1);
    *runner = (Runner){.runtime = runtime,
                       .queue = queue_new(feed_rules(feed).ordered),
                       .loads = g_ptr_array_new(),
                       .since_usec = g_get_real_time()};
    take_settings(runner, config, feed);
    return runner;
}

/* Claims stay on disk, and whoever opens the spool next takes them up. */
static void release(Runner *runner)
{
    if (runner->runtime->watcher)
        watcher_sweep(runner->runtime->watcher, runner, 0);
    g_clear_pointer(&runner->queue, queue_free);
    g_clear_pointer(&runner->spool, spool_free);
    g_clear_pointer(&runner->stated, json_decref);
}

void runner_free(Runner *runner)
{
    release(runner);
    g_clear_pointer(&runner->unmatched, g_hash_table_unref);
    g_free(runner->former_home);
    g_clear_pointer(&runner->hold, outcome_free);
    g_queue_clear_full(&runner->notifications.feed_events, (GDestroyNotify)json_decref);
    g_free(runner->folder_pause.reason);
    g_free(runner->load_pause.reason);
    g_ptr_array_unref(runner->loads);
    config_unref(runner->config);
    g_free(runner);
}

void runner_reconfigure(Runner *runner, Config *config, const Feed *feed)
{
    const Feed *old = runner->scope.feed;
    runner_set_state(runner, feed ? RUNNER_ACTIVE : RUNNER_RETIRED);
    if (!feed)
        return;
    bool moved = !g_str_equal(old->folder, feed->folder);
    if (moved && !runner->former_home && runner->spool_state != SPOOL_STANDBY)
        runner->former_home = spool_home_path(old);
    if (moved || !g_str_equal(old->incoming, feed->incoming) ||
        feed_rules(old).ordered != feed_rules(feed).ordered)
        runner_set_spool_state(runner, SPOOL_STALE);
    take_settings(runner, config, feed);
}

bool runner_is_busy(const Runner *runner)
{
    return runner->scan || runner->check_state == CHECK_RUNNING || runner->loads->len > 0;
}

unsigned runner_loading(const Runner *runner)
{
    size_t count = 0;
    for (guint i = 0; i < runner->loads->len; i++)
        count += ((const LoadProgress *)runner->loads->pdata[i])->files;
    return (unsigned)count;
}

unsigned runner_waiting(const Runner *runner)
{
    return queue_length(runner->queue) - runner_loading(runner);
}

bool runner_is_finished(const Runner *runner)
{
    bool drained = runner->listing_state == LISTING_CURRENT &&
                   runner->check_state == CHECK_PASSED && !queue_has_eligible(runner->queue);
    return !runner_is_busy(runner) && (runner->state == RUNNER_GIVEN_UP || drained);
}

static void close_spool(Runner *runner)
{
    release(runner);
    runner->queue = queue_new(feed_rules(runner->scope.feed).ordered);
    queue_await(runner->queue, runner->hold ? runner->hold->file_name : NULL);
    runner_set_spool_state(runner, SPOOL_CLOSED);
    require_scan_and_check(runner);
}

/* How long until the feed is overdue, or NEVER. */
static int64_t usec_until_overdue(const Runner *runner)
{
    const Feed *feed = runner->scope.feed;
    bool has_asked_database = (runner->advised & ADVICE_SETUP) || runner->load_pause.reason;
    if (!feed->expect_every_usec || runner->spool_state == SPOOL_STANDBY || !has_asked_database)
        return NEVER;
    int64_t last = runner->last_load_usec ? runner->last_load_usec : runner->since_usec;
    return last + (int64_t)feed->expect_every_usec - g_get_real_time();
}

static void update_overdue(Runner *runner)
{
    const Feed *feed = runner->scope.feed;
    bool overdue =
        usec_until_overdue(runner) <= 0 && (!runner->runtime->once || runner_is_finished(runner));
    if (overdue && !runner->overdue) {
        g_autofree char *limit = output_duration((int64_t)feed->expect_every_usec);
        g_autofree char *text =
            g_strdup_printf("overdue: no file has loaded for over %s (`expect_every`)", limit);
        journal_write(EVENT_OVERDUE, feed->name, NULL, "%s", text);
        notify(runner, NOTIFY_OVERDUE, text);
    }
    runner->changed |= overdue != runner->overdue;
    runner->overdue = overdue;
}

static int64_t scan_time(const Runner *runner)
{
    return MAX(runner->scan_due_usec, runner->scan_allowed_usec);
}

void runner_update(Runner *runner)
{
    if (runner->runtime->unreachable)
        runner_give_up(runner);
    if (runner->state != RUNNER_ACTIVE)
        return;
    if (runner->spool_state == SPOOL_STALE && !runner_is_busy(runner) &&
        !runner->runtime->reporting)
        close_spool(runner);
    update_overdue(runner);
}

bool runner_needs_scan(const Runner *runner, int64_t now_usec)
{
    return runner->state == RUNNER_ACTIVE && runner->spool_state != SPOOL_STALE && !runner->scan &&
           scan_time(runner) <= now_usec;
}

/* `once` tells of everything at its end, so that a program that fails is tried just once. */
bool runner_needs_notifier(const Runner *runner, int64_t now_usec)
{
    const Notifications *notifications = &runner->notifications;
    return runner->scope.feed->notify && runner->state != RUNNER_RETIRED && !notifications->job &&
           notifications->due_usec <= now_usec &&
           (runner->spool_state == SPOOL_OPEN || notifications->feed_events.length > 0) &&
           (!runner->runtime->once || runner_is_finished(runner));
}

/* What is due already but could not start is waiting for a job to end, not for a time. */
static int64_t if_later(int64_t due_usec, int64_t now_usec)
{
    return due_usec > now_usec ? due_usec : NEVER;
}

int64_t runner_next_due(const Runner *runner, int64_t now_usec)
{
    int64_t left_usec = usec_until_overdue(runner);
    int64_t overdue = left_usec == NEVER ? NEVER : if_later(now_usec + left_usec, now_usec);
    int64_t scan = if_later(scan_time(runner), now_usec);
    int64_t work = if_later(runner->check_state == CHECK_PASSED ? queue_next_due(runner->queue)
                                                                : runner->check_due_usec,
                            now_usec);
    int64_t hold = runner->hold ? if_later(runner->hold_due_usec, now_usec) : NEVER;
    int64_t notification = if_later(runner->notifications.due_usec, now_usec);
    return MIN(MIN(work, hold), MIN(MIN(scan, overdue), notification));
}

Need runner_need(Runner *runner, int64_t now_usec)
{
    if (runner->state != RUNNER_ACTIVE || runner->spool_state == SPOOL_STALE ||
        runner->check_state == CHECK_RUNNING || runner->spool_state == SPOOL_STANDBY)
        return NEED_NOTHING;
    if (runner->check_state != CHECK_PASSED) {
        bool may_begin = runner->spool || (runner->scan && !runner->runtime->has_served);
        return may_begin && runner->check_due_usec <= now_usec ? NEED_WORKER : NEED_NOTHING;
    }
    bool one_at_a_time = runner->load_pause.announced || runner->hold;
    if (runner->listing_state != LISTING_CURRENT || (one_at_a_time && runner->loads->len > 0))
        return NEED_NOTHING;
    const QueueEntry *next = queue_peek(runner->queue, now_usec);
    if (!next)
        return runner->hold && runner->hold_due_usec <= now_usec ? NEED_WORKER : NEED_NOTHING;
    bool may_wait = now_usec - runner->runtime->started_usec < SUSPECT_MAX_WAIT_USEC;
    return queue_is_suspect(next->candidate.claim) && may_wait ? NEED_QUIET : NEED_WORKER;
}

static void scan_within(Runner *runner, int64_t delay_usec)
{
    if (runner->spool || runner->scan)
        runner->scan_due_usec = MIN(runner->scan_due_usec, g_get_monotonic_time() + delay_usec);
}

void runner_scan_soon(Runner *runner)
{
    if (!runner->runtime->once)
        scan_within(runner, SCAN_SOON_USEC);
}

static void on_file(void *owner, const char *name, FileEvent event)
{
    Runner *runner = owner;
    const Feed *feed = runner->scope.feed;
    Match match = match_name(&runner->scope, name);
    g_autofree char *marked = NULL;
    if (match == MATCH_MARKER) {
        name = marked = g_strndup(name, strlen(name) - strlen(feed->done_file));
        match = match_name(&runner->scope, name);
        event = FILE_TOUCHED;
    }
    /* A scan names what no feed wants, and finds the file of a marker such as a.done. */
    if (match == MATCH_NONE || (marked && match != MATCH_FILE))
        runner_scan_soon(runner);
    if (match != MATCH_FILE)
        return;
    queue_notice(runner->queue, name, event, g_get_monotonic_time(),
                 feed->done_file ? 0 : (int64_t)feed->settle_usec);
    runner->changed = true;
}

static void on_folder(void *owner, FolderEvent event)
{
    Runner *runner = owner;
    if (event == FOLDER_EVENTS_LOST)
        runner_set_listing_state(runner, LISTING_UNORDERED);
    if (event != FOLDER_APPEARED || runner->scope.feed->recursive)
        scan_within(runner, event == FOLDER_LOST ? LOST_FOLDER_SCAN_USEC : 0);
}

const WatcherCalls RUNNER_WATCHER_CALLS = {on_file, on_folder};
