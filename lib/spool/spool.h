/* A feed's folders, held by one process at a time.
 *
 * FOLDER/work/FEED is the feed's home: it has the lock, and the claims too if a file can be renamed
 * there from `incoming`. If not, they go in a hidden folder inside `incoming`, and the home keeps a
 * note of it, so that they are found whatever the settings are by then. */
#pragma once

#include "base/error.h"
#include "model/feed.h"
#include "spool/claim.h"

/* A feed among all those configured, some of which may share its folders. */
typedef struct {
    const Feed *feed; /* one of `feeds` */
    const Feed *feeds;
    size_t feed_count;
} FeedScope;

/* FOLDER/work and FOLDER/work/FEED. The caller frees them. */
char *spool_work_root(const Feed *feed);
char *spool_home_path(const Feed *feed);

/* Any thread may use a Spool. */
typedef struct Spool Spool;

/* Makes the folders, takes the lock and adds what earlier runs had claimed to `claims`, oldest
 * first. `former_home`, if given, is where the feed was until now, and its claims are taken over.
 * FAULT_BUSY says that another process has the feed. */
Spool *spool_open(const Feed *feed, const char *former_home, GPtrArray *claims, GError **error);
void spool_free(Spool *spool);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Spool, spool_free)

/* False once a folder has been removed, replaced or mounted over so that it must be opened anew. */
bool spool_is_intact(const Spool *spool, const Feed *feed);

/* Makes `incoming` and the archive folders if need be, and confirms that they can be written. */
MUST_CHECK bool spool_prepare_folders(const Feed *feed, GError **error);

int spool_home(const Spool *spool);
bool spool_is_remote(const Spool *spool);

/* A claim that is later in line than any before it. It has no file yet. */
Claim *spool_new_claim(Spool *spool, const char *name);

/* Opens the file of the claim with this UUID for reading, or returns -1. */
int spool_open_claimed(const Spool *spool, const char *claim_id);

/* These two look from outside: they create, lock and move nothing. */

/* How many files the feed has claimed. */
unsigned spool_count_claims(const Feed *feed);

/* A line for each work folder beside the feed's that has claims but no feed to take them up. */
GPtrArray *spool_find_orphans(const FeedScope *scope);
