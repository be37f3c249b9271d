/* The process that loads: an event loop that hands the feeds' work to threads. */
#pragma once

#include "command.h"

/* Runs until it is told to stop or, with `once`, until what was in the folders has been handled.
 * `only` is then one of the feeds, or NULL for all. */
ExitStatus service_run(Config *config, bool once, const Feed *only);
