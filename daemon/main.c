#include "command.h"

#include <stdio.h>

/* In the order that --help lists them. */
static const Command *const COMMANDS[] = {
    &COMMAND_LOAD,  &COMMAND_INIT,    &COMMAND_IMPORT,  &COMMAND_CHECK,
    &COMMAND_RUN,   &COMMAND_STATUS,  &COMMAND_HISTORY, &COMMAND_SHOW,
    &COMMAND_RETRY, &COMMAND_DISMISS, &COMMAND_UNDO,    &COMMAND_MARK_LOADED,
    NULL,
};

static void print_help(FILE *out)
{
    (void)fputs("Usage: pgchute COMMAND [-c FILE] [OPTION...]\n\n"
                "Loads files from drop folders into PostgreSQL, exactly once.\n\nCommands:\n",
                out);
    for (const Command *const *command = COMMANDS; *command; command++)
        (void)fprintf(out, "  %-13s%s\n", (*command)->name, (*command)->summary);
    (void)fputs("\nExamples:\n"
                "  pgchute load -d mydb --create --table sales sales.csv\n"
                "  pgchute init sales.csv     print a table and a feed for this file\n"
                "  pgchute check              see that the set-up works\n"
                "  pgchute run --once         load what is in the folders now\n\n"
                "`pgchute COMMAND --help` lists a command's options, `pgchute --version` the "
                "version.\n",
                out);
}

static int run_command(char **argv)
{
    for (const Command *const *command = COMMANDS; *command; command++)
        if (g_str_equal((*command)->name, argv[0]))
            return (int)command_main(*command, argv);
    g_autoptr(GError) error = NULL;
    error_set(&error, FAULT_USAGE, "\"%s\" is not a command%s; see `pgchute --help`", argv[0],
              argv[0][0] == '-' ? " (options go after the command)" : "");
    return (int)command_report(error);
}

int main(int argc, char **argv)
{
    if (argc < 2) {
        print_help(stderr);
        return EXIT_USAGE;
    }
    if (g_strv_contains((const char *const[]){"--help", "-h", "help", NULL}, argv[1]))
        print_help(stdout);
    else if (g_str_equal(argv[1], "--version"))
        (void)puts("pgchute " PGCHUTE_VERSION);
    else
        return run_command(argv + 1);
    return EXIT_FINE;
}
