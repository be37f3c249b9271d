#include "waiting.h"

/* The event for a close can come before the kernel has let go of the writer. This many looks span
 * a little over a tenth of a second. */
#define CLOSING_DEFERRALS 6

/* More than the longest that a file which no longer changes can need. */
#define SETTLING_FACTOR 11
#define SETTLING_MARGIN_USEC 1000000

bool waiting_holds_place(const Candidate *candidate)
{
    if (candidate->verdict == VERDICT_GONE)
        return false;
    if (candidate->claim)
        return true;
    if (candidate->changed || candidate->verdict == VERDICT_NO_MARKER)
        return false;
    return candidate->verdict != VERDICT_WRITTEN || candidate->deferrals <= CLOSING_DEFERRALS;
}

bool waiting_is_futile(const Candidate *candidate, const Feed *feed, int64_t elapsed_usec)
{
    int64_t settle = (int64_t)feed->settle_usec;
    switch (candidate->verdict) {
    case VERDICT_SETTLING:
        return candidate->changed && elapsed_usec > settle * SETTLING_FACTOR + SETTLING_MARGIN_USEC;
    case VERDICT_WRITTEN:
        return candidate->deferrals > CLOSING_DEFERRALS && elapsed_usec > settle;
    case VERDICT_NO_MARKER:
        return candidate->deferrals > CLOSING_DEFERRALS;
    default:
        return candidate->verdict == VERDICT_BLOCKED;
    }
}

const char *waiting_reason(const Candidate *candidate)
{
    switch (candidate->verdict) {
    case VERDICT_WRITTEN:
        return "it is open for writing";
    case VERDICT_NO_MARKER:
        return "its `done_file` has not come";
    case VERDICT_BLOCKED:
        return candidate->obstacle;
    case VERDICT_READY:
        return "its load will be tried again";
    default:
        return "it has not been unchanged for `settle`";
    }
}
