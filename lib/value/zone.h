/* Time zones that agree with PostgreSQL's. A Zone belongs to one thread.
 * Times are in seconds from 2000, and offsets in seconds east of Greenwich. */
#pragma once

#include "base/error.h"
#include "base/text.h"

#include <stdint.h>

typedef struct Zone Zone;

/* Returns NULL with FAULT_SETUP, naming `timezone`, unless `name` is UTC or an IANA zone that
 * this machine has. */
Zone *zone_open(const char *name, GError **error);

/* The zone of that name by this machine's rules, or NULL. The thread keeps it. */
Zone *zone_named(Text name);

/* From this instant on, a zone has this offset. */
typedef struct {
    int64_t utc;
    int32_t offset;
} ZoneChange;

/* No zone changes its clocks before the first of these, and from the second on they repeat. */
#define ZONE_FIRST_YEAR 1800
#define ZONE_END_YEAR 2801

/* No zone has changed its clocks twice within this. */
#define ZONE_SPAN_SECONDS (INT64_C(1) << 18)

/* Gives `zone`, or a new one if that is NULL, rules from elsewhere. Takes over the array, which is
 * in order and not empty. */
Zone *zone_with_changes(Zone *zone, GArray *changes);

void zone_free(Zone *zone);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Zone, zone_free)

bool zone_is_utc(const char *name);

/* Whether the zone has an offset of that name, in the winter or the summer of 2020. */
bool zone_find_abbreviation(const Zone *zone, const char *name, int32_t *offset);

int32_t zone_offset_at_utc(Zone *zone, int64_t utc);

/* A time that the clocks skipped takes the offset from before the change; one that they repeated
 * takes the offset from after it. `set_back` is by how much the clocks went back if they repeated
 * the time. It is negative if they skipped it, or if a skipped time has the same instant; else 0.
 */
int32_t zone_offset_at_local(Zone *zone, int64_t local, int32_t *set_back);
