/* A delivery, through all the attempts of one call of the loader. */
#pragma once

#include "load/dedupe.h"
#include "load/fingerprint.h"
#include "load/loader.h"

typedef struct {
    Delivery *delivery;
    Fingerprint fingerprint;
    int64_t started_usec;
    const char *refusal; /* why it fails unread, or NULL */
    Outcome *failure;    /* what an earlier attempt found: the next only records it */

    /* The current attempt's. */
    Outcome *outcome; /* NULL if the file has no part in it */
    bool committed;   /* before this call: the outcome is that of its claim */
    Action action;
    int64_t skip;       /* records, for ACTION_CONTINUE */
    int64_t after_usec; /* it must finish later than this */
} Job;
