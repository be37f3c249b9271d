/* The functions of SSIS's expression language, in SQL. */
#pragma once

#include "ssis/term.h"

#define FUNCTION_MAX_ARGUMENTS 3

/* The name may be in any letter case. */
Term function_call(const TermRules *rules, const char *name, const Term *arguments, size_t count);
