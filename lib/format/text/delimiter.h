/* The ways of finding a file's delimiter, and with it the header. */
#pragma once

#include "format/header.h"
#include "format/text/footer.h"

/* Those that are tried, ending with NULL. */
extern const char *const USUAL_DELIMITERS[];

typedef struct {
    const Splitter *splitter; /* whose delimiter does not count */
    const ReadOptions *options;
    const Footer *footer;
    const char *delimiter; /* if it is known; afterwards the one found, or NULL for one column */
    const char *first;     /* the result: the start of the header, or else of the data */
} DelimiterSearch;

/* Looks at the lines from the start of the window, and passes none. Check the window's `starved`
 * before the result or the error. */
MUST_CHECK bool delimiter_find(DelimiterSearch *search, GError **error);

/* Fails with FAULT_FILE, showing the window's first line, unless `problem` is NULL. */
MUST_CHECK bool delimiter_report(const DelimiterSearch *search, const HeaderProblem *problem,
                                 GError **error);
