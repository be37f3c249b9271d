/* A delivery's content, which any number of readers can go through at once, each with pread.
 *
 * Input > Stream, which decompresses > Decoder, which makes UTF-8 */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Where the last reader of a zip's member stopped, so that the next need not start from the first
 * entry. Starts zeroed. For one thread. */
typedef struct {
    void *parked;
} ZipCursor;

/* Everything is borrowed. */
typedef struct {
    int fd;
    uint64_t size;      /* only this many of the file's bytes count */
    const char *name;   /* as delivered: its ending may say what format it has */
    uint64_t max_bytes; /* `max_file`, which also limits what it unpacks to */
    int stop_fd;        /* once readable, long work ends with FAULT_STOPPED; or -1 */
    size_t member;      /* if not 0, the content is this file of a zip: see zip_member */
    ZipCursor *cursor;  /* with `member`; or NULL */

    /* If this is not NULL, a reader may take the file's fields from its start alone. It then sets
     * `*sampled`, and fails later if the rest has others; any failure calls for a reading without.
     */
    bool *sampled;
} Input;
