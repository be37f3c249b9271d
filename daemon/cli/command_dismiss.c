/* pgchute dismiss */
#include "cli/arguments.h"
#include "command.h"

#include "base/text.h"
#include "ledger/history.h"
#include "ledger/hold.h"

#include <stdio.h>

static ExitStatus dismiss(const Invocation *invocation, GError **error)
{
    int64_t id = 0;
    if (!argument_id(invocation->arguments[0], &id, error))
        return EXIT_USAGE;
    g_autoptr(Db) db = db_new(&invocation->config->database, -1);
    g_autoptr(Outcome) file = history_get(db, id, error);
    if (!file || !hold_dismiss(db, file, error))
        return EXIT_FILE;
    g_autofree char *name = text_escape(text_of(file->file_name), ESCAPE_CONTROLS);
    (void)printf("%s: %s dismissed: it stays failed, and holds nothing back\n", file->feed, name);
    return EXIT_FINE;
}

const Command COMMAND_DISMISS = {
    .name = "dismiss",
    .usage = "ID",
    .summary = "Give up a failed file, so that it holds nothing back",
    .examples = "  pgchute status        names the file that holds a feed\n"
                "  pgchute dismiss 42\n",
    .min_arguments = 1,
    .max_arguments = 1,
    .run = dismiss,
};
