#include "command.h"

#include "base/text.h"
#include "ledger/history.h"
#include "ledger/hold.h"
#include "ledger/parts.h"
#include "ledger/schema.h"
#include "service/state.h"

#include <inttypes.h>
#include <stdio.h>

static gboolean as_json;
static gboolean as_check;
static char *only_feed;

static int64_t midnight_usec(void)
{
    g_autoptr(GDateTime) now = g_date_time_new_now_local();
    g_autoptr(GDateTime) midnight =
        g_date_time_new_local(g_date_time_get_year(now), g_date_time_get_month(now),
                              g_date_time_get_day_of_month(now), 0, 0, 0);
    return g_date_time_to_unix(midnight) * G_USEC_PER_SEC;
}

static bool read_summaries(Db *db, const Feed *feeds, size_t count, FeedSummary *summaries,
                           GError **error)
{
    g_autofree const char **names = g_new(const char *, count);
    for (size_t i = 0; i < count; i++)
        names[i] = feeds[i].name;
    int64_t version = 0;
    return db_connect(db, error) && schema_check(db, &version, error) &&
           (version == 0 || history_summarize(db, names, count, midnight_usec(), summaries, error));
}

/* The daemon's word would not do, since a feed that runs from cron is held between its runs. */
static bool add_hold(Db *db, const Feed *feed, json_t *description, GError **error)
{
    g_autoptr(Outcome) failed = NULL;
    if (!hold_find_in_any_version(db, feed, &failed, error))
        return false;
    g_autofree char *reason = failed ? hold_describe(failed) : NULL;
    if (failed)
        json_object_set_new(description, "held_by",
                            json_pack("{sI so so}", "id", (json_int_t)failed->id, "file",
                                      output_json_text(failed->file_name), "reason",
                                      output_json_text(reason)));
    return true;
}

static void add_partly_loaded(const GPtrArray *files, const Feed *feed, json_t *description)
{
    json_t *list = json_array();
    for (guint i = 0; files && i < files->len; i++) {
        const PartlyLoaded *file = files->pdata[i];
        if (!g_str_equal(file->feed, feed->name))
            continue;
        g_autofree char *reason = g_strdup_printf(
            "%" PRId64 " of its rows are in the table, and the rest have yet to follow",
            file->rows_loaded);
        json_array_append_new(list, json_pack("{sI so ss}", "id", (json_int_t)file->id, "file",
                                              output_json_text(file->file_name), "reason", reason));
    }
    json_object_set_new(description, "partly_loaded", list);
}

static json_t *describe_today(const FeedSummary *summary)
{
    json_t *today = json_object();
    for (Status status = 0; status < STATUS_COUNT; status++)
        json_object_set_new(today, status_name(status), json_integer(summary->files[status]));
    json_object_set_new(today, "rows_loaded", json_integer(summary->rows_loaded));
    json_object_set_new(today, "rows_rejected", json_integer(summary->rows_rejected));
    return today;
}

/* `summary` is NULL if the database could not be asked. */
static json_t *describe_feed(const FeedScope *scope, const FeedSummary *summary)
{
    const Feed *feed = scope->feed;
    g_autoptr(GError) error = NULL;
    g_autoptr(json_t) state = state_read(feed, &error);
    if (!state)
        state = state_describe_stopped(scope);
    json_t *all = json_pack("{ss}", "feed", feed->name);
    json_object_update(all, state);
    if (error)
        json_object_update_new(all, json_pack("{ss so}", "state", "unknown", "reason",
                                              output_json_text(error->message)));
    int64_t last = summary ? summary->last_load_usec : 0;
    bool overdue = json_is_true(json_object_get(state, "overdue"));
    if (last && feed->expect_every_usec)
        overdue = g_get_real_time() - last > (int64_t)feed->expect_every_usec;
    json_object_update_new(all, json_pack("{sn sb so so}", "held_by", "overdue", overdue,
                                          "last_load", output_json_time(last), "today",
                                          summary ? describe_today(summary) : json_null()));
    return all;
}

static const char *text_at(const json_t *object, const char *key)
{
    const char *text = json_string_value(json_object_get(object, key));
    return text ? text : "";
}

static int64_t number_at(const json_t *object, const char *key)
{
    return json_integer_value(json_object_get(object, key));
}

static bool is_in_state(const json_t *feed, const char *state)
{
    return g_str_equal(text_at(feed, "state"), state);
}

static bool is_held(const json_t *feed)
{
    return json_is_object(json_object_get(feed, "held_by"));
}

static void add_row(OutputTable *table, const json_t *feed, const FeedSummary *summary)
{
    struct libscols_line *row = output_table_add_row(table);
    output_table_set(row, 0, "%s", text_at(feed, "feed"));
    output_table_set(row, 1, "%s%s%s", text_at(feed, "state"),
                     is_held(feed) && !is_in_state(feed, "held") ? ", held" : "",
                     json_is_true(json_object_get(feed, "overdue")) ? ", overdue" : "");
    output_table_set(row, 2, "%" PRId64, number_at(feed, "waiting"));
    output_table_set(row, 3, "%" PRId64, number_at(feed, "unmatched"));
    if (!summary)
        return;
    g_autofree char *last = output_time(summary->last_load_usec);
    output_table_set(row, 4, "%s", summary->last_load_usec ? last : "never");
    for (Status status = STATUS_LOADED; status <= STATUS_FAILED; status++)
        output_table_set(row, 5 + status, "%" PRId64, summary->files[status]);
    output_table_set(row, 9, "%" PRId64, summary->rows_loaded);
}

