#include "load/explain.h"

#include <inttypes.h>

G_GNUC_PRINTF(3, 4)
static void say(const Session *session, const Delivery *delivery, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *line = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    session->hooks->explain(session->hooks->context, delivery, line);
}

static char *describe_source(const Source *source, const Layout *layout)
{
    static const char *const METAS[] = {
        [META_NONE] = "nothing",
        [META_FILE_NAME] = "the file's name",
        [META_FILE_PATH] = "the file's path",
        [META_FILE_ID] = "the file's id",
        [META_LINE] = "the line number",
        [META_LOADED_AT] = "the time of loading",
    };
    const FeedColumn *settings = source->binding->settings;
    if (source->field == NO_FIELD)
        return g_strdup(settings->from_name ? "part of the file's name" : METAS[settings->meta]);
    if (settings->start)
        return g_strdup_printf("characters %" PRId64 " to %" PRId64, settings->start,
                               settings->start + settings->width - 1);
    g_autofree char *name =
        layout->header ? text_quote(text_of(layout->header[source->field])) : NULL;
    return g_strdup_printf("field %zu%s%s", source->field + 1, name ? " " : "", name ? name : "");
}

static void explain_column(const Session *session, const Delivery *delivery, const Layout *layout,
                           const Binding *binding)
{
    const Column *column = binding->column;
    g_autofree char *origin = NULL;
    for (size_t i = 0; i < session->plan->count && !origin; i++)
        if (session->plan->sources[i].binding == binding)
            origin = describe_source(&session->plan->sources[i], layout);

    const char *otherwise = column->has_default ? "its default" : "nothing";
    say(session, delivery, "%s -> %s (%s)%s%s", origin ? origin : otherwise, column->name,
        column->type_name, origin && binding->settings->sql ? ", through `sql`" : "",
        binding->key_place ? ", key" : "");
}

void explain_layout(const Session *session, const Delivery *delivery, const Layout *layout)
{
    if (!session->dry_run || !session->hooks->explain)
        return;

    g_autofree char *delimiter = layout->delimiter ? text_quote(text_of(layout->delimiter)) : NULL;
    if (layout->compression)
        say(session, delivery, "compression: %s", layout->compression);
    say(session, delivery, "delimiter: %s", delimiter ? delimiter : "none");
    if (layout->header_line)
        say(session, delivery, "header: line %" PRId64, layout->header_line);
    else
        say(session, delivery, "header: none");
    for (size_t i = 0; session->plan && i < session->target->table->column_count; i++)
        explain_column(session, delivery, layout, &session->target->bindings[i]);
}

void explain_values(const Session *session, const Delivery *delivery)
{
    static const char *const ORDERS[] = {
        [ORDER_DMY] = "day, month, year",
        [ORDER_MDY] = "month, day, year",
        [ORDER_YMD] = "year, month, day",
    };
    if (!session->dry_run || !session->hooks->explain)
        return;

    const Conventions *found = &session->target->conventions;
    if (found->decimal_mark)
        say(session, delivery, "decimal mark: %s",
            found->decimal_mark == DECIMAL_POINT ? "point" : "comma");
    if (found->date_order)
        say(session, delivery, "date order: %s", ORDERS[found->date_order]);
}
