#include "service/job.h"

#include "ledger/hold.h"
#include "ledger/status.h"
#include "service/journal.h"
#include "service/loop.h"
#include "spool/intake.h"

#define CLASH_FIRST_USEC 5000
#define CLASH_DOUBLINGS 8
#define RETRY_LIMIT_USEC 30000000
#define ONCE_MAX_FAILURES 3

/* What became of one entry: nothing, if it has neither outcome nor error. */
typedef struct {
    QueueEntry *entry;
    Delivery delivery;
    bool archived;
} Attempt;

typedef struct {
    FeedJob base;
    Spool *spool;
    Attempt *attempts;
    size_t count;
    int64_t started_usec;
    bool waits_for_locks;
    bool has_run;
    bool connected;
    Outcome *hold; /* as it is after the batch */
    GError *error; /* what stopped the batch, and is no single file's */
    LoadProgress progress;
} LoadJob;

/* On the worker: claim, load, archive. */

typedef struct {
    LoadJob *job;
    Archiver *archiver;
    Intake *intake;
    Loader *loader;
    GPtrArray *deliveries; /* each one's `owner` is its ClaimedFile */
} LoadBatch;

static Attempt *attempt_of(const Delivery *delivery)
{
    return (Attempt *)((const char *)delivery - offsetof(Attempt, delivery));
}

static Claim *claim_of(const Delivery *delivery)
{
    return ((const ClaimedFile *)delivery->owner)->candidate->claim;
}

static bool place(void *context, Delivery *delivery, Outcome *outcome, GError **error)
{
    return archiver_place(((LoadBatch *)context)->archiver, delivery, outcome, error);
}

static bool record_path(void *db, const Outcome *outcome, GError **error)
{
    return status_set_archive_path(db, outcome->id, outcome->archive_path, error);
}

static bool secure(void *context, Delivery *const *deliveries, size_t count, GError **error)
{
    for (size_t i = 0; i < count; i++)
        if (!intake_secure(((LoadBatch *)context)->intake, deliveries[i]->owner, error))
            return false;
    return true;
}

static int open_rejects(void *context G_GNUC_UNUSED, Delivery *delivery, size_t target,
                        GError **error)
{
    return claim_create_rejects(claim_of(delivery), target, error);
}

static int open_claimed(void *context, const char *claim_id)
{
    return spool_open_claimed(((LoadBatch *)context)->job->spool, claim_id);
}

static void progress(void *context, const Delivery *delivery, uint64_t bytes, int64_t rows)
{
    LoadProgress *shown = &((LoadBatch *)context)->job->progress;
    shown->file_name = delivery->name;
    shown->bytes = bytes;
    shown->rows = rows;
}

static void add_delivery(LoadBatch *batch, Attempt *attempt, ClaimedFile *file)
{
    const Candidate *candidate = file->candidate;
    attempt->delivery = (Delivery){
        .claim_id = candidate->claim->id,
        .name = candidate->name,
        .path = g_build_filename(batch->job->base.feed->incoming, candidate->name, NULL),
        .fd = file->opened.fd,
        .size = file->opened.fd < 0 ? 0 : candidate->size,
        .checksum = file->checksum,
        .refusal = file->refusal,
        .in_doubt = candidate->claim->in_doubt,
        .owner = file,
    };
    if (batch->deliveries->len == 0)
        batch->job->progress.file_name = candidate->name;
    g_ptr_array_add(batch->deliveries, &attempt->delivery);
    batch->job->progress.total_bytes += attempt->delivery.size;
    if (candidate->claim->recovered)
        claim_count_death(candidate->claim);
}

/* A file that proves large is left for a job of its own, so that it holds up no others. */
static void take_files(LoadBatch *batch)
{
    LoadJob *job = batch->job;
    for (Attempt *attempt = job->attempts; attempt < job->attempts + job->count; attempt++) {
        Candidate *candidate = &attempt->entry->candidate;
        uint64_t room = job->count == 1 ? UINT64_MAX : BATCH_MAX_BYTES - job->progress.total_bytes;
        ClaimedFile *file = NULL;
        if (!intake_take(batch->intake, candidate, room, &file, &attempt->delivery.error))
            break;
        if (file)
            add_delivery(batch, attempt, file);
        else if (feed_rules(job->base.feed).ordered && candidate_holds_place(candidate))
            break;
    }
    job->progress.files = batch->deliveries->len;
}

