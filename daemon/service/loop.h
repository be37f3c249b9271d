/* What the event loop cannot do without. */
#pragma once

#include <stdint.h>

/* A monotonic time that does not come. */
#define NEVER INT64_MAX

/* Given a negative errno, says what could not be done and ends the process, which loses nothing. */
void loop_require(int result, const char *action);

int loop_event_fd(void);

/* The wait after this many failures in a row. It doubles from a tenth of a second up to the limit;
 * both grow for an attempt that cost much, since a failed load leaves dead rows behind. */
int64_t loop_backoff_usec(unsigned failures, int64_t limit_usec, int64_t cost_usec);
