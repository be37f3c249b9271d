/* Running one of the user's programs, without a shell. Any thread may. */
#pragma once

#include "base/error.h"
#include "base/text.h"

#include <stdint.h>

typedef struct {
    const char *const
        *arguments; /* the program, looked for in PATH, and its arguments; then NULL */
    int input;      /* its standard input */
    uint64_t timeout_usec;
    int stop_fd; /* or -1 */

    /* Receives its standard output; failing ends the program. NULL treats it as standard error. */
    bool (*take_output)(void *context, Text output, GError **error);
    void *context;

    bool may_echo_secrets; /* so the complaint leaves out what it wrote */
} Program;

/* Fails with FAULT_SETUP if there is no such program. */
MUST_CHECK bool program_check(const char *const *arguments, GError **error);

/* Runs it to its end, or ends it and its children. It fails with FAULT_SETUP if it cannot start.
 * Otherwise *complaint is NULL if it exited with 0, or one line, to free, on how it ended and what
 * it last wrote to standard error. No message holds an argument, since one may be a secret. */
MUST_CHECK bool program_run(const Program *program, char **complaint, GError **error);
