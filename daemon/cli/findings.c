#include "cli/findings.h"

#include "base/text.h"

#include <stdio.h>

static void print(FILE *out, const char *label, const char *text)
{
    g_autofree char *line = text_escape(text_of(text), ESCAPE_CONTROLS);
    (void)fprintf(out, "%-9s%s\n", label, line);
    (void)fflush(out);
}

G_GNUC_PRINTF(2, 0)
static void say(const char *label, const char *format, va_list arguments)
{
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    print(stdout, label, text);
}

void finding_ok(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    say("ok", format, arguments);
    va_end(arguments);
}

void finding_advice(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    say("advice", format, arguments);
    va_end(arguments);
}

void finding_detail(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    say("", format, arguments);
    va_end(arguments);
}

void finding_bad_rows(const Outcome *outcome)
{
    for (guint i = 0; i < outcome->problems->len; i++) {
        g_autofree char *description = problem_describe(outcome->problems->pdata[i]);
        finding_detail("%s", description);
    }
    if (outcome->rows.rejected > outcome->problems->len)
        finding_detail("only the first %u bad rows are listed", outcome->problems->len);
}

void finding_problem(Findings *findings, const char *subject, const GError *error)
{
    g_autofree char *text = g_strconcat(subject, ": ", error->message, NULL);
    print(error_is(error, FAULT_FILE) ? stdout : stderr, "problem", text);
    /* The status says what to mend first: the configuration, then the set-up, then a file. */
    ExitStatus status = command_exit_status(error);
    if (findings->status != EXIT_USAGE && (status == EXIT_USAGE || status > findings->status))
        findings->status = status;
}
