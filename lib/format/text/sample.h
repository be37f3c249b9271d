/* The first records of a file, from which its layout is found. Check the window's `starved`. */
#pragma once

#include "format/text/footer.h"

#define SAMPLE_MAX_ROWS 128

/* Whether the row begins the footer, and is not one that the table's `only_lines` asks for. */
static inline bool footer_ends_rows(const Footer *footer, const Splitter *splitter, const Row *row)
{
    bool picked = row->owner == LINE_OWN && splitter->filter && splitter->filter->own;
    return !picked && footer_begins(footer, splitter, row);
}

/* A walk over records that are not blank. It ends at the footer, and does not go far. */
typedef struct {
    const Splitter *splitter;
    const Footer *footer;
    const char *start;
    const char *at;
    size_t rows_left;
    Row row;
} Sample;

Sample sample_new(const Splitter *splitter, const Footer *footer, const char *at, size_t rows);
void sample_clear(Sample *sample);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Sample, sample_clear)

/* Splits the next record into `row`. One with a stray quote is taken to be one line long. */
bool sample_next(Sample *sample);

/* How many fields the records of a sample have. */
typedef struct {
    size_t rows;
    size_t width;    /* the commonest number of fields; 0 if there is no whole record */
    size_t agreeing; /* the rows that have it */
    size_t used;     /* the last position that any of those fills */
    size_t widest;
    size_t wanted; /* the rows that have the number that was asked about */
} Widths;

/* Walks the rest of the sample. */
Widths sample_measure(Sample *sample, size_t wanted_width);

/* Records that are held at once, for format/header.h. Starts zeroed. */
typedef struct {
    GArray *rows;  /* of Row */
    GArray *cells; /* of Cells: each row's, or none if it is broken */
} HeldRows;

/* Moves the row into `held`, and leaves it zeroed. */
void held_rows_add(HeldRows *held, Row *row);
void held_rows_clear(HeldRows *held);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(HeldRows, held_rows_clear)
