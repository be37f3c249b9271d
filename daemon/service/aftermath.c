#include "service/job.h"

#include "service/journal.h"
#include "service/loop.h"
#include "service/trouble.h"

#define CLASH_FIRST_USEC 5000
#define CLASH_DOUBLINGS 8
#define RETRY_LIMIT_USEC 30000000
#define ONCE_MAX_FAILURES 3

typedef struct {
    Runner *runner;
    const Feed *feed;
    int64_t now_usec;
    int64_t cost_usec;
    bool progressed;
    const GError *setup;   /* the first such fault */
    const GError *passing; /* likewise */
} Aftermath;

/* Whether this has not been said of the entry already. */
static bool is_news(QueueEntry *entry, const char *message)
{
    guint told = entry->told;
    entry->told = g_str_hash(message);
    return entry->told != told;
}

static void count_outcome(Runner *runner, const Outcome *outcome)
{
    Tally *tally = &runner->tally;
    tally->files[outcome->status]++;
    tally->bytes += (uint64_t)MAX(outcome->size_bytes, 0);
    if (outcome->status != STATUS_LOADED)
        return;
    tally->rows_loaded += (uint64_t)outcome->rows_loaded;
    tally->rows_duplicate += (uint64_t)outcome->rows_duplicate;
    tally->rows_rejected += (uint64_t)outcome->rows_rejected;
    runner->last_load_usec = MAX(runner->last_load_usec, outcome->finished_usec);
}

/* For `once`. The files behind it in an ordered feed must stay too. */
static void leave(const Aftermath *after, QueueEntry *entry, bool needs_mending)
{
    Runner *runner = after->runner;
    runner->unusable |= needs_mending;
    runner->given_up |= feed_rules(after->feed).ordered && candidate_holds_place(&entry->candidate);
    runner->tally.left += queue_abandon(runner->queue, entry);
}

static void postpone(Aftermath *after, QueueEntry *entry, const GError *error)
{
    const char *name = entry->candidate.name;
    bool is_last_try = ++entry->failures >= ONCE_MAX_FAILURES && after->runner->crew->once;
    if ((is_news(entry, error->message) && !after->passing) || is_last_try)
        journal_write(EVENT_POSTPONED, after->feed->name, name, "%s %s: %s", name,
                      is_last_try ? "is left for the next run" : "will be tried again",
                      error->message);
    if (!after->passing)
        after->passing = error;
    if (is_last_try)
        leave(after, entry, true);
    else
        queue_put_back(after->runner->queue, entry,
                       after->now_usec +
                           loop_backoff_usec(entry->failures, RETRY_LIMIT_USEC, after->cost_usec),
                       true);
}

static void after_error(Aftermath *after, QueueEntry *entry, const GError *error)
{
    Queue *queue = after->runner->queue;
    if (error_is(error, FAULT_PASSING)) {
        postpone(after, entry, error);
    } else if (error_is(error, FAULT_BUSY)) {
        entry->clashes = MIN(entry->clashes + 1, CLASH_DOUBLINGS);
        queue_put_back(queue, entry, after->now_usec + (CLASH_FIRST_USEC << entry->clashes), true);
    } else {
        after->setup = after->setup ? after->setup : error;
        queue_put_back(queue, entry, 0, true);
    }
}

static void after_vanishing(const Aftermath *after, QueueEntry *entry)
{
    Runner *runner = after->runner;
    if (entry->candidate.claim) {
        journal_write(EVENT_TROUBLE, after->feed->name, entry->candidate.name,
                      "%s has been taken out of the work folder", entry->candidate.name);
        claim_discard(entry->candidate.claim);
    }
    /* If something else has the name, a scan says what. */
    runner_scan_soon(runner);
    queue_remove(runner->queue, entry);
}

static void after_look(const Aftermath *after, QueueEntry *entry)
{
    const Crew *crew = after->runner->crew;
    const Candidate *candidate = &entry->candidate;
    bool blocked = candidate->readiness == READINESS_BLOCKED;
    bool futile = crew->once &&
                  candidate_is_futile(candidate, after->feed, after->now_usec - crew->started_usec);
    if (futile || (blocked && is_news(entry, candidate->obstacle)))
        journal_write(EVENT_WAITING, after->feed->name, candidate->name, "%s is waiting: %s",
                      candidate->name, candidate_reason(candidate));
    if (futile)
        leave(after, entry, blocked);
    else
        queue_put_back(after->runner->queue, entry,
                       candidate->readiness == READINESS_UNSEEN ? 0 : candidate->again_usec,
                       candidate_holds_place(candidate));
}

static void mention_unknown_writers(Runner *runner, const Candidate *candidate)
{
    if (!candidate->writers_unknown || runner->told_of_writers || runner->scope.feed->done_file)
        return;
    runner->told_of_writers = true;
    journal_write(EVENT_ADVICE, runner->scope.feed->name, candidate->name,
                  "cannot tell whether files are still open for writing (%s), so each waits out "
                  "`settle`; `done_file` is safer where uploads can stall for longer",
                  spool_is_remote(runner->spool) ? "the folder is on a network share"
                                                 : "another user's files need CAP_LEASE");
}

static void after_attempt(Aftermath *after, const Attempt *attempt)
{
    QueueEntry *entry = attempt->entry;
    mention_unknown_writers(after->runner, &entry->candidate);
    if (attempt->archived) {
        journal_outcome(attempt->delivery.outcome);
        count_outcome(after->runner, attempt->delivery.outcome);
        queue_remove(after->runner->queue, entry);
        after->progressed = true;
    } else if (attempt->delivery.error) {
        after_error(after, entry, attempt->delivery.error);
    } else if (entry->candidate.readiness == READINESS_GONE) {
        after_vanishing(after, entry);
    } else {
        after_look(after, entry);
    }
}

static void after_batch(const Aftermath *after, const LoadJob *job)
{
    Runner *runner = after->runner;
    Trouble *trouble = &runner->load_trouble;
    const GError *fault = job->error ? job->error : after->setup;
    if (!job->connected) {
        trouble_connecting(runner, job->error);
    } else if (fault) {
        runner->checked = false;
        runner->check_due_usec = trouble_pause(runner, trouble, fault, after->cost_usec);
        trouble->from_load = !job->error;
        runner_scan_soon(runner);
    } else if (after->passing) {
        trouble_note(runner, trouble, after->passing);
        trouble->from_load = true;
    } else if (runner->checked && (after->progressed || queue_length(runner->queue) == 0)) {
        trouble_clear(runner, trouble);
    }
}

void aftermath_apply(Runner *runner, LoadJob *job)
{
    int64_t now = g_get_monotonic_time();
    Aftermath after = {
        .runner = runner, .feed = job->feed, .now_usec = now, .cost_usec = now - job->started_usec};
    for (size_t i = 0; i < job->count; i++)
        after_attempt(&after, &job->attempts[i]);
    runner->changed = true;
    /* A fault under settings that have since been replaced says nothing about the new ones. */
    if (job->config == runner->config)
        after_batch(&after, job);
}
