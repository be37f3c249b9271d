#include "cli/check_file.h"

#include "cli/arguments.h"
#include "progress.h"

#include "spool/folder.h"
#include "spool/match.h"

#include <inttypes.h>

typedef bool FeedTest(const Config *config, const Feed *feed, const char *path);

static bool has_folder_of(G_GNUC_UNUSED const Config *config, const Feed *feed, const char *path)
{
    return path_below(path, feed->incoming) || path_below(path, feed->processed) ||
           path_below(path, feed->rejected) || path_below(path, feed->failed);
}

static bool would_pick_up(const Config *config, const Feed *feed, const char *path)
{
    FeedScope scope = {feed, config->feeds, config->feed_count};
    return match_name(&scope, match_delivery_name(feed, path)) == MATCH_FILE;
}

/* Keeps the feeds that pass, unless none does. */
static void narrow(GPtrArray *feeds, FeedTest *test, const Config *config, const char *path)
{
    guint kept = 0;
    for (guint i = 0; i < feeds->len; i++)
        if (test(config, feeds->pdata[i], path))
            feeds->pdata[kept++] = feeds->pdata[i];
    if (kept)
        g_ptr_array_set_size(feeds, (int)kept);
}

static const Feed *find_feed(const Config *config, const char *path, GError **error)
{
    g_autoptr(GPtrArray) feeds = g_ptr_array_new();
    for (size_t i = 0; i < config->feed_count; i++)
        g_ptr_array_add(feeds, (void *)&config->feeds[i]);
    narrow(feeds, has_folder_of, config, path);
    narrow(feeds, would_pick_up, config, path);
    if (feeds->len == 1)
        return feeds->pdata[0];
    if (feeds->len == 0)
        error_set(error, FAULT_USAGE,
                  "there are no feeds yet; `pgchute init` writes one for a file");
    else
        error_set(error, FAULT_USAGE, "it could be for %s or %s%s: say which with --feed NAME",
                  ((Feed *)feeds->pdata[0])->name, ((Feed *)feeds->pdata[1])->name,
                  feeds->len > 2 ? " or others" : "");
    return NULL;
}

/* A file is read again after the server refuses a row, and is then explained again. */
static void explain(void *context, G_GNUC_UNUSED const Delivery *delivery, const char *line)
{
    GPtrArray *lines = context;
    if (lines->len && g_str_equal(lines->pdata[0], line))
        g_ptr_array_set_size(lines, 0);
    g_ptr_array_add(lines, g_strdup(line));
}

static void print_verdict(const char *path, const Outcome *outcome, Findings *findings)
{
    if (outcome->status == STATUS_LOADED) {
        g_autoptr(GString) more = g_string_new(NULL);
        if (outcome->rows.skipped)
            g_string_append_printf(more, ", %" PRId64 " skipped", outcome->rows.skipped);
        if (outcome->rows.deleted)
            g_string_append_printf(more, "; it would delete %" PRId64, outcome->rows.deleted);
        finding_ok("%s: %s would load %" PRId64 " of its %" PRId64 " rows (%" PRId64
                   " duplicate, %" PRId64 " rejected%s)",
                   path, outcome->feed, outcome->rows.loaded, outcome->rows.read,
                   outcome->rows.duplicate, outcome->rows.rejected, more->str);
    } else if (outcome->status == STATUS_DUPLICATE) {
        finding_ok("%s: %s would reject it as a duplicate: %s", path, outcome->feed,
                   outcome->reason);
    } else {
        g_autoptr(GError) error = NULL;
        error_fail(&error, outcome->failure, "in %s it would %s: %s", outcome->feed,
                   outcome->status == STATUS_FAILED ? "fail" : "be a conflict", outcome->reason);
        finding_problem(findings, path, error);
    }
}

static void print_details(const Outcome *outcome, const GPtrArray *explanation)
{
    for (guint i = 0; i < explanation->len; i++)
        finding_detail("%s", (char *)explanation->pdata[i]);
    if (outcome->notes)
        finding_detail("note: %s", outcome->notes);
    finding_bad_rows(outcome);
}

static bool rehearse(Loader *loader, const Feed *feed, const char *given, Delivery *delivery,
                     Findings *findings, GError **error)
{
    g_autoptr(GPtrArray) explanation = g_ptr_array_new_with_free_func(g_free);
    LoadHooks hooks = {
        .progress = progress_of_delivery, .explain = explain, .context = explanation};
    loader_dry_run(loader, feed, delivery, &hooks);
    progress_clear();
    g_autoptr(Outcome) outcome = delivery->outcome;
    if (!outcome)
        return error_pass(error, &delivery->error);
    print_verdict(given, outcome, findings);
    print_details(outcome, explanation);
    return true;
}

static bool try_file(Loader *loader, const Config *config, const Feed *chosen, const char *given,
                     Findings *findings, GError **error)
{
    struct stat status;
    g_auto(Fd) fd = argument_open(given, &status, error);
    g_autofree char *path = g_canonicalize_filename(given, NULL);
    const Feed *feed = fd < 0 || chosen ? chosen : find_feed(config, path, error);
    if (fd < 0 || !feed)
        return false;

    const char *name = match_delivery_name(feed, path);
    g_autofree char *arrival = g_build_filename(feed->incoming, name, NULL);
    Delivery delivery = {.name = name, .path = arrival, .fd = fd, .size = (uint64_t)status.st_size};
    if (!rehearse(loader, feed, given, &delivery, findings, error))
        return false;
    if (!would_pick_up(config, feed, path))
        finding_advice("%s: %s would not pick up a file of this name. Rename it, or set `match`",
                       given, feed->name);
    return true;
}

void check_file(Loader *loader, const Config *config, const Feed *feed, const char *path,
                Findings *findings)
{
    g_autoptr(GError) error = NULL;
    if (!try_file(loader, config, feed, path, findings, &error))
        finding_problem(findings, path, error);
}
