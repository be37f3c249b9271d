/* All the feeds at a glance. */
#pragma once

#include "command.h"
#include "service/runner.h"

typedef struct {
    unsigned feeds;
    unsigned standby;
    unsigned overdue;
    unsigned held;
    unsigned paused;
    const Runner *first_paused;
    const LoadProgress *load; /* the largest under way, or NULL */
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

/* How `run --once` ends: prints one line that sums up the runners' work, and returns the exit
 * status. */
ExitStatus overview_print_total(const Runtime *runtime, const GPtrArray *runners);
