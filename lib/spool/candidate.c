#include "spool/candidate.h"

#define RECHECK_MIN_USEC 2000
#define RECHECK_DOUBLINGS 10

/* The event for a close can come before the kernel has let go of the writer. This many looks span
 * a little over a tenth of a second. */
#define CLOSING_DEFERRALS 6

/* More than the longest that a file which no longer changes can need. */
#define SETTLING_FACTOR 11
#define SETTLING_MARGIN_USEC 1000000

void candidate_clear(Candidate *candidate)
{
    g_free(candidate->name);
    g_free(candidate->obstacle);
    g_clear_pointer(&candidate->claim, claim_free);
}

void candidate_defer(Candidate *candidate, Verdict verdict)
{
    candidate->verdict = verdict;
    candidate->again_usec =
        g_get_monotonic_time() + (RECHECK_MIN_USEC << MIN(candidate->deferrals, RECHECK_DOUBLINGS));
    candidate->deferrals++;
}

void candidate_block(Candidate *candidate, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_free(candidate->obstacle);
    candidate->obstacle = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    candidate_defer(candidate, VERDICT_BLOCKED);
}

void candidate_unsettle(Candidate *candidate)
{
    candidate->whole = false;
    candidate->stamp = 0;
    candidate->stamp_usec = g_get_monotonic_time();
    candidate_defer(candidate, VERDICT_SETTLING);
}

bool candidate_holds_place(const Candidate *candidate)
{
    if (candidate->verdict == VERDICT_GONE)
        return false;
    if (candidate->claim)
        return true;
    if (candidate->changed || candidate->verdict == VERDICT_NO_MARKER)
        return false;
    return candidate->verdict != VERDICT_WRITTEN || candidate->deferrals <= CLOSING_DEFERRALS;
}

bool candidate_is_futile(const Candidate *candidate, const Feed *feed, int64_t elapsed_usec)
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

const char *candidate_reason(const Candidate *candidate)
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
