/* The splitter's work on delimited text. */
#pragma once

#include "format/text/splitter.h"

/* Finds the extent, the quoting and the fields of the record at `at`. */
void delimited_split(const Splitter *splitter, const char *at, Mend mend, Row *row);

/* Points the fields that hold escapes or doubled quotes at copies without them. */
void delimited_unescape(const Splitter *splitter, Row *row);

/* The length of the token at `at` that an escape can make ordinary, or 0. */
size_t delimited_escapable(const Splitter *splitter, const char *at, const char *end);
