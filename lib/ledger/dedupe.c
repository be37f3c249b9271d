#include "ledger/dedupe.h"

typedef bool Test(DedupeRules rules, const Relation *relation);

DedupeRules dedupe_rules(const Feed *feed, bool mended)
{
    ModeRules mode = feed_rules(feed);
    if (mended)
        return (DedupeRules){feed->dedupe, RESEND_REJECT, mode.accumulates || mode.deletes, false};
    return (DedupeRules){feed->dedupe, feed->resend, mode.accumulates, mode.overwrites};
}

/* After A and B, A again is news wherever B overwrote it. */
static bool still_holds(DedupeRules rules, const Relation *relation)
{
    return !rules.overwrites || !relation->loaded_since;
}

static bool is_same_file(DedupeRules rules, const Relation *relation)
{
    return relation->same_name && relation->same_bytes &&
           (rules.dedupe != DEDUPE_CONTENT || still_holds(rules, relation));
}

static bool is_renamed_copy(DedupeRules rules, const Relation *relation)
{
    return rules.dedupe != DEDUPE_NAME && !relation->same_name && relation->same_bytes &&
           !relation->no_rows && !relation->other_values && still_holds(rules, relation);
}

/* Other bytes cannot double rows that are no longer there. */
static bool is_namesake(DedupeRules rules, const Relation *relation)
{
    return relation->same_name && (!relation->withdrawn || rules.dedupe == DEDUPE_NAME);
}

/* Without its records, nothing says that it is another file. */
static bool is_unread_variant(DedupeRules rules, const Relation *relation)
{
    return rules.dedupe != DEDUPE_CONTENT && relation->variant && !relation->by_rotation &&
           relation->name_only && !relation->withdrawn && !relation->other_values;
}

static bool has_growth(G_GNUC_UNUSED DedupeRules rules, const Relation *relation)
{
    return relation->growth != GROWTH_NONE;
}

static size_t find(Test *test, DedupeRules rules, const Relation *relations, size_t count)
{
    size_t i = 0;
    while (i < count && !test(rules, &relations[i]))
        i++;
    return i;
}

static Action decide_by_content(DedupeRules rules, const Relation *namesake)
{
    if (namesake->growth == GROWTH_NONE)
        return ACTION_LOAD;
    if (namesake->growth == GROWTH_START && !namesake->incomplete)
        return ACTION_DUPLICATE;
    return namesake->growth == GROWTH_CUT && rules.resend == RESEND_REPLACE ? ACTION_REPLACE
                                                                            : ACTION_CONFLICT;
}

static Action decide_known_name(DedupeRules rules, const Relation *namesake)
{
    if (rules.dedupe == DEDUPE_NAME)
        return ACTION_DUPLICATE;
    if (!rules.accumulates)
        return ACTION_LOAD;
    if (namesake->growth == GROWTH_WHOLE && !namesake->incomplete)
        return ACTION_CONTINUE;
    if (rules.dedupe == DEDUPE_CONTENT || namesake->variant)
        return decide_by_content(rules, namesake);
    if (namesake->name_only)
        return ACTION_DUPLICATE;

    /* The start of a file that grows is as likely a copy that came late as a correction. */
    bool maybe_late =
        namesake->grown && (namesake->growth == GROWTH_START || namesake->growth == GROWTH_UNCLEAR);
    return rules.resend == RESEND_REPLACE && !maybe_late ? ACTION_REPLACE : ACTION_CONFLICT;
}

Decision dedupe_decide(DedupeRules rules, const Relation *relations, size_t count)
{
    size_t found = find(is_same_file, rules, relations, count);
    if (found == count)
        found = find(is_renamed_copy, rules, relations, count);
    if (found < count)
        return (Decision){ACTION_DUPLICATE, found};

    found = find(has_growth, rules, relations, count);
    if (found == count)
        found = find(is_namesake, rules, relations, count);
    if (found < count)
        return (Decision){decide_known_name(rules, &relations[found]), found};

    found = find(is_unread_variant, rules, relations, count);
    return (Decision){found < count ? ACTION_CONFLICT : ACTION_LOAD, found};
}
