/* What the commands share. Each is one command_NAME.c that defines a Command for main.c's table. */
#pragma once

#include "config/config.h"

typedef enum {
    EXIT_FINE = 0,
    EXIT_FILE = 1,     /* a file failed or conflicted, or a command refused to do harm */
    EXIT_USAGE = 2,    /* the command line or the configuration is wrong */
    EXIT_UNUSABLE = 3, /* the database or a feed's set-up is not usable */
} ExitStatus;

#define ANY_NUMBER G_MAXUINT

typedef struct {
    Config *config; /* borrowed; NULL for a command that is `without_config` */
    const char *config_path;
    char *const *arguments; /* those that are not options; ends with NULL */
    unsigned argument_count;
} Invocation;

typedef struct {
    const char *name;
    const char *usage;    /* the arguments, as in "[FILE...]"; or NULL */
    const char *summary;  /* one short line */
    const char *examples; /* whole lines, indented by two spaces */
    /* Besides -c and --help; or NULL. Take text as G_OPTION_ARG_FILENAME, which keeps its bytes. */
    const GOptionEntry *options;
    unsigned min_arguments;
    unsigned max_arguments;
    bool without_config;

    /* Either returns the status, or sets *error: that is printed, and its fault gives the status.
     */
    ExitStatus (*run)(const Invocation *invocation, GError **error);
} Command;

/* Parses `argv`, which begins with the command's name, loads the configuration and runs it. */
ExitStatus command_main(const Command *command, char **argv);

ExitStatus command_exit_status(const GError *error);

/* Prints the error, escaped, on standard error, and returns its status. */
ExitStatus command_report(const GError *error);

/* For commands that need what a running load has locked. If *error is FAULT_BUSY, clears it, pauses
 * and returns true: try again. A long wait is announced. *waited_usec starts at 0. */
bool command_wait_if_busy(int64_t *waited_usec, GError **error);

extern const Command COMMAND_LOAD;
extern const Command COMMAND_INIT;
extern const Command COMMAND_IMPORT;
extern const Command COMMAND_CHECK;
extern const Command COMMAND_RUN;
extern const Command COMMAND_STATUS;
extern const Command COMMAND_HISTORY;
extern const Command COMMAND_SHOW;
extern const Command COMMAND_RETRY;
extern const Command COMMAND_DISMISS;
extern const Command COMMAND_UNDO;
extern const Command COMMAND_MARK_LOADED;
