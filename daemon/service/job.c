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

/* A Loader may remember things about feeds, so it lives no longer than their configuration. */
Loader *worker_loader(void **kept, Config *config, int stop_fd)
{
    if (*kept && ((WorkerLoader *)*kept)->config != config)
        g_clear_pointer(kept, worker_free_loader);
    if (!*kept) {
        WorkerLoader fresh = {config_ref(config), loader_new(&config->database, stop_fd)};
        *kept = g_memdup2(&fresh, sizeof fresh);
    }
    Loader *loader = ((WorkerLoader *)*kept)->loader;
    db_yield_to_locks(loader_db(loader), YIELD_AT_ONCE);
    return loader;
}
