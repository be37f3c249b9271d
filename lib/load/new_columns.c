#include "load/new_columns.h"

#include "base/identifier.h"
#include "format/open.h"
#include "mapping/header.h"

#define MAX_NEW_COLUMNS 20

/* Whether a column of this name would take the header, and no other column's. */
static bool is_usable(const Table *table, const GPtrArray *names, const char *name,
                      const char *header)
{
    bool usable = header_fits_column(header, name);
    for (size_t i = 0; usable && i < table->column_count; i++)
        usable = !text_names_equal(table->columns[i].name, name);
    for (guint i = 0; usable && i < names->len; i++)
        usable = !text_names_equal(names->pdata[i], name);
    return usable;
}

static bool choose_names(const Table *table, const Plan *plan, GPtrArray *names, GError **error)
{
    for (size_t i = 0; plan->header[i]; i++) {
        const char *header = plan->header[i];
        if (plan->taken[i] || !*header)
            continue;
        if (names->len == MAX_NEW_COLUMNS)
            return error_fail(
                error, FAILURE_EXTRA_COLUMNS,
                "the file has more than %d headers that %s lacks (%s): if it is meant "
                "for this table, add the columns yourself",
                MAX_NEW_COLUMNS, table->name, plan->ignored);
        g_autofree char *name = identifier_for_header(header);
        g_autofree char *quoted = text_quote(text_of(header));
        if (!*name || !is_usable(table, names, name, header))
            return error_fail(error, FAILURE_EXTRA_COLUMNS,
                              "the header %s gives no column name of its own: add a column "
                              "yourself, and give it a `from` or a `position` in `columns`",
                              quoted);
        g_ptr_array_add(names, g_steal_pointer(&name));
    }
    return true;
}

static bool alter_table(const LoadContext *context, const Table *table, const GPtrArray *names,
                        GError **error)
{
    g_autoptr(GString) sql = g_string_new(NULL);
    g_string_printf(sql, "ALTER TABLE %s", table->name);
    for (guint i = 0; i < names->len; i++) {
        g_autofree char *quoted = db_quote_name(context->db, names->pdata[i]);
        g_string_append_printf(sql, "%s ADD %s text", i ? "," : "", quoted);
    }
    if (!db_execute(context->db, sql->str, error)) {
        g_prefix_error(error, "extra_columns = \"add\" cannot alter %s: ", table->name);
        return false;
    }

    /* Several of the feed's `tables` may be this one. */
    for (size_t i = 0; i < context->feed->target_count; i++)
        if (!writer_refresh(&context->writers[i], context->zones, error))
            return false;
    return true;
}

bool new_columns_add(const LoadContext *context, const Writer *writer, const FileLoad *file,
                     GError **error)
{
    g_autoptr(Reader) reader = reader_open(&file->input, &writer->mapping->read, error);
    if (!reader || !reader_layout(reader)->header)
        return reader != NULL;

    /* This fails beside a missing column, which the new header may be under another name. */
    g_autoptr(Plan) plan = plan_new(writer->mapping, reader_layout(reader), error);
    if (!plan || !plan->ignored)
        return plan != NULL;
    g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
    if (!choose_names(writer->table, plan, names, error))
        return false;
    g_autofree char *list = header_list(names);
    outcome_add_note(file->outcome, "%s to %s: %s",
                     context->dry_run ? "would add columns" : "added columns", writer->table->name,
                     list);
    return context->dry_run || alter_table(context, writer->table, names, error);
}
