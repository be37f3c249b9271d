/* Where a branch of a data flow ends in a table. */
#pragma once

#include "ssis/branch.h"

/* Adds the table to the translation, if it is new, and a load of it to the branch's feed. */
void destination_add_load(const Branch *branch, const Element *input);

/* A destination's table, as tsql_table_name gives it, or NULL. */
const char *destination_table(const Import *import, const Element *task,
                              const Element *destination);
