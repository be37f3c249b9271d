#include "ssis/listing.h"

#include "base/text.h"
#include "config/settings.h"
#include "ssis/tsql.h"

/* The parts of a term's SQL, once it is split at FIELD_MARK. */
enum {
    PART_SQL,
    PART_NAME,
    PART_SOURCE,
    PART_TYPE,
    PART_COUNT
};

/* One load's settings, while they are written. */
typedef struct {
    Arena *arena;
    const ImportedFeed *feed;
    const ImportedLoad *load;
    const char *indent;
    GHashTable *names; /* a field's source and type > the name by which SQL knows it */
    GHashTable *taken; /* the names of all columns and fields */
    GString *fields;
    GString *columns;
} LoadListing;

static void write_comment(GString *out, const char *prefix, const char *text)
{
    g_autofree char *escaped = text_escape(text_of(text), ESCAPE_CONTROLS);
    g_string_append_printf(out, "%s%s\n", prefix, escaped);
}

void listing_write_remarks(const Translation *translation, const char *prefix, GString *out)
{
    for (guint i = 0; i < translation->remarks->len; i++) {
        const Remark *remark = &g_array_index(translation->remarks, Remark, i);
        g_string_append(out, prefix);
        write_comment(
            out, remark->kind == REMARK_UNTRANSLATED ? "Not translated: " : "Note: ", remark->text);
    }
}

void listing_write_tables(const Translation *translation, GString *out)
{
    g_auto(Arena) arena;
    arena_init(&arena);
    g_autoptr(GHashTable) schemas = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < translation->tables->len; i++) {
        const ImportedTable *table = translation->tables->pdata[i];
        char *schema =
            arena_printf(&arena, "%.*s", (int)strcspn(table->name, ".") + 1, table->name);
        g_string_append(out, i ? "\n" : "");
        if (strchr(schema, '.') && g_hash_table_add(schemas, schema))
            g_string_append_printf(out, "CREATE SCHEMA IF NOT EXISTS %.*s;\n",
                                   (int)strlen(schema) - 1, schema);
        g_string_append_printf(out, "CREATE TABLE %s (\n", table->name);
        for (guint j = 0; j < table->columns->len; j++) {
            const ImportedColumn *column = &g_array_index(table->columns, ImportedColumn, j);
            g_string_append_printf(out, "    %s %s%s%s%s\n", tsql_quote_name(&arena, column->name),
                                   data_type_sql(&arena, column->type), column->filling ? " " : "",
                                   column->filling ? column->filling : "",
                                   j + 1 < table->columns->len ? "," : "");
        }
        g_string_append(out, ");\n");
    }
}

static void append_setting(GString *out, const char *before, const char *name, const char *text,
                           const char *after)
{
    g_string_append_printf(out, "%s%s = ", before, name);
    setting_append_text(out, text);
    g_string_append_printf(out, ";%s", after);
}

/* Each argument but `name` may be NULL. */
static void add_group(const LoadListing *listing, GString *groups, const char *name,
                      const char *source, const char *type, const char *sql)
{
    g_string_append_printf(groups, "%s%s  { ", groups->len ? ",\n" : "", listing->indent);
    append_setting(groups, "", "name", name, " ");
    if (source)
        g_string_append_printf(groups, "%s ", source);
    /* Without a type, a cast of `value` would say how the field is read. */
    if (type && (!g_str_equal(type, "text") || (sql && strstr(sql, "value::"))))
        append_setting(groups, "", "type", type, " ");
    if (sql)
        append_setting(groups, "", "sql", sql, " ");
    g_string_append_c(groups, '}');
}

/* The name of a field that is read so, which is added to `fields` unless a column already is it. */
static const char *name_field(const LoadListing *listing, const char *title, const char *source,
                              const char *type)
{
    Arena *arena = listing->arena;
    char *key = arena_printf(arena, "%s%s", source, type);
    const char *name = g_hash_table_lookup(listing->names, key);
    if (name)
        return name;
    const size_t max_stem = 50;
    const char *stem = tsql_column_name(arena, title, "field");
    name = stem = strlen(stem) > max_stem || g_str_has_prefix(stem, "ref_") ? "field" : stem;
    for (unsigned number = 1;
         !g_hash_table_add(listing->taken, arena_keep(arena, text_fold_name(text_of(name))));
         number++)
        name = number == 1 ? arena_printf(arena, "%s_read", stem)
                           : arena_printf(arena, "%s_read%u", stem, number);
    add_group(listing, listing->fields, name, source, type, NULL);
    g_hash_table_insert(listing->names, key, (void *)name);
    return name;
}

