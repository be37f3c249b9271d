/* pgchute check */
#include "command.h"

#include "load/loader.h"

#include <stdio.h>

static gboolean config_only;

static ExitStatus check(const Invocation *invocation, GError **error)
{
    const Config *config = invocation->config;
    g_autoptr(Loader) loader = loader_new(&config->database, -1);
    for (size_t i = 0; i < config->feed_count && !config_only; i++)
        if (!loader_check_feed(loader, &config->feeds[i], true, NULL, error))
            return EXIT_UNUSABLE;
    (void)puts("ok");
    return EXIT_FINE;
}

const Command COMMAND_CHECK = {
    .name = "check",
    .summary = "check the set-up",
    .examples = "  pgchute check\n",
    .options =
        (const GOptionEntry[]){
            {"config-only", 0, 0, G_OPTION_ARG_NONE, &config_only,
             "Look at no folder and no database", NULL},
            G_OPTION_ENTRY_NULL,
        },
    .run = check,
};
