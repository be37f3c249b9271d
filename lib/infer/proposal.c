#include "infer/proposal.h"

#include "base/identifier.h"
#include "base/name.h"
#include "base/text.h"
#include "config/settings.h"

#include <inttypes.h>

#define UNNAMED "sample"

static char *table_name(const Proposal *proposal)
{
    const char *file = proposal->sample_name;
    g_autofree char *stem = g_strndup(file, (size_t)(name_extension(file) - file));
    g_autofree char *lower = g_ascii_strdown(proposal->name ? proposal->name : stem, -1);
    g_autofree char *name = identifier_from_text(lower);
    return g_strdup(*name ? name : UNNAMED);
}

/* Names are always quoted, since any of them could be a key word. */
static void write_column(GString *out, const char *name, const char *type, const char *note)
{
    g_autoptr(GString) doubled = g_string_new(name);
    g_string_replace(doubled, "\"", "\"\"", 0);
    g_string_append_printf(out, "    \"%s\" %s%s%s\n", doubled->str, type, note ? " -- " : "",
                           note ? note : "");
}

/* The given group of `columns` or `fields` that has the column's name or its field; or NULL. */
static const ColumnSettings *find_given(const Target *target, const InferredColumn *column)
{
    const ColumnSettings *found = NULL;
    for (size_t i = 0; i < target->column_count; i++) {
        const ColumnSettings *given = &target->columns[i];
        if (g_str_equal(given->name, column->name))
            return given;
        if (given->position == (int64_t)column->position ||
            (given->from && column->header && text_names_equal(given->from, column->header)))
            found = given;
    }
    return found;
}

static const char *type_of_given(const ColumnSettings *given, const char *inferred)
{
    if (given->type && !given->sql)
        return given->type;
    if (given->meta == META_FILE_ID || given->meta == META_LINE)
        return "bigint";
    if (given->meta == META_LOADED_AT)
        return "timestamptz";
    if (given->meta == META_EXTRA)
        return "jsonb";
    return given->sql ? "text" : given->implied_decimals ? "numeric" : inferred;
}

/* The sample's columns as the given groups name them, and then the groups with other sources. */
static void write_table_columns(const Proposal *proposal, GString *out)
{
    const Inference *inference = proposal->inference;
    const Target *target = proposal->feed->targets;
    g_autoptr(GHashTable) written = g_hash_table_new(g_str_hash, g_str_equal);
    g_hash_table_add(written, inference->file_id_name);
    for (guint i = 0; i < inference->columns->len; i++) {
        const InferredColumn *column = inference->columns->pdata[i];
        const ColumnSettings *given = find_given(target, column);
        const char *name = given ? given->name : column->name;
        g_autofree char *type =
            g_strconcat(given ? type_of_given(given, column->type) : column->type, ",", NULL);
        if (!(given && given->is_field) && g_hash_table_add(written, (void *)name))
            write_column(out, name, type, column->note);
    }
    for (size_t i = 0; i < target->column_count; i++) {
        const ColumnSettings *given = &target->columns[i];
        g_autofree char *type = g_strconcat(type_of_given(given, "text"), ",", NULL);
        if (!given->is_field && g_hash_table_add(written, (void *)given->name))
            write_column(out, given->name, type, NULL);
    }
}

static void write_summary(const Proposal *proposal, const char *comment, GString *out)
{
    const Inference *inference = proposal->inference;
    g_autofree char *file = text_quote(text_of(proposal->sample_name));
    g_string_append_printf(out, "%s From %s: %" PRId64 " row%s", comment, file,
                           inference->row_count, PLURAL(inference->row_count));
    if (inference->header_line > 0)
        g_string_append_printf(out, " below a header on line %" PRId64, inference->header_line);
    g_string_append(out, ".\n");
    if (inference->header_looks_like_data)
        g_string_append_printf(out, "%s That line could be a row. If it is, use --no-header.\n",
                               comment);
}

static void write_one_table(const Proposal *proposal, const char *sql_name, GString *out)
{
    const Inference *inference = proposal->inference;
    g_autofree char *name = table_name(proposal);
    write_summary(proposal, "--", out);
    g_autofree char *quoted = g_strconcat("\"", name, "\"", NULL);
    g_string_append_printf(out, "CREATE TABLE %s (\n", sql_name ? sql_name : quoted);
    write_table_columns(proposal, out);
    write_column(out, inference->file_id_name, "bigint",
                 "the delivery that each row came in, as `pgchute history` lists it");
    g_string_append(out, ");\n");
}

