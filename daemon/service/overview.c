#include "service/overview.h"

#include "progress.h"
#include "service/state.h"

#include <inttypes.h>

static void add_runner(Overview *overview, const Runner *runner)
{
    overview->standby += runner->standby;
    overview->overdue += runner->overdue;
    if (state_reason(runner) && overview->paused++ == 0)
        overview->first_paused = runner;
    overview->loading += runner_loading(runner);
    overview->waiting += runner_waiting(runner);
    overview->rows += runner->tally.rows_loaded;
    for (Status status = 0; status < STATUS_COUNT; status++)
        overview->handled += runner->tally.files[status];
    for (guint i = 0; i < runner->loads->len; i++) {
        const LoadJob *job = runner->loads->pdata[i];
        if (job->files > 0 && (!overview->load || job->total_bytes > overview->load->total_bytes))
            overview->load = job;
    }
}

Overview overview_of(const GPtrArray *runners)
{
    Overview overview = {.feeds = runners->len};
    for (guint i = 0; i < runners->len; i++)
        add_runner(&overview, runners->pdata[i]);
    return overview;
}

static char *name_load(const LoadJob *job)
{
    return g_strconcat(job->feed->name, ": ", job_load_file_name(job), NULL);
}

static void add_count(GString *line, uint64_t count, const char *what)
{
    if (count > 0)
        g_string_append_printf(line, "; %" PRIu64 " %s", count, what);
}

char *overview_line(const Overview *overview)
{
    g_autoptr(GString) line = g_string_new(NULL);
    const LoadJob *job = overview->load;
    g_autofree char *name = job ? name_load(job) : NULL;
    if (job)
        g_string_printf(line, "Loading %s, %u%%, %" PRId64 " rows", name,
                        progress_percent(job->bytes, job->total_bytes), (int64_t)job->rows);
    else
        g_string_printf(line, "Watching %u feed%s", overview->feeds,
                        overview->feeds == 1 ? "" : "s");
    add_count(line, overview->waiting, "waiting");
    add_count(line, overview->handled, "handled");
    add_count(line, overview->standby, "on standby");
    add_count(line, overview->overdue, "overdue");
    add_count(line, overview->paused, "paused");
    if (overview->first_paused)
        g_string_append_printf(line, " (%s: %s)", overview->first_paused->scope.feed->name,
                               state_reason(overview->first_paused));
    return text_escape(text_of(line->str), ESCAPE_CONTROLS);
}

/* One large file shows its own progress, and small ones that of the whole run. */
void overview_draw(const Overview *overview)
{
    const LoadJob *job = overview->load;
    uint64_t total = overview->handled + overview->loading + overview->waiting;
    g_autofree char *name = name_load(job);
    g_autofree char *label =
        g_strdup_printf("%s (file %" PRIu64 " of %" PRIu64 ")", name, overview->handled + 1, total);
    if (job->total_bytes > BATCH_MAX_BYTES)
        progress_show(label, job->bytes, job->total_bytes, job->rows);
    else
        progress_show(label, overview->handled, total, (int64_t)overview->rows);
}
