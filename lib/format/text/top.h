/* The top of a file: all that lies above its first row, and the layout that follows from it. */
#pragma once

#include "format/text/footer.h"

/* A file may have this many bytes of blank lines in a row. It keeps every call of a reader short.
 */
#define BLANK_MAX_BYTES (64 << 20)

typedef struct {
    Layout layout;
    Splitter splitter;
    size_t width;            /* the fields of a good record, surplus empty ones included */
    uint64_t number_columns; /* a bit for each that has no words in the first rows */
    bool has_byte_order_mark;
    char *delimiter;   /* as a sep= line gives it, or NULL */
    char *sep_line;    /* or NULL */
    char *header_line; /* or NULL */
    char **names;
    char *row_end;
} Top;

/* Fills a zeroed Top, and leaves the window at the first row. Clear it even if this fails. */
MUST_CHECK bool top_read(Top *top, Window *window, const ReadOptions *options, const Footer *footer,
                         GError **error);
void top_clear(Top *top);

/* Adds a blank line to `*run_bytes`, and fails once they are too many. */
MUST_CHECK bool top_count_blank(const Window *window, const Extent *blank, size_t *run_bytes,
                                GError **error);
