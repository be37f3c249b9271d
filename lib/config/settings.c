#include "config/settings.h"

#include "config/nearest.h"
#include "config/rules.h"

#define TOP(field) .offset = offsetof(Config, field)
#define FEED(field) .offset = offsetof(FeedDraft, feed.field)
#define TARGET(field) .offset = offsetof(FeedDraft, target.field)
#define COLUMN(field) .offset = offsetof(ColumnSettings, field)
#define CHOICES(...) .choices = ((const char *const[]){__VA_ARGS__, NULL})
#define GIB(count) ((int64_t)(count) << 30)

static Parser parse_columns;
static Parser parse_fields;
static Parser parse_extra_columns;

const FeedDraft SETTINGS_DEFAULT_FEED = {
    .feed.archive_layout = "%Y-%m/%Y-%m-%d-%H%M%S",
    .feed.match = (const char *const[]){"*.csv", "*.tsv", "*.txt", NULL},
    .feed.settle_usec = (uint64_t)2 * G_USEC_PER_SEC,
    .feed.convert_timeout_usec = 5 * G_TIME_SPAN_MINUTE,
    .target.max_shrink_percent = 50,
    .target.dialect.encoding = "UTF-8",
    .target.dialect.quote = "\"",
    .target.dialect.header = true,
    .target.dialect.skip_rows = -1,
    .target.dialect.trim = true,
    .target.dialect.max_record_bytes = 16 << 20,
    .feed.notify_on = ~(1U << NOTIFY_LOADED | 1U << NOTIFY_DUPLICATE),
    .feed.max_file_bytes = DEFAULT_MAX_FILE_BYTES,
};

static const Setting TOP_SETTINGS[] = {
    {"database", parse_string, TOP(database.conninfo)},
    {"password_file", parse_path, TOP(database.password_file)},
    {"schema", parse_schema, TOP(database.schema)},
    {"workers", parse_workers, TOP(workers), .min = 1, .max = 64},
    {"metrics_file", parse_path, TOP(metrics_file)},
    {"defaults", .parse = NULL},
    {"feeds", .parse = NULL},
    {0},
};

