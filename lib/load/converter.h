/* Records > tuples, for one file. */
#pragma once

#include "load/survey.h"

typedef struct Converter Converter;

typedef enum {
    ROW_GOOD,
    ROW_BAD,
    ROW_ERROR, /* the whole file cannot go on */
} RowVerdict;

/* Why a row is bad. */
typedef struct {
    const char *column;
    char *reason; /* to free */
} Flaw;

/* Borrows its arguments, and starts the target's conventions afresh. */
Converter *converter_new(Target *target, const Plan *plan, Input input, const Layout *layout,
                         Outcome *file, GError **error);
void converter_free(Converter *converter);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Converter, converter_free)

/* Appends the record's tuple, or else nothing. */
MUST_CHECK RowVerdict converter_put(Converter *converter, const Record *record, Buffer *out,
                                    Flaw *flaw, GError **error);

/* For a record that an earlier file loaded: it still proves conventions for those after it. */
void converter_weigh(Converter *converter, const Record *record);
