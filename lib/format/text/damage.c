/* One wrong quote changes the meaning of all that follows, so a doubtful record is read in each way
 * that a single slip would explain. Each reading is charged for the slips that it needs, in the
 * record and in those after it, up to the furthest point that any reading reaches. The cheapest
 * wins. */
#include "format/text/damage.h"

#define MAX_READINGS 16
#define EFFORT_BYTES (256 << 10)
#define EFFORT_PASSES 8

enum {
    COST_FAMILIAR_INCH = 2, /* an inch mark, in a file that has had others */
    COST_INCH = 6,
    COST_MISPLACED_WORD = 10, /* in a column that has only numbers elsewhere */
    COST_BARE_QUOTE = 19,     /* one is text; two that pair up across a delimiter are a slip */
    COST_SLIP = 20,           /* a slip that, once mended, leaves a good record */
    COST_MISCOUNT = 23,       /* a field too many or too few, which nothing confirms */
    COST_MERGE = 25,          /* a stray quote may have been closed by a later row's inch mark */
    COST_JOINED = 35,         /* the delimiter after a quoted field is missing */
    COST_UNEXPLAINED = 40,
    COST_HOPELESS = 400,
    CREDIT_GOOD_ROW = 7, /* for each that a longer reading would swallow */
};

typedef struct {
    Damage damage;
    Extent extent;
    int64_t cost;
} Reading;

typedef struct {
    const Expectation *expected;
    Reading readings[MAX_READINGS];
    size_t count;
    const char *horizon;
    Row trial;
} Inquiry;

static int64_t cost_of_quotes(const Inquiry *inquiry, const Row *row)
{
    int64_t inch = inquiry->expected->has_inches ? COST_FAMILIAR_INCH : COST_INCH;
    return inch * row->quoting.inches +
           (int64_t)COST_BARE_QUOTE * (row->quoting.bare - row->quoting.inches);
}

static int64_t cost_of_oddities(const Inquiry *inquiry, const Row *row)
{
    bool misplaced = row_fits(row, inquiry->expected->width) &&
                     (row_word_columns(row) & inquiry->expected->number_columns) != 0;
    return cost_of_quotes(inquiry, row) + (misplaced ? COST_MISPLACED_WORD : 0);
}

static void add_reading(Inquiry *inquiry, Damage damage, const Row *row, int64_t cost)
{
    Reading reading = {damage, row->extent, cost + cost_of_oddities(inquiry, row)};
    size_t i = 0;
    while (i < inquiry->count && inquiry->readings[i].extent.next != row->extent.next)
        i++;
    if (i == MAX_READINGS || (i < inquiry->count && inquiry->readings[i].cost <= reading.cost))
        return;
    inquiry->readings[i] = reading;
    inquiry->count = MAX(inquiry->count, i + 1);
    inquiry->horizon = MAX(inquiry->horizon, row->extent.next);
}

static int64_t cost_of_flaw(const Row *row, size_t width)
{
    uint32_t strays = row->quoting.strays;
    if (strays == 0 && (row->count + 1 == width || row->count == width + 1))
        return COST_MISCOUNT;
    return strays == 1 && row->count + 1 == width ? COST_JOINED : COST_UNEXPLAINED;
}

static void add_as_written(Inquiry *inquiry, const Row *row)
{
    size_t width = inquiry->expected->width;
    bool may_merge = row->quoting.spans_inches && inquiry->expected->has_inches;
    if (row_fits(row, width))
        add_reading(inquiry, DAMAGE_NONE, row, may_merge ? COST_MERGE : 0);
    else if (!row->quoting.unclosed && !row->overlong)
        add_reading(inquiry, row->quoting.strays ? DAMAGE_QUOTE : DAMAGE_COUNT, row,
                    cost_of_flaw(row, width));
}

/* Returns the bytes that it looked at. */
static size_t try_mend(Inquiry *inquiry, const Row *row, Mend mend)
{
    Row *trial = &inquiry->trial;
    splitter_split_mended(inquiry->expected->splitter, row->extent.start, mend, trial);
    if (row_fits(trial, inquiry->expected->width))
        add_reading(inquiry, mend.stray ? DAMAGE_QUOTE : DAMAGE_DELIMITER, trial, COST_SLIP);
    return extent_text(&trial->extent).length;
}