/* With `own_source`, a term that has but one field calls it `value`, and gives its source and type.
 */
static const char *resolve(const LoadListing *listing, const char *sql, const char **own_source,
                           const char **own_type)
{
    g_auto(GStrv) parts = g_strsplit(sql, FIELD_MARK, -1);
    guint count = g_strv_length(parts);
    bool single = own_source && count > PART_COUNT;
    for (guint i = 0; single && i + PART_COUNT < count; i += PART_COUNT)
        single = g_str_equal(parts[i + PART_SOURCE], parts[PART_SOURCE]) &&
                 g_str_equal(parts[i + PART_TYPE], parts[PART_TYPE]);
    if (single) {
        *own_source = arena_keep(listing->arena, g_strdup(parts[PART_SOURCE]));
        *own_type = arena_keep(listing->arena, g_strdup(parts[PART_TYPE]));
    }
    GString *out = g_string_new(parts[PART_SQL]);
    for (char **part = parts; part + PART_COUNT < parts + count; part += PART_COUNT) {
        const char *name =
            single ? "value"
                   : name_field(listing, part[PART_NAME], part[PART_SOURCE], part[PART_TYPE]);
        g_string_append_printf(out, "%s%s", tsql_quote_name(listing->arena, name),
                               part[PART_COUNT]);
    }
    return arena_keep(listing->arena, g_string_free(out, FALSE));
}

/* Whether the column's own type reads the field as SSIS would have converted it. */
static bool is_read_directly(const Term *value, const ImportedColumn *column)
{
    DataKind from = value->type.kind;
    DataKind to = column->type.kind;
    return value->source &&
           (from == to || (data_kind_is_number(from) && (to == KIND_DECIMAL || to == KIND_FLOAT)));
}

static void learn_columns(const LoadListing *listing)
{
    const ImportedLoad *load = listing->load;
    g_hash_table_add(listing->taken, (void *)"value");
    for (guint i = 0; i < load->table->columns->len; i++) {
        const ImportedColumn *column = &g_array_index(load->table->columns, ImportedColumn, i);
        const Term *value = load_value(load, i);
        g_hash_table_add(listing->taken,
                         arena_keep(listing->arena, text_fold_name(text_of(column->name))));
        if (is_read_directly(value, column) && column->type.kind != KIND_DECIMAL &&
            !g_str_equal(column->name, "value"))
            g_hash_table_insert(
                listing->names,
                arena_printf(listing->arena, "%s%s", value->source, column->type.sql),
                (void *)column->name);
    }
}

static bool has_header_for(const ImportedFeed *feed, const char *column)
{
    for (guint i = 0; i < feed->source_names->len; i++)
        if (text_names_equal(feed->source_names->pdata[i], column))
            return true;
    return false;
}

static void add_column(const LoadListing *listing, const ImportedColumn *column, const Term *value)
{
    const char *source = NULL;
    const char *type = NULL;
    if (!value->sql) {
        bool has_default = column->filling && !column_is_identity(column);
        if (has_header_for(listing->feed, column->name) && !column_is_identity(column))
            add_group(listing, listing->columns, column->name, NULL, NULL,
                      has_default ? column->filling + strlen("DEFAULT ") : "NULL");
    } else if (!is_read_directly(value, column)) {
        const char *sql = resolve(listing, value->sql, &source, &type);
        add_group(listing, listing->columns, column->name, source, type, sql);
    } else if (!g_str_has_prefix(value->source, "from") ||
               !text_names_equal(value->name, column->name)) {
        add_group(listing, listing->columns, column->name, value->source, NULL, NULL);
    }
}

/* A column that reads the field with no wider a type finds the same rows bad. */
static void add_check(const LoadListing *listing, const Term *check)
{
    bool is_any_text = check->type.kind == KIND_TEXT && check->type.length == 0;
    const ImportedLoad *load = listing->load;
    for (guint i = 0; i < load->table->columns->len; i++) {
        DataType type = g_array_index(load->table->columns, ImportedColumn, i).type;
        const Term *value = load_value(load, i);
        if ((is_any_text || check->type.kind != KIND_TEXT) && value->sql &&
            strstr(value->sql, is_any_text ? check->source : check->sql))
            return;
        if (g_strcmp0(value->source, check->source) == 0 && type.kind == check->type.kind &&
            (type.kind != KIND_TEXT || !check->type.length ||
             (type.length && type.length <= check->type.length)))
            return;
    }
    name_field(listing, check->name, check->source,
               check->type.kind == KIND_TEXT ? data_type_sql(listing->arena, check->type)
                                             : check->type.sql);
}

