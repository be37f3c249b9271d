#include "model/feed.h"

const char *const NOTIFY_EVENT_NAMES[] = {
    "loaded", "duplicate", "conflict", "failed",  "rejects",
    "drift",  "paused",    "resumed",  "overdue", NULL,
};

bool feed_notifies(const Feed *feed, NotifyEvent event)
{
    return feed->notify && (feed->notify_on & 1U << event);
}

bool feed_overwrites_by_scope(const Feed *feed)
{
    for (size_t i = 0; i < feed->target_count; i++)
        if (target_rules(&feed->targets[i])->overwrites && !feed->targets[i].replace_by)
            return false;
    return true;
}

ModeRules feed_rules(const Feed *feed)
{
    ModeRules any = {.ordered = feed->before_sql || feed->after_sql};
    for (size_t i = 0; i < feed->target_count; i++) {
        const ModeRules *rules = target_rules(&feed->targets[i]);
        any.keyed |= rules->keyed;
        any.updates |= rules->updates;
        any.deletes |= rules->deletes;
        any.accumulates |= rules->accumulates;
        any.overwrites |= rules->overwrites;
        any.ordered |= rules->ordered || feed->targets[i].extra_columns == EXTRA_ADD;
    }
    any.ordered |= feed->hold_on_failure;
    return any;
}

bool feed_may_take_long(const Feed *feed)
{
    return feed->before_sql || feed->after_sql || feed->convert;
}
