#include "command.h"
#include "service/service.h"

static gboolean once;
static char *feed_name;

static ExitStatus run(const Invocation *invocation, GError **error)
{
    const Feed *only = NULL;
    if (feed_name && !once)
        error_set(error, FAULT_USAGE, "--feed needs --once; see `pgchute run --help`");
    else if (feed_name)
        only = config_find_feed(invocation->config, feed_name, error);
    return *error ? EXIT_USAGE : service_run(invocation->config, once, only);
}

const Command COMMAND_RUN = {
    .name = "run",
    .summary = "Watch the folders and load what arrives",
    .examples =
        "  pgchute run                      as the service does; SIGHUP reloads, SIGTERM stops\n"
        "  pgchute run --once -c my.conf    load what is there now, as from cron\n"
        "  pgchute run --once --feed sales  the same for one feed\n",
    .options =
        (const GOptionEntry[]){
            {"once", 0, 0, G_OPTION_ARG_NONE, &once, "Handle what is in the folders now, then exit",
             NULL},
            {"feed", 0, 0, G_OPTION_ARG_FILENAME, (void *)&feed_name, "With --once: only this feed",
             "NAME"},
            G_OPTION_ENTRY_NULL,
        },
    .run = run,
};