static void write_groups(const LoadListing *listing, const char *name, const GString *groups,
                         GString *out)
{
    if (groups->len)
        g_string_append_printf(out, "%s%s = (\n%s\n%s);\n", listing->indent, name, groups->str,
                               listing->indent);
}

/* `replace` does for a table that one load fills and any row may enter. */
static bool replaces(const ImportedFeed *feed, const ImportedLoad *load)
{
    for (guint i = 0; i < feed->loads->len; i++) {
        const ImportedLoad *other = feed->loads->pdata[i];
        if (other != load && g_str_equal(other->table->name, load->table->name))
            return false;
    }
    return load->empties && load->key->len == 0;
}

static void write_mode(const LoadListing *listing, GString *out)
{
    const GPtrArray *key = listing->load->key;
    if (key->len || replaces(listing->feed, listing->load))
        append_setting(out, listing->indent, "mode", key->len ? "unique" : "replace", "\n");
    for (guint i = 0; i < key->len; i++) {
        g_string_append_printf(out, i ? ", " : "%skey = [", listing->indent);
        setting_append_text(out, key->pdata[i]);
    }
    g_string_append(out, key->len ? "];\n" : "");
}

/* No table has such a column, so the feed pauses with these words until the line is removed. */
static void add_obstacles(const LoadListing *listing)
{
    for (guint i = 0; i < listing->feed->obstacles->len; i++)
        add_group(listing, listing->columns,
                  arena_printf(listing->arena, "Remove this line once you have dealt with: %s",
                               (const char *)listing->feed->obstacles->pdata[i]),
                  NULL, NULL, "NULL");
}

/* A number that a column stores as it is computed goes by that column's name. */
static const char *name_stored_numbers(const LoadListing *listing, const char *sql)
{
    const ImportedLoad *load = listing->load;
    GString *named = g_string_new(sql);
    for (guint i = 0; i < load->table->columns->len; i++) {
        const ImportedColumn *column = &g_array_index(load->table->columns, ImportedColumn, i);
        const Term *value = load_value(load, i);
        DataType from = value->type;
        DataType to = column->type;
        if (value->sql && !value->may_fail && value->precedence == BINDS_ATOM &&
            (g_str_has_prefix(value->sql, "coalesce(") || g_str_has_prefix(value->sql, "trunc(")) &&
            data_kind_is_number(from.kind) && g_str_equal(from.sql, to.sql) &&
            (from.kind != KIND_DECIMAL || (from.truncates && from.scale <= to.scale)))
            g_string_replace(named, value->sql, tsql_quote_name(listing->arena, column->name), 0);
    }
    return arena_keep(listing->arena, g_string_free(named, FALSE));
}

/* A long one is written as adjacent strings, each on a line, which a configuration joins. */
static void write_condition(const LoadListing *listing, GString *out)
{
    const size_t max_line = 90;
    const char *sql =
        resolve(listing, name_stored_numbers(listing, listing->load->condition.sql), NULL, NULL);
    if (listing->load->condition.may_fail && strstr(sql, ")::boolean"))
        g_string_append_printf(
            out, "%s# Casting words to boolean makes a bad row, with them as its reason.\n",
            listing->indent);
    g_autoptr(GString) marked = g_string_new(sql);
    const char *word = listing->load->condition.exits ? " WHEN " : " AND ";
    if (marked->len > max_line)
        g_string_replace(marked, word, arena_printf(listing->arena, " " FIELD_MARK "%s", word + 1),
                         0);
    g_string_replace(marked, "CASE " FIELD_MARK, "CASE ", 0);
    g_auto(GStrv) lines = g_strsplit(marked->str, FIELD_MARK, -1);
    for (char **line = lines; *line; line++) {
        g_string_append_printf(out, line == lines ? "%swhere = " : "\n%s        ", listing->indent);
        setting_append_text(out, *line);
    }
    g_string_append(out, ";\n");
}

