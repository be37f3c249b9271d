/* Small numbers add up by chance, and a firm may be called Total Wine, so no one sign decides. A
 * row gains points for each sign, and one whose numbers add up is a total once it has enough. The
 * points of a subtotal carry over to the next, since chance does not repeat itself. */
#include "mapping/totals.h"

#include "format/cells.h"
#include "value/number.h"

#include <math.h>

enum {
    POINTS_NEEDED = 3,
    POINTS_SUM = 1,       /* for each number that is the sum of those above it */
    POINTS_LONG_SUM = 1,  /* more, if it has LONG_SUM_DIGITS or adds LONG_SUM_ROWS */
    POINTS_NO_SUM = -1,   /* for each other number or date */
    POINTS_FEW_ROWS = -1, /* fewer than three rows were added */
    POINTS_GAP = 1,       /* it lacks a value that every row above has */
    POINTS_LABEL = 3,
    POINTS_AT_END = 1, /* it is the last row, or the first */
    POINTS_AGAIN = 1,  /* the group before its own added up too */
};

#define LONG_SUM_DIGITS 3
#define LONG_SUM_ROWS 8
#define DOUBTFUL_GROUP_MAX_ROWS 1000
#define AVERAGE_MIN_ROWS 3
#define RELATIVE_ERROR 1e-11

typedef struct {
    double value[ESTIMATE_READINGS];
    double magnitude; /* of all that was added, which bounds the rounding error */
    double first;
    double latest;
    double largest; /* without its sign */
    int64_t count;  /* of numbers that are not zero */
} Sum;

typedef enum {
    SINCE_TOP,
    SINCE_BREAK, /* the latest row with a label or a gap, or that may be a subtotal */
    BELOW_FIRST_ROW,
    SUM_COUNT,
} SumStart;

typedef struct {
    bool is_empty;
    bool is_number;
    bool is_figure; /* a number but zero, or a date: a total has none that is not a sum */
    Estimate number;
} Value;

typedef struct {
    Sum sums[SUM_COUNT];
    double squares;
    double mean[ESTIMATE_READINGS]; /* of the rows above the current one, or above their total */
    int64_t gap_count;
    Value current; /* in the record that is being judged */
    Value first;   /* in the first row */
} FieldSums;

struct Totals {
    Buffer scratch;
    int64_t row_count;
    TotalLabel first_label;
    bool follows_total; /* the previous verdict was TOTAL_IF_LAST */
    int carried_points;
    int64_t suspect_until; /* the count of rows up to which the next subtotal is awaited */
    size_t field_count;
    FieldSums fields[];
};

Totals *totals_new(size_t field_count)
{
    Totals *totals = g_malloc0(sizeof(Totals) + field_count * sizeof(FieldSums));
    totals->field_count = field_count;
    return totals;
}

void totals_free(Totals *totals)
{
    buffer_clear(&totals->scratch);
    g_free(totals);
}

/* A sheet adds before it rounds, so a marked total may be off by half a unit for each row. Zero is
 * a sum only in a marked row, below amounts that cancel out. */
static bool is_sum(const Sum *sum, const Estimate *number, bool is_marked)
{
    if (!number->significant_digits && !(is_marked && fabs(sum->value[0]) < sum->largest))
        return false;
    for (size_t i = 0; sum->count > 0 && i < ESTIMATE_READINGS; i++) {
        double unit = number->unit[i];
        double rounding = is_marked && unit < 1 ? unit * (double)(sum->count + 1) / 2 : 0;
        double error = fmin(sum->magnitude * RELATIVE_ERROR, unit / 2);
        if (fabs(sum->value[i] - number->value[i]) <= rounding + error)
            return true;
    }
    return false;
}

/* One number repeated, also with its refunds, and the series 1, 2, 3, add up in most files. */
static bool is_trivial(const Sum *sum)
{
    return fabs(fabs(sum->value[0]) - sum->largest) <= sum->magnitude * RELATIVE_ERROR ||
           (sum->count == 2 && sum->value[0] == 3 * sum->first);
}

