/* One wrong quote changes the meaning of all that follows, so a doubtful record is read in each way
 * that a single slip would explain. Each reading is charged for the slips that it needs, in the
 * record and in those after it, up to the furthest point that any reading reaches. The cheapest
 * wins. */
#include "format/text/quotes.h"

#define MAX_READINGS 16
#define EFFORT_BYTES (256 << 10)
#define EFFORT_PASSES 8

/* Each delimiter in its place is one sign that a line is a row, and so is each number. Chance can
 * make rows of a few lines of a quoted field, so more are needed once the writer is seen to quote.
 */
#define SWALLOWED_MAX_LINES 32
#define SWALLOWED_MIN_SIGNS 3
#define SWALLOWED_MIN_SIGNS_IF_QUOTING 5
#define SERIAL_MAX_DIGITS 18

/* After so many good records of several lines, another is no longer in doubt for that alone. */
#define MULTILINE_ROWS_DOUBTED 16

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
} Alternative;

typedef struct {
    const Expectation *expected;
    Alternative readings[MAX_READINGS];
    size_t count;
    const char *horizon;
    Row trial;
} Alternatives;

/* The line, split without quotes, has a row's fields, and none of its delimiters looks like text:
 * followed by a space as in prose, or between a pair of quotes. */
static bool is_row_by_itself(const Expectation *expected, const Row *line)
{
    const Splitter *splitter = expected->splitter;
    bool spaces_tell = !strchr(" \t", *splitter->delimiter.data);
    bool open = false;
    for (size_t i = 0; line->count == expected->width && i < line->count; i++) {
        Text text = line->fields[i].text;
        const char *end = text.data + text.length;
        if (text.length == 0 || line->fields[i].kind != FIELD_BARE)
            continue;
        bool closes = text.length >= splitter->quote.length &&
                      token_is_at(splitter->quote, end - splitter->quote.length, end);
        if ((open && closes) ||
            (spaces_tell && i > 0 && (*text.data == ' ' || text.data[-1] == ' ')))
            return false;
        open |= !closes && token_is_at(splitter->quote, text.data, end);
    }
    return line->count == expected->width;
}

static size_t count_shared_numbers(Cells a, Cells b)
{
    size_t count = 0;
    for (size_t i = 0; i < MIN(a.count, b.count); i++)
        count += cell_is_number(&a.fields[i]) && cell_is_number(&b.fields[i]);
    return count;
}

/* The quote that opens the record's first field of several lines, if others are quoted too. */
static const char *find_joining_quote(const Splitter *splitter, const Row *row)
{
    if (row->quoting.opened < 2 || row->quoting.has_escapes)
        return NULL;
    for (const Field *field = row->fields; field < row->fields + row_cells(row).count; field++)
        if (field->kind == FIELD_QUOTED && line_break_count(field->text) > 0)
            return field->text.data - splitter->quote.length;
    return NULL;
}

/* Quotes are text in it, unless they guard a delimiter and are not the `joining` one. */
static void split_line(const Expectation *expected, const char *at, const char *joining, Row *line)
{
    Splitter unquoted = splitter_without_quotes(expected->splitter);
    splitter_split(&unquoted, at, line);
    if (!joining || line->count <= expected->width)
        return;
    const char *next = line->extent.next;
    splitter_split_with_fix(expected->splitter, at, (QuoteFix){.stray = joining}, line);
    if (line->extent.next != next)
        splitter_split(&unquoted, at, line);
}

/* Whether the record's first line is a row, and so are half of the others. With `alike` nearly all
 * must be, with numbers in the same places. */
static bool has_rows_for_lines(const Expectation *expected, const Row *row, bool alike,
                               size_t min_signs)
{
    if (expected->width < 2 || row->quoting.opened == 0 || row->extent.lines <= 1)
        return false;
    const char *joining = alike ? find_joining_quote(expected->splitter, row) : NULL;
    g_auto(Row) first = {0};
    split_line(expected, row->extent.start, joining, &first);
    if (!is_row_by_itself(expected, &first))
        return false;

    size_t signs = row->quoting.spans_inches;
    size_t rows_per_other = alike ? 4 : 1;
    size_t rows = 0;
    size_t others = 0;
    g_auto(Row) line = {0};
    for (const char *at = first.extent.next;
         at < row->extent.next && rows < SWALLOWED_MAX_LINES && others <= rows / rows_per_other + 1;
         at = line.extent.next) {
        split_line(expected, at, joining, &line);
        /* The inch mark that closes the quote makes a number of its field. */
        bool ends_in_inches =
            rows > 0 && row->quoting.spans_inches && line.extent.next == row->extent.next;
        if (is_row_by_itself(expected, &line) &&
            (!alike || ends_in_inches || cells_resemble(row_cells(&first), row_cells(&line)))) {
            rows++;
            signs += line.count - 1 + count_shared_numbers(row_cells(&first), row_cells(&line));
        } else {
            others += !row_is_blank(&line, true);
        }
    }
    return rows > 0 && others <= rows / rows_per_other && signs >= min_signs;
}

