/* text > one bit for each byte that could begin a token (a mark) > the marks, one by one
 *
 * Ordinary text is never looked at byte by byte: the scan hops from mark to mark. */
#pragma once

#include "format/text/splitter.h"

#define BLOCK_BYTES 64

/* The scan's state stays in registers only if all that touches it is one function. */
#define HOT static inline __attribute__((always_inline))

typedef struct {
    const Splitter *splitter;
    const char *end;
    Mend mend;
    Row *row;
    const char *block;
    uint64_t marks; /* those of the block that are yet to be visited */
    const char *at; /* the start of the next field */
    size_t count;
    bool ended;
} Scan;

HOT uint64_t find_marks_of(const Splitter *splitter, const char *block, bool with_rare_tokens)
{
    const Bytes *marks = splitter->marks;
    uint64_t bits = 0;
#pragma GCC unroll 4
    for (size_t i = 0; i < BLOCK_BYTES; i += sizeof(Bytes)) {
        Bytes bytes = bytes_load(block + i);
        Bytes found = (bytes == '\n') | (bytes == '\r') | (bytes == marks[MARK_DELIMITER]) |
                      (bytes == marks[MARK_QUOTE]);
        if (with_rare_tokens)
            found |= (bytes == marks[MARK_ROW_END]) | (bytes == marks[MARK_ESCAPE]);
        bits |= bytes_bits(found) << i;
    }
    return bits;
}

HOT uint64_t find_marks(const Splitter *splitter, const char *block)
{
    return G_UNLIKELY(splitter->row_end.length + splitter->escape.length > 0)
               ? find_marks_of(splitter, block, true)
               : find_marks_of(splitter, block, false);
}

/* The line feed at the window's end is the last mark that may be asked for. */
HOT const char *next_mark(Scan *scan)
{
    while (scan->marks == 0) {
        scan->block += BLOCK_BYTES;
        scan->marks = find_marks(scan->splitter, scan->block);
    }
    const char *mark = scan->block + __builtin_ctzll(scan->marks);
    scan->marks &= scan->marks - 1;
    return mark;
}

HOT void skip_marks_before(Scan *scan, const char *at)
{
    if (at - scan->block < BLOCK_BYTES) {
        scan->marks &= UINT64_MAX << (at - scan->block);
    } else {
        scan->block = at - BLOCK_BYTES;
        scan->marks = 0;
    }
}

/* Inside quotes delimiters mean nothing, and long text is passed without a stop at each. */
HOT const char *next_quoted_mark(Scan *scan)
{
    if (scan->marks != 0)
        return next_mark(scan);
    const Bytes *marks = scan->splitter->marks;
    for (const char *at = scan->block + BLOCK_BYTES;; at += sizeof(Bytes)) {
        Bytes bytes = bytes_load(at);
        Bytes found = (bytes == '\n') | (bytes == '\r') | (bytes == marks[MARK_QUOTE]) |
                      (bytes == marks[MARK_ESCAPE]);
        if (bytes_any(found)) {
            scan->block = at - BLOCK_BYTES;
            return next_mark(scan);
        }
    }
}