static int points_of_sum(const Sum *sum, const Estimate *number)
{
    /* In a series that doubles, as sizes do, each number is about the sum of those before it. */
    bool doubles = number->value[0] == 2 * sum->latest;
    /* Amounts that cancel out come back to the same few sums. */
    bool is_long =
        fabs(number->value[0]) < sum->largest
            ? number->significant_digits > LONG_SUM_DIGITS
            : number->significant_digits >= LONG_SUM_DIGITS || sum->count >= LONG_SUM_ROWS;
    return is_trivial(sum) ? 0 : POINTS_SUM + (is_long && !doubles ? POINTS_LONG_SUM : 0);
}

/* What a row's signs come to. */
typedef struct {
    bool adds_up;
    bool is_telling; /* one of its sums has several digits, and is not trivial */
    bool has_other_figures;
    int points;
} Score;

/* Of the current record, or with BELOW_FIRST_ROW of the first. */
static Score score_against(const Totals *totals, SumStart start, TotalLabel label, bool has_gap)
{
    Score score = {.points = (label ? POINTS_LABEL : 0) + (has_gap ? POINTS_GAP : 0)};
    int against = 0;
    int64_t rows = 0;
    for (size_t i = 0; i < totals->field_count; i++) {
        const FieldSums *field = &totals->fields[i];
        const Sum *sum = &field->sums[start];
        const Value *value = start == BELOW_FIRST_ROW ? &field->first : &field->current;
        if (value->is_number && is_sum(sum, &value->number, label || has_gap)) {
            score.points += points_of_sum(sum, &value->number);
            score.is_telling |= value->number.significant_digits > 1 && !is_trivial(sum);
            rows = MAX(rows, sum->count);
        } else if (value->is_figure) {
            against += POINTS_NO_SUM;
        }
    }
    /* Beside its sums, a labelled total often has averages and rates. */
    score.points += label ? MAX(against, POINTS_NO_SUM) : against;
    score.points += rows < 3 ? POINTS_FEW_ROWS : 0;
    score.has_other_figures = against < 0;
    score.adds_up = rows > (start == BELOW_FIRST_ROW ? 1 : 0);
    return score;
}

static void add_number(Sum *sum, const Estimate *number)
{
    sum->latest = number->value[0];
    if (sum->count++ == 0)
        sum->first = sum->latest;
    sum->largest = fmax(sum->largest, fabs(sum->latest));
    sum->magnitude += fabs(number->value[0]) + fabs(number->value[1]);
    for (size_t reading = 0; reading < ESTIMATE_READINGS; reading++)
        sum->value[reading] += number->value[reading];
}

static void add_row(Totals *totals, TotalLabel label)
{
    bool is_first = totals->row_count++ == 0;
    totals->first_label = is_first ? label : totals->first_label;
    for (size_t i = 0; i < totals->field_count; i++) {
        FieldSums *field = &totals->fields[i];
        const Estimate *number = &field->current.number;
        field->gap_count += field->current.is_empty;
        if (is_first)
            field->first = field->current;
        if (!field->current.is_number || !number->significant_digits)
            continue;
        field->squares += number->value[0] * number->value[0];
        for (SumStart start = 0; start < (is_first ? BELOW_FIRST_ROW : SUM_COUNT); start++)
            add_number(&field->sums[start], number);
    }
}

/* Hours and minutes, and perhaps seconds, as in 37:05. Half hours add up as small numbers do. */
static bool duration_estimate(Text text, Estimate *estimate)
{
    double seconds = 0;
    double part = 0;
    double unit = 3600;
    for (const char *at = text.data; at < text.data + text.length; at++) {
        if (g_ascii_isdigit(*at)) {
            part = part * 10 + (*at - '0');
            continue;
        }
        if (*at != ':' || at == text.data || unit == 1)
            return false;
        seconds += part * unit;
        part = 0;
        unit /= 60;
    }
    seconds += part * unit;
    size_t digits = fmod(seconds, 1800) != 0 ? LONG_SUM_DIGITS : seconds > 0;
    *estimate = (Estimate){{seconds, seconds}, {1, 1}, digits};
    return unit < 3600;
}

