/* One look at everything in a feed's incoming folder. It changes nothing. */
#pragma once

#include "base/error.h"
#include "spool/match.h"

typedef struct {
    char *name; /* relative to `incoming` */
    uint64_t stamp;
    uint64_t size;
    int64_t modified_nsec;
    bool has_marker;
} ListedFile;

typedef struct {
    GArray *files;         /* of ListedFile, by modification time and then name */
    GHashTable *unmatched; /* what is left alone: name -> why */
    bool remote;
} FolderListing;

/* Called with each folder, open, before it is read. `name` is "" for `incoming` itself. */
typedef void (*ScanVisitor)(void *context, int folder, const char *name);

/* `visit` may be NULL. */
FolderListing *scan_incoming(const FeedScope *scope, ScanVisitor visit, void *context,
                             GError **error);
void listing_free(FolderListing *scan);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(FolderListing, listing_free)
