#include "service/job.h"

#include "admin/retry.h"
#include "ledger/history.h"
#include "ledger/hold.h"
#include "service/journal.h"

#define BUSY_RETRY_USEC 100000

typedef struct {
    Job job;
    Runner *runner;
    Config *config;
    const Feed *feed;
    int stop_fd;
    bool wants_last_load;

    bool connected;
    GPtrArray *advice;
    FeedSummary summary;
    Outcome *hold;
    GError *move_error; /* it does not stop the feed */
    GError *error;
} CheckJob;

static bool check(CheckJob *job, Loader *loader, GError **error)
{
    if (!loader_check_feed(loader, job->feed, false, job->advice, error))
        return false;
    if (!spool_prepare_folders(job->feed, error) ||
        !hold_find(loader_db(loader), job->feed, &job->hold, error))
        return false;
    retry_finish_moves(loader_db(loader), job->feed, job->stop_fd, &job->move_error);
    return !job->wants_last_load || history_summarize(loader_db(loader), &job->feed->name, 1,
                                                      g_get_real_time(), &job->summary, error);
}

static void run(Job *base, void **kept)
{
    CheckJob *job = (CheckJob *)base;
    Loader *loader = worker_loader(kept, job->config, job->stop_fd);
    job->connected = db_revive(loader_db(loader), &job->error);
    if (job->connected)
        check(job, loader, &job->error);
}

static void pass(Runner *runner, CheckJob *job)
{
    bool advises = runner_should_advise(runner, ADVICE_SETUP);
    for (guint i = 0; advises && i < job->advice->len; i++)
        journal_write(EVENT_ADVICE, job->feed->name, NULL, "%s",
                      (const char *)job->advice->pdata[i]);
    if (job->move_error)
        journal_write(EVENT_ERROR, job->feed->name, NULL, "%s", job->move_error->message);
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
    else
        pass(runner, job);
}

static void done(Job *base)
{
    g_autofree CheckJob *job = (CheckJob *)base;
    runner_set_check_state(job->runner, CHECK_DUE);
    if (job->config == job->runner->config)
        conclude(job->runner, job);
    g_ptr_array_unref(job->advice);
    g_clear_pointer(&job->hold, outcome_free);
    g_clear_error(&job->move_error);
    g_clear_error(&job->error);
    config_unref(job->config);
}

void job_check_start(Runner *runner)
{
    const Feed *feed = runner->scope.feed;
    CheckJob job = {
        .job = {run, done},
        .runner = runner,
        .config = config_ref(runner->config),
        .feed = feed,
        .stop_fd = runner->runtime->stop_fd,
        .wants_last_load = feed->expect_every_usec || runner->config->metrics_file,
        .advice = g_ptr_array_new_with_free_func(g_free),
    };
    runner_set_check_state(runner, CHECK_RUNNING);
    pool_start(runner->runtime->workers, g_memdup2(&job, sizeof job));
}
