/* What was found at the top of a file, and the checks that it loses no row. Each check fails with
 * FAULT_FILE. Nothing is kept of a finding, nor of an error, if the window was starved. */
#pragma once

#include "format/text/search.h"

typedef struct {
    Search search;
    Splitter splitter;
    Row header;
    const char *data; /* the start of the first row */
    size_t width;
    size_t field_count;
    uint64_t number_columns;
} Finding;

Sample finding_sample(const Finding *finding, const char *at, size_t rows);

/* Fixed-width records are on lines of their own, unless `row_end` says otherwise. */
MUST_CHECK bool finding_check_lines(const Finding *finding, GError **error);

/* The header is a whole record. */
MUST_CHECK bool finding_check_header(const Finding *finding, GError **error);

/* Neither the header nor any line above it is a row. */
MUST_CHECK bool finding_check_no_row_dropped(const Finding *finding, GError **error);
