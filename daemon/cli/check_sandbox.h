/* Folders that the unit's sandbox would keep from the service, and the drop-in that lets it in. */
#pragma once

#include "cli/unit.h"

#include "config/config.h"

/* Prints advice, if there is any. `only` is one of the feeds, or NULL for all. */
void check_sandbox(const SystemdUnit *unit, const Config *config, const Feed *only);
