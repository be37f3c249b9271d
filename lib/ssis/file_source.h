/* A Flat File Source or an Excel Source, as a feed's reading settings and its fields. */
#pragma once

#include "ssis/branch.h"

/* For a branch that has its import and task: finds or adds the feed for the source's file, and sets
 * the columns of its output. Returns false, with a remark, if it cannot be told how to read it. */
bool file_source_start(Branch *branch, const Element *source);

/* Adds the settings for reading that depend on what the feed's loads have come to. */
void file_source_finish(ImportedFeed *feed);
