#include "command.h"

#include "base/text.h"

#include <stdio.h>

#define BUSY_PAUSE_USEC 20000
#define BUSY_ANNOUNCE_USEC G_USEC_PER_SEC

ExitStatus command_exit_status(const GError *error)
{
    if (error_is(error, FAULT_FILE) || error_is(error, FAULT_REFUSED))
        return EXIT_FILE;
    return error_is(error, FAULT_USAGE) ? EXIT_USAGE : EXIT_UNUSABLE;
}

ExitStatus command_report(const GError *error)
{
    g_autofree char *message = text_escape(text_of(error->message), ESCAPE_CONTROLS);
    (void)fprintf(stderr, "pgchute: %s\n", message);
    return command_exit_status(error);
}

bool command_wait_if_busy(int64_t *waited_usec, GError **error)
{
    if (!error_is(*error, FAULT_BUSY))
        return false;
    *waited_usec += BUSY_PAUSE_USEC;
    if (*waited_usec == BUSY_ANNOUNCE_USEC) {
        g_prefix_error(error, "waiting: ");
        command_report(*error);
    }
    g_clear_error(error);
    g_usleep(BUSY_PAUSE_USEC);
    return true;
}

static bool usage_error(const Command *command, const char *problem, GError **error)
{
    return error_set(error, FAULT_USAGE, "%s; see `pgchute %s --help`", problem, command->name);
}

/* g_print would turn the help's "…" into "?", as no locale is set. */
static void print_as_is(const char *text)
{
    (void)fputs(text, stdout);
}

static bool parse(const Command *command, char ***argv, char **config_path, char ***arguments,
                  GError **error)
{
    const GOptionEntry common[] = {
        {"config", 'c', 0, G_OPTION_ARG_FILENAME, (void *)config_path,
         "The configuration (default " CONFIG_DEFAULT_PATH ")", "FILE"},
        {G_OPTION_REMAINING, 0, 0, G_OPTION_ARG_FILENAME_ARRAY, (void *)arguments, NULL,
         command->usage},
        G_OPTION_ENTRY_NULL,
    };
    g_autofree char *program = g_strconcat("pgchute ", command->name, NULL);
    g_autofree char *examples = g_strconcat("Examples:\n", command->examples, NULL);
    g_set_prgname(program);
    g_set_print_handler(print_as_is);
    g_autoptr(GOptionContext) context = g_option_context_new(NULL);
    g_option_context_set_summary(context, command->summary);
    g_option_context_set_description(context, examples);
    if (command->options)
        g_option_context_add_main_entries(context, command->options, NULL);
    g_option_context_add_main_entries(context, common, NULL);
    g_autoptr(GError) problem = NULL;
    return g_option_context_parse_strv(context, argv, &problem) ||
           usage_error(command, problem->message, error);
}

static bool check_count(const Command *command, const Invocation *invocation, GError **error)
{
    g_autofree char *problem = NULL;
    if (invocation->argument_count < command->min_arguments)
        problem = g_strdup_printf("%s needs %s", command->name, command->usage);
    else if (invocation->argument_count > command->max_arguments)
        problem = g_strdup_printf("unexpected argument \"%s\"",
                                  invocation->arguments[command->max_arguments]);
    return !problem || usage_error(command, problem, error);
}

static ExitStatus invoke(const Command *command, char **argv, GError **error)
{
    g_auto(GStrv) words = g_strdupv(argv);
    g_autofree char *config_path = NULL;
    g_auto(GStrv) arguments = NULL;
    if (!parse(command, &words, &config_path, &arguments, error))
        return EXIT_USAGE;
    if (!arguments)
        arguments = g_new0(char *, 1);
    Invocation invocation = {.config_path = config_path ? config_path : CONFIG_DEFAULT_PATH,
                             .arguments = arguments,
                             .argument_count = g_strv_length(arguments)};
    if (!check_count(command, &invocation, error))
        return EXIT_USAGE;
    if (command->without_config)
        return command->run(&invocation, error);

    g_autoptr(Config) config = config_load(invocation.config_path, error);
    invocation.config = config;
    return config ? command->run(&invocation, error) : EXIT_USAGE;
}

ExitStatus command_main(const Command *command, char **argv)
{
    g_autoptr(GError) error = NULL;
    ExitStatus status = invoke(command, argv, &error);
    if (!error && (fflush(stdout) != 0 || ferror(stdout)))
        error_set_errno(&error, "cannot write the output");
    return error ? command_report(error) : status;
}
