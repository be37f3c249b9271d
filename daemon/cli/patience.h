/* For commands that need what a running load has locked: they wait their turn. */
#pragma once

#include "base/error.h"

/* Start with all zeros. */
typedef struct {
    int64_t waited_usec;
} Patience;

/* If *error is FAULT_BUSY, clears it, pauses and returns true: try again. A long wait is announced
 * on standard error. */
bool patience_wait(Patience *patience, GError **error);
