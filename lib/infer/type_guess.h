/* The type of one column: the first of a few roomy ones whose encoder takes all of its values. */
#pragma once

#include "format/format.h"
#include "value/conventions.h"

typedef struct {
    char *name; /* letters, digits and underscores; distinct from the others, even when folded */
    const char *type;
    char *header;           /* as written; NULL without a header */
    size_t position;        /* from 1 */
    bool by_header;         /* its name does not find its field, but its header does */
    bool by_position;       /* neither does */
    GPtrArray *null_values; /* of strings */
    char *note;             /* one printable line on what the sample left in doubt; or NULL */
} InferredColumn;

typedef struct TypeGuess TypeGuess;

/* Copies `conventions`, so that no column's evidence bears on another's. */
TypeGuess *type_guess_new(const Conventions *conventions);
void type_guess_free(TypeGuess *guess);

void type_guess_add(TypeGuess *guess, const Field *field);

bool type_guess_is_empty(const TypeGuess *guess);

/* Adds what the column's values prove to `conventions`. Returns false if they need to be read
 * again once the file's conventions are known: some were ambiguous, or go against other columns. */
bool type_guess_give_evidence(const TypeGuess *guess, Conventions *conventions);

/* Sets the column's type, its spellings of NULL and its note. */
void type_guess_conclude(const TypeGuess *guess, InferredColumn *column);
