/* What `check` has to say, one line each, and the exit status that follows from it. */
#pragma once

#include "command.h"

#include "model/outcome.h"

typedef struct {
    ExitStatus status;
} Findings;

/* All three escape their text. Advice has no part in the status. */
void finding_ok(const char *format, ...) G_GNUC_PRINTF(1, 2);
void finding_advice(const char *format, ...) G_GNUC_PRINTF(1, 2);
void finding_problem(Findings *findings, const char *subject, const GError *error);

/* A line that belongs to the finding above it. */
void finding_detail(const char *format, ...) G_GNUC_PRINTF(1, 2);

/* Such a line for each bad row that the outcome lists. */
void finding_bad_rows(const Outcome *outcome);
