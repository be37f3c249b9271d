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
    POINTS_GAP = 1,       /* it lacks a value that every row above has, and has few words */
    POINTS_LABEL = 3,
    POINTS_AT_END = 1, /* it is the last row, or the first */
    POINTS_AGAIN = 1,  /* the group before its own added up too */
};

#define LONG_SUM_DIGITS 3
#define LONG_SUM_ROWS 8
#define MIN_GRAIN 5
#define RATIO_ERROR 0.01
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
    BELOW_HEAD,
    SUM_COUNT,
} SumStart;

typedef struct {
    bool is_empty;
    bool is_number;
    bool is_words;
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
    Value head;
    bool marks_head; /* the head has a gap here, and its rows have none */
} FieldSums;

/* Where each subtotal stands above its group, the first row heads one, and a row with its label or
 * its gap heads the next. They are followed for as long as every group adds up. */
typedef struct {
    bool is_broken;
    TotalLabel label; /* of the latest head */
    bool has_gap;
    int64_t row_count; /* below it */
    int points;        /* of the groups before it */
} Heads;

struct Totals {
    Buffer scratch;
    int64_t row_count;
    TotalLabel first_label;
    bool follows_total; /* the previous verdict was TOTAL_IF_LAST */
    int carried_points;
    int64_t suspect_until; /* the count of rows up to which the next subtotal is awaited */
    bool has_break;
    Heads heads;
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

typedef enum {
    SUM_NO,
    SUM_ROUNDED,
    SUM_EXACT,
} SumMatch;

/* A sheet adds before it rounds, so a marked total may be off by half a unit for each row. Zero is
 * a sum only in a marked row, below amounts that cancel out. */
static SumMatch match_sum(const Sum *sum, const Estimate *number, bool is_marked)
{
    if (!number->significant_digits && !(is_marked && fabs(sum->value[0]) < sum->largest))
        return SUM_NO;
    SumMatch match = SUM_NO;
    for (size_t i = 0; sum->count > 0 && i < ESTIMATE_READINGS; i++) {
        double unit = number->unit[i];
        double miss =
            fabs(sum->value[i] - number->value[i]) - MIN(sum->magnitude * RELATIVE_ERROR, unit / 2);
        if (miss <= 0)
            return SUM_EXACT;
        if (is_marked && unit < 1 && miss <= unit * (double)(sum->count + 1) / 2)
            match = SUM_ROUNDED;
    }
    return match;
}

/* One number repeated, also with its refunds, and the series 1, 2, 3, add up in most files. */
static bool is_trivial(const Sum *sum)
{
    return fabs(fabs(sum->value[0]) - sum->largest) <= sum->magnitude * RELATIVE_ERROR ||
           (sum->count == 2 && sum->value[0] == 3 * sum->first);
}

/* Multiples of one price, or of a quarter of an hour, add up as easily as their counts do. */
static size_t count_telling_digits(const Sum *sum, const Estimate *number)
{
    const double terms[] = {sum->first, sum->latest, sum->largest};
    double units = fabs(round(number->value[0] / number->unit[0]));
    double grain = units;
    for (size_t i = 0; i < G_N_ELEMENTS(terms); i++)
        for (double other = fabs(round(terms[i] / number->unit[0])); other > 0;) {
            double rest = fmod(grain, other);
            grain = other;
            other = rest;
        }
    if (grain < MIN_GRAIN || units == 0)
        return number->significant_digits;
    return MIN(number->significant_digits, (size_t)log10(units / grain) + 1);
}

static bool is_long_sum(const Sum *sum, const Estimate *number, size_t digits)
{
    /* In a series that doubles, as sizes do, each number is about the sum of those before it. */
    if (number->value[0] == 2 * sum->latest)
        return false;
    /* Amounts that cancel out come back to the same few sums. */
    if (fabs(number->value[0]) < sum->largest)
        return digits > LONG_SUM_DIGITS;
    bool grows = fabs(sum->value[0]) + fabs(sum->value[1]) > sum->magnitude / 2;
    return digits >= LONG_SUM_DIGITS || (sum->count >= LONG_SUM_ROWS && grows);
}

/* A field that is worked out from another, as a tax is, adds up whenever that one does. */
static bool is_proportional(const Sum *sum, const Sum *other)
{
    double ratio = sum->first / other->first;
    return sum->count == other->count &&
           fabs(sum->latest - ratio * other->latest) <= fabs(sum->latest) * RATIO_ERROR &&
           fabs(sum->value[0] - ratio * other->value[0]) <= sum->largest * RATIO_ERROR;
}

/* What a row's signs come to. */
typedef struct {
    bool adds_up;
    bool is_telling; /* one of its sums has several digits, and is not trivial */
    bool has_other_figures;
    int64_t rows; /* the most that one of its sums adds */
    int points;
} Score;

static const Value *judged_value(const FieldSums *field, SumStart start)
{
    return start == BELOW_HEAD        ? &field->head
           : start == BELOW_FIRST_ROW ? &field->first
                                      : &field->current;
}

/* A total has a label at most, where a row that merely lacks a value keeps its other words. */
static bool has_few_words(const Totals *totals, SumStart start)
{
    size_t words = 0;
    for (size_t i = 0; i < totals->field_count; i++)
        words += judged_value(&totals->fields[i], start)->is_words;
    return words <= 1;
}

/* Of the current record, or of the row that the sums are below. */
static Score score_against(const Totals *totals, SumStart start, TotalLabel label, bool has_gap)
{
    bool gap_tells = has_gap && (label || has_few_words(totals, start));
    Score score = {.points = (label ? POINTS_LABEL : 0) + (gap_tells ? POINTS_GAP : 0)};
    int against = 0;
    const Sum *counted = NULL;
    for (size_t i = 0; i < totals->field_count; i++) {
        const Sum *sum = &totals->fields[i].sums[start];
        const Value *value = judged_value(&totals->fields[i], start);
        SumMatch match =
            value->is_number ? match_sum(sum, &value->number, label || gap_tells) : SUM_NO;
        if (match == SUM_NO) {
            against += value->is_figure ? POINTS_NO_SUM : 0;
            continue;
        }
        score.rows = MAX(score.rows, sum->count);
        if (is_trivial(sum) || (counted && is_proportional(sum, counted)))
            continue;
        counted = sum;
        size_t digits = count_telling_digits(sum, &value->number);
        bool is_long = (match == SUM_EXACT || label) && is_long_sum(sum, &value->number, digits);
        score.points += POINTS_SUM + (is_long ? POINTS_LONG_SUM : 0);
        score.is_telling |= digits > 1;
    }
    /* Beside its sums, a labelled total often has averages and rates. */
    score.points += label ? MAX(against, POINTS_NO_SUM) : against;
    score.points += score.rows < 3 ? POINTS_FEW_ROWS : 0;
    score.has_other_figures = against < 0;
    score.adds_up = score.rows > (start >= BELOW_FIRST_ROW ? 1 : 0);
    return score;
}

static void add_number(Sum *sum, const Estimate *number)
{
    sum->latest = number->value[0];
    if (sum->count++ == 0)
        sum->first = sum->latest;
    sum->largest = MAX(sum->largest, fabs(sum->latest));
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
        for (SumStart start = 0; start < (is_first ? BELOW_FIRST_ROW : BELOW_HEAD); start++)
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
        value->is_words = !value->is_empty && !value->is_number && !value->is_figure;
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
    totals->has_break = true;
    for (size_t i = 0; i < totals->field_count; i++)
        totals->fields[i].sums[SINCE_BREAK] = (Sum){0};
    return totals->carried_points;
}

/* Rows are often sorted with the largest first, so a first row's place is no sign by itself. */
static int points_at_top(Score score, TotalLabel label, bool has_gap)
{
    return score.points + (label || (has_gap && !score.has_other_figures) ? POINTS_AT_END : 0);
}

/* With the group that ends here, or -1 if it does not add up. A group of one row shows nothing. */
static int points_of_heads(const Totals *totals)
{
    const Heads *heads = &totals->heads;
    Score score = score_against(totals, BELOW_HEAD, heads->label, heads->has_gap);
    if (score.rows == 0 || score.points < 0)
        return -1;
    if (!score.adds_up)
        return heads->points;
    return heads->points ? heads->points + score.points + (score.is_telling ? POINTS_AGAIN : 0)
                         : points_at_top(score, heads->label, heads->has_gap);
}

static void start_head(Totals *totals, TotalLabel label, int points)
{
    bool has_gap = false;
    for (FieldSums *field = totals->fields; field < totals->fields + totals->field_count; field++) {
        field->head = field->current;
        field->sums[BELOW_HEAD] = (Sum){0};
        has_gap |= field->marks_head = field->current.is_empty;
    }
    totals->heads = (Heads){points < 0 || !(label || has_gap), label, has_gap, .points = points};
}

static void add_below_head(Totals *totals)
{
    Heads *heads = &totals->heads;
    heads->has_gap = false;
    for (FieldSums *field = totals->fields; field < totals->fields + totals->field_count; field++) {
        heads->has_gap |= field->marks_head &= !field->current.is_empty;
        if (field->current.is_number && field->current.number.significant_digits)
            add_number(&field->sums[BELOW_HEAD], &field->current.number);
    }
    heads->row_count++;
    heads->is_broken = !heads->label && !heads->has_gap;
}

/* Returns whether the current record ends enough groups that add up. */
static bool follow_heads(Totals *totals, TotalLabel label)
{
    const Heads *heads = &totals->heads;
    bool repeats_mark = label && heads->label;
    for (size_t i = 0; i < totals->field_count; i++)
        repeats_mark |= totals->fields[i].marks_head && totals->fields[i].current.is_empty;
    bool is_below_grand_total = totals->row_count == 1 && heads->label == LABEL_WORD;
    if (totals->row_count == 0 || (repeats_mark && is_below_grand_total))
        start_head(totals, label, 0);
    else if (repeats_mark && heads->row_count > 0)
        start_head(totals, label, points_of_heads(totals));
    else
        add_below_head(totals);
    return heads->points >= POINTS_NEEDED;
}

static bool awaits_head(const Totals *totals)
{
    const Heads *heads = &totals->heads;
    return !heads->is_broken && heads->points > 0 && heads->row_count < DOUBTFUL_GROUP_MAX_ROWS;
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
    bool has_label = totals_is_average_label(record->fields[0].text);
    if (has_label && !totals->follows_total)
        note_means(totals);
    return (has_label || totals->follows_total) && totals->row_count >= AVERAGE_MIN_ROWS &&
           has_only_means(totals, has_label ? 1 : 2);
}

static TotalVerdict judge_sums(Totals *totals, TotalLabel label, bool has_gap)
{
    bool is_marked = label || has_gap;
    Score best = score_against(totals, SINCE_TOP, label, has_gap);
    Score group = totals->has_break ? score_against(totals, SINCE_BREAK, label, has_gap) : best;
    bool ends_group = is_marked || (group.is_telling && !group.has_other_figures);
    if (ends_group && group.adds_up && (!best.adds_up || group.points > best.points))
        best = group;

    if ((best.adds_up || label) && !totals->follows_total)
        note_means(totals);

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
    TotalLabel label = cells_total_label((Cells){record->fields, totals->field_count});
    if (!totals->heads.is_broken && follow_heads(totals, label))
        return TOTAL_FIRST;
    bool averages = is_average(totals, record);
    TotalVerdict verdict = judge_sums(totals, label, has_gap);
    totals->follows_total = verdict == TOTAL_IF_LAST;
    return verdict == TOTAL_NO && averages ? TOTAL_AVERAGE : verdict;
}

bool totals_first_is_total(const Totals *totals)
{
    bool has_gap = false;
    for (size_t i = 0; i < totals->field_count; i++)
        has_gap |= is_first_gap_alone(&totals->fields[i]);
    Score score = score_against(totals, BELOW_FIRST_ROW, totals->first_label, has_gap);
    return (score.adds_up && points_at_top(score, totals->first_label, has_gap) >= POINTS_NEEDED) ||
           (awaits_head(totals) && points_of_heads(totals) >= POINTS_NEEDED);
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
    return awaits_subtotal(totals) || awaits_head(totals) || first_may_be_total(totals);
}
