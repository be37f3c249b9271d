#include "load/explain.h"

#include <inttypes.h>

G_GNUC_PRINTF(2, 3)
static void say(GPtrArray *lines, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_ptr_array_add(lines, g_strdup_vprintf(format, arguments));
    va_end(arguments);
}

static char *describe_source(const ColumnSource *source, const Layout *layout)
{
    static const char *const METAS[] = {
        [META_NONE] = "nothing",
        [META_FILE_NAME] = "the file's name",
        [META_FILE_PATH] = "the file's path",
        [META_FILE_ID] = "the file's id",
        [META_LINE] = "the line number",
        [META_LOADED_AT] = "the time of loading",
        [META_EXTRA] = "the fields that nothing else takes",
        [META_MEMBER] = "the name of the file in the zip",
        [META_SHEET] = "the sheet's name",
    };
    const ColumnSettings *settings = source->binding->settings;
    if (source->field == NO_FIELD)
        return g_strdup(settings->from_name ? "part of the file's name" : METAS[settings->meta]);
    if (settings->from_line)
        return g_strdup("part of an earlier line");
    if (settings->start)
        return g_strdup_printf("characters %" PRId64 " to %" PRId64, settings->start,
                               settings->start + settings->width - 1);
    if (layout->records)
        return text_quote(text_of(layout->header[source->field]));
    g_autofree char *name =
        layout->header ? text_quote(text_of(layout->header[source->field])) : NULL;
    return g_strdup_printf("field %zu%s%s", source->field + 1, name ? " " : "", name ? name : "");
}

static void explain_column(const Writer *writer, const Layout *layout, const Binding *binding,
                           GPtrArray *lines)
{
    const Column *column = binding->column;
    g_autofree char *origin = NULL;
    for (size_t i = 0; i < writer->plan->count && !origin; i++)
        if (writer->plan->sources[i].binding == binding)
            origin = describe_source(&writer->plan->sources[i], layout);

    const char *otherwise = column->has_default ? "its default" : "nothing";
    say(lines, "%s -> %s (%s)%s%s", origin ? origin : otherwise, column->name, column->type_name,
        origin && binding->settings->sql ? ", through `sql`" : "",
        binding->key_place ? ", key" : "");
}

static void explain_grid(const Layout *layout, GPtrArray *lines)
{
    g_autofree char *delimiter = layout->delimiter ? text_quote(text_of(layout->delimiter)) : NULL;
    if (layout->sheet)
        say(lines, "sheet: %s", layout->sheet);
    else
        say(lines, "delimiter: %s", delimiter ? delimiter : "none");
    if (layout->header_line)
        say(lines, "header: %s %" PRId64, layout->sheet ? "row" : "line", layout->header_line);
    else
        say(lines, "header: none");
}

void explain_layout(const Writer *writer, const Layout *layout, GPtrArray *lines)
{
    g_autofree char *records = layout->records ? text_quote(text_of(layout->records)) : NULL;
    if (layout->compression)
        say(lines, "compression: %s", layout->compression);
    if (records)
        say(lines, "records: %s", records);
    else
        explain_grid(layout, lines);
    for (size_t i = 0; writer->plan && i < writer->mapping->table->column_count; i++)
        explain_column(writer, layout, &writer->mapping->bindings[i], lines);
}

void explain_values(const Conventions *found, GPtrArray *lines)
{
    static const char *const ORDERS[] = {
        [ORDER_DMY] = "day, month, year",
        [ORDER_MDY] = "month, day, year",
        [ORDER_YMD] = "year, month, day",
    };
    if (found->decimal_mark)
        say(lines, "decimal mark: %s", found->decimal_mark == DECIMAL_POINT ? "point" : "comma");
    if (found->date_order)
        say(lines, "date order: %s", ORDERS[found->date_order]);
}
