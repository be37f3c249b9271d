/* pgchute undo */
#include "cli/arguments.h"
#include "command.h"

#include "admin/undo.h"
#include "base/text.h"
#include "ledger/history.h"

#include <inttypes.h>
#include <stdio.h>

static gboolean force;

static void report(const Feed *feed, const Outcome *file, UndoCounts counts)
{
    g_autofree char *name = text_escape(text_of(file->file_name), ESCAPE_CONTROLS);
    (void)printf("%s: %s undone: %" PRId64 " row%s deleted", feed->name, name, counts.rows_deleted,
                 PLURAL(counts.rows_deleted));
    if (counts.rows_deleted != counts.rows_loaded)
        (void)printf(" (it had loaded %" PRId64 ")", counts.rows_loaded);
    if (counts.mended_files)
        (void)printf(", counting %u mended rejects file%s", counts.mended_files,
                     PLURAL(counts.mended_files));
    (void)printf("\nIf sent again it is a duplicate; `pgchute retry %" PRId64 "` loads it again.\n",
                 file->id);
    if (counts.cascaded)
        (void)puts(
            "A foreign key has deleted or changed other rows, which that would not bring back.");
    if (feed->before_sql || feed->after_sql)
        (void)puts("What `before_sql` or `after_sql` did for it still stands.");
}

static ExitStatus undo(const Invocation *invocation, GError **error)
{
    int64_t id = 0;
    if (!argument_id(invocation->arguments[0], &id, error))
        return EXIT_USAGE;
    g_autoptr(Db) db = db_new(&invocation->config->database, -1);
    g_autoptr(Outcome) file = history_get(db, id, error);
    const Feed *feed = file ? config_find_feed(invocation->config, file->feed, error) : NULL;
    if (!feed)
        return EXIT_FILE;

    UndoCounts counts = {0};
    for (int64_t waited_usec = 0; !undo_file(db, feed, id, force, &counts, error);) {
        if (!command_wait_if_busy(&waited_usec, error)) {
            g_prefix_error(error, "cannot undo file %" PRId64 ": ", id);
            return EXIT_FILE;
        }
    }
    report(feed, file, counts);
    return EXIT_FINE;
}

const Command COMMAND_UNDO = {
    .name = "undo",
    .usage = "ID",
    .summary = "Delete the rows that one file added",
    .examples = "  pgchute history --name March.csv    find its id\n"
                "  pgchute undo 42\n",
    .options =
        (const GOptionEntry[]){
            {"force", 0, 0, G_OPTION_ARG_NONE, &force,
             "Go on even if other rows would go too, or the file's id is on none or too many",
             NULL},
            G_OPTION_ENTRY_NULL,
        },
    .min_arguments = 1,
    .max_arguments = 1,
    .run = undo,
};
