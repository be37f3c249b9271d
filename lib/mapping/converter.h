/* Records > tuples, for one file. */
#pragma once

#include "mapping/plan.h"
#include "model/outcome.h"

typedef struct Converter Converter;

typedef enum {
    ROW_GOOD,
    ROW_BAD,
    ROW_ERROR, /* the whole file cannot go on */
} RowResult;

/* Why a row is bad. */
typedef struct {
    const char *column; /* or NULL */
    size_t field;       /* or NO_FIELD */
    char *reason;       /* to free */
} RowProblem;

/* Borrows its arguments, and starts the mapping's conventions afresh. */
Converter *converter_new(Mapping *mapping, const Plan *plan, const Input *input,
                         const Reader *reader, Outcome *file, GError **error);
void converter_free(Converter *converter);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Converter, converter_free)

/* Appends the record's tuple, or else nothing. */
MUST_CHECK RowResult converter_put(Converter *converter, const Record *record, Buffer *out,
                                   RowProblem *problem, GError **error);

/* For a record that an earlier file loaded: it still proves conventions for those after it. */
void converter_weigh(Converter *converter, const Record *record);
