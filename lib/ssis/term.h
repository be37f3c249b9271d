/* A value in a package, as SQL that means the same. Terms are built up from fields and constants.
 * One that cannot be translated has a `problem`, which passes to whatever is built from it. */
#pragma once

#include "ssis/data_type.h"

/* How tightly SQL binds a term's outermost operator. */
typedef enum {
    BINDS_OR,
    BINDS_AND,
    BINDS_NOT,
    BINDS_COMPARISON,
    BINDS_OTHER,
    BINDS_SUM,
    BINDS_PRODUCT,
    BINDS_SIGN,
    BINDS_ATOM,
} Precedence;

/* Strings are an arena's. */
typedef struct {
    const char *sql; /* in which each field stands as a FieldReference */
    Precedence precedence;
    DataType type;
    const char *problem;  /* or NULL */
    const char *constant; /* its text, if the package settles it; or NULL */
    const char *name;     /* for a field as it stands: what the package calls it, */
    const char *source;   /* and the settings that fetch it, such as `position = 3;` */
    const char *label_of; /* the SQL of the term that this one only adds constant text to */
    const char *opposite; /* of a condition: the SQL that it negates */
    const char *exits;    /* of a condition that is a CASE: the WHENs by which a row fails it */
    bool may_be_null;
    bool may_fail;  /* so it must not be computed for rows that never reach it */
    bool uses_file; /* it depends on which file a loop has come to */
} Term;

/* A field has no name in SQL until its table's settings are written. Until then it stands as its
 * name, source and type, each after FIELD_MARK, and then another FIELD_MARK. */
#define FIELD_MARK "\x01"

typedef struct {
    Arena *arena;
    bool decimal_comma; /* of text that is cast to a number */
    bool cuts_text;     /* a cast cuts text that is too long, as truncation is ignored */
    const char *tested; /* the SQL of conditions that decide whether a value is computed; or NULL */
} TermRules;

Term term_problem(Arena *arena, const char *format, ...) G_GNUC_PRINTF(2, 3);
Term term_constant(Arena *arena, const char *text, DataType type);
Term term_null(Arena *arena, DataType type);
Term term_field(Arena *arena, const char *name, const char *source, DataType type);

/* Fills in a pattern, in which $1 is the first part's SQL, and %1 the same in parentheses if an
 * operator of this precedence needs them. The result may be NULL or fail if any part may. */
Term term_build(Arena *arena, const char *pattern, Precedence precedence, DataType type,
                const Term *parts, size_t count);
#define TERM_BUILD(arena, pattern, precedence, type, ...)                                          \
    term_build(arena, pattern, precedence, type, (const Term[]){__VA_ARGS__},                      \
               sizeof((const Term[]){__VA_ARGS__}) / sizeof(Term))

/* As SSIS converts. A field is read as the new type instead, by the file's conventions, unless
 * a condition has compared it with a word, which that type could not read. */
Term term_cast(const TermRules *rules, Term term, DataType type);

Term term_is_null(Arena *arena, Term value);
Term term_not(Arena *arena, Term condition);

/* Both conditions, of which the second is tried only if the first holds. A first one without `sql`
 * always holds. */
Term term_and_then(Arena *arena, Term first, Term second);

/* The condition, but a row for which it is not true is bad, with the message and `shown` in its
 * reason. */
Term term_true_or_bad(Arena *arena, Term condition, const char *message, Term shown);

/* The same, but only a row for which it is NULL is bad. */
Term term_known_or_bad(Arena *arena, Term condition, const char *message, Term shown);
