#include "load/target.h"

#include "value/oid.h"

static const FeedColumn UNLISTED = {0};

void target_free(Target *target)
{
    for (size_t i = 0; i < target->table->column_count; i++) {
        g_free(target->bindings[i].folded);
        g_clear_pointer(&target->bindings[i].encoder, encoder_free);
    }
    g_free(target->bindings);
    g_free((void *)target->read.names);
    g_free((void *)target->read.spans);
    g_free(target);
}

/* A column is named as a header would name it; its exact name settles any tie. */
static Binding *find_column(Target *target, const char *setting, const char *name, GError **error)
{
    g_autofree char *wanted = text_fold_name(text_of(name));
    Binding *found = NULL;
    size_t count = 0;
    for (size_t i = 0; i < target->table->column_count; i++) {
        Binding *binding = &target->bindings[i];
        g_autofree char *folded = text_fold_name(text_of(binding->column->name));
        if (g_str_equal(binding->column->name, name))
            return binding;
        if (g_str_equal(folded, wanted)) {
            found = binding;
            count++;
        }
    }
    if (count != 1)
        error_set(error, FAULT_SETUP, "`%s` names \"%s\", but %s has %s", setting, name,
                  target->table->name,
                  count ? "several such columns: spell it exactly" : "no such column");
    return count == 1 ? found : NULL;
}

static bool attach_settings(Target *target, GError **error)
{
    for (size_t i = 0; i < target->feed->column_count; i++) {
        const FeedColumn *settings = &target->feed->columns[i];
        Binding *binding = find_column(target, "columns", settings->name, error);
        if (!binding)
            return false;
        if (binding->settings != &UNLISTED || binding->column->generated)
            return error_set(error, FAULT_SETUP, "`columns` lists \"%s\"%s", settings->name,
                             binding->column->generated ? ", which the database computes itself"
                                                        : " twice");
        binding->settings = settings;
    }
    return true;
}

static bool has_numbered_fields(const Feed *feed)
{
    for (size_t i = 0; i < feed->column_count; i++)
        if (feed->columns[i].start || (feed->columns[i].position && !feed->dialect.header))
            return true;
    return false;
}

static bool takes_a_field(const Feed *feed, const Binding *binding)
{
    const Column *column = binding->column;
    const char *sql = binding->settings->sql;
    if (binding->settings != &UNLISTED)
        return !sql || binding->settings->from ||
               g_regex_match_simple("\\bvalue\\b", sql, G_REGEX_CASELESS, 0);
    return !column->generated &&
           !(feed->dialect.header ? column->identity_always : column->identity);
}

static void bind_origin(Target *target, Binding *binding, bool numbered)
{
    const FeedColumn *settings = binding->settings;
    ReadOptions *read = &target->read;
    if (settings->meta || settings->from_name) {
        binding->origin = settings->meta ? ORIGIN_META : ORIGIN_NAME;
    } else if (settings->start) {
        binding->origin = ORIGIN_POSITION;
        binding->field = read->span_count++;
        ((Span *)read->spans)[binding->field] =
            (Span){(size_t)settings->start, (size_t)settings->width};
    } else if (settings->position) {
        binding->origin = ORIGIN_POSITION;
        binding->field = (size_t)settings->position - 1;
        read->field_count = MAX(read->field_count, binding->field + 1);
    } else if (numbered || !takes_a_field(target->feed, binding)) {
        binding->origin = ORIGIN_NONE;
    } else if (target->feed->dialect.header) {
        binding->origin = ORIGIN_HEADER;
        binding->header = settings->from ? settings->from : binding->column->name;
        binding->folded = text_fold_name(text_of(binding->header));
        ((const char **)read->names)[read->name_count++] = binding->folded;
    } else {
        binding->origin = ORIGIN_POSITION;
        binding->field = read->field_count++;
        read->field_count_exact = true;
    }
}

static bool bind_values(Target *target, Binding *binding, GError **error)
{
    const Column *column = binding->column;
    const FeedColumn *settings = binding->settings;
    ValueType type = {column->type_oid, column->typmod, (const char *const *)column->labels,
                      column->is_string};
    if (settings->sql)
        type = (ValueType){.oid = OID_TEXT, .typmod = -1};

    /* A trigger, which a partition may have too, can still fill a NOT NULL column. */
    binding->required = column->not_null && !settings->sql && target->table->is_plain &&
                        !target->table->has_triggers;
    binding->null_values =
        settings->null_values ? settings->null_values : target->feed->null_values;
    binding->encoder =
        encoder_new(&type, settings->sql ? NULL : settings->format, &target->conventions, error);
    if (!binding->encoder)
        g_prefix_error(error, "column \"%s\": ", column->name);
    return binding->encoder != NULL;
}