/* The whole number that is the first field of the line at `at`, or -1. */
static int64_t read_serial(const Splitter *splitter, const char *at)
{
    const char *end = splitter->window->end;
    const char *digit = at;
    int64_t number = 0;
    for (; digit < end && digit - at < SERIAL_MAX_DIGITS && g_ascii_isdigit(*digit); digit++)
        number = number * 10 + (*digit - '0');
    return digit > at && token_is_at(splitter->delimiter, digit, end) ? number : -1;
}

/* Whether the first field counts up through the record's lines, and on into the next record. */
static bool lines_count_up(const Splitter *splitter, const Extent *record)
{
    int64_t first = read_serial(splitter, record->start);
    return first >= 0 && record->lines > 1 &&
           read_serial(splitter, record->next) >= first + record->lines &&
           read_serial(splitter, splitter_line(splitter, record->start).next) == first + 1;
}

bool quotes_swallow_rows(const Expectation *expected, const Row *row)
{
    if (!row_fits(row, expected->width) || row->quoting.bare > 0)
        return has_rows_for_lines(expected, row, false, SWALLOWED_MIN_SIGNS);
    if (lines_count_up(expected->splitter, &row->extent))
        return has_rows_for_lines(expected, row, false, 0);
    if (expected->multiline_rows >= MULTILINE_ROWS_DOUBTED ||
        row->quoting.opened >= expected->width || row->quoting.has_escapes)
        return false;
    if (expected->has_quoted || row->quoting.opened > 1)
        return has_rows_for_lines(expected, row, true,
                                  SWALLOWED_MIN_SIGNS_IF_QUOTING - (row->extent.lines > 2));
    /* A line of two fields has no more to show than its delimiter and a number. */
    bool is_narrow = expected->width == 2 && cell_is_number(&row->fields[0]);
    return has_rows_for_lines(expected, row, true, SWALLOWED_MIN_SIGNS - is_narrow);
}

static int64_t cost_of_quotes(const Alternatives *all, const Row *row)
{
    int64_t inch = all->expected->has_inches ? COST_FAMILIAR_INCH : COST_INCH;
    return inch * row->quoting.inches +
           (int64_t)COST_BARE_QUOTE * (row->quoting.bare - row->quoting.inches);
}

static int64_t cost_of_oddities(const Alternatives *all, const Row *row)
{
    bool misplaced = row_fits(row, all->expected->width) &&
                     (cells_word_columns(row_cells(row)) & all->expected->number_columns) != 0;
    return cost_of_quotes(all, row) + (misplaced ? COST_MISPLACED_WORD : 0);
}

static void add_reading(Alternatives *all, Damage damage, const Row *row, int64_t cost)
{
    Alternative reading = {damage, row->extent, cost + cost_of_oddities(all, row)};
    size_t i = 0;
    while (i < all->count && all->readings[i].extent.next != row->extent.next)
        i++;
    if (i == MAX_READINGS || (i < all->count && all->readings[i].cost <= reading.cost))
        return;
    all->readings[i] = reading;
    all->count = MAX(all->count, i + 1);
    all->horizon = MAX(all->horizon, row->extent.next);
}

static int64_t cost_of_misfit(const Row *row, size_t width)
{
    uint32_t strays = row->quoting.strays;
    if (strays == 0 && (row->count + 1 == width || row->count == width + 1))
        return COST_MISCOUNT;
    return strays == 1 && row->count + 1 == width ? COST_JOINED : COST_UNEXPLAINED;
}

static void add_as_written(Alternatives *all, const Row *row)
{
    size_t width = all->expected->width;
    bool may_merge = row->quoting.spans_inches && all->expected->has_inches;
    if (row_fits(row, width))
        add_reading(all, DAMAGE_NONE, row, may_merge ? COST_MERGE : 0);
    else if (!row->quoting.unclosed && !row->overlong)
        add_reading(all, row->quoting.strays ? DAMAGE_QUOTE : DAMAGE_COUNT, row,
                    cost_of_misfit(row, width));
}

