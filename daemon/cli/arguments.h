/* Words of the command line that several commands take. What is wrong with one is FAULT_USAGE. */
#pragma once

#include "base/error.h"

#include <sys/stat.h>

/* A file's id, which is never 0. */
MUST_CHECK bool argument_id(const char *text, int64_t *id, GError **error);

MUST_CHECK bool argument_limit(int64_t limit, GError **error);

/* A time, in microseconds since 1970: a date, perhaps with a time and an offset; "today" or
 * "yesterday"; or a duration before now. `option` names it in the error. */
MUST_CHECK bool argument_time(const char *option, const char *text, int64_t *usec, GError **error);

/* Opens a regular file to read, or returns -1. */
int argument_open(const char *path, struct stat *status, GError **error);

/* Reports errno for a file that was named. Always returns false. */
bool argument_unreadable(const char *path, GError **error);
