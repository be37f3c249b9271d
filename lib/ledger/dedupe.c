#include "ledger/dedupe.h"

typedef bool Test(const Feed *feed, const Relation *relation);

/* After A and B, A again is news wherever B overwrote it. */
static bool still_holds(const Feed *feed, const Relation *relation)
{
    return !feed_rules(feed).overwrites || !relation->loaded_since;
}

static bool is_same_file(const Feed *feed, const Relation *relation)
{
    return relation->same_name && relation->same_bytes &&
           (feed->dedupe != DEDUPE_CONTENT || still_holds(feed, relation));
}

static bool is_renamed_copy(const Feed *feed, const Relation *relation)
{
    return feed->dedupe != DEDUPE_NAME && !relation->same_name && relation->same_bytes &&
           !relation->no_rows && !relation->other_values && still_holds(feed, relation);
}

static bool is_namesake(G_GNUC_UNUSED const Feed *feed, const Relation *relation)
{
    return relation->same_name;
}

static bool is_continued(G_GNUC_UNUSED const Feed *feed, const Relation *relation)
{
    return relation->growth != GROWTH_NONE;
}

static size_t find(Test *test, const Feed *feed, const Relation *relations, size_t count)
{
    size_t i = 0;
    while (i < count && !test(feed, &relations[i]))
        i++;
    return i;
}

static Action decide_known_name(const Feed *feed, const Relation *namesake)
{
    if (feed->dedupe == DEDUPE_NAME)
        return ACTION_DUPLICATE;
    if (!feed_rules(feed).accumulates)
        return ACTION_LOAD;
    if (namesake->growth == GROWTH_WHOLE)
        return ACTION_CONTINUE;
    if (feed->dedupe == DEDUPE_CONTENT && namesake->growth == GROWTH_NONE)
        return ACTION_LOAD;
    if (namesake->name_only)
        return ACTION_DUPLICATE;
    return feed->resend == RESEND_REPLACE ? ACTION_REPLACE : ACTION_CONFLICT;
}

Decision dedupe_decide(const Feed *feed, const Relation *relations, size_t count)
{
    size_t found = find(is_same_file, feed, relations, count);
    if (found == count)
        found = find(is_renamed_copy, feed, relations, count);
    if (found < count)
        return (Decision){ACTION_DUPLICATE, found};

    found = find(is_continued, feed, relations, count);
    if (found == count)
        found = find(is_namesake, feed, relations, count);
    return (Decision){found < count ? decide_known_name(feed, &relations[found]) : ACTION_LOAD,
                      found};
}
