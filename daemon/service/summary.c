#include "service/summary.h"

#include "output.h"

#include <inttypes.h>
#include <stdio.h>

static void add_tally(Tally *total, const Runner *runner)
{
    for (Status status = 0; status < STATUS_COUNT; status++)
        total->files[status] += runner->tally.files[status];
    total->rows_loaded += runner->tally.rows_loaded;
    total->rows_duplicate += runner->tally.rows_duplicate;
    total->rows_rejected += runner->tally.rows_rejected;
    total->left += runner->tally.left + queue_length(runner->queue);
}

static void add_count(GString *line, uint64_t count, const char *what)
{
    if (count > 0)
        g_string_append_printf(line, ", %" PRIu64 " %s", count, what);
}

static void print_total(const Tally *total, int64_t elapsed_usec)
{
    uint64_t loaded = total->files[STATUS_LOADED];
    g_autoptr(GString) line = g_string_new(NULL);
    g_string_printf(line, "%" PRIu64 " file%s loaded (%" PRIu64 " row%s", loaded,
                    loaded == 1 ? "" : "s", total->rows_loaded, total->rows_loaded == 1 ? "" : "s");
    add_count(line, total->rows_duplicate, "duplicate");
    add_count(line, total->rows_rejected, "rejected");
    g_string_append_c(line, ')');
    for (Status status = STATUS_LOADED + 1; status < STATUS_COUNT; status++)
        add_count(line, total->files[status], status_name(status));
    add_count(line, total->left, "left waiting");
    g_autofree char *elapsed = output_duration(elapsed_usec);
    (void)printf("%s in %s\n", line->str, elapsed);
}

ExitStatus summary_print(const Crew *crew, const GPtrArray *runners)
{
    Tally total = {0};
    bool unusable = false;
    for (guint i = 0; i < runners->len; i++) {
        const Runner *runner = runners->pdata[i];
        add_tally(&total, runner);
        unusable |= runner->unusable || !runner_is_finished(runner);
    }
    print_total(&total, g_get_monotonic_time() - crew->started_usec);
    if (unusable)
        return EXIT_UNUSABLE;
    return total.files[STATUS_FAILED] + total.files[STATUS_CONFLICT] > 0 ? EXIT_FILE : EXIT_FINE;
}
