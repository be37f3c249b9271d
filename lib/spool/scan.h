/* One look at everything in a feed's incoming folder. It changes nothing. */
#pragma once

#include "base/error.h"
#include "spool/match.h"

typedef struct {
    char *name; /* relative to `incoming` */
    uint64_t stamp;
    uint64_t size;
    int64_t modified_nsec;
} Sighting;

typedef struct {
    GArray *files;      /* of Sighting, by modification time and then name */
    GHashTable *strays; /* what is left alone: name -> why */
    bool remote;
} Scan;

/* Called with each folder, open, before it is read. `name` is "" for `incoming` itself. */
typedef void (*ScanVisitor)(void *context, int folder, const char *name);

/* `visit` may be NULL. */
Scan *scan_incoming(const Route *route, ScanVisitor visit, void *context, GError **error);
void scan_free(Scan *scan);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Scan, scan_free)
