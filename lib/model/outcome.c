#include "model/outcome.h"

#include "base/text.h"

#include <inttypes.h>

static const char *const STATUS_NAMES[STATUS_COUNT] = {
    "loaded", "duplicate", "conflict", "failed", "replaced", "undone",
};

const char *status_name(Status status)
{
    return STATUS_NAMES[status];
}

bool status_from_name(const char *name, Status *status)
{
    for (*status = STATUS_LOADED; *status < STATUS_COUNT; (*status)++)
        if (g_str_equal(name, STATUS_NAMES[*status]))
            return true;
    return false;
}

Problem *problem_copy(const Problem *problem)
{
    Problem copy = *problem;
    copy.table = g_strdup(problem->table);
    copy.place = g_strdup(problem->place);
    copy.column = g_strdup(problem->column);
    copy.reason = g_strdup(problem->reason);
    copy.raw = g_strdup(problem->raw);
    return g_memdup2(&copy, sizeof copy);
}

void problem_free(Problem *problem)
{
    g_free((void *)problem->table);
    g_free((void *)problem->place);
    g_free((void *)problem->column);
    g_free((void *)problem->reason);
    g_free((void *)problem->raw);
    g_free(problem);
}

char *problem_describe(const Problem *problem)
{
    if (!problem->column)
        return g_strdup_printf("%s: %s", problem->place, problem->reason);
    return g_strdup_printf("%s, column \"%s\": %s", problem->place, problem->column,
                           problem->reason);
}

static void table_counts_free(void *table)
{
    g_free(((TableCounts *)table)->name);
    g_free(table);
}

Outcome *outcome_new(const char *feed, const char *file_name, const char *file_path)
{
    Outcome outcome = {
        .feed = g_strdup(feed),
        .file_name = g_strdup(file_name),
        .file_path = g_strdup(file_path),
        .size_bytes = -1,
        .started_usec = g_get_real_time(),
        .problems = g_ptr_array_new_with_free_func((GDestroyNotify)problem_free),
        .tables = g_ptr_array_new_with_free_func(table_counts_free),
    };
    return g_memdup2(&outcome, sizeof outcome);
}

void outcome_free(Outcome *outcome)
{
    g_free(outcome->feed);
    g_free(outcome->file_name);
    g_free(outcome->origin_name);
    g_free(outcome->file_path);
    g_free(outcome->archive_path);
    g_free(outcome->reason);
    g_free(outcome->notes);
    g_free(outcome->drift);
    g_free(outcome->scope_keys);
    g_strfreev(outcome->rejects_endings);
    g_ptr_array_unref(outcome->problems);
    g_ptr_array_unref(outcome->tables);
    g_free(outcome);
}

TableCounts *outcome_add_table(Outcome *outcome, const char *name)
{
    TableCounts *table = g_new0(TableCounts, 1);
    table->name = g_strdup(name);
    g_ptr_array_add(outcome->tables, table);
    return table;
}

const char *outcome_rejects_ending(const Outcome *outcome, size_t target)
{
    char **endings = outcome->rejects_endings;
    return endings && target < g_strv_length(endings) && *endings[target] ? endings[target] : NULL;
}

void outcome_set_rejects_ending(Outcome *outcome, size_t target, const char *ending)
{
    size_t count = MAX(outcome->tables->len, 1);
    char **endings = g_new0(char *, count + 1);
    for (size_t i = 0; i < count; i++) {
        const char *own = i == target ? ending : outcome_rejects_ending(outcome, i);
        endings[i] = g_strdup(own ? own : "");
    }
    g_strfreev(outcome->rejects_endings);
    outcome->rejects_endings = endings;
}

void outcome_add_note(Outcome *outcome, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *note = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_autofree char *earlier = outcome->notes;
    outcome->notes = earlier ? g_strconcat(earlier, "; ", note, NULL) : g_steal_pointer(&note);
}

