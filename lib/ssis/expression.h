/* A parser of SSIS's expression language, which makes a Term as it goes. */
#pragma once

#include "ssis/term.h"

#define EXPRESSION_MAX_DEPTH 100

typedef struct {
    TermRules rules;
    Term (*column)(void *context, const char *reference); /* by lineage id or name; may be NULL */
    Term (*variable)(void *context, const char *name);    /* such as "User::Folder" */
    void *context;
} ExpressionScope;

/* The text is UTF-8. Whatever is wrong with it becomes the term's `problem`, which never quotes a
 * string of the expression. */
Term expression_translate(const ExpressionScope *scope, const char *text);
