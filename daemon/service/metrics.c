#include "service/metrics.h"

#include "base/name.h"
#include "service/state.h"
#include "spool/folder.h"

#include <fcntl.h>
#include <inttypes.h>

typedef struct {
    const char *name;
    const char *type;
    const char *help;
} Metric;

static const Metric FILES = {"files_total", "counter", "Files handled, by status."};

/* In the order of feed_values. */
static const Metric PER_FEED[] = {
    {"rows_loaded_total", "counter", "Rows loaded."},
    {"rows_duplicate_total", "counter", "Rows dropped because their key was known."},
    {"rows_rejected_total", "counter", "Bad rows of files that loaded."},
    {"file_bytes_total", "counter", "The size of the files handled."},
    {"files_waiting", "gauge", "Files that have not begun to load."},
    {"files_loading", "gauge", "Files that are loading."},
    {"files_unmatched", "gauge", "Files in the incoming folder that are left alone."},
    {"feed_paused", "gauge", "1 while the folders, the table or the database cannot be used."},
    {"feed_held", "gauge", "1 while a failed file holds the later ones back."},
    {"feed_standby", "gauge", "1 while another process has the feed."},
    {"feed_overdue", "gauge", "1 while no file has loaded within expect_every."},
    {"last_load_timestamp_seconds", "gauge", "When a file last loaded; 0 if none is known."},
};

typedef struct {
    uint64_t of[G_N_ELEMENTS(PER_FEED)];
} Values;

static Values feed_values(const Runner *runner)
{
    return (Values){{
        runner->counters.rows_loaded,
        runner->counters.rows_duplicate,
        runner->counters.rows_rejected,
        runner->counters.bytes,
        runner_waiting(runner),
        runner_loading(runner),
        runner->unmatched ? g_hash_table_size(runner->unmatched) : 0,
        state_reason(runner) != NULL,
        runner->hold != NULL,
        runner->spool_state == SPOOL_STANDBY,
        runner->overdue,
        (uint64_t)(runner->last_load_usec / G_USEC_PER_SEC),
    }};
}

static void add_heading(GString *text, const Metric *metric)
{
    g_string_append_printf(text, "# HELP pgchute_%s %s\n# TYPE pgchute_%s %s\n", metric->name,
                           metric->help, metric->name, metric->type);
}

/* A feed's name has no character that a label would have to escape. */
static void add_files(GString *text, const Runner *runner)
{
    for (Status status = STATUS_LOADED; status <= STATUS_FAILED; status++)
        g_string_append_printf(text, "pgchute_%s{feed=\"%s\",status=\"%s\"} %" PRIu64 "\n",
                               FILES.name, runner->scope.feed->name, status_name(status),
                               runner->counters.files[status]);
}

char *metrics_format(const GPtrArray *runners, bool running)
{
    GString *text = g_string_new(NULL);
    add_heading(text, &(Metric){"running", "gauge", "0 once the process has ended in good order."});
    g_string_append_printf(text, "pgchute_running %d\n", running);
    add_heading(text, &FILES);
    for (guint i = 0; i < runners->len; i++)
        add_files(text, runners->pdata[i]);
    for (size_t metric = 0; metric < G_N_ELEMENTS(PER_FEED); metric++) {
        add_heading(text, &PER_FEED[metric]);
        for (guint i = 0; i < runners->len; i++) {
            const Runner *runner = runners->pdata[i];
            g_string_append_printf(text, "pgchute_%s{feed=\"%s\"} %" PRIu64 "\n",
                                   PER_FEED[metric].name, runner->scope.feed->name,
                                   feed_values(runner).of[metric]);
        }
    }
    return g_string_free(text, FALSE);
}

bool metrics_write(const char *path, const char *text, GError **error)
{
    g_autofree char *above = g_path_get_dirname(path);
    g_auto(Fd) folder = folder_open(above, above, FOLDER_SHARED, error);
    if (folder >= 0 &&
        file_write((FolderEntry){folder, name_base(path)}, text_of(text), WRITE_PUBLIC, error))
        return true;
    g_prefix_error(error, "cannot write `metrics_file` %s: ", path);
    return false;
}
