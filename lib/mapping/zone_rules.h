/* The zone in which a target's local times are read.
 *
 * The server shows stored times by its own rules, so those must hold. This machine's are quicker to
 * get, and serve unless it lacks the zone or a sample shows that they differ. */
#pragma once

#include "db/catalog.h"
#include "value/zone.h"

/* Inside a transaction. `zones` maps names to the zones found so far, and owns them. The database's
 * own zone may be a bare offset: then *zone is NULL, and only a value that needs it fails. */
MUST_CHECK bool zone_rules_find(Db *db, const Target *target, const Table *table, GHashTable *zones,
                                Zone **zone, GError **error);
