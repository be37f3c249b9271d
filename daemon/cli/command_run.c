#include "command.h"
#include "service/service.h"

static gboolean once;

static ExitStatus run(const Invocation *invocation, GError **error G_GNUC_UNUSED)
{
    return service_run(invocation->config, once);
}

const Command COMMAND_RUN = {
    .name = "run",
    .summary = "Watch the folders and load what arrives",
    .examples =
        "  pgchute run                      as the service does; SIGHUP reloads, SIGTERM stops\n"
        "  pgchute run --once -c my.conf    load what is there now, as from cron\n",
    .options = (const GOptionEntry[]){{"once", 0, 0, G_OPTION_ARG_NONE, &once,
                                       "Handle what is in the folders now, then exit", NULL},
                                      G_OPTION_ENTRY_NULL},
    .run = run,
};
