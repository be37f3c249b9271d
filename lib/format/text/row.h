/* A record as the splitter found it, and what can be told by looking at one. */
#pragma once

#include "base/buffer.h"
#include "format/format.h"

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

/* There was no text left to split. */
static inline bool row_is_end(const Row *row)
{
    return row->extent.start == row->extent.next;
}

static inline bool row_is_broken(const Row *row)
{
    return row->quoting.strays > 0 || row->overlong;
}

static inline bool row_fits(const Row *row, size_t width)
{
    return row->count == width && !row_is_broken(row);
}

bool text_is_made_of(Text text, const char *bytes);

/* How a record's fields are filled. */
typedef struct {
    size_t filled;  /* with anything but blanks */
    size_t numbers; /* with something that begins as a number or a date does */
    size_t used;    /* the position of the last that is filled */
    size_t quoted;
} Census;

Census row_census(const Row *row);

/* Nothing but blanks and delimiters. Where only some fields are quoted, "" is a value. */
bool row_is_blank(const Row *row, bool quotes_everything);

/* More like a row of `width` fields than like a title or a note. */
bool row_looks_like_data(const Row *row, size_t width);

/* A bit for each of the first 64 fields that is filled, and not with a number. */
uint64_t row_word_columns(const Row *row);

/* Both have numbers in the same places. */
bool row_resembles(const Row *row, const Row *other);

/* Labelled as the sum of other rows. */
bool row_is_total(const Row *row);

/* A query tool's last line, such as "(2 rows affected)". */
bool row_is_tally(const Row *row);

/* Nothing follows the first field, as in a note that a spreadsheet padded with delimiters. */
static inline bool row_is_note(const Row *row)
{
    size_t used = MIN(row->count, ROW_MAX_FIELDS);
    while (used > 1 && row->fields[used - 1].text.length == 0)
        used--;
    return used == 1 && row->count > 1;
}

/* The dashes that query tools and reports put under a header. */
bool row_is_underline(const Row *row, const Row *header);
