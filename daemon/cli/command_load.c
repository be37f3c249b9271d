/* pgchute load: files where they lie, through the daemon's loader. */
#include "cli/arguments.h"
#include "cli/findings.h"
#include "progress.h"

#include "admin/in_place.h"
#include "admin/table_feed.h"
#include "input/content.h"
#include "ledger/history.h"
#include "spool/match.h"
#include "spool/queue.h"

#include <fcntl.h>
#include <stdio.h>

/* With what each may need for decrypting, this keeps within the usual limit on descriptors. */
#define BATCH_FILES 100

static struct {
    char *database;
    char *table;
    char *feed;
    char **settings;
    gboolean create;
} given;

/* A file of the command line. */
typedef struct {
    const char *argument;
    bool is_stream; /* standard input or a pipe, which is copied before it is read */
    uint64_t size;
    char *path;
    char *name;
    Delivery delivery; /* its descriptor is -1 while the file is not open */
} FileArgument;

static void file_argument_close(FileArgument *file)
{
    if (file->delivery.fd >= 0)
        close(file->delivery.fd);
    g_clear_pointer(&file->delivery.outcome, outcome_free);
    g_clear_error(&file->delivery.error);
    g_clear_pointer(&file->path, g_free);
    g_clear_pointer(&file->name, g_free);
    file->delivery = (Delivery){.fd = -1};
}

/* A mistyped name is found before anything is loaded. */
static GArray *list_files(char *const *arguments, GError **error)
{
    g_autoptr(GArray) files = g_array_new(FALSE, FALSE, sizeof(FileArgument));
    g_array_set_clear_func(files, (GDestroyNotify)file_argument_close);
    for (; *arguments; arguments++) {
        struct stat status = {.st_mode = S_IFIFO};
        if (!g_str_equal(*arguments, "-") && stat(*arguments, &status) < 0) {
            argument_unreadable(*arguments, error);
            return NULL;
        }
        FileArgument file = {*arguments, S_ISFIFO(status.st_mode), (uint64_t)status.st_size,
                             .delivery.fd = -1};
        g_array_append_val(files, file);
    }
    return g_steal_pointer(&files);
}

static bool open_stream(FileArgument *file, const Feed *feed, GError **error)
{
    g_auto(Fd) stream = g_str_equal(file->argument, "-")
                            ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0)
                            : open(file->argument, O_RDONLY | O_CLOEXEC);
    if (stream < 0)
        return argument_unreadable(file->argument, error);
    Sink copy = {scratch_open(error), feed->max_file_bytes, "read"};
    file->delivery.fd = copy.fd;
    const char *ending = NULL;
    if (copy.fd < 0 || !sink_drain(&copy, stream, error) ||
        !content_guess_ending(copy.fd, &ending, error))
        return false;
    file->size = copy.size;
    file->path = g_strdup(file->argument);
    file->name = g_strconcat("stdin", ending, NULL);
    return true;
}

static bool open_file(FileArgument *file, const Feed *feed, GError **error)
{
    struct stat status;
    file->delivery.fd = argument_open(file->argument, &status, error);
    file->path = g_canonicalize_filename(file->argument, NULL);
    file->name = g_strdup(match_delivery_name(feed, file->path));
    return file->delivery.fd >= 0;
}

static bool file_argument_open(FileArgument *file, const Feed *feed, GError **error)
{
    if (file->delivery.fd < 0 && !(file->is_stream ? open_stream : open_file)(file, feed, error))
        return false;
    file->delivery.name = file->name;
    file->delivery.path = file->path;
    file->delivery.size = file->size;
    return true;
}

/* Small files share a transaction, as in the daemon. Returns how many of them go next. */
static size_t measure_batch(const Feed *feed, const FileArgument *files, size_t count)
{
    size_t taken = 1;
    uint64_t bytes = files[0].size;
    while (taken < MIN(count, BATCH_FILES) && !feed->convert && !files[0].is_stream &&
           !files[taken].is_stream && (bytes += files[taken].size) <= BATCH_MAX_BYTES)
        taken++;
    return taken;
}

