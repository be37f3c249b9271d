#include "service/report.h"

#include "service/journal.h"
#include "service/loop.h"
#include "service/metrics.h"
#include "service/overview.h"
#include "service/state.h"

#include <malloc.h>
#include <systemd/sd-daemon.h>

#define INTERVAL_USEC 200000

/* A report right after an event would compete with the load that the event starts. */
#define DELAY_USEC 30000

/* A `run --once` that is over sooner than this is spared a state file for each feed. */
#define ONCE_STATES_USEC 1000000

/* The metrics file's age then tells whether the process is alive. */
#define HEARTBEAT_USEC 60000000

struct Report {
    Runtime *runtime;
    const GPtrArray *runners;
    int64_t reported_usec;
    int64_t due_usec;
    char *status_line;
    char *last_error; /* the last error that was logged */
};

typedef struct {
    int home;
    char *text;
} StateFile;

typedef struct {
    Job job;
    Report *report;
    GArray *states;
    char *metrics_path;
    char *metrics; /* or NULL */
    bool idle;
    GError *error;
} WriteJob;

Report *report_new(Runtime *runtime, const GPtrArray *runners)
{
    Report report = {
        .runtime = runtime, .runners = runners, .due_usec = runtime->started_usec + DELAY_USEC};
    /* A short `run --once` ends before its first report. */
    if (runtime->once)
        report.due_usec += INTERVAL_USEC;
    return g_memdup2(&report, sizeof report);
}

void report_free(Report *report)
{
    g_free(report->status_line);
    g_free(report->last_error);
    g_free(report);
}

static void log_error(Report *report, const GError *error)
{
    if (!error || g_strcmp0(report->last_error, error->message) == 0)
        return;
    journal_write(EVENT_ERROR, NULL, NULL, "%s", error->message);
    g_free(report->last_error);
    report->last_error = g_strdup(error->message);
}

static void write_files(Job *base, void **kept G_GNUC_UNUSED)
{
    WriteJob *job = (WriteJob *)base;
    bool written = !job->metrics || metrics_write(job->metrics_path, job->metrics, &job->error);
    for (guint i = 0; i < job->states->len; i++) {
        const StateFile *state = &g_array_index(job->states, StateFile, i);
        written &= state_write(state->home, state->text, written ? &job->error : NULL);
    }
    /* A report follows every spell of work, which makes it the time to give memory back. */
    if (job->idle)
        malloc_trim(0);
}

static void after_writing(Job *base)
{
    g_autofree WriteJob *job = (WriteJob *)base;
    job->report->runtime->reporting = false;
    log_error(job->report, job->error);
    /* A file that could not be written is tried again with the next report. */
    for (guint i = 0; job->error && i < job->report->runners->len; i++)
        g_clear_pointer(&((Runner *)job->report->runners->pdata[i])->stated, json_decref);
    for (guint i = 0; i < job->states->len; i++)
        free(g_array_index(job->states, StateFile, i).text);
    g_array_unref(job->states);
    g_free(job->metrics_path);
    g_free(job->metrics);
    g_clear_error(&job->error);
}

static bool has_news(const Runner *runner)
{
    return runner->changed || runner->loads->len > 0;
}

static void add_state(GArray *states, Runner *runner)
{
    g_autoptr(json_t) former = runner->stated;
    runner->stated = state_describe(runner);
    if (json_equal(former, runner->stated))
        return;
    StateFile file = {spool_home(runner->spool), json_dumps(runner->stated, JSON_COMPACT)};
    g_array_append_val(states, file);
}

/* The metrics of one feed would take the place of everyone's. */
static bool writes_metrics(const Report *report, const Config *config)
{
    return config->metrics_file && !report->runtime->only;
}

static void start_writing(Report *report, const Config *config)
{
    WriteJob job = {
        .job = {write_files, after_writing},
        .report = report,
        .idle = pool_running(report->runtime->workers) == 0,
        .states = g_array_new(FALSE, FALSE, sizeof(StateFile)),
        .metrics_path = g_strdup(config->metrics_file),
        .metrics = writes_metrics(report, config) ? metrics_format(report->runners, true) : NULL,
    };
    bool writes_states = !report->runtime->once ||
                         report->reported_usec - report->runtime->started_usec > ONCE_STATES_USEC;
    for (guint i = 0; writes_states && i < report->runners->len; i++) {
        Runner *runner = report->runners->pdata[i];
        if (has_news(runner) && runner->spool && runner->spool_state != SPOOL_STALE)
            add_state(job.states, runner);
        runner->changed = false;
    }
    report->runtime->reporting = true;
    pool_start(report->runtime->background, g_memdup2(&job, sizeof job));
}

static void show_overview(Report *report)
{
    Overview overview = overview_of(report->runners);
    if (report->runtime->once && overview.load)
        overview_draw(&overview);
    g_autofree char *line = overview_line(&overview);
    if (g_strcmp0(line, report->status_line) == 0)
        return;
    sd_notifyf(0, "STATUS=%s", line);
    g_free(report->status_line);
    report->status_line = g_steal_pointer(&line);
}

static void plan(Report *report, int64_t now_usec)
{
    int64_t soon = MAX(report->reported_usec + INTERVAL_USEC, now_usec + DELAY_USEC);
    for (guint i = 0; report->reported_usec && soon < report->due_usec && i < report->runners->len;
         i++)
        if (has_news(report->runners->pdata[i]))
            report->due_usec = soon;
}

int64_t report_if_due(Report *report, const Config *config)
{
    int64_t now = g_get_monotonic_time();
    if (report->due_usec <= now) {
        report->reported_usec = now;
        report->due_usec = config->metrics_file ? now + HEARTBEAT_USEC : NEVER;
        show_overview(report);
        if (!report->runtime->reporting && pool_has_room(report->runtime->background))
            start_writing(report, config);
    }
    plan(report, now);
    return report->due_usec;
}

void report_finally(Report *report, const Config *config)
{
    for (guint i = 0; i < report->runners->len; i++) {
        const Runner *runner = report->runners->pdata[i];
        if (runner->spool)
            state_forget(spool_home(runner->spool));
    }
    if (!writes_metrics(report, config))
        return;
    g_autofree char *metrics = metrics_format(report->runners, false);
    g_autoptr(GError) error = NULL;
    if (!metrics_write(config->metrics_file, metrics, &error))
        log_error(report, error);
}
