/* The ways of finding a file's delimiter and its header. Each looks at the lines from the start of
 * the window, and passes none. Check the window's `starved` before the result or the error. */
#pragma once

#include "format/text/sample.h"

typedef struct {
    Window *window;
    const ReadOptions *options;
    const Footer *footer;
    const char *delimiter; /* if it is known; afterwards the one found, or NULL for one column */
    const char *first;     /* the result: the start of the header, or else of the data */
} Search;

/* The header is the line that best matches the table's names. */
MUST_CHECK bool search_by_names(Search *search, GError **error);

/* The header is the first line that is as full as the rows below it. */
MUST_CHECK bool search_by_shape(Search *search, GError **error);

/* There is no header, and the delimiter is the one that gives enough fields. */
MUST_CHECK bool search_by_count(Search *search, GError **error);

/* How many lines could be the header: one, if `skip_rows` says where it is. */
static inline size_t search_depth(const Search *search)
{
    return search->options->dialect->skip_rows < 0 ? SAMPLE_MAX_ROWS : 1;
}

/* Fails with FAULT_FILE: `problem`, then the first line, then `advice`. */
bool search_refuse(const Search *search, const char *problem, const char *advice, GError **error);