static void add_mends(Inquiry *inquiry, const Row *row)
{
    Text quote = inquiry->expected->splitter->quote;
    size_t effort = EFFORT_BYTES + EFFORT_PASSES * extent_text(&row->extent).length;
    const char *at = row->extent.start;
    for (size_t spent = 0; quote.length > 0 && spent < effort; at++) {
        at = memmem(at, (size_t)(row->extent.stop - at), quote.data, quote.length);
        if (!at)
            break;
        spent += try_mend(inquiry, row, (Mend){.stray = at});
        if (row->quoting.bare > 0)
            spent += try_mend(inquiry, row, (Mend){.opening = at});
    }
}

static void add_first_line(Inquiry *inquiry, const Row *row)
{
    Splitter lines = splitter_for_lines(inquiry->expected->splitter);
    splitter_split(&lines, row->extent.start, &inquiry->trial);
    add_reading(inquiry, DAMAGE_QUOTE, &inquiry->trial,
                COST_UNEXPLAINED + cost_of_quotes(inquiry, row));
}

/* A later record may have a stray quote of its own, which explains its other quotes and its lines.
 */
static Reading read_bad_row(const Inquiry *inquiry, const Row *row)
{
    Reading best = {DAMAGE_COUNT, row->extent, COST_SLIP + cost_of_quotes(inquiry, row)};
    if (row->quoting.strays == 0)
        return best;
    Inquiry own = {.expected = inquiry->expected, .horizon = row->extent.start};
    add_mends(&own, row);
    row_clear(&own.trial);
    for (size_t i = 0; i < own.count; i++)
        if (own.readings[i].cost <= best.cost)
            best = own.readings[i];
    return best;
}

static int64_t cost_of_rest(Inquiry *inquiry, const Reading *reading)
{
    Row *row = &inquiry->trial;
    int64_t cost = 0;
    for (const char *at = reading->extent.next; at <= inquiry->horizon && cost < COST_HOPELESS;) {
        splitter_split(inquiry->expected->splitter, at, row);
        if (row_is_end(row))
            break;
        Reading later = {DAMAGE_NONE, row->extent, 0};
        if (row_fits(row, inquiry->expected->width))
            later.cost = cost_of_oddities(inquiry, row);
        else if (!row_is_blank(row, true))
            later = read_bad_row(inquiry, row);
        if (later.cost == 0 && at < inquiry->horizon && !row_is_blank(row, true))
            later.cost = -CREDIT_GOOD_ROW;
        cost += later.cost;
        at = later.extent.next;
    }
    return cost;
}

static const Reading *find_cheapest(Inquiry *inquiry)
{
    const Reading *best = NULL;
    for (Reading *each = inquiry->readings; each < inquiry->readings + inquiry->count; each++) {
        if (inquiry->count > 1)
            each->cost += cost_of_rest(inquiry, each);
        if (!best || each->cost < best->cost ||
            (each->cost == best->cost && each->extent.next < best->extent.next))
            best = each;
    }
    return best;
}

/* An overlong record is taken for a stray quote only if a good record comes next. */
static bool explains_overlong(Inquiry *inquiry, const Reading *reading)
{
    splitter_split(inquiry->expected->splitter, reading->extent.next, &inquiry->trial);
    return inquiry->expected->width > 1 && row_fits(&inquiry->trial, inquiry->expected->width);
}

Damage damage_assess(const Expectation *expected, const Row *row, Extent *extent)
{
    Inquiry inquiry = {.expected = expected, .horizon = row->extent.start};
    add_as_written(&inquiry, row);
    add_mends(&inquiry, row);
    if (!row_fits(row, expected->width) && !row->overlong)
        add_first_line(&inquiry, row);

    const Reading *best = find_cheapest(&inquiry);
    bool found = best && (!row->overlong || explains_overlong(&inquiry, best));
    row_clear(&inquiry.trial);
    *extent = found ? best->extent : row->extent;
    return found ? best->damage : DAMAGE_OVERLONG;
}
