/* Whether the daemon could use its folders. Nothing is created or changed. */
#pragma once

#include "cli/findings.h"

#include "spool/match.h"

/* Each checks for the user who runs it. For root, who may do anything, it also gives advice on what
 * `service_user` (or NULL) could not do. */
void check_feed_folders(const FeedScope *scope, const char *service_user, Findings *findings);
void check_metrics_folder(const Config *config, const char *service_user, Findings *findings);

/* The longest start of `path` that exists and can be seen. The caller frees it. */
char *path_existing_part(const char *path);