static bool conclude(const LoadBatch *batch, Delivery *delivery)
{
    Claim *claim = claim_of(delivery);
    claim->in_doubt = delivery->in_doubt || delivery->outcome;
    claim_forget_deaths(claim);
    attempt_of(delivery)->archived =
        delivery->outcome &&
        intake_finish(batch->intake, delivery->owner, delivery->outcome, &delivery->error);
    return attempt_of(delivery)->archived;
}

static void load(LoadBatch *batch, GError **error)
{
    Delivery *const *deliveries = (Delivery *const *)batch->deliveries->pdata;
    LoadHooks hooks = {.place = place,
                       .secure = secure,
                       .open_rejects = open_rejects,
                       .open_claimed = open_claimed,
                       .progress = progress,
                       .context = batch};
    intake_start(batch->intake);
    loader_load(batch->loader, batch->job->base.feed, deliveries, batch->deliveries->len, &hooks);
    bool moved = false;
    for (guint i = 0; i < batch->deliveries->len; i++)
        moved |= conclude(batch, deliveries[i]);
    if (moved && !intake_sync(batch->intake, error))
        g_prefix_error(error, "after archiving: ");
}

static void run(Job *base, void **kept)
{
    LoadJob *job = (LoadJob *)base;
    Loader *loader = feed_job_loader(&job->base, kept);
    job->has_run = true;
    if (job->waits_for_locks)
        db_yield_to_locks(loader_db(loader), YIELD_LATE);
    /* While the database is away, files are better left where their sender can see them. */
    job->connected = db_revive(loader_db(loader), &job->error);
    if (!job->connected)
        return;
    g_autoptr(Archiver) archiver = archiver_new(job->base.feed, job->base.stop_fd,
                                                (PathRecorder){record_path, loader_db(loader)});
    g_autoptr(Intake) intake = intake_new(job->spool, job->base.feed, archiver);
    g_autoptr(GPtrArray) deliveries = g_ptr_array_new();
    LoadBatch batch = {job, archiver, intake, loader, deliveries};
    take_files(&batch);
    if (deliveries->len > 0)
        load(&batch, &job->error);
    if (!job->error && !hold_find(loader_db(loader), job->base.feed, &job->hold, &job->error))
        g_prefix_error(&job->error, "cannot tell whether a failed file holds the feed: ");
}

/* Back on the loop: outcomes are logged, and the other entries go back to the queue. */

typedef struct {
    Runner *runner;
    const Feed *feed;
    int64_t now_usec;
    int64_t cost_usec;
    bool progressed;
    const GError *setup;   /* the first such fault */
    const GError *passing; /* likewise */
} BatchResult;

/* Whether this has not been said of the entry already. */
static bool is_news(QueueEntry *entry, const char *message)
{
    guint told = entry->told;
    entry->told = g_str_hash(message);
    return entry->told != told;
}

static void count_outcome(Runner *runner, const Outcome *outcome)
{
    FeedCounters *counters = &runner->counters;
    counters->files[outcome->status]++;
    counters->bytes += (uint64_t)MAX(outcome->size_bytes, 0);
    if (outcome->status != STATUS_LOADED)
        return;
    counters->rows_loaded += (uint64_t)outcome->rows.loaded;
    counters->rows_duplicate += (uint64_t)outcome->rows.duplicate;
    counters->rows_rejected += (uint64_t)outcome->rows.rejected;
    if (outcome->size_bytes != 0)
        runner->last_load_usec = MAX(runner->last_load_usec, outcome->finished_usec);
}

