#include "service/job.h"

typedef struct {
    Config *config;
    Loader *loader;
} WorkerLoader;

void worker_free_loader(void *kept)
{
    loader_free(((WorkerLoader *)kept)->loader);
    config_unref(((WorkerLoader *)kept)->config);
    g_free(kept);
}

FeedJob feed_job(Runner *runner, Job job)
{
    return (FeedJob){job, runner, config_ref(runner->config), runner->scope.feed,
                     runner->runtime->stop_fd};
}

/* A Loader may remember things about feeds, so it lives no longer than their configuration. */
Loader *feed_job_loader(const FeedJob *job, void **kept)
{
    Config *config = job->config;
    if (*kept && ((WorkerLoader *)*kept)->config != config)
        g_clear_pointer(kept, worker_free_loader);
    if (!*kept) {
        WorkerLoader fresh = {config_ref(config), loader_new(&config->database, job->stop_fd)};
        *kept = g_memdup2(&fresh, sizeof fresh);
    }
    Loader *loader = ((WorkerLoader *)*kept)->loader;
    db_yield_to_locks(loader_db(loader), YIELD_AT_ONCE);
    return loader;
}