static void append_counts(GString *line, const Outcome *outcome)
{
    g_string_append_printf(line, ": %" PRId64 " row%s", outcome->rows.loaded,
                           PLURAL(outcome->rows.loaded));
    if (outcome->rows.duplicate)
        g_string_append_printf(line, ", %" PRId64 " duplicate", outcome->rows.duplicate);
    if (outcome->rows.rejected)
        g_string_append_printf(line, ", %" PRId64 " rejected", outcome->rows.rejected);
    if (outcome->rows.skipped)
        g_string_append_printf(line, ", %" PRId64 " skipped", outcome->rows.skipped);
    if (outcome->rows.deleted)
        g_string_append_printf(line, ", %" PRId64 " deleted", outcome->rows.deleted);
}

static void append_pointer_to_rest(GString *line, const Outcome *outcome)
{
    g_string_append_printf(line, " (and %" PRId64 " more", outcome->rows.rejected - 1);
    if (outcome->archive_path)
        g_string_append_printf(line, ", see %s" REASON_SUFFIX, outcome->archive_path);
    g_string_append_c(line, ')');
}

static char *headline(const Outcome *outcome, bool point_to_rest)
{
    g_autoptr(GString) line = g_string_new(NULL);
    g_string_printf(line, "%s: %s %s", outcome->feed, outcome->file_name,
                    status_name(outcome->status));
    if (outcome->reason)
        g_string_append_printf(line, ": %s", outcome->reason);
    else if (outcome->rows.read >= 0)
        append_counts(line, outcome);
    if (point_to_rest && outcome->status == STATUS_FAILED && outcome->rows.rejected > 1)
        append_pointer_to_rest(line, outcome);
    if (outcome->notes)
        g_string_append_printf(line, " (%s)", outcome->notes);
    return text_escape((Text){line->str, line->len}, ESCAPE_CONTROLS);
}

char *outcome_summary(const Outcome *outcome)
{
    return headline(outcome, true);
}

char *outcome_drift_summary(const Outcome *outcome)
{
    g_autofree char *line =
        g_strdup_printf("%s: %s: %s", outcome->feed, outcome->file_name, outcome->drift);
    return text_escape(text_of(line), ESCAPE_CONTROLS);
}

char *outcome_report(const Outcome *outcome)
{
    g_autofree char *first = headline(outcome, false);
    GString *report = g_string_new(first);
    g_string_append(report, outcome->problems->len ? "\n\n" : "\n");
    for (guint i = 0; i < outcome->problems->len; i++) {
        g_autofree char *description = problem_describe(outcome->problems->pdata[i]);
        g_autofree char *line = text_escape(text_of(description), ESCAPE_CONTROLS);
        g_string_append_printf(report, "%s\n", line);
    }
    if (outcome->rows.rejected > outcome->problems->len)
        g_string_append_printf(report, "Only the first %u bad rows are listed.\n",
                               outcome->problems->len);
    if (outcome->status == STATUS_FAILED && outcome->problems->len)
        g_string_append(report,
                        "\nNo row of this file was loaded. Mend it and send it again, or set "
                        "`max_rejects` to load the good rows of such files.\n");
    return g_string_free(report, FALSE);
}

/* Whether the reason was found before any plaintext was read. Any other may quote the file. */
static bool is_about_the_delivery(const Outcome *outcome)
{
    switch (outcome->failure) {
    case FAILURE_NONE:
    case FAILURE_BAD_MARKER:
    case FAILURE_CHECKSUM:
    case FAILURE_DECRYPTION:
    case FAILURE_NOT_A_FILE:
    case FAILURE_SIGNATURE:
    case FAILURE_UNPROTECTED:
        return true;
    default:
        return false;
    }
}

char *outcome_report_without_content(const Outcome *outcome)
{
    g_autofree char *pointer = g_strdup_printf(
        "%s. The details may quote the file, so only `pgchute show %" PRId64 "` gives them",
        failure_name(outcome->failure) ?: "", outcome->id);
    Outcome bare = *outcome;
    bare.reason = is_about_the_delivery(outcome) ? outcome->reason : pointer;
    bare.notes = NULL;
    g_autofree char *line = headline(&bare, false);
    return g_strconcat(line, "\n", NULL);
}
