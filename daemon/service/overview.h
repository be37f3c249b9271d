/* All the feeds at a glance. */
#pragma once

#include "service/job.h"

typedef struct {
    unsigned feeds;
    unsigned standby;
    unsigned overdue;
    unsigned paused;
    const Runner *first_paused;
    const LoadJob *load; /* the largest under way, or NULL */
    unsigned loading;
    unsigned waiting;
    uint64_t handled;
    uint64_t rows;
} Overview;

Overview overview_of(const GPtrArray *runners);

/* One printable line, for `systemctl status`. The caller frees it. */
char *overview_line(const Overview *overview);

/* The progress bar. There must be a load. */
void overview_draw(const Overview *overview);
