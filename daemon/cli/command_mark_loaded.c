/* pgchute mark-loaded */
#include "cli/arguments.h"
#include "command.h"

#include "admin/mark_loaded.h"
#include "base/fd.h"
#include "base/text.h"
#include "spool/match.h"

#include <stdio.h>

G_DEFINE_AUTOPTR_CLEANUP_FUNC(FILE, fclose)

static char *feed_name;
static char *list_path;

typedef struct {
    const char *path;
    int64_t modified_usec;
} GivenFile;

static int compare_ages(const void *first, const void *second)
{
    int64_t a = ((const GivenFile *)first)->modified_usec;
    int64_t b = ((const GivenFile *)second)->modified_usec;
    return (a > b) - (a < b);
}

static bool add_file(MarkList *loaded, const Feed *feed, const char *given, GError **error)
{
    struct stat status;
    g_auto(Fd) fd = argument_open(given, &status, error);
    g_autofree char *path = g_canonicalize_filename(given, NULL);
    return fd >= 0 && mark_list_add_file(loaded, match_delivery_name(feed, path), path, fd,
                                         (uint64_t)status.st_size, error);
}

/* Oldest first, as the other tool will have loaded them. */
static bool add_files(MarkList *loaded, const Feed *feed, char *const *paths, GError **error)
{
    g_autoptr(GArray) files = g_array_new(FALSE, FALSE, sizeof(GivenFile));
    for (; *paths; paths++) {
        struct stat status;
        if (stat(*paths, &status) < 0)
            return argument_unreadable(*paths, error);
        GivenFile file = {*paths, status.st_mtime * G_USEC_PER_SEC + status.st_mtim.tv_nsec / 1000};
        g_array_append_val(files, file);
    }
    g_array_sort(files, compare_ages);
    for (guint i = 0; i < files->len; i++)
        if (!add_file(loaded, feed, g_array_index(files, GivenFile, i).path, error))
            return false;
    return true;
}

/* A list that was exported with more columns, or without extensions, would protect nothing. */
static bool check_names(const Feed *feed, const GPtrArray *names, GError **error)
{
    unsigned unmatched = 0;
    g_autofree char *example = NULL;
    for (guint i = 0; i < names->len; i++)
        if (match_name(&(FeedScope){feed, feed, 1}, names->pdata[i]) != MATCH_FILE &&
            unmatched++ == 0)
            example = text_quote(text_of(names->pdata[i]));
    if (names->len == 0)
        return error_set(error, FAULT_USAGE, "%s holds no names", list_path);
    if (unmatched == names->len)
        return error_set(
            error, FAULT_USAGE,
            "none of the names, such as %s, fits the feed's `match`. Each line must be "
            "one name with its extension, and nothing else",
            example);
    if (unmatched)
        (void)fprintf(stderr, "pgchute: names that do not fit the feed's `match`: %u, such as %s\n",
                      unmatched, example);
    return true;
}

static bool add_names(MarkList *loaded, const Feed *feed, GError **error)
{
    if (!mark_list_check_names_suffice(loaded, error))
        return false;
    bool piped = g_str_equal(list_path, "-");
    g_autoptr(FILE) file = piped ? NULL : fopen(list_path, "re");
    if (!piped && !file)
        return argument_unreadable(list_path, error);
    g_autoptr(GPtrArray) names =
        mark_loaded_read_names(feed, piped ? stdin : file, list_path, error);
    for (guint i = 0; names && i < names->len; i++)
        mark_list_add_name(loaded, names->pdata[i]);
    return names && check_names(feed, names, error);
}

static const Feed *choose_feed(const Invocation *invocation, GError **error)
{
    if (feed_name && (list_path == NULL) != (invocation->argument_count == 0))
        return config_find_feed(invocation->config, feed_name, error);
    error_set(error, FAULT_USAGE,
              "mark-loaded needs --feed NAME, and either files or --names LIST; see `pgchute "
              "mark-loaded --help`");
    return NULL;
}

static ExitStatus mark_loaded(const Invocation *invocation, GError **error)
{
    const Feed *feed = choose_feed(invocation, error);
    if (!feed)
        return EXIT_USAGE;
    g_autoptr(MarkList) loaded = mark_list_new(feed);
    g_autoptr(Db) db = db_new(&invocation->config->database, -1);
    if (list_path ? !add_names(loaded, feed, error)
                  : !add_files(loaded, feed, invocation->arguments, error))
        return EXIT_USAGE;

    size_t recorded = 0;
    for (int64_t waited_usec = 0; !mark_list_record(loaded, db, &recorded, error);)
        if (!command_wait_if_busy(&waited_usec, error))
            return EXIT_UNUSABLE;
    (void)printf("%s: %zu %s%s recorded as loaded, %zu known already\n", feed->name, recorded,
                 list_path ? "name" : "file", PLURAL(recorded), mark_list_count(loaded) - recorded);
    return EXIT_FINE;
}

const Command COMMAND_MARK_LOADED = {
    .name = "mark-loaded",
    .usage = "[FILE...]",
    .summary = "Record files that another tool loaded",
    .examples = "  pgchute mark-loaded --feed sales /mnt/old-archive/*.txt\n"
                "  pgchute mark-loaded --feed sales --names loaded-names.txt\n",
    .options =
        (const GOptionEntry[]){
            {"feed", 0, 0, G_OPTION_ARG_FILENAME, (void *)&feed_name,
             "The feed that they belong to", "NAME"},
            {"names", 0, 0, G_OPTION_ARG_FILENAME, (void *)&list_path,
             "Record the names in this file, one to a line; - is standard input", "LIST"},
            G_OPTION_ENTRY_NULL,
        },
    .max_arguments = ANY_NUMBER,
    .run = mark_loaded,
};
