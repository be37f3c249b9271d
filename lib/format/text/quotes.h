/* Where a record with a stray quote ends, so that it costs no other row, and no piece of it
 * passes for one. */
#pragma once

#include "format/text/splitter.h"

typedef struct {
    const Splitter *splitter;
    size_t width;            /* the fields of a good record */
    uint64_t number_columns; /* a bit for each that has no words in the first rows */
    bool has_inches;         /* the file has already had inch marks outside quotes */
    bool has_quoted;         /* and quoted fields in good rows */
    int64_t multiline_rows;  /* good ones */
} Expectation;

typedef enum {
    DAMAGE_NONE,
    DAMAGE_COUNT, /* only the number of fields is wrong */
    DAMAGE_QUOTE,
    DAMAGE_DELIMITER, /* one is missing before an opening quote */
    DAMAGE_OVERLONG,  /* with no telling where it ends */
} Damage;

/* Whether the lines of a record are each a row, so that its quotes cannot be meant to join them. */
bool quotes_swallow_rows(const Expectation *expected, const Row *row);

/* Whether quotes leave any doubt about `row`, given the record that follows it. */
static inline bool quotes_leave_doubt(const Expectation *expected, const Row *row, const Row *ahead)
{
    const Quoting *quoting = &row->quoting;
    if (G_LIKELY(quoting->opened == 0 && quoting->bare == 0))
        return row->overlong;
    bool ahead_is_good = (row_fits(ahead, expected->width) && ahead->quoting.bare == 0) ||
                         row_is_end(ahead) || row_is_passed_over(ahead);
    return quoting->strays > 0 || quoting->bare > 0 || !ahead_is_good ||
           (row->extent.lines > expected->splitter->row_end_lines &&
            (row->count != expected->width || (quoting->spans_inches && expected->has_inches) ||
             quotes_swallow_rows(expected, row)));
}

/* Settles that doubt, and gives the record's true extent. Check the window's `starved`. */
Damage quotes_assess(const Expectation *expected, const Row *row, Extent *extent);

/* Learns from a good row how the file's writer uses quotes. */
static inline void quotes_learn(Expectation *expected, const Row *row)
{
    if (G_LIKELY(row->quoting.opened == 0 && row->quoting.bare == 0))
        return;
    expected->has_inches |= row->quoting.inches > 0;
    expected->has_quoted |= row->quoting.opened > 0;
    expected->multiline_rows += row->extent.lines > expected->splitter->row_end_lines;
}
