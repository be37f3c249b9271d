#include "value/conventions.h"

#include "value/calendar.h"

#define ALL_MARKS (CHOICE(DECIMAL_POINT) | CHOICE(DECIMAL_COMMA))
#define ALL_ORDERS (CHOICE(ORDER_DMY) | CHOICE(ORDER_MDY) | CHOICE(ORDER_YMD))

#define DEFAULT_FIRST_YEAR 1969
#define LIKELY_YEARS_AHEAD 20

/* For dates that may have the year at either end. */
#define MOST_DAYS_OF_A_MONTH 20
#define RECENT_YEARS 5

const Target TYPED_VALUES = {.decimal_mark = DECIMAL_POINT, .date_order = ORDER_YMD};

static Evidence evidence_start(unsigned setting, Choices all)
{
    return (Evidence){.possible = setting ? CHOICE(setting) : all, .set = setting != 0};
}

static int this_year(void)
{
    g_autoptr(GDateTime) now = g_date_time_new_now_utc();
    return g_date_time_get_year(now);
}

static int64_t first_unlikely_day(void)
{
    int64_t day = 0;
    calendar_days(this_year() + LIKELY_YEARS_AHEAD + 1, 1, 1, &day);
    return day;
}

void conventions_start(Conventions *conventions, const Target *target, Zone *zone)
{
    *conventions = (Conventions){
        .decimal_mark = target->decimal_mark,
        .date_order = target->date_order,
        .zone = zone,
        .first_year = target->first_year ? (int)target->first_year : DEFAULT_FIRST_YEAR,
        .unlikely_day = target->first_year ? INT64_MAX : first_unlikely_day(),
        .mixed_currencies = target->mixed_currencies,
        .marks = evidence_start(target->decimal_mark, ALL_MARKS),
        .orders = evidence_start(target->date_order, ALL_ORDERS),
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
    conventions->ends.middle |= other->ends.middle;
    conventions->ends.last |= other->ends.last;
    conventions->ends.has_hyphens |= other->ends.has_hyphens;
    bool marks_agree = conventions_weigh_mark(conventions, other->marks.possible, text_of(""));
    return conventions_weigh_order(conventions, other->orders.possible, text_of("")) && marks_agree;
}

static int highest(uint64_t set)
{
    return 63 - __builtin_clzll(set);
}

static int spread(uint64_t set)
{
    return highest(set) - __builtin_ctzll(set);
}

/* Days of one year look like one day in each of several years. 21/03/15 to 25/03/15 may well be
 * the second, since that series would be the more recent by far; 21/03/24 to 25/03/24 would not. */
static bool years_are_last(const DateEnds *ends)
{
    if (!ends->last || spread(ends->last) > 1 || spread(ends->first) <= spread(ends->last))
        return false;
    int now = this_year() % 100;
    int first = highest(ends->first);
    int last = highest(ends->last);
    bool fills_month = spread(ends->first) > MOST_DAYS_OF_A_MONTH && first > MIN(now, 29);
    /* With hyphens the year is often first, so it takes more: days of one month of this year or the
     * last, or of a recent one if they would otherwise be years to come. */
    bool is_current_month = spread(ends->middle) == 0 && spread(ends->last) == 0 &&
                            last >= now - (first > now + 1 ? RECENT_YEARS : 1);
    int margin = ends->has_hyphens && !is_current_month ? -RECENT_YEARS : RECENT_YEARS;
    return fills_month || (last <= now + 1 && MIN(first, now) <= last + margin);
}

void conventions_add_column(Conventions *conventions, const ColumnMarks *marks, int decimals,
                            bool is_part)
{
    MarkHints *hints = &conventions->hints;
    bool has_point = marks->ambiguous & CHOICE(DECIMAL_POINT);
    hints->has_point |= has_point;
    hints->in_parts |= marks->ambiguous && is_part;
    hints->in_fields |= marks->ambiguous && !is_part;
    if (decimals < 3) {
        hints->too_fine |= has_point;
        /* A program that pads 3.000 with zeros would have padded 250 as well. */
        hints->thousands |= marks->has_unmarked ? marks->padded : 0;
    } else if (marks->has_currency) {
        hints->too_fine |= marks->has_unmarked && marks->padded & CHOICE(DECIMAL_POINT);
    } else if (marks->ambiguous & CHOICE(DECIMAL_COMMA)) {
        hints->comma_may_divide |= decimals != ANY_DECIMALS || !marks->has_unmarked;
    }
}

static Choices likely_marks(const MarkHints *hints, bool comma_delimited)
{
    if (hints->thousands)
        return ALL_MARKS & ~hints->thousands;
    bool against_point = hints->too_fine || (hints->comma_may_divide && !hints->has_point);
    bool between_commas = comma_delimited || (hints->in_parts && !hints->in_fields);
    return between_commas && !against_point ? CHOICE(DECIMAL_POINT) : 0;
}

void conventions_conclude(Conventions *conventions, bool comma_delimited)
{
    if (conventions->date_order == ORDER_UNKNOWN && years_are_last(&conventions->ends)) {
        conventions->orders.possible &= ~CHOICE(ORDER_YMD);
        conventions->date_order = (DateOrder)evidence_choice(&conventions->orders);
    }
    Choices marks = likely_marks(&conventions->hints, comma_delimited);
    if (conventions->decimal_mark == DECIMAL_UNKNOWN && marks)
        conventions_weigh_mark(conventions, marks, text_of(""));
}

void conventions_settle(Conventions *conventions)
{
    conventions->marks = evidence_start(conventions->decimal_mark, ALL_MARKS);
    conventions->orders = evidence_start(conventions->date_order, ALL_ORDERS);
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
