#include "service/job.h"

typedef struct {
    Config *config;
    Loader *loader;
} Kept;

void worker_free_loader(void *kept)
{
    loader_free(((Kept *)kept)->loader);
    config_unref(((Kept *)kept)->config);
    g_free(kept);
}

/* A Loader may remember things about feeds, so it lives no longer than their configuration. */
Loader *worker_loader(void **kept, Config *config, int stop_fd)
{
    if (*kept && ((Kept *)*kept)->config != config)
        g_clear_pointer(kept, worker_free_loader);
    if (!*kept) {
        Kept fresh = {config_ref(config), loader_new(&config->database, stop_fd)};
        *kept = g_memdup2(&fresh, sizeof fresh);
    }
    return ((Kept *)*kept)->loader;
}