/* For `once`. The files behind it in an ordered feed must stay too. */
static void leave(const BatchResult *result, QueueEntry *entry, bool needs_mending)
{
    Runner *runner = result->runner;
    runner->counters.unusable += needs_mending;
    if (feed_rules(result->feed).ordered && candidate_holds_place(&entry->candidate))
        runner_set_state(runner, RUNNER_GIVEN_UP);
    runner->counters.left += queue_abandon(runner->queue, entry);
}

static void postpone(BatchResult *result, QueueEntry *entry, const GError *error)
{
    const char *name = entry->candidate.name;
    bool is_last_try = ++entry->failures >= ONCE_MAX_FAILURES && result->runner->runtime->once;
    if ((is_news(entry, error->message) && !result->passing) || is_last_try)
        journal_write(EVENT_POSTPONED, result->feed->name, name, "%s %s: %s", name,
                      is_last_try ? "is left for the next run" : "will be tried again",
                      error->message);
    if (!result->passing)
        result->passing = error;
    if (is_last_try)
        leave(result, entry, true);
    else
        queue_put_back(result->runner->queue, entry,
                       result->now_usec +
                           loop_backoff_usec(entry->failures, RETRY_LIMIT_USEC, result->cost_usec),
                       true);
}

static void handle_error(BatchResult *result, QueueEntry *entry, const GError *error)
{
    Queue *queue = result->runner->queue;
    if (error_is(error, FAULT_PASSING)) {
        postpone(result, entry, error);
    } else if (error_is(error, FAULT_BUSY) || error_is(error, FAULT_REFUSED)) {
        /* A refusal comes from a hold that another process began. */
        entry->clashes = MIN(entry->clashes + 1, CLASH_DOUBLINGS);
        queue_put_back(queue, entry, result->now_usec + (CLASH_FIRST_USEC << entry->clashes), true);
    } else {
        result->setup = result->setup ? result->setup : error;
        queue_put_back(queue, entry, 0, true);
    }
}

static void handle_gone(const BatchResult *result, QueueEntry *entry)
{
    Runner *runner = result->runner;
    if (entry->candidate.claim) {
        journal_write(EVENT_ERROR, result->feed->name, entry->candidate.name,
                      "%s has been taken out of the work folder", entry->candidate.name);
        claim_discard(entry->candidate.claim);
    }
    /* If something else has the name, a scan says what. */
    runner_scan_soon(runner);
    queue_remove(runner->queue, entry);
}

/* Asking after each marker would cost dearly where thousands of files wait for theirs. */
static int64_t next_look_usec(const Runtime *runtime, const Candidate *candidate)
{
    if (candidate->readiness == READINESS_NO_MARKER && !runtime->once)
        return NEVER;
    return candidate->readiness == READINESS_UNSEEN ? 0 : candidate->again_usec;
}

static void handle_unready(const BatchResult *result, QueueEntry *entry)
{
    const Runtime *runtime = result->runner->runtime;
    const Candidate *candidate = &entry->candidate;
    bool blocked = candidate->readiness == READINESS_BLOCKED;
    bool futile = runtime->once && candidate_is_futile(candidate, result->feed,
                                                       result->now_usec - runtime->started_usec);
    if (futile || (blocked && is_news(entry, candidate->obstacle)))
        journal_write(EVENT_WAITING, result->feed->name, candidate->name, "%s is waiting: %s",
                      candidate->name, candidate_reason(candidate));
    if (futile)
        leave(result, entry, blocked);
    else
        queue_put_back(result->runner->queue, entry, next_look_usec(runtime, candidate),
                       candidate_holds_place(candidate));
}

static void mention_unknown_writers(Runner *runner, const Candidate *candidate)
{
    if (!candidate->writers_unknown || runner->scope.feed->done_file ||
        !runner_should_advise(runner, ADVICE_WRITERS))
        return;
    journal_write(EVENT_ADVICE, runner->scope.feed->name, candidate->name,
                  "cannot tell whether files are still open for writing (%s), so each waits out "
                  "`settle`; `done_file` is safer where uploads can stall for longer",
                  spool_is_remote(runner->spool) ? "the folder is on a network share"
                                                 : "another user's files need CAP_LEASE");
}

