#include "model/feed.h"

ModeRules feed_rules(const Feed *feed)
{
    ModeRules any = {0};
    for (size_t i = 0; i < feed->target_count; i++) {
        const ModeRules *rules = target_rules(&feed->targets[i]);
        any.keyed |= rules->keyed;
        any.updates |= rules->updates;
        any.deletes |= rules->deletes;
        any.accumulates |= rules->accumulates;
        any.overwrites |= rules->overwrites;
        any.ordered |= rules->ordered;
    }
    return any;
}
