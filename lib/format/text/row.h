/* One record of a text file: where it lies, its fields, and what was odd about its quotes. */
#pragma once

#include "base/buffer.h"
#include "format/cells.h"
#include "format/filter.h"

/* As wide as a spreadsheet. Further fields are counted, but not kept. */
#define ROW_MAX_FIELDS 16384

/* Where a record lies in the window. */
typedef struct {
    const char *start;
    const char *stop; /* at its row end */
    const char *next; /* after its row end */
    int64_t lines;    /* from `start` to `next` */
} Extent;

/* What quotes did in a record. */
typedef struct {
    uint32_t opened;   /* quoted fields */
    uint32_t strays;   /* those with text after their closing quote, or without one */
    uint32_t bare;     /* quotes inside unquoted text */
    uint32_t inches;   /* those of them that look like inch marks */
    bool unclosed;     /* the record ends inside a quoted field */
    bool has_escapes;  /* an escaped character or a doubled quote */
    bool spans_inches; /* a field of several lines is closed by what looks like an inch mark */
} Quoting;

/* Starts zeroed, and may be split into again and again. */
typedef struct {
    Extent extent;
    Quoting quoting;
    LineOwner owner;
    bool has_nul;  /* other than as a whole field */
    bool overlong; /* longer than `max_record`: nothing else is known but its start */
    size_t count;
    Field *fields;
    size_t capacity;
    Buffer unescaped;
} Row;

void row_clear(Row *row);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Row, row_clear)

/* Makes room for `count` fields. */
void row_reserve(Row *row, size_t count);

static inline Text extent_text(const Extent *extent)
{
    return (Text){extent->start, (size_t)(extent->stop - extent->start)};
}

static inline size_t extent_bytes(const Extent *extent)
{
    return (size_t)(extent->next - extent->start);
}

/* There was no text left to split. */
static inline bool row_is_end(const Row *row)
{
    return row->extent.start == row->extent.next;
}

/* It is skipped or another table's, and has no fields. */
static inline bool row_is_passed_over(const Row *row)
{
    return row->owner >= LINE_SKIPPED;
}

static inline bool row_is_broken(const Row *row)
{
    return row->quoting.strays > 0 || row->overlong;
}

static inline bool row_fits(const Row *row, size_t width)
{
    return row->count == width && !row_is_broken(row);
}

static inline Cells row_cells(const Row *row)
{
    return (Cells){row->fields, MIN(row->count, ROW_MAX_FIELDS)};
}

/* None, if the row is broken. */
static inline Cells row_whole_cells(const Row *row)
{
    return row_is_broken(row) ? (Cells){0} : row_cells(row);
}

/* Nothing but blanks and delimiters. Where only some fields are quoted, "" is a value. */
bool row_is_blank(const Row *row, bool quotes_everything);
