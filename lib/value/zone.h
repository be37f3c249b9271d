/* Time zones that agree with PostgreSQL's. A Zone belongs to one thread. */
#pragma once

#include "base/error.h"

typedef struct Zone Zone;

/* Returns NULL with FAULT_SETUP, naming `timezone`, unless `name` is an IANA zone or UTC. */
Zone *zone_open(const char *name, GError **error);
void zone_free(Zone *zone);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Zone, zone_free)
