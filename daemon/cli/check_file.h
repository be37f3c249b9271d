/* The dry run: what loading a file would do. */
#pragma once

#include "cli/findings.h"

#include "load/loader.h"

/* With `feed` NULL it finds the feed by the file's folder and name. */
void check_file(Loader *loader, const Config *config, const Feed *feed, const char *path,
                Findings *findings);