static const Setting FEED_SETTINGS[] = {
    {"name", parse_feed_name, FEED(name)},
    {"folder", parse_path, FEED(folder)},
    {"table", parse_filled_string, TARGET(table)},
    {"tables", .parse = NULL},
    {"optional", parse_boolean, TARGET(optional)},

    {"incoming", parse_path, FEED(incoming)},
    {"processed", parse_path, FEED(processed)},
    {"rejected", parse_path, FEED(rejected)},
    {"failed", parse_path, FEED(failed)},
    {"archive_layout", parse_archive_layout, FEED(archive_layout)},
    {"match", parse_strings, FEED(match), .min = 1},
    {"recursive", parse_boolean, FEED(recursive)},
    {"settle", parse_duration, FEED(settle_usec)},
    {"done_file", parse_suffix, FEED(done_file)},
    {"expect_every", parse_duration, FEED(expect_every_usec)},

    {"decrypt_key", parse_optional_path, FEED(decrypt_key)},
    {"passphrase_file", parse_optional_path, FEED(passphrase_file)},
    {"verify_key", parse_optional_path, FEED(verify_key)},
    {"convert", parse_program, FEED(convert)},
    {"convert_timeout", parse_duration, FEED(convert_timeout_usec)},

    {"notify", parse_program, FEED(notify)},
    {"notify_on", parse_choices, FEED(notify_on), .choices = NOTIFY_EVENT_NAMES},

    {"dedupe", parse_choice, FEED(dedupe), CHOICES("name_or_content", "name", "content")},
    {"resend", parse_choice, FEED(resend), CHOICES("reject", "replace")},
    {"mode", parse_choice, TARGET(mode), .choices = MODE_NAMES},
    {"key", parse_strings, TARGET(key), .min = 1},
    {"where", parse_optional_string, TARGET(where)},
    {"delete_when", parse_optional_string, TARGET(delete_when)},
    {"replace_by", parse_strings, TARGET(replace_by), .min = 1},
    {"max_shrink", parse_share, TARGET(max_shrink_percent)},
    {"max_rejects", parse_reject_limit, FEED(max_rejects)},
    {"hold_on_failure", parse_boolean, FEED(hold_on_failure)},
    {"parallel", parse_integer, FEED(parallel), .min = 1, .max = 32},

    {"member", parse_filled_string, TARGET(dialect.member)},
    {"skip_members", parse_strings, TARGET(dialect.skip_members)},
    {"only_lines", parse_regex, TARGET(dialect.only_lines), .max = G_MAXINT},
    {"skip_lines", parse_regexes, TARGET(dialect.skip_lines), .max = G_MAXINT},
    {"file_type", parse_choice, TARGET(dialect.file_type), .choices = FILE_TYPE_NAMES},
    {"sheet", parse_filled_string, TARGET(dialect.sheet)},
    {"records", parse_filled_string, TARGET(dialect.records)},
    {"encoding", parse_encoding, TARGET(dialect.encoding)},
    {"delimiter", parse_filled_string, TARGET(dialect.delimiter)},
    {"row_end", parse_string, TARGET(dialect.row_end)},
    {"quote", parse_string, TARGET(dialect.quote)},
    {"escape", parse_optional_string, TARGET(dialect.escape)},
    {"header", parse_boolean, TARGET(dialect.header)},
    {"skip_rows", parse_integer, TARGET(dialect.skip_rows), .max = G_MAXINT32},
    {"footer", parse_footer, TARGET(dialect.footer), .max = G_MAXINT},
    {"trim", parse_boolean, TARGET(dialect.trim)},
    {"merge_delimiters", parse_boolean, TARGET(dialect.merge_delimiters)},
    {"short_rows", parse_choice, TARGET(dialect.short_rows), CHOICES("fail", "null")},
    {"long_rows", parse_choice, TARGET(dialect.long_rows), CHOICES("fail", "join")},
    {"width_unit", parse_choice, TARGET(dialect.width_unit), CHOICES("", "characters", "bytes")},
    {"max_record", parse_size, TARGET(dialect.max_record_bytes), .max = GIB(1)},
    {"max_file", parse_size, FEED(max_file_bytes), .max = GIB(1 << 20)},

    {"null_values", parse_strings, TARGET(null_values)},
    {"empty_text", parse_choice, TARGET(empty_text), CHOICES("null", "empty")},
    {"decimal_mark", parse_choice, TARGET(decimal_mark), .choices = DECIMAL_MARK_NAMES},
    {"date_order", parse_choice, TARGET(date_order), .choices = DATE_ORDER_NAMES},
    {"first_year", parse_integer, TARGET(first_year), .min = 1000, .max = 9900},
    {"mixed_currencies", parse_boolean, TARGET(mixed_currencies)},
    {"timezone", parse_timezone, TARGET(timezone)},
    {"extra_columns", parse_extra_columns, .offset = offsetof(FeedDraft, target),
     CHOICES("", "ignore", "fail", "add")},
    {"missing_columns", parse_choice, TARGET(missing_columns), CHOICES("", "fail", "null")},
    {"columns", parse_columns, .offset = offsetof(FeedDraft, target)},
    {"fields", parse_fields, .offset = offsetof(FeedDraft, target)},
    {"before_sql", parse_optional_string, FEED(before_sql)},
    {"after_sql", parse_optional_string, FEED(after_sql)},
    {0},
};

static const Setting COLUMN_SETTINGS[] = {
    {"name", parse_filled_string, COLUMN(name)},
    {"from", parse_filled_string, COLUMN(from)},
    {"position", parse_integer, COLUMN(position), .min = 1, .max = 16384},
    {"start", parse_integer, COLUMN(start), .min = 1, .max = GIB(1)},
    {"width", parse_integer, COLUMN(width), .min = 1, .max = GIB(1)},
    {"meta", parse_choice, COLUMN(meta),
     CHOICES("", "file_name", "file_path", "file_id", "line", "loaded_at", "member", "sheet",
             "extra")},
    {"from_name", parse_regex, COLUMN(from_name), .min = 1, .max = 1},
    {"from_line", parse_regex, COLUMN(from_line), .min = 1, .max = 1},
    {"type", parse_filled_string, COLUMN(type)},
    {"format", parse_filled_string, COLUMN(format)},
    {"implied_decimals", parse_integer, COLUMN(implied_decimals), .max = 38},
    {"overpunch", parse_boolean, COLUMN(overpunch)},
    {"negative", parse_choice, COLUMN(negative), CHOICES("", "DR", "CR")},
    {"null_values", parse_strings, COLUMN(null_values)},
    {"sql", parse_filled_string, COLUMN(sql)},
    {0},
};

