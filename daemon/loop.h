/* What the event loop cannot do without. */
#pragma once

#include <stdint.h>

/* A monotonic time that does not come. */
#define NEVER INT64_MAX

/* Given a negative errno, says what could not be done and ends the process, which loses nothing. */
void loop_require(int result, const char *action);

int loop_event_fd(void);

/* The wait after this many failures in a row: a tenth of a second, doubling up to the limit. */
int64_t loop_backoff_usec(unsigned failures, int64_t limit_usec);
