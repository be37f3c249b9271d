/* One layout for the parts of a delivery that are read as one: a zip's members, a workbook's
 * sheets. They may differ in the order of their columns, and in those that the table does not name.
 * In JSON and XML, where any record may lack a key, so may a whole part. */
#pragma once

#include "format/format.h"

typedef struct {
    Layout layout;
    const ReadOptions *options;
    GPtrArray *header; /* every name that any part has */
    size_t first_taken_count;
    Field *fields;
} JoinedLayout;

/* Starts as the first part's, of which it borrows all but the header. */
JoinedLayout joined_layout_new(const Layout *first, const ReadOptions *options);
void joined_layout_clear(JoinedLayout *joined);

bool layouts_have_same_header(const Layout *a, const Layout *b);

/* Returns whether another part fits. `*slots`, which the caller frees, says where each of its
 * fields goes; NULL leaves them where they are. */
bool joined_layout_add(JoinedLayout *joined, const Layout *part, size_t **slots);

/* Makes a part's record one of the joined layout, until the next call. */
void joined_layout_arrange(JoinedLayout *joined, const Layout *part, const size_t *slots,
                           Record *record);

/* Which of a part's `count` fields goes to `field`, or NO_FIELD. */
size_t joined_layout_source(const size_t *slots, size_t count, size_t field);
