/* The bisecting route's state, and its search. That sends ranges of rows, each under a savepoint. A
 * range that fails is narrowed, by the row that the server names or else by halves, and a row is
 * bad only when it fails alone. */
#pragma once

#include "write/bad_rows.h"
#include "write/replay.h"
#include "write/violations.h"

typedef struct Bisector Bisector;

/* Does something with rows [from, to), which the server may refuse. */
typedef bool RangeAttempt(Bisector *bisector, const Chunk *chunk, size_t from, size_t to,
                          GError **error);

/* One of the two searches for rows that fail. */
typedef struct {
    RangeAttempt *attempt;
    bool writes;
    bool *tied;          /* by row, whether it must be tried together with the next; or NULL */
    bool names_rows;     /* the server said which row of the latest failed range was bad */
    size_t gap;          /* good rows between the last two bad ones */
    size_t since_reject; /* and since */
    bool has_passed;     /* some row has, so the set-up works */
    size_t doubtful;     /* until then, the rows that failed under a code that blames the set-up */
} RowSearch;

struct Bisector {
    Route route;
    bool staged;
    bool counts_keys; /* to count a key once, though two ranges upsert it */
    RowSearch conversion;
    RowSearch writing;
    Violations *violations;    /* or NULL */
    const Replay *unconfirmed; /* what the chunk that is being written must bear out; or NULL */
    BadRows held;
    char *doubt; /* the first doubtful row's error */

    GPtrArray *references; /* of SelfReference */
    Chunk waiting;         /* rows whose parents may be further down */
    bool at_end;           /* of the file, so that no row can wait */
    int64_t undecided;     /* the first row that waits, or that may be out of its turn */
};

/* The route's `hold`, and the same for a row of a chunk. */
bool bisector_hold(Route *route, const BadRow *row);
void bisector_hold_refused(Bisector *bisector, const Chunk *chunk, size_t row, const char *column,
                           const char *reason);

/* Rejects the held rows up to this ordinal, unless they may yet turn out to be good. */
MUST_CHECK bool bisector_reject_held(Bisector *bisector, int64_t ordinal, GError **error);

/* For a row that a foreign key has refused. Returns false if no later row can help it. */
bool bisector_wait_for_parent(Bisector *bisector, const Chunk *chunk, size_t row);

/* Fails the file if more is waiting than memory should hold. */
MUST_CHECK bool bisector_check_waiting(const Bisector *bisector, GError **error);

/* After the last row: fails with FAULT_SETUP if no row has shown that the set-up works. */
MUST_CHECK bool bisector_check_doubt(const Bisector *bisector, GError **error);

/* What the two searches attempt. */
RangeAttempt bisector_convert;
RangeAttempt bisector_write;

/* Makes the search's attempt. Sets *refusal if the rows are at fault, and leaves the transaction as
 * it was before them. */
MUST_CHECK bool bisector_try(Bisector *bisector, const RowSearch *search, const Chunk *chunk,
                             size_t from, size_t to, GError **refusal, GError **error);

void row_search_note_passed(RowSearch *search, size_t count);

/* Tries the rows from *at on, and advances it. With `passed`, it adds the good rows to that chunk,
 * and stops early rather than hold too many bad ones. */
MUST_CHECK bool bisector_search(Bisector *bisector, RowSearch *search, const Chunk *chunk,
                                size_t *at, Chunk *passed, GError **error);
