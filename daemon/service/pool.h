/* Threads that run jobs for the event loop. There is no queue: the loop decides what runs next. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <systemd/sd-event.h>

/* The first member of whatever a job needs. */
typedef struct Job Job;
struct Job {
    /* On a thread. `*kept` starts as NULL, and is that thread's own from job to job. */
    void (*run)(Job *job, void **kept);
    /* Then on the loop. It frees the job. */
    void (*done)(Job *job);
};

typedef struct Pool Pool;

/* Threads start when first needed. `free_kept` may be NULL. */
Pool *pool_new(sd_event *loop, unsigned limit, GDestroyNotify free_kept);

/* No job may be running. */
void pool_free(Pool *pool);

void pool_set_limit(Pool *pool, unsigned limit);

/* From a job's `done`: ends the thread that ran it and lowers the limit to the threads that are
 * left. Returns false, and does neither, if it is the only one. */
bool pool_shrink(Pool *pool);

unsigned pool_running(const Pool *pool);
unsigned pool_room(const Pool *pool);
bool pool_has_room(const Pool *pool);

/* There must be room. */
void pool_start(Pool *pool, Job *job);