/* Returns whether the record has a gap where no row above has. */
static bool read_values(Totals *totals, const Record *record)
{
    bool has_gap = false;
    for (size_t i = 0; i < totals->field_count; i++) {
        Value *value = &totals->fields[i].current;
        Text text = record->fields[i].text;
        value->is_empty = text.length == 0;
        value->is_number = number_estimate(text, &totals->scratch, &value->number) ||
                           duration_estimate(text, &value->number);
        value->is_figure = value->is_number ? value->number.significant_digits > 0
                                            : !value->is_empty && g_ascii_isdigit(*text.data);
        has_gap |= value->is_empty && !totals->fields[i].gap_count;
    }
    return has_gap && totals->row_count > 0;
}

static bool is_first_gap_alone(const FieldSums *field)
{
    return field->first.is_empty && field->gap_count == 1;
}

/* A label, then nothing but numbers and gaps. */
static bool has_only_numbers(const Totals *totals)
{
    size_t numbers = 0;
    size_t filled = 0;
    for (size_t i = 0; i < totals->field_count; i++) {
        numbers += totals->fields[i].current.is_number;
        filled += !totals->fields[i].current.is_empty;
    }
    return numbers > 0 && filled == numbers + 1;
}

static bool awaits_subtotal(const Totals *totals)
{
    return totals->row_count < totals->suspect_until;
}

/* Ends a group of rows at the current record. Returns the points of all its like so far. */
static int end_group(Totals *totals, Score score, bool is_marked)
{
    bool is_suspect = score.adds_up && score.points >= 0;
    int carried = awaits_subtotal(totals)
                      ? totals->carried_points + (score.is_telling ? POINTS_AGAIN : 0)
                      : 0;
    totals->carried_points = is_suspect ? carried + score.points : score.points;
    if (!is_suspect)
        totals->suspect_until = 0;
    else if (is_marked && totals->carried_points > 0)
        totals->suspect_until = INT64_MAX;
    else
        totals->suspect_until = totals->row_count + DOUBTFUL_GROUP_MAX_ROWS;
    for (size_t i = 0; i < totals->field_count; i++)
        totals->fields[i].sums[SINCE_BREAK] = (Sum){0};
    return totals->carried_points;
}

/* As the next group's row does, where each subtotal stands above its group. */
static bool repeats_first_gap(const Totals *totals)
{
    for (const FieldSums *field = totals->fields; field < totals->fields + totals->field_count;
         field++)
        if (field->current.is_empty && is_first_gap_alone(field))
            return true;
    return false;
}

bool totals_is_average_label(Text text)
{
    static const char *const WORDS[] = {
        "average",  "avg",   "mean",  "durchschnitt", "mittelwert", "moyenne",
        "promedio", "media", "média", "gemiddelde",   NULL,
    };
    for (const char *const *word = WORDS; text.length > 0 && *word; word++)
        if (**word == (*text.data | ' ') && text.length >= strlen(*word) &&
            g_ascii_strncasecmp(text.data, *word, strlen(*word)) == 0)
            return text.length == strlen(*word) || !g_ascii_isalpha(text.data[strlen(*word)]);
    return false;
}

static void note_means(Totals *totals)
{
    for (FieldSums *field = totals->fields; field < totals->fields + totals->field_count; field++) {
        double count = (double)MAX(totals->row_count - field->gap_count, 1);
        for (size_t i = 0; i < ESTIMATE_READINGS; i++)
            field->mean[i] = field->sums[SINCE_TOP].value[i] / count;
    }
}

