/* What follows from a file's not being ready. No I/O. */
#pragma once

#include "spool/ready.h"

/* Whether it has arrived, so that in an ordered feed later files must wait for it. */
bool waiting_holds_place(const Candidate *candidate);

/* Whether `run --once`, which began `elapsed_usec` ago, should stop waiting for it. */
bool waiting_is_futile(const Candidate *candidate, const Feed *feed, int64_t elapsed_usec);

/* Why it waits, in words. */
const char *waiting_reason(const Candidate *candidate);
