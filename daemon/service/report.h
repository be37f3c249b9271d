/* Telling the world how things stand: systemd's status line, the progress bar, the feeds' state
 * files and the metrics. It does so a few times a second at most, and only after a change. */
#pragma once

#include "service/runner.h"

typedef struct Report Report;

/* Borrows both. */
Report *report_new(Runtime *runtime, const GPtrArray *runners);
void report_free(Report *report);

/* Reports if it is time to. Returns when to call it again, or NEVER. */
int64_t report_if_due(Report *report, const Config *config);

/* Once the jobs have ended: writes the last metrics, and removes the state files. */
void report_finally(Report *report, const Config *config);
