/* Which of a grid's first rows is its header. Rows that are blank, or that `skip_rows` or
 * `skip_lines` covers, are not shown to these functions. */
#pragma once

#include "format/cells.h"

/* How many rows could be the header: one, if `skip_rows` says where it is. */
#define HEADER_SEARCH_ROWS 100

static inline size_t header_search_depth(const ReadOptions *options)
{
    return options->dialect->skip_rows < 0 ? HEADER_SEARCH_ROWS : 1;
}

/* Why a file fails, in two halves, between which its format shows the first row. */
typedef struct {
    const char *problem;
    const char *advice;
} HeaderProblem;

extern const HeaderProblem HEADER_NOT_FOUND;

typedef struct {
    size_t index;
    size_t names; /* how many of the options' names it has */
} HeaderRow;

/* Finds and checks the header among rows of equal length, of which there is at least one. Returns
 * NULL if all is well. The rest of this file is its parts, for text, whose delimiter is not known
 * until its header is. */
const HeaderProblem *header_find_row(const ReadOptions *options, const Cells *rows, size_t count,
                                     HeaderRow *found);

/* How good a header a row makes. Earlier members count for more. */
typedef struct {
    size_t names;
    size_t words;
    size_t filled;
} HeaderScore;

/* The search for the row that best matches the table's names. */
typedef struct {
    const char **names; /* sorted */
    bool *seen;
    size_t name_count;
    size_t rows_left;
    HeaderScore best;
} HeaderSearch;

HeaderSearch header_search_new(const ReadOptions *options);
void header_search_clear(HeaderSearch *search);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(HeaderSearch, header_search_clear)

/* Whether it is worth going on to another row, or to the first. */
bool header_search_continues(HeaderSearch *search);

/* Positive if the row is the best so far, and 0 if it is as good as that one. */
int header_search_offer(HeaderSearch *search, Cells row);

/* With no names to go by, the header is the first row that is about as full as the data, whose
 * rows have `width` fields and fill them as far as `used`. */
const HeaderProblem *header_find_by_shape(const Cells *rows, size_t count, size_t width,
                                          size_t used, size_t *index);

/* Neither the header at `index` nor any row above it is data. */
const HeaderProblem *header_check(const ReadOptions *options, const Cells *rows, size_t count,
                                  size_t index);

/* The dashes that query tools and reports put under each name of a header. */
bool header_is_underlined_by(Cells header, Cells row);
