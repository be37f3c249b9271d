/* A regular expression that is tried on every line of a file. A call of the regex library costs
 * more than splitting a line, so most lines are decided without one. */
#pragma once

#include "base/text.h"

/* For one thread. */
typedef struct LinePattern LinePattern;

/* Borrows the regex. Returns NULL for NULL and for the empty expression, which match no line. */
LinePattern *pattern_new(GRegex *regex);
void pattern_free(LinePattern *pattern);

bool pattern_matches(LinePattern *pattern, Text line);

/* Whether every line that begins so gets the same answer. */
bool pattern_is_decided_by(LinePattern *pattern, Text prefix);

/* As pattern_matches, and gives the first group, which is empty if it took no part in the match. */
bool pattern_find_group(LinePattern *pattern, Text line, Text *group);

/* A pattern for each of a list of regexes, which ends with NULL or is NULL. The caller unrefs
 * it. */
GPtrArray *patterns_new(GRegex *const *regexes);
bool patterns_match(const GPtrArray *patterns, Text line);