static const struct {
    const Setting *settings;
    const char *home;
} SCOPES[] = {
    [SCOPE_TOP] = {TOP_SETTINGS, "at the top level of the main file"},
    [SCOPE_FEED] = {FEED_SETTINGS, "in a feed, or in defaults"},
    [SCOPE_TABLE] = {FEED_SETTINGS, "in an entry of tables"},
    [SCOPE_COLUMN] = {COLUMN_SETTINGS, "in an entry of columns or fields"},
};

static const Setting *find_setting(Scope scope, const char *name)
{
    for (const Setting *setting = SCOPES[scope].settings; setting->name; setting++)
        if (g_str_equal(setting->name, name) &&
            (scope != SCOPE_TABLE || setting->offset >= offsetof(FeedDraft, target)))
            return setting;
    return NULL;
}

static bool refuse_unknown(Scope scope, const Node *node, GError **error)
{
    Nearest nearest = {.wanted = node_name(node)};
    for (Scope other = SCOPE_TOP; other <= SCOPE_COLUMN; other++)
        if (find_setting(other, nearest.wanted))
            return node_fail(node, error, "%s does not belong here, but %s", nearest.wanted,
                             SCOPES[other].home);
    for (const Setting *setting = SCOPES[scope].settings; setting->name; setting++)
        nearest_offer(&nearest, setting->name);
    return node_fail(node, error, "unknown setting \"%s\"; did you mean \"%s\"?", nearest.wanted,
                     nearest.best);
}

bool settings_apply(Scope scope, const Node *group, void *target, Arena *arena, const char *base,
                    GError **error)
{
    const Node *node = NULL;
    for (unsigned i = 0; (node = config_setting_get_elem(group, i)); i++) {
        const Setting *setting = find_setting(scope, node_name(node));
        if (!setting)
            return refuse_unknown(scope, node, error);
        SettingValue value = {setting, node, (char *)target + setting->offset, arena, base};
        if (setting->parse && !setting->parse(&value, error))
            return false;
    }
    return true;
}

bool settings_expect_groups(const Node *node, GError **error)
{
    bool fits = config_setting_is_list(node) || config_setting_is_array(node);
    for (int i = 0; fits && i < config_setting_length(node); i++)
        fits = config_setting_is_group(config_setting_get_elem(node, (unsigned)i));
    return fits || node_fail(node, error,
                             "%s must be a list of groups, as in ( { name = \"a\"; }, { ... } )",
                             node_name(node));
}

/* Sets one of the two lists that make up the target's columns, and keeps the other. */
static bool parse_column_list(const SettingValue *value, bool of_fields, GError **error)
{
    if (!settings_expect_groups(value->node, error))
        return false;
    Target *target = value->field;
    size_t listed = (size_t)config_setting_length(value->node);
    ColumnSettings *columns =
        arena_keep(value->arena, g_new0(ColumnSettings, listed + target->column_count));
    size_t kept = 0;
    for (size_t i = 0; i < target->column_count; i++)
        if (target->columns[i].is_field != of_fields)
            columns[(of_fields ? listed : 0) + kept++] = target->columns[i];

    ColumnSettings *list = columns + (of_fields ? 0 : kept);
    for (unsigned i = 0; i < listed; i++) {
        const Node *group = config_setting_get_elem(value->node, i);
        list[i].is_field = of_fields;
        if (!settings_apply(SCOPE_COLUMN, group, &list[i], value->arena, value->base, error) ||
            !rules_check_column(list, i, group, error))
            return false;
    }
    target->columns = columns;
    target->column_count = listed + kept;
    return true;
}

/* The field of these two is the whole Target. */
static bool parse_columns(const SettingValue *value, GError **error)
{
    return parse_column_list(value, false, error);
}

static bool parse_fields(const SettingValue *value, GError **error)
{
    return parse_column_list(value, true, error);
}

/* A word, or a list of the names that may be left out. Its field is the whole Target. */
static bool parse_extra_columns(const SettingValue *value, GError **error)
{
    Target *target = value->field;
    target->extra_columns = EXTRA_FAIL;
    target->ignorable_columns = NULL;
    SettingValue part = *value;
    if (config_setting_is_aggregate(value->node)) {
        part.field = &target->ignorable_columns;
        return parse_strings(&part, error);
    }
    part.field = &target->extra_columns;
    return parse_choice(&part, error);
}
