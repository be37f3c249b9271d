/* What a runner has other threads do. Each job reports back to the runner on the loop. */
#pragma once

#include "load/loader.h"
#include "service/runner.h"

#include <stdatomic.h>

/* A chore: opens the spool if need be, renews the watches, and lists the folder. */
void job_scan_start(Runner *runner);

/* For a worker: sees whether the folders and the table can be used. */
void job_check_start(Runner *runner);

/* For a worker: claims, loads and archives those of the entries that are ready. */
void job_load_start(Runner *runner, GPtrArray *entries);

/* What became of one entry: nothing, if it has neither outcome nor error. */
typedef struct {
    QueueEntry *entry;
    Delivery delivery;
    bool archived;
} Attempt;

typedef struct {
    Job job;
    Runner *runner;
    Config *config;
    const Feed *feed;
    Spool *spool;
    int stop_fd;
    Attempt *attempts;
    size_t count;
    int64_t started_usec;
    bool connected;
    GError *error; /* what stopped the batch, and is no single file's */

    /* Progress, which the loop reads meanwhile. */
    atomic_size_t current; /* an index into `attempts` */
    atomic_size_t files;   /* 0 until they are claimed */
    atomic_uint_fast64_t total_bytes;
    atomic_uint_fast64_t bytes;
    atomic_int_fast64_t rows;
} LoadJob;

/* The file that it has reached. */
const char *job_load_file_name(const LoadJob *job);

/* On the loop: logs the outcomes, and gives the other entries back to the queue. */
void aftermath_apply(Runner *runner, LoadJob *job);

/* A worker's Loader, kept from job to job for as long as the configuration stays the same. */
Loader *worker_loader(void **kept, Config *config, int stop_fd);
void worker_free_loader(void *kept);
