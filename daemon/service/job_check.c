#include "service/job.h"

#include "admin/retry.h"
#include "ledger/history.h"
#include "ledger/hold.h"
#include "ledger/schema.h"
#include "service/journal.h"

#define BUSY_RETRY_USEC 100000

typedef struct {
    FeedJob base;
    bool only_connects;
    bool wants_last_load;
    Job *load; /* or NULL */

    bool connected;
    GPtrArray *advice;
    FeedSummary summary;
    Outcome *hold;
    GError *move_error; /* it does not stop the feed */
    GError *error;
} CheckJob;

/* The tables come last, since their check leaves a transaction open. */
static bool check(CheckJob *job, Loader *loader, GError **error)
{
    Db *db = loader_db(loader);
    const Feed *feed = job->base.feed;
    if (!schema_ensure(db, error) || !spool_prepare_folders(feed, error) ||
        !hold_find(db, feed, &job->hold, error))
        return false;
    retry_finish_moves(db, feed, job->base.stop_fd, &job->move_error);
    return (!job->wants_last_load ||
            history_summarize(db, &feed->name, 1, g_get_real_time(), &job->summary, error)) &&
           loader_check_feed(loader, feed, false, job->advice, error);
}

static void run(Job *base, void **kept)
{
    CheckJob *job = (CheckJob *)base;
    Loader *loader = feed_job_loader(&job->base, kept);
    job->connected = db_revive(loader_db(loader), &job->error);
    if (job->connected && !job->only_connects && check(job, loader, &job->error) && job->load)
        job->load->run(job->load, kept);
    loader_end_check(loader);
}

static void pass(Runner *runner, CheckJob *job)
{
    bool advises = runner_should_advise(runner, ADVICE_SETUP);
    for (guint i = 0; advises && i < job->advice->len; i++)
        journal_write(EVENT_ADVICE, job->base.feed->name, NULL, "%s",
                      (const char *)job->advice->pdata[i]);
    if (job->move_error)
        journal_write(EVENT_ERROR, job->base.feed->name, NULL, "%s", job->move_error->message);
    runner->last_load_usec = MAX(runner->last_load_usec, job->summary.last_load_usec);
    runner_set_hold(runner, g_steal_pointer(&job->hold));
    runner_set_check_state(runner, CHECK_PASSED);
    if (runner->load_pause.from_load)
        return;
    runner->locked_since_usec = 0;
    runner_resume(runner, &runner->load_pause);
}

static void conclude(Runner *runner, CheckJob *job)
{
    if (!job->connected)
        runner_pause_unconnected(runner, job->error);
    else if (error_is(job->error, FAULT_LOCKED))
        runner_wait_for_lock(runner, job->error);
    else if (error_is(job->error, FAULT_BUSY))
        runner->check_due_usec = g_get_monotonic_time() + BUSY_RETRY_USEC;
    else if (job->error)
        runner->check_due_usec = runner_pause(runner, &runner->load_pause, job->error, 0);
    else if (!job->only_connects)
        pass(runner, job);
}

static void done(Job *base)
{
    g_autofree CheckJob *job = (CheckJob *)base;
    runner_set_check_state(job->base.runner, CHECK_DUE);
    if (job->base.config == job->base.runner->config)
        conclude(job->base.runner, job);
    if (job->load)
        job->load->done(job->load);
    g_ptr_array_unref(job->advice);
    g_clear_pointer(&job->hold, outcome_free);
    g_clear_error(&job->move_error);
    g_clear_error(&job->error);
    config_unref(job->base.config);
}

Job *job_check_new(Runner *runner, Job *load)
{
    const Feed *feed = runner->scope.feed;
    CheckJob job = {
        .base = feed_job(runner, (Job){run, done}),
        .only_connects = !runner->spool,
        .wants_last_load = feed->expect_every_usec || runner->config->metrics_file,
        .load = load,
        .advice = g_ptr_array_new_with_free_func(g_free),
    };
    runner_set_check_state(runner, CHECK_RUNNING);
    return g_memdup2(&job, sizeof job);
}
