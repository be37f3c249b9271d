/* Sharing the workers among the feeds. */
#pragma once

#include "service/runner.h"

/* Starts whatever can start, and drops retired runners. Returns when to call it again, or NEVER. */
int64_t schedule_work(Runtime *runtime, GPtrArray *runners);

/* Makes `runners` match a configuration. A feed that keeps its name keeps its runner. */
void schedule_configure(Runtime *runtime, GPtrArray *runners, Config *config);
