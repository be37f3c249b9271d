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
    POINTS_LONG_SUM = 1,  /* more, if it has LONG_SUM_DIGITS */
    POINTS_NO_SUM = -1,   /* for each other number or date */
    POINTS_FEW_ROWS = -1, /* fewer than three rows were added */
    POINTS_GAP = 1,       /* it lacks a value that every row above has */
    POINTS_LABEL = 3,
    POINTS_LAST = 1,
};

#define LONG_SUM_DIGITS 4
#define RELATIVE_ERROR 1e-11

typedef struct {
    double value[ESTIMATE_READINGS];
    double magnitude; /* of all that was added, which bounds the rounding error */
    double first;
    int64_t count; /* of numbers that are not zero */
} Sum;

typedef enum {
    SINCE_TOP,
    SINCE_BREAK, /* the latest row with a label or a gap */
    SUM_COUNT,
} SumStart;

typedef struct {
    Sum sums[SUM_COUNT];
    double squares;
    bool has_gaps;
    bool is_number; /* in the current record, as is `number` */
    Estimate number;
} FieldSums;

struct Totals {
    Buffer scratch;
    int64_t row_count;
    int carried_points;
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

/* A sheet adds before it rounds, so a labelled total may be off by half a unit for each row. */
static bool is_sum(const Sum *sum, const Estimate *number, bool labelled)
{
    for (size_t i = 0; sum->count > 0 && number->significant_digits && i < ESTIMATE_READINGS; i++) {
        double unit = number->unit[i];
        double rounding = labelled && unit < 1 ? unit * (double)(sum->count + 1) / 2 : 0;
        double error = fmin(sum->magnitude * RELATIVE_ERROR, unit / 2);
        if (fabs(sum->value[i] - number->value[i]) <= rounding + error)
            return true;
    }
    return false;
}

/* One number repeated, and the series 1, 2, 3, add up in most files. */
static bool is_trivial(const Sum *sum)
{
    return sum->count == 1 || (sum->count == 2 && sum->value[0] == 3 * sum->first);
}

/* What the current record's numbers say. */
typedef struct {
    bool adds_up;
    int points;
} Arithmetic;

static Arithmetic compare(const Totals *totals, const Record *record, SumStart start,
                          TotalLabel label)
{
    int points = 0;
    int against = 0;
    int64_t rows = 0;
    for (size_t i = 0; i < totals->field_count; i++) {
        const FieldSums *field = &totals->fields[i];
        const Sum *sum = &field->sums[start];
        Text text = record->fields[i].text;
        if (field->is_number && is_sum(sum, &field->number, label != LABEL_NONE)) {
            bool is_long = field->number.significant_digits >= LONG_SUM_DIGITS;
            points += is_trivial(sum) ? 0 : POINTS_SUM + (is_long ? POINTS_LONG_SUM : 0);
            rows = MAX(rows, sum->count);
        } else if (field->is_number ? field->number.significant_digits > 0
                                    : text.length > 0 && g_ascii_isdigit(*text.data)) {
            against += POINTS_NO_SUM;
        }
    }
    /* Beside its sums, a labelled total often has averages and rates. */
    points += label ? MAX(against, POINTS_NO_SUM) : against;
    return (Arithmetic){rows > 0, points + (rows < 3 ? POINTS_FEW_ROWS : 0)};
}

static void add_row(Totals *totals, const Record *record)
{
    totals->row_count++;
    for (size_t i = 0; i < totals->field_count; i++) {
        FieldSums *field = &totals->fields[i];
        field->has_gaps |= record->fields[i].text.length == 0;
        if (!field->is_number || !field->number.significant_digits)
            continue;
        field->squares += field->number.value[0] * field->number.value[0];
        for (Sum *sum = field->sums; sum < field->sums + SUM_COUNT; sum++) {
            if (sum->count++ == 0)
                sum->first = field->number.value[0];
            sum->magnitude += fabs(field->number.value[0]) + fabs(field->number.value[1]);
            for (size_t reading = 0; reading < ESTIMATE_READINGS; reading++)
                sum->value[reading] += field->number.value[reading];
        }
    }
}

/* Reads the record's numbers. Returns whether it has a gap where no row above has. */
static bool read_numbers(Totals *totals, const Record *record)
{
    bool has_gap = false;
    for (size_t i = 0; i < totals->field_count; i++) {
        FieldSums *field = &totals->fields[i];
        Text text = record->fields[i].text;
        has_gap |= text.length == 0 && !field->has_gaps;
        field->is_number = number_estimate(text, &totals->scratch, &field->number);
    }
    return has_gap && totals->row_count > 0;
}

/* A label, then nothing but numbers and gaps. */
static bool has_only_numbers(const Totals *totals, const Record *record)
{
    size_t numbers = 0;
    size_t filled = 0;
    for (size_t i = 0; i < totals->field_count; i++) {
        numbers += totals->fields[i].is_number;
        filled += record->fields[i].text.length > 0;
    }
    return numbers > 0 && filled == numbers + 1;
}

TotalVerdict totals_judge(Totals *totals, const Record *record)
{
    bool has_gap = read_numbers(totals, record);
    TotalLabel label = cells_total_label((Cells){record->fields, totals->field_count});
    bool is_break = label || has_gap;
    Arithmetic best = compare(totals, record, SINCE_TOP, label);
    if (is_break) {
        Arithmetic group = compare(totals, record, SINCE_BREAK, label);
        if (group.adds_up && (!best.adds_up || group.points > best.points))
            best = group;
    }
    int points = best.points + (label ? POINTS_LABEL : 0) + (has_gap ? POINTS_GAP : 0);

    /* What may be a subtotal is no part of the totals below it. */
    if (is_break && best.adds_up && points >= 0) {
        points = totals->carried_points += points;
    } else {
        totals->carried_points = is_break ? 0 : totals->carried_points;
        add_row(totals, record);
    }
    for (size_t i = 0; is_break && i < totals->field_count; i++)
        totals->fields[i].sums[SINCE_BREAK] = (Sum){0};

    if (best.adds_up && points >= POINTS_NEEDED && is_break)
        return TOTAL_YES;
    /* A last row that says so plainly may count its rows, or add up some that were left out. */
    bool says_so = label == LABEL_WORD || (label && has_gap && has_only_numbers(totals, record));
    return says_so || (best.adds_up && points + POINTS_LAST >= POINTS_NEEDED) ? TOTAL_IF_LAST
                                                                              : TOTAL_NO;
}

double totals_squares(const Totals *totals, size_t field)
{
    return totals->fields[field].squares;
}

bool totals_has_suspect(const Totals *totals)
{
    return totals->carried_points > 0;
}