/* Leaves each file with an outcome or an error, having waited for any that someone else has. */
static void load_batch(Loader *loader, const Feed *feed, FileArgument *files, size_t count)
{
    /* Every stream has the same name, so only its content can say whether it is new. */
    Feed by_content = *feed;
    by_content.dedupe = DEDUPE_CONTENT;
    by_content.resend = RESEND_REJECT;
    Delivery *pending[BATCH_FILES];
    for (int64_t waited_usec = 0;;) {
        size_t left = 0;
        for (FileArgument *file = files; file < files + count; file++)
            if (!file->delivery.outcome)
                pending[left++] = &file->delivery;
        if (left == 0 ||
            (pending[0]->error && !command_wait_if_busy(&waited_usec, &pending[0]->error)))
            return;
        for (size_t i = 0; i < left; i++)
            g_clear_error(&pending[i]->error);
        in_place_load(loader, files->is_stream ? &by_content : feed, pending, left,
                      progress_of_delivery);
        progress_clear();
    }
}

static bool report(Db *db, Outcome *outcome, ExitStatus *status, GError **error)
{
    g_autofree char *summary = outcome_summary(outcome);
    (void)puts(summary);
    if (outcome->status == STATUS_FAILED || outcome->status == STATUS_CONFLICT)
        *status = EXIT_FILE;
    if (outcome->status == STATUS_LOADED && outcome->rows.rejected > outcome->problems->len) {
        g_ptr_array_set_size(outcome->problems, 0);
        if (!history_read_problems(db, outcome, OUTCOME_MAX_LISTED, error))
            return false;
    }
    finding_bad_rows(outcome);
    (void)fflush(stdout);
    return true;
}

/* Files that were committed are reported even if one before them was not. */
static bool finish_batch(Db *db, FileArgument *files, size_t count, ExitStatus *status,
                         GError **error)
{
    for (FileArgument *file = files; file < files + count; file++) {
        Delivery *delivery = &file->delivery;
        if (delivery->outcome && !report(db, delivery->outcome, status, &delivery->error))
            g_prefix_error(&delivery->error, "loaded, but its bad rows cannot be listed: ");
        if (delivery->error && !*error)
            g_propagate_prefixed_error(error, g_steal_pointer(&delivery->error),
                                       "%s: ", file->argument);
        file_argument_close(file);
    }
    return !*error;
}

static ExitStatus load_all(Loader *loader, const Feed *feed, GArray *files, GError **error)
{
    ExitStatus status = EXIT_FINE;
    for (size_t at = 0, count = 0; at < files->len; at += count) {
        FileArgument *batch = &g_array_index(files, FileArgument, at);
        count = measure_batch(feed, batch, files->len - at);
        for (size_t i = 0; i < count; i++)
            if (!file_argument_open(&batch[i], feed, error))
                return EXIT_USAGE;
        load_batch(loader, feed, batch, count);
        if (!finish_batch(loader_db(loader), batch, count, &status, error))
            return EXIT_UNUSABLE;
    }
    return status;
}

static ExitStatus load_for_feed(const char *config_path, GArray *files, GError **error)
{
    g_autoptr(Config) config = config_load(config_path, error);
    const Feed *feed = config ? config_find_feed(config, given.feed, error) : NULL;
    if (!feed)
        return EXIT_USAGE;
    g_autoptr(Loader) loader = loader_new(&config->database, -1);
    return load_all(loader, feed, files, error);
}

/* As for psql, a word that is no connection string is the name of a database. */
static char *conninfo_of(const char *text)
{
    if (strchr(text, '=') || g_str_has_prefix(text, "postgresql://") ||
        g_str_has_prefix(text, "postgres://"))
        return g_strdup(text);
    g_autofree char *escaped = g_uri_escape_string(text, NULL, FALSE);
    return g_strconcat("postgresql:///", escaped, NULL);
}

