/* The rows on one path through a data flow: what each column holds, and which rows have come. */
#pragma once

#include "ssis/translation.h"

/* Lists in the arena, newest first, so that a copy of a Branch can grow by itself. */
typedef struct TermList TermList;
struct TermList {
    const char *lineage;
    Term term;
    const TermList *next;
};

typedef struct {
    const Import *import;
    const Element *task;
    ImportedFeed *feed;
    const char *title; /* the components so far */
    bool decimal_comma;
    unsigned length;
    const TermList *columns;
    const TermList *checks; /* see ImportedLoad */
    const TermList *key;    /* of a step that keeps one row for each */
    const Element *keyed_by;
    Term condition;
} Branch;

void term_list_push(Arena *arena, const TermList **list, const char *lineage, Term term);

/* The column that a lineage id, or a property that holds one, refers to. */
Term branch_column(const Branch *branch, const char *reference);

/* The rules for a column or an output, by what it does when text is too long. */
TermRules branch_rules(const Branch *branch, const Element *column);

/* From here on a row that does not meet the condition is bad, as term_true_or_bad says. */
void branch_require(Branch *branch, Term condition, const char *message, Term shown);

/* Converts a value to the type of `column`, and gives it that column's lineage id. What the column
 * does about errors and truncation is translated too. */
void branch_set_column(Branch *branch, const Element *column, Term value);
