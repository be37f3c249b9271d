/* The type of one column: the first of a few roomy ones whose encoder takes all of its values. */
#pragma once

#include "admin/infer.h"
#include "format/format.h"
#include "value/conventions.h"

typedef struct TypeGuess TypeGuess;

/* Copies `conventions`, so that no column's evidence bears on another's. */
TypeGuess *type_guess_new(const Conventions *conventions);
void type_guess_free(TypeGuess *guess);

void type_guess_add(TypeGuess *guess, const Field *field);

bool type_guess_is_empty(const TypeGuess *guess);

/* Adds what the column's values prove to `conventions`. Returns false if they need to be read
 * again once the file's conventions are known: some were ambiguous, or go against other columns. */
bool type_guess_testify(const TypeGuess *guess, Conventions *conventions);

/* Sets the column's type, its spellings of NULL and its note. */
void type_guess_conclude(const TypeGuess *guess, InferredColumn *column);