static ExitStatus load_for_table(GArray *files, GError **error)
{
    g_autoptr(SettingList) settings = setting_list_new();
    g_autofree char *conninfo = given.database ? conninfo_of(given.database) : NULL;
    setting_list_set_text(settings, "-d", "database", conninfo);
    g_autoptr(Config) stated = setting_list_set_arguments(settings, given.settings, error)
                                   ? config_from_settings(settings, NULL, error)
                                   : NULL;
    if (!stated)
        return EXIT_USAGE;
    if (given.create && stated->feeds->lists_tables) {
        error_set(error, FAULT_USAGE, "--create makes one table, so it does not go with `tables`");
        return EXIT_USAGE;
    }

    g_autoptr(Loader) loader = loader_new(&stated->database, -1);
    FileArgument *first = &g_array_index(files, FileArgument, 0);
    g_autoptr(GString) created = g_string_new(NULL);
    TableRequest request = {given.table, settings, stated->feeds, &first->delivery,
                            given.create ? created : NULL};
    g_autoptr(Config) config = file_argument_open(first, stated->feeds, error)
                                   ? table_feed_prepare(loader_db(loader), &request, error)
                                   : NULL;
    (void)fputs(created->str, stdout);
    ExitStatus status = config ? load_all(loader, config->feeds, files, error) : EXIT_UNUSABLE;
    if (error_is(*error, FAULT_FILE)) {
        status = command_report(*error);
        g_clear_error(error);
    }
    if (status == EXIT_FILE)
        (void)fputs("To give a setting here, use --set 'SETTING = VALUE'.\n", stderr);
    return status;
}

static bool check_options(GError **error)
{
    if (!given.table == !given.feed)
        return error_set(
            error, FAULT_USAGE,
            "load needs either --table NAME or --feed NAME; see `pgchute load --help`");
    return given.table || !(given.database || given.create || given.settings) ||
           error_set(error, FAULT_USAGE,
                     "-d, --create and --set go with --table; a feed has its settings in the "
                     "configuration");
}

static ExitStatus load(const Invocation *invocation, GError **error)
{
    g_autoptr(GArray) files =
        check_options(error) ? list_files(invocation->arguments, error) : NULL;
    if (!files)
        return EXIT_USAGE;
    return given.feed ? load_for_feed(invocation->config_path, files, error)
                      : load_for_table(files, error);
}

const Command COMMAND_LOAD = {
    .name = "load",
    .usage = "FILE...",
    .summary = "Load files where they lie, with no folders to set up",
    .examples = "  pgchute load -d mydb --create --table sales sales.xlsx\n"
                "  pgchute load -d mydb --table sales --set max_rejects=10 2024-*.csv\n"
                "  pgchute load --feed sales /mnt/share/*.csv\n",
    .options =
        (const GOptionEntry[]){
            {"database", 'd', 0, G_OPTION_ARG_FILENAME, (void *)&given.database,
             "A database's name, or a connection string", "CONNINFO"},
            {"table", 0, 0, G_OPTION_ARG_FILENAME, (void *)&given.table, "The table to load",
             "NAME"},
            {"create", 0, 0, G_OPTION_ARG_NONE, &given.create,
             "Make the table from the first file, if there is none", NULL},
            {"set", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, (void *)&given.settings,
             "A setting of a feed; may be repeated", "'SETTING = VALUE'"},
            {"feed", 0, 0, G_OPTION_ARG_FILENAME, (void *)&given.feed,
             "Use this configured feed's table and settings", "NAME"},
            G_OPTION_ENTRY_NULL,
        },
    .min_arguments = 1,
    .max_arguments = ANY_NUMBER,
    .without_config = true,
    .run = load,
};
