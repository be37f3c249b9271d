#include "service/journal.h"

#include "base/text.h"
#include "progress.h"

#include <inttypes.h>
#include <stdio.h>
#include <sys/stat.h>
#include <syslog.h>
#include <systemd/sd-journal.h>
#include <unistd.h>

/* People filter on these ids, so they never change. */
static const struct {
    const char *id;
    int priority;
} EVENTS[] = {
    [EVENT_LOADED] = {"92b0907a32654756beae0ccf30a9557e", LOG_INFO},
    [EVENT_DUPLICATE] = {"66d5c1cee30b4604b1a377381ba450c5", LOG_NOTICE},
    [EVENT_CONFLICT] = {"56019f622223449d91be35b290504d18", LOG_WARNING},
    [EVENT_FAILED] = {"3babfa94d7fb486992b4ad7fa8809a8b", LOG_ERR},
    [EVENT_DRIFT] = {"5b1c0f6e2d8a4e39a7c4913be0d52f68", LOG_WARNING},
    [EVENT_STARTED] = {"399ec40245f04884825991a275dd482f", LOG_INFO},
    [EVENT_STOPPED] = {"c169d4513ce04f5da8396e32ded6c0e2", LOG_INFO},
    [EVENT_RELOADED] = {"b3f34b4d33b04fa4bb0b73f1b9afb818", LOG_INFO},
    [EVENT_RELOAD_FAILED] = {"c6a0248b498242deacc223860a315f97", LOG_ERR},
    [EVENT_PAUSED] = {"8eca896b4e3b472db5611adb4d72348f", LOG_ERR},
    [EVENT_HELD] = {"a94e37d1c0b6478f8d25e6f1037b9c4a", LOG_ERR},
    [EVENT_RESUMED] = {"e353a44e6ccc4633ac7b7c6f633d9691", LOG_NOTICE},
    [EVENT_STANDBY] = {"f1605f67a0404bc38a2da6b87c0c66f9", LOG_NOTICE},
    [EVENT_RECOVERED] = {"296ef91ccf8a4afcae259a37327d5b23", LOG_NOTICE},
    [EVENT_POSTPONED] = {"7ae6d25dd21d41ad90557d3802f55121", LOG_WARNING},
    [EVENT_DYING] = {"cda6d301d8f449e1bf85db9b2901126a", LOG_ERR},
    [EVENT_WAITING] = {"ed81fc05146f42c9b978e2ac26cbfe8b", LOG_WARNING},
    [EVENT_IGNORED] = {"6a4c9f57838246c983b1f6b8729504f1", LOG_NOTICE},
    [EVENT_OVERDUE] = {"47f356a3304e4841ab12cf4c93ac17a6", LOG_WARNING},
    [EVENT_NOTIFY_FAILED] = {"1e70c8a3f59d42b6b38a0d4c76e2915f", LOG_WARNING},
    [EVENT_ADVICE] = {"08826f6e76454564b6493bcae567f62d", LOG_NOTICE},
    [EVENT_ERROR] = {"dfc3271009524debb3f9448bbf741390", LOG_ERR},
};

static bool to_journal;
static GString *buffered_lines;

/* JOURNAL_STREAM is inherited, so it counts only if it describes our own standard error. */
void journal_open(void)
{
    struct stat status;
    if (fstat(STDERR_FILENO, &status) < 0)
        return;
    g_autofree char *ours =
        g_strdup_printf("%ju:%ju", (uintmax_t)status.st_dev, (uintmax_t)status.st_ino);
    to_journal = g_strcmp0(g_getenv("JOURNAL_STREAM"), ours) == 0;
}

static void add_text(GPtrArray *fields, const char *name, const char *value)
{
    if (!value)
        return;
    g_autofree char *escaped = text_escape(text_of(value), ESCAPE_CONTROLS);
    g_ptr_array_add(fields, g_strconcat(name, "=", escaped, NULL));
}

static void add_number(GPtrArray *fields, const char *name, int64_t value)
{
    g_ptr_array_add(fields, g_strdup_printf("%s=%" PRId64, name, value));
}

static bool send_record(Event event, int priority, const char *line, const char *feed,
                        const char *file, const Outcome *outcome)
{
    g_autoptr(GPtrArray) fields = g_ptr_array_new_with_free_func(g_free);
    add_text(fields, "MESSAGE", line);
    add_text(fields, "MESSAGE_ID", EVENTS[event].id);
    add_number(fields, "PRIORITY", priority);
    add_text(fields, "SYSLOG_IDENTIFIER", "pgchute");
    add_text(fields, "PGCHUTE_FEED", feed);
    add_text(fields, "PGCHUTE_FILE", file);
    if (outcome) {
        add_number(fields, "PGCHUTE_FILE_ID", outcome->id);
        add_text(fields, "PGCHUTE_STATUS", status_name(outcome->status));
        add_number(fields, "PGCHUTE_ROWS", outcome->rows.loaded);
        add_number(fields, "PGCHUTE_ROWS_REJECTED", outcome->rows.rejected);
        add_number(fields, "PGCHUTE_DURATION_MS",
                   MAX(outcome->finished_usec - outcome->started_usec, 0) / 1000);
    }
    g_autofree struct iovec *vector = g_new(struct iovec, fields->len);
    for (guint i = 0; i < fields->len; i++)
        vector[i] = (struct iovec){fields->pdata[i], strlen(fields->pdata[i])};
    return sd_journal_sendv(vector, (int)fields->len) >= 0;
}

static void buffer_line(const char *line)
{
    if (!buffered_lines)
        buffered_lines = g_string_new(NULL);
    g_string_append_c(g_string_append(buffered_lines, line), '\n');
}

void journal_write(Event event, const char *feed, const char *file, const char *format, ...)
{
    g_autoptr(GString) message = g_string_new(NULL);
    if (feed)
        g_string_printf(message, "%s: ", feed);
    va_list arguments;
    va_start(arguments, format);
    g_string_append_vprintf(message, format, arguments);
    va_end(arguments);
    g_autofree char *line = text_escape(text_of(message->str), ESCAPE_CONTROLS);
    if (!to_journal || !send_record(event, EVENTS[event].priority, line, feed, file, NULL))
        buffer_line(line);
}

static Event event_of(Status status)
{
    if (status == STATUS_DUPLICATE)
        return EVENT_DUPLICATE;
    if (status == STATUS_CONFLICT)
        return EVENT_CONFLICT;
    return status == STATUS_FAILED ? EVENT_FAILED : EVENT_LOADED;
}

void journal_outcome(const Outcome *outcome)
{
    Event event = event_of(outcome->status);
    bool lost_rows = event == EVENT_LOADED && outcome->rows.rejected > 0;
    g_autofree char *line = outcome_summary(outcome);
    if (!to_journal || !send_record(event, lost_rows ? LOG_WARNING : EVENTS[event].priority, line,
                                    outcome->feed, outcome->file_name, outcome))
        buffer_line(line);
    if (!outcome->drift)
        return;
    g_autofree char *drift = outcome_drift_summary(outcome);
    if (!to_journal || !send_record(EVENT_DRIFT, EVENTS[EVENT_DRIFT].priority, drift, outcome->feed,
                                    outcome->file_name, NULL))
        buffer_line(drift);
}

void journal_flush(void)
{
    if (!buffered_lines)
        return;
    progress_clear();
    (void)fwrite(buffered_lines->str, 1, buffered_lines->len, stderr);
    g_string_free(g_steal_pointer(&buffered_lines), TRUE);
}
