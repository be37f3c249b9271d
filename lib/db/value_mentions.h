/* Where a column's `sql` mentions `value`, and which cast each mention reaches. Pure. */
#pragma once

#include <glib.h>
#include <stdbool.h>

/* What lies between a mention and its cast. Each leaves a number or a date as it is written. */
typedef enum {
    PATH_DIRECT,
    PATH_WRAPPED,  /* trim, or nullif or coalesce with a literal */
    PATH_INDIRECT, /* also a branch of CASE, upper, lower, or another nullif or coalesce */
} CastPath;

typedef struct {
    size_t start; /* in bytes of the `sql` */
    size_t end;
    char *cast;       /* the name of a type, or NULL */
    bool is_result;   /* it is the expression's result, which is cast to the column's type */
    bool is_reworked; /* a function takes its text, other than for a condition of CASE */
    CastPath path;
    GPtrArray *null_spellings; /* the literals of the nullifs on that path, without their quotes */
} ValueMention;

/* An array of ValueMention, in order, without those that only ask whether the value IS NULL. */
GArray *value_mentions_find(const char *sql);
