/* pgchute history */
#include "cli/arguments.h"
#include "command.h"
#include "outcome_json.h"

#include "ledger/fingerprint.h"
#include "ledger/history.h"
#include "ledger/schema.h"

#include <inttypes.h>
#include <stdio.h>

#define REMARK_CHARACTERS 60

static char *feed_name;
static char *status_text;
static char *file_name;
static char *since_text;
static char *until_text;
static gint64 limit = 50;
static gboolean as_json;

static bool check_status(GError **error)
{
    Status status = STATUS_LOADED;
    return !status_text || status_from_name(status_text, &status) ||
           error_set(error, FAULT_USAGE,
                     "--status takes loaded, duplicate, conflict, failed, replaced or undone, and "
                     "not \"%s\"",
                     status_text);
}

/* `name` lends its key to the filter. One row more than the limit shows that there are more. */
static bool make_filter(HistoryFilter *filter, Fingerprint *name, GError **error)
{
    *filter = (HistoryFilter){.feed = feed_name,
                              .status = status_text,
                              .limit = limit > 0 && limit < INT64_MAX ? limit + 1 : 0};
    if (file_name && strpbrk(file_name, "*?")) {
        filter->name_glob = file_name;
    } else if (file_name) {
        fingerprint_name(name, file_name);
        filter->name_key = name->keys.name_key;
    }
    return check_status(error) && argument_limit(limit, error) &&
           (!since_text || argument_time("--since", since_text, &filter->since_usec, error)) &&
           (!until_text || argument_time("--until", until_text, &filter->until_usec, error));
}

/* A feed that is no longer configured still has its past; any other name is a slip. */
static bool check_feed(Db *db, const Config *config, bool exists, GError **error)
{
    if (!feed_name || config_find_feed(config, feed_name, NULL))
        return true;
    HistoryFilter filter = {.feed = feed_name, .limit = 1};
    g_autoptr(GPtrArray) any =
        exists && g_str_is_ascii(feed_name) ? history_list(db, &filter, error) : g_ptr_array_new();
    return any && (any->len > 0 || config_find_feed(config, feed_name, error));
}

static GPtrArray *find_files(const Config *config, GError **error)
{
    HistoryFilter filter;
    Fingerprint name = {0};
    g_autoptr(Db) db = db_new(&config->database, -1);
    int64_t version = 0;
    /* The transaction keeps the server from compiling the query, and ends with the connection. */
    if (!make_filter(&filter, &name, error) || !db_begin(db, error) ||
        !schema_check(db, &version, error) || !check_feed(db, config, version > 0, error))
        return NULL;
    return version > 0 ? history_list(db, &filter, error) : g_ptr_array_new();
}

static char *remark_on(const Outcome *file)
{
    if (file->duplicate_of)
        return g_strdup_printf("%s file %" PRId64, file->status == STATUS_CONFLICT ? "with" : "of",
                               file->duplicate_of);
    const char *text = file->reason ? file->reason : file->notes ? file->notes : "";
    if (g_utf8_strlen(text, -1) <= REMARK_CHARACTERS)
        return g_strdup(text);
    g_autofree char *start = g_utf8_substring(text, 0, REMARK_CHARACTERS - 3);
    return g_strconcat(start, "...", NULL);
}

static void add_row(OutputTable *table, const Outcome *file)
{
    g_autofree char *finished = output_time(file->finished_usec);
    g_autofree char *remark = remark_on(file);
    struct libscols_line *row = output_table_add_row(table);
    output_table_set(row, 0, "%" PRId64, file->id);
    output_table_set(row, 1, "%s", finished);
    output_table_set(row, 2, "%s", file->feed);
    output_table_set(row, 3, "%s", status_name(file->status));
    if (file->rows.read >= 0) {
        output_table_set(row, 4, "%" PRId64, file->rows.loaded);
        output_table_set(row, 5, "%" PRId64, file->rows.rejected);
    }
    output_table_set(row, 6, "%s", file->file_name);
    output_table_set(row, 7, "%s", remark);
}

static void print_table(const GPtrArray *files)
{
    g_autoptr(OutputTable) table = output_table_new((const char *const[]){
        ">ID", "FINISHED", "FEED", "STATUS", ">ROWS", ">REJECTED", "FILE", "REMARK", NULL});
    for (guint i = 0; i < files->len; i++)
        add_row(table, files->pdata[i]);
    output_table_print(table);
    if (files->len == 0)
        (void)printf("No files%s.\n", file_name && !strpbrk(file_name, "*?")
                                          ? "; to match part of a name, put * around it"
                                          : "");
}

static void print_json(const GPtrArray *files)
{
    g_autoptr(json_t) list = json_array();
    for (guint i = 0; i < files->len; i++)
        json_array_append_new(list, outcome_json(files->pdata[i]));
    output_print_json(list);
}

static ExitStatus history(const Invocation *invocation, GError **error)
{
    g_autoptr(GPtrArray) files = find_files(invocation->config, error);
    if (!files)
        return EXIT_UNUSABLE;
    bool more = limit > 0 && files->len > limit;
    if (more)
        g_ptr_array_set_size(files, (int)limit);
    (as_json ? print_json : print_table)(files);
    (void)fflush(stdout);
    if (more)
        (void)fputs("There are older files too: raise --limit, or set it to 0 for all.\n", stderr);
    return EXIT_FINE;
}

const Command COMMAND_HISTORY = {
    .name = "history",
    .summary = "List past files, the latest first",
    .examples = "  pgchute history --feed sales --status failed --since yesterday\n"
                "  pgchute history --name 'march*' --json\n",
    .options =
        (const GOptionEntry[]){
            {"feed", 0, 0, G_OPTION_ARG_FILENAME, (void *)&feed_name, "Only this feed's", "NAME"},
            {"status", 0, 0, G_OPTION_ARG_FILENAME, (void *)&status_text,
             "loaded, duplicate, conflict, failed, replaced or undone", "STATUS"},
            {"name", 0, 0, G_OPTION_ARG_FILENAME, (void *)&file_name,
             "A file name in any letter case, or a pattern with * and ?", "NAME"},
            {"since", 0, 0, G_OPTION_ARG_FILENAME, (void *)&since_text,
             "From this time on: 2024-03-01, \"2024-03-01 14:05\", today, 2h", "TIME"},
            {"until", 0, 0, G_OPTION_ARG_FILENAME, (void *)&until_text, "Before this time", "TIME"},
            {"limit", 0, 0, G_OPTION_ARG_INT64, &limit, "At most this many (default 50; 0 is all)",
             "COUNT"},
            {"json", 0, 0, G_OPTION_ARG_NONE, &as_json, "Print JSON", NULL},
            G_OPTION_ENTRY_NULL,
        },
    .run = history,
};
