/* A list of file names, one to a line, as other tools export them. */
#pragma once

#include "base/error.h"
#include "model/feed.h"

/* Reads `path`, or standard input for "-". Returns the names as the feed would see them arrive. */
GPtrArray *name_list_read(const Feed *feed, const char *path, GError **error);
