/* What a runner has other threads do. Each job reports back to the runner on the loop. */
#pragma once

#include "load/loader.h"
#include "service/runner.h"

/* In the background: opens the spool if need be, renews the watches, and lists the folder. */
void job_scan_start(Runner *runner);

/* The start of each job that uses a feed's database. */
typedef struct {
    Job job;
    Runner *runner;
    Config *config; /* a reference, which keeps the feed */
    const Feed *feed;
    int stop_fd;
} FeedJob;

FeedJob feed_job(Runner *runner, Job job);

/* The thread's Loader, kept from job to job for as long as the configuration stays the same. */
Loader *feed_job_loader(const FeedJob *job, void **kept);
void worker_free_loader(void *kept);

/* For a worker: claims, loads and archives those of the entries that are ready. Then it reads the
 * feed's hold, which is all that it does if there are no entries. If it is done without having run,
 * the entries go back to the queue. */
Job *job_load_new(Runner *runner, GPtrArray *entries);

/* For a worker: sees whether the folders and the tables can be used, and if so runs `load`, which
 * may be NULL, in the same transaction. While the first scan is under way, it only connects. */
Job *job_check_new(Runner *runner, Job *load);

/* For a notifier: runs `notify` for the events that are waiting. */
void job_notify_start(Runner *runner);
