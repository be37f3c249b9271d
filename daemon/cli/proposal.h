/* What `pgchute init` prints: a table and a feed for a sample file. */
#pragma once

#include "admin/infer.h"

typedef struct {
    const char *sample_name; /* without its folder */
    const char *name;        /* of the table and the feed; NULL: after the sample */
    const Dialect *dialect;
    const Inference *inference;
} Proposal;

/* Both append whole lines, in which nothing from the sample can act on a terminal. */
void proposal_write_table(const Proposal *proposal, GString *out);
void proposal_write_feed(const Proposal *proposal, GString *out);
