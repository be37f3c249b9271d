/* What a runner has other threads do. Each job reports back to the runner on the loop. */
#pragma once

#include "load/loader.h"
#include "service/runner.h"

/* In the background: opens the spool if need be, renews the watches, and lists the folder. */
void job_scan_start(Runner *runner);

/* For a worker: sees whether the folders and the table can be used. */
void job_check_start(Runner *runner);

/* For a worker: claims, loads and archives those of the entries that are ready. Then it reads the
 * feed's hold, which is all that it does if there are no entries. */
void job_load_start(Runner *runner, GPtrArray *entries);

/* For a notifier: runs `notify` for the events that are waiting. */
void job_notify_start(Runner *runner);

/* A thread's Loader, kept from job to job for as long as the configuration stays the same. */
Loader *worker_loader(void **kept, Config *config, int stop_fd);
void worker_free_loader(void *kept);
