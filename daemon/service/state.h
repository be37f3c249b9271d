/* The file in a feed's home by which a running pgchute tells `status` what it is doing. It counts
 * only while that process holds the home's lock. */
#pragma once

#include "output.h"
#include "service/runner.h"

/* Why the feed is not loading, or NULL. */
const char *state_reason(const Runner *runner);

json_t *state_describe(const Runner *runner);

/* The same for a feed that no process has, from a look at its folders. */
json_t *state_describe_stopped(const FeedScope *scope);

MUST_CHECK bool state_write(int home, const char *text, GError **error);
void state_forget(int home);

/* Returns NULL if no process has the feed, and also sets *error if that cannot be told. */
json_t *state_read(const Feed *feed, GError **error);

/* Whether the feed is held by a process that will not end by itself. */
bool state_is_daemons(const Feed *feed);
