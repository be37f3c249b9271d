#include "output.h"

#include "base/text.h"

#include <inttypes.h>
#include <locale.h>
#include <stdio.h>

OutputTable *output_table_new(const char *const *headings)
{
    /* The text is UTF-8 whatever the locale, and libsmartcols measures it by the locale. */
    (void)setlocale(LC_CTYPE, "C.UTF-8");
    OutputTable *table = scols_new_table();
    scols_table_enable_noencoding(table, true);
    scols_table_set_column_separator(table, "  ");
    scols_table_set_termforce(table, SCOLS_TERMFORCE_NEVER);
    for (const char *const *heading = headings; *heading; heading++) {
        bool right = **heading == '>';
        scols_table_new_column(table, *heading + right, 0, right ? SCOLS_FL_RIGHT : 0);
    }
    return table;
}

struct libscols_line *output_table_add_row(OutputTable *table)
{
    return scols_table_new_line(table, NULL);
}

G_GNUC_PRINTF(1, 0) static char *format_escaped(const char *format, va_list arguments)
{
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    return text_escape(text_of(text), ESCAPE_CONTROLS);
}

void output_table_set(struct libscols_line *row, size_t column, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = format_escaped(format, arguments);
    va_end(arguments);
    scols_line_set_data(row, column, text);
}

void output_append_line(GString *lines, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = format_escaped(format, arguments);
    va_end(arguments);
    g_string_append_c(g_string_append(lines, text), '\n');
}

void output_table_print(OutputTable *table)
{
    scols_print_table(table);
}

json_t *output_json_text(const char *text)
{
    if (!text)
        return json_null();
    g_autofree char *escaped = text_escape(text_of(text), ESCAPE_INVALID);
    return json_string(escaped);
}

json_t *output_json_time(int64_t usec)
{
    if (!usec)
        return json_null();
    g_autoptr(GDateTime) epoch = g_date_time_new_from_unix_utc(0);
    g_autoptr(GDateTime) moment = g_date_time_add(epoch, usec);
    g_autofree char *text = moment ? g_date_time_format_iso8601(moment) : NULL;
    return output_json_text(text);
}

/* ASCII only, so that no name can send control sequences to a terminal. */
void output_print_json(const json_t *value)
{
    json_dumpf(value, stdout, JSON_INDENT(2) | JSON_ENSURE_ASCII | JSON_ENCODE_ANY);
    (void)putchar('\n');
}

char *output_time(int64_t usec)
{
    g_autoptr(GDateTime) moment = g_date_time_new_from_unix_local(usec / G_USEC_PER_SEC);
    return moment ? g_date_time_format(moment, "%Y-%m-%d %H:%M:%S") : g_strdup("");
}

static char *two_units(int64_t count, int64_t ratio, const char *large, const char *small)
{
    if (count % ratio == 0)
        return g_strdup_printf("%" PRId64 " %s", count / ratio, large);
    return g_strdup_printf("%" PRId64 " %s %" PRId64 " %s", count / ratio, large, count % ratio,
                           small);
}

char *output_duration(int64_t usec)
{
    if (usec < G_TIME_SPAN_SECOND)
        return g_strdup_printf("%" PRId64 " ms", usec / G_TIME_SPAN_MILLISECOND);
    if (usec < G_TIME_SPAN_MINUTE)
        return g_strdup_printf("%.1f s", (double)usec / G_TIME_SPAN_SECOND);
    if (usec < G_TIME_SPAN_HOUR)
        return two_units(usec / G_TIME_SPAN_SECOND, 60, "min", "s");
    if (usec < G_TIME_SPAN_DAY)
        return two_units(usec / G_TIME_SPAN_MINUTE, 60, "h", "min");
    return two_units(usec / G_TIME_SPAN_HOUR, 24, "d", "h");
}