static Proposal narrow_to_kind(const Proposal *zip, const MemberKind *kind)
{
    return (Proposal){kind->glob, kind->name, zip->given, zip->feed, kind->inference};
}

void proposal_write_table(const Proposal *proposal, const char *sql_name, GString *out)
{
    if (!proposal->kinds)
        write_one_table(proposal, sql_name, out);
    for (guint i = 0; proposal->kinds && i < proposal->kinds->len; i++) {
        Proposal one = narrow_to_kind(proposal, proposal->kinds->pdata[i]);
        if (one.inference)
            write_one_table(&one, NULL, out);
    }
}

static void add_table(const Proposal *proposal, SettingList *settings)
{
    g_autofree char *table = table_name(proposal);
    bool bare = g_str_is_ascii(table) && !g_ascii_isdigit(*table);
    g_autofree char *quoted = g_strconcat("\"", table, "\"", NULL);
    setting_list_set_text(settings, NULL, "table", bare ? table : quoted);
}

static void add_places(const Proposal *proposal, SettingList *settings)
{
    g_autofree char *table = table_name(proposal);
    g_autofree char *ascii = g_str_to_ascii(table, "C");
    g_autofree char *plain = identifier_from_text(ascii);
    const char *feed = *plain ? plain : UNNAMED;
    g_autofree char *folder = g_strconcat(FEED_FOLDER_ROOT, feed, NULL);
    setting_list_set_text(settings, NULL, "name", feed);
    setting_list_set_text(settings, NULL, "folder", folder);
    if (!proposal->kinds)
        add_table(proposal, settings);
}

static void add_match(const Proposal *proposal, SettingList *settings)
{
    g_autofree char *file = feed_has_keys(proposal->feed) ? name_decrypted(proposal->sample_name)
                                                          : g_strdup(proposal->sample_name);
    /* What is left of a.zip would be a glob for every file. */
    if (name_extension(file) < file + name_length_uncompressed(file))
        file[name_length_uncompressed(file)] = '\0';
    g_autofree char *glob = g_strconcat("*", name_extension(file), NULL);
    g_autofree char *lower = g_ascii_strdown(g_strdelimit(glob, "[]\\", '?'), -1);
    if (!g_strv_contains(SETTINGS_DEFAULT_FEED.feed.match, lower))
        setting_list_set_text(settings, NULL, "match", lower);
}

/* The next file may lack what proved these. */
static void add_conventions(const Inference *inference, bool has_header, SettingList *settings)
{
    if (inference->records && !g_str_equal(inference->records, "."))
        setting_list_set_text(settings, NULL, "records", inference->records);
    if (!has_header)
        setting_list_set_text(settings, NULL, "delimiter", inference->delimiter);
    const char *mark = DECIMAL_MARK_NAMES[inference->decimal_mark];
    if (*mark && !(g_str_equal(mark, ".") && g_strcmp0(inference->delimiter, ",") == 0))
        setting_list_set_text(settings, NULL, "decimal_mark", mark);
    if (inference->date_order)
        setting_list_set_text(settings, NULL, "date_order",
                              DATE_ORDER_NAMES[inference->date_order]);
}

/* Begins the next group of `columns`. libconfig allows no comma after the last. */
static void start_group(GString *groups)
{
    g_string_append(groups, groups->len ? ",\n      " : "      ");
}

static void write_exception(const InferredColumn *column, bool has_header, GString *out)
{
    bool by_position = column->by_position && has_header;
    if (!column->by_header && !by_position && column->null_values->len == 0)
        return;
    start_group(out);
    g_string_append_printf(out, "{ name = \"%s\";", column->name);
    if (by_position)
        g_string_append_printf(out, " position = %zu;", column->position);
    if (column->by_header) {
        g_string_append(out, " from = ");
        setting_append_text(out, column->header);
        g_string_append_c(out, ';');
    }
    for (guint i = 0; i < column->null_values->len; i++) {
        g_string_append(out, i == 0 ? " null_values = [" : ", ");
        setting_append_text(out, column->null_values->pdata[i]);
    }
    g_string_append(out, column->null_values->len > 0 ? "]; }" : " }");
}

