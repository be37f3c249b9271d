/* Pausing and resuming a feed, and saying so once. */
#pragma once

#include "runner.h"

/* `trouble` is one of the runner's two. Returns when to try again. With `once`, it gives up. */
int64_t trouble_pause(Runner *runner, Trouble *trouble, const GError *error);

/* The same for a passing fault of one load: `status` shows it, but the feed is not paused. */
void trouble_note(Runner *runner, Trouble *trouble, const GError *error);

void trouble_clear(Runner *runner, Trouble *trouble);
