/* pgchute retry */
#include "cli/arguments.h"
#include "cli/identity.h"
#include "command.h"
#include "progress.h"

#include "admin/retry.h"
#include "ledger/history.h"
#include "spool/folder.h"
#include "spool/spool.h"

#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>

/* As in the unit. */
#define SERVICE_UMASK 0027

static char *feed_name;
static gboolean force;

/* What a retry makes must belong to whoever runs the daemon, which is whoever owns its folder. */
static bool become_owner(const Feed *feed, Identity *identity, GError **error)
{
    g_autofree char *home = spool_home_path(feed);
    g_auto(Fd) folder = open(home, O_PATH | O_DIRECTORY | O_CLOEXEC);
    if (folder < 0)
        folder = open(feed->folder, O_PATH | O_DIRECTORY | O_CLOEXEC);
    struct stat status;
    if (folder < 0 || fstat(folder, &status) < 0)
        return error_set_errno(error, "cannot open the folder %s", feed->folder);
    if (status.st_uid == geteuid())
        return true;
    if (geteuid() == 0) {
        umask(SERVICE_UMASK);
        return identity_assume(identity, status.st_uid, status.st_gid, error);
    }
    g_autofree char *owner = identity_name(status.st_uid);
    return folder_is_remote(folder) ||
           error_set(error, FAULT_SETUP,
                     "the feed %s is run by the user %s, who could not use folders of yours. Run "
                     "this with `sudo -u %s`",
                     feed->name, owner, owner);
}

static RetryLock *wait_for_lock(Db *db, const Feed *feed, GError **error)
{
    RetryLock *lock = NULL;
    int64_t waited_usec = 0;
    while (!(lock = retry_lock_take(db, feed, -1, error)) &&
           command_wait_if_busy(&waited_usec, error))
        continue;
    return lock;
}

/* Returns whether the file is loaded now. */
static bool retry_one(Loader *loader, const RetryLock *lock, int64_t id, GError **error)
{
    g_autoptr(Outcome) outcome = NULL;
    int64_t waited_usec = 0;
    do {
        outcome = retry_file(loader, lock, id, force, progress_of_delivery, error);
        progress_clear();
    } while (!outcome && command_wait_if_busy(&waited_usec, error));
    if (!outcome)
        return false;
    g_autofree char *summary = outcome_summary(outcome);
    g_autofree char *drift = outcome->drift ? outcome_drift_summary(outcome) : NULL;
    (void)puts(summary);
    if (drift)
        (void)puts(drift);
    (void)fflush(stdout);
    return outcome->status == STATUS_LOADED;
}

static ExitStatus retry_failed(Loader *loader, const RetryLock *lock, const Feed *feed,
                               GError **error)
{
    unsigned loaded = 0;
    unsigned gone = 0;
    g_autoptr(GArray) ids = retry_list_failed(lock, &gone, error);
    for (guint i = 0; ids && i < ids->len && !*error; i++) {
        loaded += retry_one(loader, lock, g_array_index(ids, int64_t, i), error);
        if (error_is(*error, FAULT_REFUSED)) {
            command_report(*error);
            g_clear_error(error);
        }
    }
    if (!ids || *error)
        return EXIT_UNUSABLE;
    unsigned left = ids->len - loaded;
    (void)printf("%s: %u loaded, %u still failed", feed->name, loaded, left);
    (void)(gone ? printf(", %u no longer in the archive\n", gone) : puts(""));
    return left ? EXIT_FILE : EXIT_FINE;
}

/* Sets *id too, unless the whole feed is meant. It connects before any change of user, since the
 * password may be for root alone to read. */
static const Feed *choose(const Invocation *invocation, Db *db, int64_t *id, GError **error)
{
    if ((feed_name == NULL) == (invocation->argument_count == 0)) {
        error_set(error, FAULT_USAGE,
                  "retry needs either an ID or --feed NAME; see `pgchute retry --help`");
        return NULL;
    }
    if (feed_name) {
        const Feed *feed = config_find_feed(invocation->config, feed_name, error);
        return feed && db_connect(db, error) ? feed : NULL;
    }
    g_autoptr(Outcome) row =
        argument_id(invocation->arguments[0], id, error) ? history_get(db, *id, error) : NULL;
    return row ? config_find_feed(invocation->config, row->feed, error) : NULL;
}

static ExitStatus retry(const Invocation *invocation, GError **error)
{
    g_autoptr(Loader) loader = loader_new(&invocation->config->database, -1);
    int64_t id = 0;
    const Feed *feed = choose(invocation, loader_db(loader), &id, error);
    g_auto(Identity) identity = {0};
    if (!feed || !become_owner(feed, &identity, error))
        return EXIT_UNUSABLE;
    g_autoptr(RetryLock) lock = wait_for_lock(loader_db(loader), feed, error);
    if (!lock)
        return EXIT_UNUSABLE;
    if (!id)
        return retry_failed(loader, lock, feed, error);
    return retry_one(loader, lock, id, error) ? EXIT_FINE : EXIT_FILE;
}

const Command COMMAND_RETRY = {
    .name = "retry",
    .usage = "[ID]",
    .summary = "Load a file that failed, was rejected or was undone",
    .examples = "  pgchute retry 42\n"
                "  pgchute retry --feed sales    every failed file, oldest first\n",
    .options =
        (const GOptionEntry[]){
            {"feed", 0, 0, G_OPTION_ARG_FILENAME, (void *)&feed_name,
             "Retry all of this feed's failed files", "NAME"},
            {"force", 0, 0, G_OPTION_ARG_NONE, &force,
             "Load even if that doubles rows or overwrites newer ones", NULL},
            G_OPTION_ENTRY_NULL,
        },
    .max_arguments = 1,
    .run = retry,
};
