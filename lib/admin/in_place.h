/* Loading files where they lie: they get status rows, and nothing is moved or written to a
 * folder. */
#pragma once

#include "load/loader.h"

/* As loader_load, for deliveries of which only `name`, `path` and `fd` are set. One that changes
 * while it is read is left with FAULT_REFUSED. */
void in_place_load(Loader *loader, const Feed *feed, Delivery *const *deliveries, size_t count,
                   ProgressHook *progress);
