#include "service/trouble.h"

#include "service/journal.h"
#include "service/loop.h"

#define RETRY_LIMIT_USEC 3000000

void trouble_note(Runner *runner, Trouble *trouble, const GError *error)
{
    g_free(trouble->reason);
    trouble->reason = g_strdup(error->message);
    runner->changed = true;
}

int64_t trouble_pause(Runner *runner, Trouble *trouble, const GError *error, int64_t cost_usec)
{
    if (error_is(error, FAULT_STOPPED))
        return NEVER;
    const Trouble *other =
        trouble == &runner->load_trouble ? &runner->folder_trouble : &runner->load_trouble;
    bool said = (trouble->announced && g_str_equal(trouble->reason, error->message)) ||
                (other->announced && g_str_equal(other->reason, error->message));
    if (!said)
        journal_write(EVENT_PAUSED, runner->scope.feed->name, NULL, "%s: %s",
                      runner->crew->once ? "cannot load" : "paused", error->message);
    trouble_note(runner, trouble, error);
    trouble->announced = true;
    trouble->from_load = false;
    runner->given_up = runner->unusable = runner->crew->once;
    return g_get_monotonic_time() +
           loop_backoff_usec(++trouble->failures, RETRY_LIMIT_USEC, cost_usec);
}

void trouble_connecting(Runner *runner, const GError *error)
{
    Crew *crew = runner->crew;
    crew->refused_usec = g_get_monotonic_time();
    if (pool_shrink(crew->workers))
        return;
    runner->checked = false;
    runner->check_due_usec = trouble_pause(runner, &runner->load_trouble, error, 0);
    crew->unreachable = crew->once;
    crew->misconfigured = error_is(error, FAULT_USAGE);
}

void trouble_clear(Runner *runner, Trouble *trouble)
{
    if (!trouble->reason || runner->given_up)
        return;
    bool announced = trouble->announced;
    g_free(trouble->reason);
    *trouble = (Trouble){0};
    runner->changed = true;
    if (announced && !runner->folder_trouble.announced && !runner->load_trouble.announced)
        journal_write(EVENT_RESUMED, runner->scope.feed->name, NULL, "resumed");
}