/* Returns the bytes that it looked at. */
static size_t try_fix(Alternatives *all, const Row *row, QuoteFix fix)
{
    Row *trial = &all->trial;
    splitter_split_with_fix(all->expected->splitter, row->extent.start, fix, trial);
    if (row_fits(trial, all->expected->width) &&
        !has_rows_for_lines(all->expected, trial, false, SWALLOWED_MIN_SIGNS))
        add_reading(all, fix.stray ? DAMAGE_QUOTE : DAMAGE_DELIMITER, trial, COST_SLIP);
    return extent_text(&trial->extent).length;
}

static void add_fixes(Alternatives *all, const Row *row)
{
    Text quote = all->expected->splitter->quote;
    size_t effort = EFFORT_BYTES + EFFORT_PASSES * extent_text(&row->extent).length;
    const char *at = row->extent.start;
    for (size_t spent = 0; quote.length > 0 && spent < effort; at++) {
        at = memmem(at, (size_t)(row->extent.stop - at), quote.data, quote.length);
        if (!at)
            break;
        spent += try_fix(all, row, (QuoteFix){.stray = at});
        if (row->quoting.bare > 0)
            spent += try_fix(all, row, (QuoteFix){.opening = at});
    }
}

static void add_first_line(Alternatives *all, const Row *row)
{
    Splitter lines = splitter_for_lines(all->expected->splitter);
    splitter_split(&lines, row->extent.start, &all->trial);
    add_reading(all, DAMAGE_QUOTE, &all->trial, COST_UNEXPLAINED + cost_of_quotes(all, row));
}

/* A later record may have a stray quote of its own, which explains its other quotes and its
 * lines. */
static Alternative read_bad_row(const Alternatives *all, const Row *row)
{
    Alternative best = {DAMAGE_COUNT, row->extent, COST_SLIP + cost_of_quotes(all, row)};
    if (row->quoting.strays == 0)
        return best;
    Alternatives own = {.expected = all->expected, .horizon = row->extent.start};
    add_fixes(&own, row);
    row_clear(&own.trial);
    for (size_t i = 0; i < own.count; i++)
        if (own.readings[i].cost <= best.cost)
            best = own.readings[i];
    return best;
}

static int64_t cost_of_rest(Alternatives *all, const Alternative *reading)
{
    Row *row = &all->trial;
    int64_t cost = 0;
    for (const char *at = reading->extent.next; at <= all->horizon && cost < COST_HOPELESS;) {
        splitter_split(all->expected->splitter, at, row);
        if (row_is_end(row))
            break;
        Alternative later = {DAMAGE_NONE, row->extent, 0};
        if (row_fits(row, all->expected->width))
            later.cost = cost_of_oddities(all, row);
        else if (!row_is_blank(row, true))
            later = read_bad_row(all, row);
        if (later.cost == 0 && at < all->horizon && !row_is_blank(row, true))
            later.cost = -CREDIT_GOOD_ROW;
        cost += later.cost;
        at = later.extent.next;
    }
    return cost;
}

static const Alternative *find_cheapest(Alternatives *all)
{
    const Alternative *best = NULL;
    for (Alternative *each = all->readings; each < all->readings + all->count; each++) {
        if (all->count > 1)
            each->cost += cost_of_rest(all, each);
        if (!best || each->cost < best->cost ||
            (each->cost == best->cost && each->extent.next < best->extent.next))
            best = each;
    }
    return best;
}

/* An overlong record is taken for a stray quote only if a good record comes next. */
static bool explains_overlong(Alternatives *all, const Alternative *reading)
{
    splitter_split(all->expected->splitter, reading->extent.next, &all->trial);
    return all->expected->width > 1 && row_fits(&all->trial, all->expected->width);
}

Damage quotes_assess(const Expectation *expected, const Row *row, Extent *extent)
{
    if (quotes_swallow_rows(expected, row)) {
        *extent = splitter_line(expected->splitter, row->extent.start);
        return DAMAGE_QUOTE;
    }
    Alternatives all = {.expected = expected, .horizon = row->extent.start};
    add_as_written(&all, row);
    add_fixes(&all, row);
    if (!row_fits(row, expected->width) && !row->overlong)
        add_first_line(&all, row);

    const Alternative *best = find_cheapest(&all);
    bool found = best && (!row->overlong || explains_overlong(&all, best));
    row_clear(&all.trial);
    *extent = found ? best->extent : row->extent;
    return found ? best->damage : DAMAGE_OVERLONG;
}
