/* The choices that hold for a whole file, and the evidence for them that its values have given. */
#pragma once

#include "base/error.h"
#include "base/text.h"
#include "model/dialect.h"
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

/* The numbers at the two ends of dates such as 31/01/24, as sets of bits. */
typedef struct {
    uint64_t first;
    uint64_t last;
    bool mid_month; /* read year first, some date is neither a month's first day nor its last */
} DateEnds;

typedef struct {
    DecimalMark decimal_mark;
    DateOrder date_order;
    Zone *zone; /* or NULL: a value that needs it is ambiguous */
    Evidence marks;
    Evidence orders;
    DateEnds ends;
} Conventions;

/* Starts a file with the feed's settings, which may be unknown. The zone is borrowed. */
void conventions_start(Conventions *conventions, DecimalMark decimal_mark, DateOrder date_order,
                       Zone *zone);

/* The whole file has been surveyed and more proof will not come: a comma-delimited file whose
 * decimal mark is still unknown now takes the point, and dates whose first number varies
 * while their last stays within two years have the day first. */
void conventions_conclude(Conventions *conventions, bool comma_delimited);

/* Adds the evidence that `other` has gathered. Returns whether the two agree. */
bool conventions_merge(Conventions *conventions, const Conventions *other);

/* At the end of a file. Fails with FAULT_FILE, naming the setting, if its values proved both of
 * two choices while some other value was read by one of them. */
MUST_CHECK bool conventions_check(const Conventions *conventions, GError **error);

/* For the encoders: `text` can be read by the choices in `readable`. Takes that as evidence, and
 * returns those of them that the file still allows. */
Choices conventions_weigh_mark(Conventions *conventions, Choices readable, Text text);
Choices conventions_weigh_order(Conventions *conventions, Choices readable, Text text);
