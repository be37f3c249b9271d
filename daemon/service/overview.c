#include "service/overview.h"

#include "progress.h"
#include "service/state.h"

#include "base/text.h"

#include <inttypes.h>
#include <stdio.h>

static void add_runner(Overview *overview, const Runner *runner)
{
    overview->standby += runner->spool_state == SPOOL_STANDBY;
    overview->overdue += runner->overdue;
    overview->held += runner->hold != NULL;
    if (state_reason(runner) && overview->paused++ == 0)
        overview->first_paused = runner;
    overview->loading += runner_loading(runner);
    overview->waiting += runner_waiting(runner);
    overview->rows += runner->counters.rows_loaded;
    for (Status status = 0; status < STATUS_COUNT; status++)
        overview->handled += runner->counters.files[status];
    for (guint i = 0; i < runner->loads->len; i++) {
        const LoadProgress *load = runner->loads->pdata[i];
        if (load->files > 0 && (!overview->load || load->total_bytes > overview->load->total_bytes))
            overview->load = load;
    }
}

Overview overview_of(const GPtrArray *runners)
{
    Overview overview = {.feeds = runners->len};
    for (guint i = 0; i < runners->len; i++)
        add_runner(&overview, runners->pdata[i]);
    return overview;
}

static char *name_load(const LoadProgress *load)
{
    return g_strconcat(load->feed->name, ": ", load->file_name, NULL);
}

static void add_count(GString *line, const char *separator, uint64_t count, const char *what)
{
    if (count > 0)
        g_string_append_printf(line, "%s %" PRIu64 " %s", separator, count, what);
}

char *overview_line(const Overview *overview)
{
    g_autoptr(GString) line = g_string_new(NULL);
    const LoadProgress *load = overview->load;
    g_autofree char *name = load ? name_load(load) : NULL;
    if (load)
        g_string_printf(line, "Loading %s, %u%%, %" PRId64 " rows", name,
                        progress_percent(load->bytes, load->total_bytes), (int64_t)load->rows);
    else
        g_string_printf(line, "Watching %u feed%s", overview->feeds, PLURAL(overview->feeds));
    add_count(line, ";", overview->waiting, "waiting");
    add_count(line, ";", overview->handled, "handled");
    add_count(line, ";", overview->standby, "on standby");
    add_count(line, ";", overview->overdue, "overdue");
    add_count(line, ";", overview->held, "held");
    add_count(line, ";", overview->paused, "paused");
    if (overview->first_paused)
        g_string_append_printf(line, " (%s: %s)", overview->first_paused->scope.feed->name,
                               state_reason(overview->first_paused));
    return text_escape(text_of(line->str), ESCAPE_CONTROLS);
}

/* One large file shows its own progress, and small ones that of the whole run. */
void overview_draw(const Overview *overview)
{
    const LoadProgress *load = overview->load;
    uint64_t total = overview->handled + overview->loading + overview->waiting;
    g_autofree char *name = name_load(load);
    g_autofree char *label =
        g_strdup_printf("%s (file %" PRIu64 " of %" PRIu64 ")", name, overview->handled + 1, total);
    if (load->total_bytes > BATCH_MAX_BYTES)
        progress_show(label, load->bytes, load->total_bytes, load->rows);
    else
        progress_show(label, overview->handled, total, (int64_t)overview->rows);
}

static void add_counters(FeedCounters *total, const Runner *runner)
{
    for (Status status = 0; status < STATUS_COUNT; status++)
        total->files[status] += runner->counters.files[status];
    total->rows_loaded += runner->counters.rows_loaded;
    total->rows_duplicate += runner->counters.rows_duplicate;
    total->rows_rejected += runner->counters.rows_rejected;
    total->left += runner->counters.left + queue_length(runner->queue);
}

static void print_total(const FeedCounters *total, int64_t elapsed_usec)
{
    uint64_t loaded = total->files[STATUS_LOADED];
    g_autoptr(GString) line = g_string_new(NULL);
    g_string_printf(line, "%" PRIu64 " file%s loaded (%" PRIu64 " row%s", loaded, PLURAL(loaded),
                    total->rows_loaded, PLURAL(total->rows_loaded));
    add_count(line, ",", total->rows_duplicate, "duplicate");
    add_count(line, ",", total->rows_rejected, "rejected");
    g_string_append_c(line, ')');
    for (Status status = STATUS_LOADED + 1; status < STATUS_COUNT; status++)
        add_count(line, ",", total->files[status], status_name(status));
    add_count(line, ",", total->left, "left waiting");
    g_autofree char *elapsed = output_duration(elapsed_usec);
    (void)printf("%s in %s\n", line->str, elapsed);
}

ExitStatus overview_print_total(const Runtime *runtime, const GPtrArray *runners)
{
    FeedCounters total = {0};
    bool unusable = false;
    bool held = false;
    for (guint i = 0; i < runners->len; i++) {
        const Runner *runner = runners->pdata[i];
        add_counters(&total, runner);
        held |= runner->hold && queue_length(runner->queue) > 0;
        unusable |= runner->counters.unusable > 0 || !runner_is_finished(runner);
    }
    print_total(&total, g_get_monotonic_time() - runtime->started_usec);
    if (unusable)
        return EXIT_UNUSABLE;
    return held || total.files[STATUS_FAILED] + total.files[STATUS_CONFLICT] > 0 ? EXIT_FILE
                                                                                 : EXIT_FINE;
}
