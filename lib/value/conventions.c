#include "value/conventions.h"

#define ALL_MARKS (CHOICE(DECIMAL_POINT) | CHOICE(DECIMAL_COMMA))
#define ALL_ORDERS (CHOICE(ORDER_DMY) | CHOICE(ORDER_MDY) | CHOICE(ORDER_YMD))

static Evidence evidence_start(unsigned setting, Choices all)
{
    return (Evidence){.possible = setting ? CHOICE(setting) : all, .set = setting != 0};
}

void conventions_start(Conventions *conventions, DecimalMark decimal_mark, DateOrder date_order,
                       Zone *zone)
{
    *conventions = (Conventions){
        .decimal_mark = decimal_mark,
        .date_order = date_order,
        .zone = zone,
        .marks = evidence_start(decimal_mark, ALL_MARKS),
        .orders = evidence_start(date_order, ALL_ORDERS),
    };
}

static void keep_sample(char sample[static EVIDENCE_SAMPLE_BYTES], Text text)
{
    size_t length = MIN(text.length, EVIDENCE_SAMPLE_BYTES - 1);
    memcpy(sample, text.data, length);
    sample[length] = '\0';
}

static Choices evidence_weigh(Evidence *evidence, Choices readable, Text text)
{
    Choices left = evidence->possible & readable;
    if (left == 0 && !evidence->disproof[0])
        keep_sample(evidence->disproof, text);
    if (left != 0 && left != evidence->possible) {
        evidence->possible = left;
        keep_sample(evidence->proof, text);
    }
    return left;
}

/* The one choice that is left, or 0, which is "unknown" for marks and orders alike. */
static int evidence_choice(const Evidence *evidence)
{
    Choices possible = evidence->possible;
    return possible & (possible - 1) ? 0 : __builtin_ctz(possible);
}

Choices conventions_weigh_mark(Conventions *conventions, Choices readable, Text text)
{
    Choices left = evidence_weigh(&conventions->marks, readable, text);
    conventions->decimal_mark = (DecimalMark)evidence_choice(&conventions->marks);
    return left;
}

Choices conventions_weigh_order(Conventions *conventions, Choices readable, Text text)
{
    Choices left = evidence_weigh(&conventions->orders, readable, text);
    conventions->date_order = (DateOrder)evidence_choice(&conventions->orders);
    return left;
}

bool conventions_merge(Conventions *conventions, const Conventions *other)
{
    conventions->ends.first |= other->ends.first;
    conventions->ends.last |= other->ends.last;
    conventions->ends.mid_month |= other->ends.mid_month;
    bool marks_agree = conventions_weigh_mark(conventions, other->marks.possible, text_of(""));
    return conventions_weigh_order(conventions, other->orders.possible, text_of("")) && marks_agree;
}

static int spread(uint64_t set)
{
    return 63 - __builtin_clzll(set) - __builtin_ctzll(set);
}

/* A series of month ends or month starts, year first, has the same look, and proves nothing. */
static bool years_are_last(const DateEnds *ends)
{
    return ends->mid_month && spread(ends->last) <= 1 && spread(ends->first) > spread(ends->last);
}

void conventions_conclude(Conventions *conventions, bool comma_delimited)
{
    if (conventions->date_order == ORDER_UNKNOWN && years_are_last(&conventions->ends)) {
        conventions->orders.possible &= ~CHOICE(ORDER_YMD);
        conventions->date_order = (DateOrder)evidence_choice(&conventions->orders);
    }
    if (comma_delimited && conventions->decimal_mark == DECIMAL_UNKNOWN)
        conventions_weigh_mark(conventions, CHOICE(DECIMAL_POINT), text_of(""));
}

static bool evidence_check(const Evidence *evidence, const char *what, const char *setting,
                           GError **error)
{
    if (evidence->set || !evidence->relied || !evidence->disproof[0])
        return true;
    g_autofree char *proof = text_quote(text_of(evidence->proof));
    g_autofree char *disproof = text_quote(text_of(evidence->disproof));
    return error_fail(error, FAILURE_AMBIGUOUS_VALUE,
                      "%s and %s have different %s, and other values can be read either way: "
                      "mend the file, or set %s",
                      proof, disproof, what, setting);
}

bool conventions_check(const Conventions *conventions, GError **error)
{
    return evidence_check(&conventions->marks, "decimal marks", "decimal_mark", error) &&
           evidence_check(&conventions->orders, "date orders", "date_order", error);
}
