/* Looking at a feed's folders from outside. Nothing here creates, locks or moves anything. */
#pragma once

#include "base/error.h"
#include "spool/match.h"

/* Adds a line to `problems` for each thing that would keep this user from running the feed, and to
 * `notes` for what is only worth knowing. Both hold strings to free. */
void inspect_folders(const Route *route, GPtrArray *problems, GPtrArray *notes);

/* How many files the feed has claimed. */
unsigned inspect_claims(const Feed *feed);

/* A line for each work folder beside the feed's that has claims but no feed to take them up. */
GPtrArray *inspect_orphans(const Route *route);