static bool is_listed(const Target *target, const char *column)
{
    for (size_t i = 0; i < target->column_count; i++)
        if (g_str_equal(target->columns[i].name, column))
            return true;
    return false;
}

/* The groups that were given, and one for each other column that needs it. */
static char *write_columns(const Proposal *proposal)
{
    const Inference *inference = proposal->inference;
    const Target *target = proposal->feed->targets;
    g_autoptr(GString) notes = g_string_new(NULL);
    g_autoptr(GString) groups = g_string_new(NULL);
    const char *given = setting_list_get(proposal->given, "columns");
    if (given && strchr(given, '{')) {
        const char *first = strchr(given, '{');
        start_group(groups);
        g_string_append_len(groups, first, strrchr(given, '}') + 1 - first);
    }
    for (guint i = 0; i < inference->columns->len; i++) {
        const InferredColumn *column = inference->columns->pdata[i];
        if (column->note)
            g_string_append_printf(notes, "      # %s is text: %s\n", column->name, column->note);
        if (!find_given(target, column))
            write_exception(column, target->dialect.header, groups);
    }
    if (!is_listed(target, inference->file_id_name)) {
        start_group(groups);
        g_string_append_printf(groups, "{ name = \"%s\"; meta = \"file_id\"; }",
                               inference->file_id_name);
    }
    return g_strdup_printf("(\n%s%s\n    )", notes->str, groups->str);
}

static void write_group(const Proposal *one, const char *glob, GString *out)
{
    g_autoptr(SettingList) settings = setting_list_new();
    add_table(one, settings);
    setting_list_set_text(settings, NULL, "member", glob);
    add_conventions(one->inference, one->feed->targets->dialect.header, settings);
    g_autofree char *columns = write_columns(one);
    setting_list_set(settings, NULL, "columns", columns);
    g_autoptr(GString) group = g_string_new("\n  {\n");
    setting_list_write(settings, group);
    g_string_append(group, "  }");
    g_string_replace(group, "\n", "\n    ", 0);
    g_string_append_printf(out, "%s%s", out->len ? "," : "(", group->str);
}

static void append_to_list(GString *list, const char *text)
{
    g_string_append(list, list->len ? ", " : "[");
    setting_append_text(list, text);
}

static void add_tables(const Proposal *zip, SettingList *settings)
{
    g_autoptr(GString) tables = g_string_new(NULL);
    g_autoptr(GString) skipped = g_string_new(NULL);
    for (const char *const *glob = zip->feed->targets->dialect.skip_members; glob && *glob; glob++)
        append_to_list(skipped, *glob);
    for (guint i = 0; i < zip->kinds->len; i++) {
        const MemberKind *kind = zip->kinds->pdata[i];
        Proposal one = narrow_to_kind(zip, kind);
        if (kind->inference)
            write_group(&one, kind->glob, tables);
        else
            append_to_list(skipped, kind->glob);
    }
    setting_list_set_all(settings, zip->given);
    if (skipped->len)
        setting_list_set(settings, NULL, "skip_members", g_string_append_c(skipped, ']')->str);
    setting_list_set(settings, NULL, "tables", g_string_append(tables, "\n    )")->str);
}

void proposal_add_settings(const Proposal *proposal, SettingList *settings)
{
    add_conventions(proposal->inference, proposal->feed->targets->dialect.header, settings);
    setting_list_set_all(settings, proposal->given);
    g_autofree char *columns = write_columns(proposal);
    setting_list_set(settings, NULL, "columns", columns);
}

void proposal_write_feed(const Proposal *proposal, GString *out)
{
    g_autoptr(SettingList) settings = setting_list_new();
    add_places(proposal, settings);
    add_match(proposal, settings);
    if (proposal->kinds) {
        add_tables(proposal, settings);
    } else {
        proposal_add_settings(proposal, settings);
        write_summary(proposal, "#", out);
    }
    g_string_append(out, "feeds = (\n  {\n");
    setting_list_write(settings, out);
    g_string_append(out, "  }\n);\n");
}
