/* Looking at a feed's folders from outside. Nothing here creates, locks or moves anything. */
#pragma once

#include "base/error.h"
#include "spool/match.h"

/* How many files the feed has claimed. */
unsigned inspect_claims(const Feed *feed);

/* A line for each work folder beside the feed's that has claims but no feed to take them up. */
GPtrArray *inspect_orphans(const Route *route);