static void write_unfilled(const LoadListing *listing, GString *out)
{
    const GArray *columns = listing->load->table->columns;
    g_autoptr(GString) names = g_string_new(NULL);
    for (guint i = 0; i < columns->len; i++)
        if (!load_value(listing->load, i)->sql)
            g_string_append_printf(names, "%s%s", names->len ? ", " : "",
                                   g_array_index(columns, ImportedColumn, i).name);
    if (names->len)
        g_string_append_printf(out, "%smissing_columns = \"null\"; # left to their defaults: %s\n",
                               listing->indent, names->str);
}

static void write_load(Arena *arena, const ImportedFeed *feed, const ImportedLoad *load,
                       const char *indent, GString *out)
{
    g_autoptr(GHashTable) names = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GHashTable) taken = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GString) fields = g_string_new(NULL);
    g_autoptr(GString) columns = g_string_new(NULL);
    LoadListing listing = {arena, feed, load, indent, names, taken, fields, columns};
    learn_columns(&listing);
    if (load == feed->loads->pdata[0])
        add_obstacles(&listing);
    for (guint i = 0; i < load->table->columns->len; i++)
        add_column(&listing, &g_array_index(load->table->columns, ImportedColumn, i),
                   load_value(load, i));
    for (guint i = 0; i < load->checks->len; i++)
        add_check(&listing, &g_array_index(load->checks, Term, i));

    write_comment(out, arena_printf(arena, "%s# ", indent), load->title);
    append_setting(out, indent, "table", load->table->name, "\n");
    write_mode(&listing, out);
    if (load->condition.sql)
        write_condition(&listing, out);
    write_unfilled(&listing, out);
    if (feed->loads_copies && load == feed->loads->pdata[0]) {
        g_string_append_printf(
            out, "%s# With delivery_name, known content loads again under a new name.\n", indent);
        name_field(&listing, "delivery_name", "from_name = \"(.*)\";", "text");
    }
    write_groups(&listing, "fields", fields, out);
    write_groups(&listing, "columns", columns, out);
}

static void write_emptying(const ImportedFeed *feed, GString *out)
{
    g_autoptr(GString) sql = g_string_new(NULL);
    for (guint i = feed->loads->len; i-- > 0;) {
        const ImportedLoad *load = feed->loads->pdata[i];
        g_autofree char *statement = g_strdup_printf("DELETE FROM %s;", load->table->name);
        if (load->empties && !replaces(feed, load) && !strstr(sql->str, statement))
            g_string_append_printf(sql, "%s%s", sql->len ? " " : "", statement);
    }
    if (sql->len)
        append_setting(out, "    ", "before_sql", sql->str, "\n");
}

static void write_feed(Arena *arena, const ImportedFeed *feed, const char *folder, GString *out)
{
    write_comment(out, "  # ", feed->title);
    for (guint i = 0; i < feed->comments->len; i++)
        write_comment(out, "  # ", feed->comments->pdata[i]);
    append_setting(out, "  {\n    ", "name", feed->name, "\n");
    append_setting(out, "    ", "folder", folder, "\n");
    if (feed->processed)
        append_setting(out, "    ", "processed",
                       arena_printf(arena, "%s/%s", folder, feed->processed), "\n");
    if (feed->failed)
        append_setting(out, "    ", "failed", arena_printf(arena, "%s/%s", folder, feed->failed),
                       "\n");
    setting_list_write(feed->settings, out);
    write_emptying(feed, out);
    guint count = feed->loads->len;
    if (count == 1)
        write_load(arena, feed, feed->loads->pdata[0], "    ", out);
    for (guint i = 0; count > 1 && i < count; i++) {
        g_string_append(out, i ? "      {\n" : "    tables = (\n      {\n");
        write_load(arena, feed, feed->loads->pdata[i], "        ", out);
        g_string_append(out, i + 1 < count ? "      },\n" : "      }\n    );\n");
    }
    g_string_append(out, "  }");
}

void listing_write_feeds(const Translation *translation, const char *folder, GString *out)
{
    g_auto(Arena) arena;
    arena_init(&arena);
    const GPtrArray *feeds = translation->feeds;
    g_string_append(out, "feeds = (\n");
    for (guint i = 0; i < feeds->len; i++) {
        const ImportedFeed *feed = feeds->pdata[i];
        g_autofree char *own =
            g_build_filename(folder ? folder : FEED_FOLDER_ROOT, feed->name, NULL);
        write_feed(&arena, feed, folder && feeds->len == 1 ? folder : own, out);
        g_string_append(out, i + 1 < feeds->len ? ",\n\n" : "\n");
    }
    g_string_append(out, ");\n");
}
