/* Encodes text, and shows the bytes as text again, so that tests can be tables of strings. */
#pragma once

#include "value/types.h"

#define TYPE(id) ((ValueType){.oid = (id), .typmod = -1})
#define SIZED(id, modifier) ((ValueType){.oid = (id), .typmod = (modifier)})
#define NUMERIC(precision, scale) SIZED(OID_NUMERIC, ((precision) << 16 | ((scale)&0x7ff)) + 4)

/* The value, "BAD" or "AMBIGUOUS". A refusal may go on with ": " and words of its explanation. */
typedef struct {
    const char *text;
    const char *expected;
} Case;

/* The value as PostgreSQL would print it in UTC (floats and bytes in hexadecimal), or "BAD: " or
 * "AMBIGUOUS: " and the explanation. The caller frees it. */
char *probe(ValueType type, const ColumnSettings *settings, Conventions *conventions,
            const char *text);

void expect_in(Conventions *conventions, ValueType type, const ColumnSettings *settings,
               Case expected);

/* Each case is the first value of a file that starts with these conventions. */
void expect_each(const Conventions *start, ValueType type, const ColumnSettings *settings,
                 const Case *cases);

#define CASES(...) ((const Case[]){__VA_ARGS__, {NULL, NULL}})

Conventions file_with(DecimalMark decimal_mark, DateOrder date_order);

/* The same in a file of which nothing is known. */
void expect(ValueType type, const Case *cases);
