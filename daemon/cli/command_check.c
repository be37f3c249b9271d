/* pgchute check */
#include "cli/check_file.h"
#include "cli/check_folders.h"
#include "cli/check_sandbox.h"
#include "command.h"

#include "base/program.h"
#include "base/text.h"
#include "ledger/access.h"

static char *feed_name;
static gboolean config_only;

static bool check_database(Db *db, Findings *findings)
{
    g_autoptr(GError) error = NULL;
    bool needs_owner = false;
    g_autofree char *description = access_check(db, &needs_owner, &error);
    if (description)
        finding_ok("database: %s", description);
    else
        finding_problem(findings, "database", error);
    if (needs_owner)
        finding_advice("the status tables are of an older version, and this role cannot migrate "
                       "them. Run `pgchute run --once` as the role that owns them, with CREATE "
                       "on their schema");
    return description != NULL;
}

static void check_table(Loader *loader, const Feed *feed, Findings *findings)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(GPtrArray) advice = g_ptr_array_new_with_free_func(g_free);
    if (loader_check_feed(loader, feed, true, advice, &error))
        for (size_t i = 0; i < feed->target_count; i++)
            finding_ok("%s: rows go in the table %s", feed->name, feed->targets[i].table);
    else
        finding_problem(findings, feed->name, error);
    loader_end_check(loader);
    for (guint i = 0; i < advice->len; i++)
        finding_advice("%s: %s", feed->name, (char *)advice->pdata[i]);
}

static void check_notify(const Feed *feed, Findings *findings)
{
    g_autoptr(GError) error = NULL;
    if (program_check(feed->notify, &error))
        finding_ok("%s: events go to %s", feed->name, feed->notify[0]);
    else
        finding_problem(findings, feed->name, error);
}

static void check_set_up(Loader *loader, const Config *config, const Feed *only, Findings *findings)
{
    g_autoptr(SystemdUnit) unit = unit_read(config->path);
    const char *service_user = unit_value(unit, "User");
    bool connected = check_database(loader_db(loader), findings);
    for (const Feed *feed = config->feeds; feed < config->feeds + config->feed_count; feed++) {
        if (only && feed != only)
            continue;
        check_feed_folders(&(FeedScope){feed, config->feeds, config->feed_count}, service_user,
                           findings);
        if (connected)
            check_table(loader, feed, findings);
        if (feed->notify)
            check_notify(feed, findings);
    }
    if (config->metrics_file && !only)
        check_metrics_folder(config, service_user, findings);
    if (config->feed_count == 0)
        finding_advice("there are no feeds yet; `pgchute init SAMPLE` writes one");
    check_sandbox(unit, config, only);
}

static ExitStatus check(const Invocation *invocation, GError **error)
{
    const Config *config = invocation->config;
    const Feed *only = NULL;
    if (config_only && invocation->argument_count)
        error_set(error, FAULT_USAGE, "--config-only cannot try files; leave it out");
    if (*error || !db_check_conninfo(config->database.conninfo, error) ||
        (feed_name && !(only = config_find_feed(config, feed_name, error))))
        return EXIT_USAGE;

    Findings findings = {0};
    g_autoptr(Loader) loader = loader_new(&config->database, -1);
    for (char *const *path = invocation->arguments; *path; path++)
        check_file(loader, config, only, *path, &findings);
    if (invocation->argument_count)
        return findings.status;

    finding_ok("configuration: %s, with %zu feed%s", config->path, config->feed_count,
               PLURAL(config->feed_count));
    if (!config_only)
        check_set_up(loader, config, only, &findings);
    return findings.status;
}

const Command COMMAND_CHECK = {
    .name = "check",
    .usage = "[FILE...]",
    .summary = "Check the set-up, or try files without loading them",
    .examples =
        "  pgchute check                           configuration, folders, database, tables\n"
        "  pgchute check --feed sales March.csv    how it would be read, and every problem\n",
    .options =
        (const GOptionEntry[]){
            {"feed", 0, 0, G_OPTION_ARG_FILENAME, (void *)&feed_name,
             "Check only this feed, or try the files against it", "NAME"},
            {"config-only", 0, 0, G_OPTION_ARG_NONE, &config_only,
             "Look at no folder and no database", NULL},
            G_OPTION_ENTRY_NULL,
        },
    .max_arguments = ANY_NUMBER,
    .run = check,
};
