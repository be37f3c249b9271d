/* A status row as JSON, under the names of its columns. */
#pragma once

#include "output.h"

#include "model/outcome.h"

json_t *outcome_json(const Outcome *outcome);

/* The outcome's problems, as rows of rejected_row. */
json_t *outcome_json_problems(const Outcome *outcome);

/* Its rows of file_load_table. */
json_t *outcome_json_tables(const Outcome *outcome);