static void handle_attempt(BatchResult *result, const Attempt *attempt)
{
    QueueEntry *entry = attempt->entry;
    mention_unknown_writers(result->runner, &entry->candidate);
    if (attempt->archived) {
        journal_outcome(attempt->delivery.outcome);
        count_outcome(result->runner, attempt->delivery.outcome);
        queue_remove(result->runner->queue, entry);
        runner_notify_soon(result->runner);
        result->progressed = true;
    } else if (attempt->delivery.error) {
        handle_error(result, entry, attempt->delivery.error);
    } else if (entry->candidate.readiness == READINESS_GONE) {
        handle_gone(result, entry);
    } else {
        handle_unready(result, entry);
    }
}

static void handle_batch(const BatchResult *result, const LoadJob *job)
{
    Runner *runner = result->runner;
    FeedPause *pause = &runner->load_pause;
    const GError *fault = job->error ? job->error : result->setup;
    if (!error_is(fault, FAULT_LOCKED))
        runner->locked_since_usec = 0;
    if (!job->connected) {
        runner_pause_unconnected(runner, job->error);
    } else if (error_is(fault, FAULT_LOCKED)) {
        runner_wait_for_lock(runner, fault);
        pause->from_load = true;
    } else if (fault) {
        runner_require_check(runner, runner_pause(runner, pause, fault, result->cost_usec));
        pause->from_load = !job->error;
        runner_scan_soon(runner);
    } else if (result->passing) {
        runner_note_fault(runner, pause, result->passing);
        pause->from_load = true;
    } else if (runner->check_state == CHECK_PASSED &&
               (result->progressed || !queue_has_eligible(runner->queue))) {
        runner_resume(runner, pause);
    }
}

static void handle_results(Runner *runner, LoadJob *job)
{
    int64_t now = g_get_monotonic_time();
    BatchResult result = {.runner = runner,
                          .feed = job->base.feed,
                          .now_usec = now,
                          .cost_usec = now - job->started_usec};
    for (size_t i = 0; i < job->count; i++)
        handle_attempt(&result, &job->attempts[i]);
    runner->changed = true;
    /* A fault under settings that have since been replaced says nothing about the new ones. */
    if (job->base.config != runner->config || !job->has_run)
        return;
    if (!job->error)
        runner_set_hold(runner, g_steal_pointer(&job->hold));
    handle_batch(&result, job);
}

static void done(Job *base)
{
    g_autofree LoadJob *job = (LoadJob *)base;
    g_ptr_array_remove(job->base.runner->loads, &job->progress);
    handle_results(job->base.runner, job);
    for (Attempt *attempt = job->attempts; attempt < job->attempts + job->count; attempt++) {
        g_free((char *)attempt->delivery.path);
        g_clear_pointer(&attempt->delivery.outcome, outcome_free);
        g_clear_error(&attempt->delivery.error);
    }
    g_free(job->attempts);
    g_clear_pointer(&job->hold, outcome_free);
    g_clear_error(&job->error);
    config_unref(job->base.config);
}

Job *job_load_new(Runner *runner, GPtrArray *entries)
{
    LoadJob *job = g_new0(LoadJob, 1);
    job->base = feed_job(runner, (Job){run, done});
    job->progress.feed = job->base.feed;
    job->spool = runner->spool;
    job->started_usec = g_get_monotonic_time();
    /* Writers whose transactions overlap never leave a lock free, so a load that has given way
     * queues for it next time, if no other feed is the worse. */
    job->waits_for_locks = runner->locked_since_usec && (pool_room(runner->runtime->workers) > 1 ||
                                                         job->base.config->feed_count == 1);
    job->count = entries->len;
    job->attempts = g_new0(Attempt, job->count);
    for (size_t i = 0; i < job->count; i++)
        job->attempts[i].entry = entries->pdata[i];
    g_ptr_array_unref(entries);
    g_ptr_array_add(runner->loads, &job->progress);
    return &job->base.job;
}