static bool bind_columns(Target *target, GError **error)
{
    const Feed *feed = target->feed;
    bool numbered = has_numbered_fields(feed);
    for (size_t i = 0; i < target->table->column_count; i++) {
        Binding *binding = &target->bindings[i];
        bind_origin(target, binding, numbered);
        if (!bind_values(target, binding, error))
            return false;
        if (binding->settings->meta == META_FILE_ID && !binding->settings->sql)
            target->file_id = binding;

        bool unplaced = numbered && !binding->origin && takes_a_field(feed, binding);
        bool optional = binding->settings == &UNLISTED &&
                        (binding->column->has_default || feed->missing_columns == MISSING_NULL);
        if (unplaced && !optional)
            return error_set(error, FAULT_SETUP,
                             "`columns` places other columns, but not \"%s\": give it a `position` "
                             "or a `start` and `width`, or set missing_columns = \"null\"",
                             binding->column->name);
    }
    return true;
}

static bool bind_key(Target *target, GError **error)
{
    const Feed *feed = target->feed;
    for (const char *const *name = feed->key; name && *name; name++) {
        Binding *binding = find_column(target, "key", *name, error);
        if (!binding)
            return false;
        if (!binding->key_place)
            binding->key_place = ++target->key_count;
    }
    for (size_t i = 0; i < target->table->column_count; i++) {
        Binding *binding = &target->bindings[i];
        if (!feed->key && (binding->key_place = (size_t)binding->column->primary_key_place))
            target->key_count++;
        binding->required |= binding->key_place && !binding->settings->sql;
        if (binding->key_place && !binding->origin && !binding->settings->sql)
            return error_set(error, FAULT_SETUP,
                             "the key column \"%s\" does not come from the file: list it in "
                             "`columns`, or set `key` to the columns that identify a row",
                             binding->column->name);
    }
    return target->key_count ||
           error_set(error, FAULT_SETUP,
                     "%s has no primary key: set `key` to the columns that identify a row",
                     target->table->name);
}

bool target_require(const Target *target, unsigned privileges, GError **error)
{
    static const char *const NAMES[] = {"SELECT", "INSERT", "UPDATE", "DELETE", "TEMPORARY"};
    const Table *table = target->table;
    int missing = g_bit_nth_lsf(privileges & ~table->privileges, -1);
    if (missing < 0)
        return true;

    bool on_database = 1 << missing == MAY_STAGE;
    return error_set(error, FAULT_SETUP, "permission denied for %s. Run: GRANT %s ON %s%s TO %s",
                     on_database ? "temporary tables" : table->name, NAMES[missing],
                     on_database ? "DATABASE " : "", on_database ? table->database : table->name,
                     table->role);
}

bool target_require_file_id(const Target *target, const char *purpose, GError **error)
{
    if (!target->file_id)
        return error_set(error, FAULT_SETUP,
                         "%s needs to know each row's file: give %s a column file_id bigint, and "
                         "put { name = \"file_id\"; meta = \"file_id\"; } in `columns`",
                         purpose, target->table->name);
    return target_require(target, MAY_SELECT | MAY_DELETE, error);
}

bool target_delete_files(const Target *target, Db *db, const char *ids, int64_t *deleted,
                         GError **error)
{
    g_autofree char *sql = g_strdup_printf("DELETE FROM %s WHERE %s = ANY ($1)",
                                           target->table->name, target->file_id->column->quoted);
    g_autoptr(Rows) result = db_query(db, sql, PARAMS(ids), error);
    if (result)
        *deleted = rows_affected(result);
    return result != NULL;
}

static bool check_mode(Target *target, GError **error)
{
    switch (target->feed->mode) {
    case MODE_APPEND:
        return target->feed->resend != RESEND_REPLACE ||
               target_require_file_id(target, "resend = \"replace\"", error);
    case MODE_UNIQUE:
        return bind_key(target, error) && target_require(target, MAY_SELECT | MAY_STAGE, error);
    case MODE_UPSERT:
        return bind_key(target, error) &&
               target_require(target, MAY_SELECT | MAY_UPDATE | MAY_STAGE, error);
    default:
        return target_require(target, MAY_DELETE, error);
    }
}

Target *target_new(const Feed *feed, const Table *table, Zone *zone, GError **error)
{
    g_autoptr(Target) target = g_new0(Target, 1);
    target->feed = feed;
    target->table = table;
    target->bindings = g_new(Binding, table->column_count);
    for (size_t i = 0; i < table->column_count; i++)
        target->bindings[i] = (Binding){.column = &table->columns[i], .settings = &UNLISTED};
    target->read = (ReadOptions){
        .dialect = &feed->dialect,
        .names = g_new(const char *, table->column_count),
        .spans = g_new(Span, table->column_count),
    };
    conventions_start(&target->conventions, feed->decimal_mark, feed->date_order, zone);

    bool fits =
        attach_settings(target, error) && bind_columns(target, error) && check_mode(target, error);
    return fits ? g_steal_pointer(&target) : NULL;
}