static void add_files(GString *notes, const json_t *feed, const char *key, const char *verb)
{
    const json_t *files = json_object_get(feed, key);
    for (size_t i = 0; i < json_array_size(files); i++) {
        const json_t *file = json_array_get(files, i);
        output_append_line(notes, "%s: %s %s: %s", text_at(feed, "feed"), text_at(file, "file"),
                           verb, text_at(file, "reason"));
    }
}

static void add_notes(GString *notes, const json_t *feed)
{
    if (*text_at(feed, "reason"))
        output_append_line(notes, "%s: %s", text_at(feed, "feed"), text_at(feed, "reason"));
    if (is_held(feed))
        output_append_line(notes, "%s: %s", text_at(feed, "feed"),
                           text_at(json_object_get(feed, "held_by"), "reason"));
    const json_t *loads = json_object_get(feed, "loading");
    for (size_t i = 0; i < json_array_size(loads); i++) {
        const json_t *load = json_array_get(loads, i);
        output_append_line(notes, "%s: %s is loading%s: %" PRId64 "%%, %" PRId64 " rows",
                           text_at(feed, "feed"), text_at(load, "file"),
                           number_at(load, "files") > 1 ? " with others" : "",
                           number_at(load, "percent"), number_at(load, "rows"));
    }
    add_files(notes, feed, "partly_loaded", "is partly loaded");
    add_files(notes, feed, "held_up", "is waiting");
    add_files(notes, feed, "unmatched_files", "is left alone");
}

static void print_feeds(const json_t *feeds, const FeedSummary *summaries)
{
    g_autoptr(OutputTable) table = output_table_new((const char *const[]){
        "FEED", "STATE", ">WAITING", ">UNMATCHED", "LAST LOAD", ">TODAY: LOADED", ">DUPLICATE",
        ">CONFLICT", ">FAILED", ">ROWS", NULL});
    g_autoptr(GString) notes = g_string_new(NULL);
    for (size_t i = 0; i < json_array_size(feeds); i++) {
        add_row(table, json_array_get(feeds, i), summaries ? &summaries[i] : NULL);
        add_notes(notes, json_array_get(feeds, i));
    }
    output_table_print(table);
    if (json_array_size(feeds) == 0)
        (void)puts("No feeds are configured.");
    if (notes->len > 0)
        (void)printf("\n%s", notes->str);
}

/* A feed that is known to need attention decides the status, even if the database is away. */
static ExitStatus check(const json_t *feeds, GError **error)
{
    ExitStatus status = *error ? command_report(*error) : EXIT_FINE;
    g_clear_error(error);
    for (size_t i = 0; i < json_array_size(feeds); i++) {
        const json_t *feed = json_array_get(feeds, i);
        if (is_in_state(feed, "paused") || is_in_state(feed, "stopped") || is_held(feed) ||
            json_is_true(json_object_get(feed, "overdue")))
            return EXIT_FILE;
        if (is_in_state(feed, "unknown"))
            status = EXIT_UNUSABLE;
    }
    return status;
}

/* Without the database it still prints what the folders say, and then the error. */
static ExitStatus run(const Invocation *invocation, GError **error)
{
    const Config *config = invocation->config;
    const Feed *first = only_feed ? config_find_feed(config, only_feed, error) : config->feeds;
    if (only_feed && !first)
        return EXIT_USAGE;
    size_t count = only_feed ? 1 : config->feed_count;
    g_autofree FeedSummary *summaries = g_new0(FeedSummary, count);
    g_autoptr(Db) db = db_new(&config->database, -1);
    bool known = count == 0 || read_summaries(db, first, count, summaries, error);
    g_autoptr(GPtrArray) partly_loaded = count && known ? parts_list(db, error) : NULL;
    known = known && !*error;
    g_autoptr(json_t) feeds = json_array();
    for (size_t i = 0; i < count; i++) {
        FeedScope scope = {&first[i], config->feeds, config->feed_count};
        json_array_append_new(feeds, describe_feed(&scope, known ? &summaries[i] : NULL));
        add_partly_loaded(partly_loaded, &first[i], json_array_get(feeds, i));
        known = known && add_hold(db, &first[i], json_array_get(feeds, i), error);
    }
    if (as_json)
        output_print_json(feeds);
    else
        print_feeds(feeds, known ? summaries : NULL);
    (void)fflush(stdout);
    return as_check ? check(feeds, error) : EXIT_FINE;
}

const Command COMMAND_STATUS = {
    .name = "status",
    .summary = "Show what each feed is doing, and what it has done today",
    .examples = "  pgchute status\n"
                "  pgchute status --check >/dev/null || echo needs attention\n"
                "  pgchute status --json | jq '.[] | select(.state == \"paused\")'\n",
    .options =
        (const GOptionEntry[]){
            {"feed", 0, 0, G_OPTION_ARG_FILENAME, (void *)&only_feed, "Only this feed", "NAME"},
            {"json", 0, 0, G_OPTION_ARG_NONE, &as_json, "Print JSON", NULL},
            {"check", 0, 0, G_OPTION_ARG_NONE, &as_check,
             "Exit with 1 if a feed is paused, held, overdue or stopped", NULL},
            G_OPTION_ENTRY_NULL},
    .run = run,
};
