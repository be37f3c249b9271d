/* Time zones that agree with PostgreSQL's. A Zone belongs to one thread. */
#pragma once

#include "base/error.h"

#include <stdint.h>

typedef struct Zone Zone;

/* Returns NULL with FAULT_SETUP, naming `timezone`, unless `name` is an IANA zone or UTC. */
Zone *zone_open(const char *name, GError **error);
void zone_free(Zone *zone);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Zone, zone_free)

/* Times are in seconds from 2000, and offsets in seconds east of Greenwich. */

int32_t zone_offset_at_utc(Zone *zone, int64_t utc);

/* A time that the clocks skipped takes the offset from before the change; one that they repeated
 * takes the offset from after it. `set_back` is by how much the clocks went back if they repeated
 * the time. It is negative if they skipped it, or if a skipped time has the same instant; else 0.
 */
int32_t zone_offset_at_local(Zone *zone, int64_t local, int32_t *set_back);