/* Each figure of the current record is its field's mean, rounded, and one has `min_digits`. */
static bool has_only_means(const Totals *totals, size_t min_digits)
{
    bool has_mean = false;
    for (size_t i = 0; i < totals->field_count; i++) {
        const FieldSums *field = &totals->fields[i];
        const Estimate *number = &field->current.number;
        bool is_mean = false;
        for (size_t reading = 0; field->current.is_number && reading < ESTIMATE_READINGS; reading++)
            is_mean |=
                fabs(field->mean[reading] - number->value[reading]) <= number->unit[reading] / 2;
        if (field->current.is_figure && !is_mean)
            return false;
        has_mean |= is_mean && number->significant_digits >= min_digits;
    }
    return has_mean;
}

static bool is_average(Totals *totals, const Record *record)
{
    if (!totals->follows_total)
        note_means(totals);
    bool has_label = totals_is_average_label(record->fields[0].text);
    return (has_label || totals->follows_total) && totals->row_count >= AVERAGE_MIN_ROWS &&
           has_only_means(totals, has_label ? 1 : 2);
}

static TotalVerdict judge_sums(Totals *totals, const Record *record, bool has_gap)
{
    TotalLabel label = cells_total_label((Cells){record->fields, totals->field_count});
    bool is_marked = label || has_gap;
    Score best = score_against(totals, SINCE_TOP, label, has_gap);
    Score group = score_against(totals, SINCE_BREAK, label, has_gap);
    bool ends_group = is_marked || (group.is_telling && !group.has_other_figures);
    if (ends_group && group.adds_up && (!best.adds_up || group.points > best.points))
        best = group;

    /* What is likely a subtotal is no part of the totals below it. */
    if (!(is_marked && best.adds_up && best.points >= 0))
        add_row(totals, label);
    bool recurs = awaits_subtotal(totals);
    int points = ends_group ? end_group(totals, best, is_marked) : best.points;
    if (best.adds_up && points >= POINTS_NEEDED && ends_group && (is_marked || recurs))
        return TOTAL_YES;

    /* A last row that says so plainly may count its rows, or add up some that were left out. */
    bool says_so = label == LABEL_WORD || (label && has_gap && has_only_numbers(totals));
    return says_so || (best.adds_up && points + POINTS_AT_END >= POINTS_NEEDED) ? TOTAL_IF_LAST
                                                                                : TOTAL_NO;
}

TotalVerdict totals_judge(Totals *totals, const Record *record)
{
    bool has_gap = read_values(totals, record);
    if (repeats_first_gap(totals) && totals_first_is_total(totals))
        return TOTAL_FIRST;
    bool averages = is_average(totals, record);
    TotalVerdict verdict = judge_sums(totals, record, has_gap);
    totals->follows_total = verdict == TOTAL_IF_LAST;
    return verdict == TOTAL_NO && averages ? TOTAL_AVERAGE : verdict;
}

bool totals_first_is_total(const Totals *totals)
{
    bool has_gap = false;
    for (size_t i = 0; i < totals->field_count; i++)
        has_gap |= is_first_gap_alone(&totals->fields[i]);
    Score score = score_against(totals, BELOW_FIRST_ROW, totals->first_label, has_gap);
    /* Rows are often sorted with the largest first, so its place is no sign by itself. */
    int at_end = totals->first_label || (has_gap && !score.has_other_figures) ? POINTS_AT_END : 0;
    return score.adds_up && score.points + at_end >= POINTS_NEEDED;
}

/* It is marked as a total, and the rows so far have not outgrown all of its numbers. */
static bool first_may_be_total(const Totals *totals)
{
    const FieldSums *fields = totals->fields;
    if (!totals->first_label && !is_first_gap_alone(fields))
        return false;
    for (size_t i = 0; i < totals->field_count; i++) {
        const Value *first = &fields[i].first;
        const Sum *below = &fields[i].sums[BELOW_FIRST_ROW];
        for (size_t reading = 0; first->is_number && reading < ESTIMATE_READINGS; reading++)
            if (below->count &&
                fabs(below->value[reading]) < 2 * fabs(first->number.value[reading]))
                return true;
    }
    return false;
}

double totals_squares(const Totals *totals, size_t field)
{
    return totals->fields[field].squares;
}

bool totals_has_suspect(const Totals *totals)
{
    return awaits_subtotal(totals) || first_may_be_total(totals);
}
