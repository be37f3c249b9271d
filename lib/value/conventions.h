/* The choices that hold for a whole file, and the evidence for them that its values have given. */
#pragma once

#include "base/error.h"
#include "base/text.h"
#include "model/target.h"
#include "value/zone.h"

/* A set of decimal marks or of date orders. */
typedef unsigned Choices;
#define CHOICE(value) (1U << (value))

#define EVIDENCE_SAMPLE_BYTES 48

typedef struct {
    Choices possible;
    bool set;    /* by the feed, whose word is final */
    bool relied; /* a value was read that another choice would have read differently */
    char proof[EVIDENCE_SAMPLE_BYTES];    /* the latest value to narrow `possible`, or "" */
    char disproof[EVIDENCE_SAMPLE_BYTES]; /* the first value that fits none of them, or "" */
} Evidence;

/* The numbers of dates such as 31/01/24, whose year may be at either end, as sets of bits. */
typedef struct {
    uint64_t first;
    uint64_t middle;
    uint64_t last;
    bool has_hyphens; /* as in ISO dates, whose year is first */
} DateEnds;

/* What one column's numbers look like, while nothing proves the decimal mark. */
typedef struct {
    Choices ambiguous; /* the marks seen in numbers such as 1.234 and 1,234 */
    Choices padded;    /* the same, where the number ends in a zero */
    bool has_unmarked; /* a number such as 250 */
    bool has_currency;
} ColumnMarks;

/* What the columns' types make of that. */
typedef struct {
    Choices thousands;     /* marks that part thousands */
    bool has_point;        /* 1.234 in any column */
    bool too_fine;         /* 1.234 in one that keeps fewer decimals, or €1.500 beside €980 */
    bool comma_may_divide; /* 1,234 in one that may well hold three decimals */
    bool in_parts;         /* either of them in an array or the like, whose parts commas delimit */
    bool in_fields;        /* either of them elsewhere */
} MarkHints;

#define ANY_DECIMALS INT_MAX

typedef struct {
    DecimalMark decimal_mark;
    DateOrder date_order;
    Zone *zone;           /* or NULL: a value that needs it is ambiguous */
    int first_year;       /* of the hundred that two digits can mean */
    int64_t unlikely_day; /* from this one on, a year of two digits is not believed */
    bool mixed_currencies;
    Evidence marks;
    MarkHints hints;
    Evidence orders;
    DateEnds ends;
} Conventions;

/* The settings by which to read numbers and dates that a format has typed. */
extern const Target TYPED_VALUES;

/* Starts a file with the target's settings, which may be unknown. The zone is borrowed. */
void conventions_start(Conventions *conventions, const Target *target, Zone *zone);

/* After a survey of the whole file, for each column of numbers: its type keeps so many decimals. */
void conventions_add_column(Conventions *conventions, const ColumnMarks *marks, int decimals,
                            bool is_part);

/* The whole file has been surveyed, and no single value will prove more. Settles what its columns
 * show as a whole: docs/values.md has the rules. */
void conventions_conclude(Conventions *conventions, bool comma_delimited);

/* For a second reading of the file: what is proven holds from now on as if it were set. */
void conventions_settle(Conventions *conventions);

static inline int conventions_full_year(const Conventions *conventions, int two_digits)
{
    return conventions->first_year + (two_digits + 100 - conventions->first_year % 100) % 100;
}

/* Adds the evidence that `other` has gathered. Returns whether the two agree. */
bool conventions_merge(Conventions *conventions, const Conventions *other);

/* At the end of a file. Fails with FAULT_FILE, naming the setting, if its values proved both of
 * two choices while some other value was read by one of them. */
MUST_CHECK bool conventions_check(const Conventions *conventions, GError **error);

/* For the encoders: `text` can be read by the choices in `readable`. Takes that as evidence, and
 * returns those of them that the file still allows. */
Choices conventions_weigh_mark(Conventions *conventions, Choices readable, Text text);
Choices conventions_weigh_order(Conventions *conventions, Choices readable, Text text);
