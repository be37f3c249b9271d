/* How `run --once` ends. */
#pragma once

#include "command.h"
#include "service/runner.h"

/* Prints one line that sums up the runners' work, and returns the exit status. */
ExitStatus summary_print(const Crew *crew, const GPtrArray *runners);
