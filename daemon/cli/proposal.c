#include "cli/proposal.h"

#include "base/name.h"
#include "base/text.h"
#include "config/config.h"
#include "config/settings.h"

#include <inttypes.h>

#define FOLDER_ROOT "/var/lib/pgchute/"
#define UNNAMED "sample"

static char *table_name(const Proposal *proposal)
{
    const char *file = proposal->sample_name;
    g_autofree char *stem = g_strndup(file, (size_t)(name_extension(file) - file));
    g_autofree char *lower = g_ascii_strdown(proposal->name ? proposal->name : stem, -1);
    g_autofree char *name = infer_name(lower);
    return g_strdup(*name ? name : UNNAMED);
}

/* Names are always quoted, since any of them could be a key word. They hold no quotes. */
static void write_column(GString *out, const char *name, const char *type, const char *note)
{
    g_string_append_printf(out, "    \"%s\" %s%s%s\n", name, type, note ? " -- " : "",
                           note ? note : "");
}

static void write_summary(const Proposal *proposal, const char *comment, GString *out)
{
    const Inference *inference = proposal->inference;
    g_autofree char *file = text_quote(text_of(proposal->sample_name));
    g_string_append_printf(out, "%s From %s: %" PRId64 " row%s", comment, file,
                           inference->row_count, inference->row_count == 1 ? "" : "s");
    if (inference->header_line > 0)
        g_string_append_printf(out, " below a header on line %" PRId64, inference->header_line);
    g_string_append(out, ".\n");
    if (inference->header_looks_like_data)
        g_string_append_printf(out, "%s That line could be a row. If it is, use --no-header.\n",
                               comment);
}

void proposal_write_table(const Proposal *proposal, GString *out)
{
    const Inference *inference = proposal->inference;
    g_autofree char *name = table_name(proposal);
    write_summary(proposal, "--", out);
    g_string_append_printf(out, "CREATE TABLE \"%s\" (\n", name);
    for (guint i = 0; i < inference->columns->len; i++) {
        const InferredColumn *column = inference->columns->pdata[i];
        g_autofree char *type = g_strconcat(column->type, ",", NULL);
        write_column(out, column->name, type, column->note);
    }
    write_column(out, inference->file_id_name, "bigint",
                 "the delivery that each row came in, as `pgchute history` lists it");
    g_string_append(out, ");\n");
}

static void write_string(GString *out, const char *text)
{
    g_autoptr(GString) quoted = g_string_new(text);
    g_string_replace(quoted, "\\", "\\\\", 0);
    g_string_replace(quoted, "\"", "\\\"", 0);
    g_autofree char *escaped = text_escape((Text){quoted->str, quoted->len}, ESCAPE_CONTROLS);
    g_string_append_printf(out, "\"%s\"", escaped);
}

/* Writes nothing if `value` is NULL, or is the `usual` one. */
static void write_setting(GString *out, const char *name, const char *value, const char *usual)
{
    if (!value || g_strcmp0(value, usual) == 0)
        return;
    g_string_append_printf(out, "    %s = ", name);
    write_string(out, value);
    g_string_append(out, ";\n");
}

static void write_places(const Proposal *proposal, GString *out)
{
    g_autofree char *table = table_name(proposal);
    g_autofree char *ascii = g_str_to_ascii(table, "C");
    g_autofree char *plain = infer_name(ascii);
    const char *feed = *plain ? plain : UNNAMED;
    g_autofree char *folder = g_strconcat(FOLDER_ROOT, feed, NULL);
    bool bare = g_str_is_ascii(table) && !g_ascii_isdigit(*table);
    g_autofree char *quoted = g_strconcat("\"", table, "\"", NULL);
    write_setting(out, "name", feed, NULL);
    write_setting(out, "folder", folder, NULL);
    write_setting(out, "table", bare ? table : quoted, NULL);

    const char *sample = proposal->sample_name;
    g_autofree char *file = g_strndup(sample, name_length_uncompressed(sample));
    g_autofree char *glob = g_strconcat("*", name_extension(file), NULL);
    g_autofree char *lower = g_ascii_strdown(g_strdelimit(glob, "[]\\", '?'), -1);
    if (!g_strv_contains(SETTINGS_DEFAULT_FEED.feed.match, lower))
        write_setting(out, "match", lower, NULL);
}

static void write_reading(const Proposal *proposal, GString *out)
{
    const Dialect *dialect = proposal->dialect;
    const Dialect *usual = config_default_dialect();
    const Inference *inference = proposal->inference;
    write_setting(out, "encoding", dialect->encoding, usual->encoding);
    write_setting(out, "delimiter", dialect->header ? dialect->delimiter : inference->delimiter,
                  NULL);
    write_setting(out, "row_end", dialect->row_end, NULL);
    write_setting(out, "quote", dialect->quote, usual->quote);
    write_setting(out, "escape", dialect->escape, NULL);
    if (!dialect->header)
        g_string_append(out, "    header = false;\n");
    if (dialect->skip_rows >= 0)
        g_string_append_printf(out, "    skip_rows = %" PRId64 ";\n", dialect->skip_rows);
    write_setting(out, "footer", dialect->footer ? g_regex_get_pattern(dialect->footer) : NULL,
                  NULL);
    /* The next file may lack the value that proved these. */
    if (inference->decimal_mark)
        write_setting(out, "decimal_mark", DECIMAL_MARK_NAMES[inference->decimal_mark],
                      g_strcmp0(inference->delimiter, ",") == 0 ? "." : NULL);
    write_setting(out, "date_order", DATE_ORDER_NAMES[inference->date_order], "");
}

static void write_exception(const InferredColumn *column, bool has_header, GString *out)
{
    bool by_position = column->by_position && has_header;
    if (!column->by_header && !by_position && column->null_values->len == 0)
        return;
    g_string_append_printf(out, "      { name = \"%s\";", column->name);
    if (by_position)
        g_string_append_printf(out, " position = %zu;", column->position);
    if (column->by_header) {
        g_string_append(out, " from = ");
        write_string(out, column->header);
        g_string_append_c(out, ';');
    }
    for (guint i = 0; i < column->null_values->len; i++) {
        g_string_append(out, i == 0 ? " null_values = [" : ", ");
        write_string(out, column->null_values->pdata[i]);
    }
    g_string_append(out, column->null_values->len > 0 ? "]; },\n" : " },\n");
}

void proposal_write_feed(const Proposal *proposal, GString *out)
{
    const Inference *inference = proposal->inference;
    write_summary(proposal, "#", out);
    g_string_append(out, "feeds = (\n  {\n");
    write_places(proposal, out);
    write_reading(proposal, out);
    g_string_append(out, "    columns = (\n");
    for (guint i = 0; i < inference->columns->len; i++) {
        const InferredColumn *column = inference->columns->pdata[i];
        if (column->note)
            g_string_append_printf(out, "      # %s is text: %s\n", column->name, column->note);
        write_exception(column, proposal->dialect->header, out);
    }
    g_string_append_printf(out, "      { name = \"%s\"; meta = \"file_id\"; }\n    );\n  }\n);\n",
                           inference->file_id_name);
}
