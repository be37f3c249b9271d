/* Pausing and resuming a feed, and saying so once. */
#pragma once

#include "service/runner.h"

/* `trouble` is one of the runner's two. Returns when to try again, which is later if finding
 * out cost much time. With `once`, it gives up. */
int64_t trouble_pause(Runner *runner, Trouble *trouble, const GError *error, int64_t cost_usec);

/* From the `done` of a job that could not connect. The server may only be short of connections, so
 * the feed pauses once no other worker is left to try. */
void trouble_connecting(Runner *runner, const GError *error);

/* The same for a passing fault of one load: `status` shows it, but the feed is not paused. */
void trouble_note(Runner *runner, Trouble *trouble, const GError *error);

void trouble_clear(Runner *runner, Trouble *trouble);
