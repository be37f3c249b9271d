#include "mapping/mapping.h"

#include "mapping/expression.h"
#include "value/readings.h"
#include "value/types.h"

static const ColumnSettings UNLISTED = {0};

void mapping_free(Mapping *mapping)
{
    for (size_t i = 0; i < mapping->table->column_count; i++) {
        g_free(mapping->bindings[i].folded);
        g_free(mapping->bindings[i].total_name);
        g_free(mapping->bindings[i].sql);
        g_clear_pointer(&mapping->bindings[i].readings, g_ptr_array_unref);
        g_strfreev(mapping->bindings[i].merged_null_values);
        g_clear_pointer(&mapping->bindings[i].encoder, encoder_free);
        g_clear_pointer(&mapping->bindings[i].typed_encoder, encoder_free);
    }
    g_free(mapping->bindings);
    g_free((void *)mapping->read.names);
    g_free((void *)mapping->read.paths);
    g_free((void *)mapping->read.spans);
    g_free((void *)mapping->read.from_lines);
    g_free(mapping);
}

/* A column is named as a header would name it; its exact name settles any tie. */
static Binding *find_column(Mapping *mapping, const char *setting, const char *name, GError **error)
{
    g_autofree char *wanted = text_fold_name(text_of(name));
    Binding *found = NULL;
    size_t count = 0;
    for (size_t i = 0; i < mapping->table->column_count; i++) {
        Binding *binding = &mapping->bindings[i];
        if (binding->column->is_field)
            continue;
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
                  mapping->table->name,
                  count ? "several such columns: spell it exactly" : "no such column");
    return count == 1 ? found : NULL;
}

static Binding *find_field(Mapping *mapping, const char *name, GError **error)
{
    Binding *binding = mapping->bindings;
    while (!g_str_equal(binding->column->name, name))
        binding++;
    if (binding->column->is_field)
        return binding;
    error_set(error, FAULT_SETUP,
              "`fields` names \"%s\", which is a column of %s: list it in `columns`, or give the "
              "field another name and a `from`",
              name, mapping->table->name);
    return NULL;
}

static bool attach_settings(Mapping *mapping, GError **error)
{
    for (size_t i = 0; i < mapping->target->column_count; i++) {
        const ColumnSettings *settings = &mapping->target->columns[i];
        Binding *binding = settings->is_field
                               ? find_field(mapping, settings->name, error)
                               : find_column(mapping, "columns", settings->name, error);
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

static bool has_numbered_fields(const Target *target)
{
    for (size_t i = 0; i < target->column_count; i++)
        if (target->columns[i].start || (target->columns[i].position && !target->dialect.header))
            return true;
    return false;
}

static bool takes_a_field(const Target *target, const Binding *binding)
{
    const Column *column = binding->column;
    const char *sql = binding->settings->sql;
    if (binding->settings != &UNLISTED)
        return !sql || binding->settings->from ||
               g_regex_match_simple("\\bvalue\\b", sql, G_REGEX_CASELESS, 0);
    return !column->generated &&
           !(target->dialect.header ? column->identity_always : column->identity);
}

static bool is_number(const ValueType *type)
{
    return value_type_is_integer(type) || type->oid == OID_NUMERIC || type->oid == OID_REAL ||
           type->oid == OID_DOUBLE;
}

static void bind_origin(Mapping *mapping, Binding *binding, bool numbered)
{
    const ColumnSettings *settings = binding->settings;
    ReadOptions *read = &mapping->read;
    if (settings->meta || settings->from_name) {
        binding->origin = settings->meta ? ORIGIN_META : ORIGIN_NAME;
    } else if (settings->from_line) {
        binding->origin = ORIGIN_LINE;
        binding->field = read->from_line_count++;
        ((GRegex **)read->from_lines)[binding->field] = settings->from_line;
    } else if (settings->start) {
        binding->origin = ORIGIN_POSITION;
        binding->field = read->span_count++;
        ((Span *)read->spans)[binding->field] =
            (Span){(size_t)settings->start, (size_t)settings->width};
    } else if (settings->position) {
        binding->origin = ORIGIN_POSITION;
        binding->field = (size_t)settings->position - 1;
        read->field_count = MAX(read->field_count, binding->field + 1);
    } else if (numbered || !takes_a_field(mapping->target, binding)) {
        binding->origin = ORIGIN_NONE;
    } else if (mapping->target->dialect.header) {
        binding->origin = ORIGIN_HEADER;
        binding->header = settings->from ? settings->from : binding->column->name;
        binding->folded = text_fold_name(text_of(binding->header));
        bool is_needed =
            !binding->column->has_default && mapping->target->missing_columns != MISSING_NULL;
        ((PathRequest *)read->paths)[read->name_count] = (PathRequest){
            binding->header, binding_takes_nested(binding), is_needed, is_number(binding->type)};
        ((const char **)read->names)[read->name_count++] = binding->folded;
    } else {
        binding->origin = ORIGIN_POSITION;
        binding->field = read->field_count++;
        read->field_count_exact = true;
    }
}

static const ValueType *value_type_of(const Mapping *mapping, const ColumnSettings *settings)
{
    return &g_array_index(mapping->table->value_types, ValueType,
                          settings - mapping->target->columns);
}

static const ValueType *find_type(const Mapping *mapping, const Binding *binding)
{
    static const ValueType text = {.name = (char *)"text", .oid = OID_TEXT, .typmod = -1};
    const ColumnSettings *settings = binding->settings;
    if (!settings->type && !settings->sql && !settings->is_field)
        return &binding->column->type;
    const ValueType *type = value_type_of(mapping, settings);
    return type->oid ? type : &text;
}

static Encoder *make_encoder(const Binding *binding, const ColumnSettings *settings,
                             Conventions *conventions, GError **error)
{
    /* That of the text is made even so, since it refuses the settings that text cannot have. */
    g_autoptr(Encoder) encoder = encoder_new(binding->type, settings, conventions, error);
    return encoder && binding->readings
               ? readings_encoder_new(binding->readings, settings, conventions)
               : g_steal_pointer(&encoder);
}

Encoder *mapping_typed_encoder(Mapping *mapping, const Binding *binding)
{
    Encoder **encoder = &mapping->bindings[binding - mapping->bindings].typed_encoder;
    if (!*encoder) {
        ColumnSettings unformatted = *binding->settings;
        unformatted.format = NULL;
        *encoder = make_encoder(binding, &unformatted, &mapping->typed_conventions, NULL);
        (*encoder)->clock_change.wanted = true;
    }
    return *encoder;
}

static bool bind_values(Mapping *mapping, Binding *binding, GError **error)
{
    const Column *column = binding->column;
    const ColumnSettings *settings = binding->settings;

    /* A trigger can still fill a NOT NULL column, and a row that is not stored needs no value. */
    binding->required = column->not_null && !settings->sql && !mapping->table->has_triggers &&
                        !mapping->table->may_withhold && !mapping->target->where &&
                        !mapping->target->delete_when;
    binding->null_values =
        settings->null_values ? settings->null_values : mapping->target->null_values;
    binding->spells_nested = settings->sql || mapping->target->extra_columns == EXTRA_ADD;
    binding->only_listed_nulls =
        settings->null_values || (binding->null_values && !binding->null_values[0]);
    if (settings->sql)
        expression_bind(binding, value_type_of(mapping, settings));
    binding->encoder = make_encoder(binding, settings, &mapping->conventions, error);
    if (!binding->encoder) {
        g_prefix_error(error, "column \"%s\": ", column->name);
        return false;
    }
    binding->encoder->clock_change.wanted = binding->origin == ORIGIN_HEADER ||
                                            binding->origin == ORIGIN_POSITION ||
                                            binding->origin == ORIGIN_LINE;
    return true;
}

static bool bind_extra(Mapping *mapping, const Binding *binding, GError **error)
{
    mapping->keeps_extra = true;
    return binding_takes_json(binding) || binding->type->oid == OID_TEXT ||
           error_set(error, FAULT_SETUP, "column \"%s\" has meta = \"extra\", so make it jsonb",
                     binding->column->name);
}

static bool bind_columns(Mapping *mapping, GError **error)
{
    const Target *target = mapping->target;
    bool numbered = has_numbered_fields(target);
    for (size_t i = 0; i < mapping->table->column_count; i++) {
        Binding *binding = &mapping->bindings[i];
        binding->type = find_type(mapping, binding);
        bind_origin(mapping, binding, numbered);
        if (!bind_values(mapping, binding, error))
            return false;
        if (binding->settings->meta == META_FILE_ID && !binding->settings->sql &&
            !binding->column->is_field)
            mapping->file_id = binding;
        if (binding->settings->meta == META_EXTRA && !bind_extra(mapping, binding, error))
            return false;

        bool unplaced = numbered && !binding->origin && takes_a_field(target, binding);
        bool optional = binding->settings == &UNLISTED &&
                        (binding->column->has_default || target->missing_columns == MISSING_NULL);
        if (unplaced && !optional)
            return error_set(error, FAULT_SETUP,
                             "`columns` places other columns, but not \"%s\": give it a `position` "
                             "or a `start` and `width`, or set missing_columns = \"null\"",
                             binding->column->name);
    }
    return true;
}

static bool bind_key(Mapping *mapping, GError **error)
{
    const Target *target = mapping->target;
    for (const char *const *name = target->key; name && *name; name++) {
        Binding *binding = find_column(mapping, "key", *name, error);
        if (!binding)
            return false;
        if (!binding->key_place)
            binding->key_place = ++mapping->key_count;
    }
    for (size_t i = 0; i < mapping->table->column_count; i++) {
        Binding *binding = &mapping->bindings[i];
        if (!target->key && (binding->key_place = (size_t)binding->column->primary_key_place))
            mapping->key_count++;
        binding->required |= binding->key_place && !binding->settings->sql && !target->where;
        if (binding->key_place && !binding->origin && !binding->settings->sql)
            return error_set(error, FAULT_SETUP,
                             "the key column \"%s\" does not come from the file: list it in "
                             "`columns`, or set `key` to the columns that identify a row",
                             binding->column->name);
    }
    return mapping->key_count ||
           error_set(error, FAULT_SETUP,
                     "%s has no primary key: set `key` to the columns that identify a row",
                     mapping->table->name);
}

static bool bind_replace_by(Mapping *mapping, GError **error)
{
    for (const char *const *name = mapping->target->replace_by; name && *name; name++) {
        Binding *binding = find_column(mapping, "replace_by", *name, error);
        if (!binding)
            return false;
        if (!binding->origin && !binding->settings->sql)
            return error_set(error, FAULT_SETUP,
                             "the `replace_by` column \"%s\" does not come from the file: list it "
                             "in `columns`",
                             binding->column->name);
        binding->in_replace_by = true;
    }
    return true;
}

/* Among several tables, a group may be for another one: see control_totals_check_names. */
static bool bind_totals(Mapping *mapping, GError **error)
{
    const Dialect *dialect = &mapping->target->dialect;
    g_auto(GStrv) names = footer_total_names(dialect->footer);
    for (char **name = names; *name; name++) {
        Binding *binding = find_column(mapping, "footer", *name, dialect->others ? NULL : error);
        bool is_read =
            binding && (binding->origin == ORIGIN_HEADER || binding->origin == ORIGIN_POSITION);
        if (is_read && !binding->total_name)
            binding->total_name = g_strdup(*name);
        else if (!dialect->others)
            return binding &&
                   error_set(error, FAULT_SETUP, "`footer` has a total for \"%s\", which %s",
                             binding->column->name,
                             is_read ? "has one already" : "does not come from the file");
    }
    return true;
}

bool mapping_require(const Mapping *mapping, unsigned privileges, GError **error)
{
    static const char *const NAMES[] = {"SELECT", "INSERT", "UPDATE", "DELETE", "TEMPORARY"};
    const Table *table = mapping->table;
    int missing = g_bit_nth_lsf(privileges & ~table->privileges, -1);
    if (missing < 0)
        return true;

    bool on_database = 1 << missing == MAY_STAGE;
    return error_set(error, FAULT_SETUP, "permission denied for %s. Run: GRANT %s ON %s%s TO %s",
                     on_database ? "temporary tables" : table->name, NAMES[missing],
                     on_database ? "DATABASE " : "", on_database ? table->database : table->name,
                     table->role);
}

bool mapping_require_file_id(const Mapping *mapping, const char *purpose, GError **error)
{
    if (!mapping->file_id)
        return error_set(error, FAULT_SETUP,
                         "%s needs to know each row's file: give %s a column file_id bigint, and "
                         "put { name = \"file_id\"; meta = \"file_id\"; } in `columns`",
                         purpose, mapping->table->name);
    return mapping_require(mapping, MAY_SELECT | MAY_DELETE, error);
}

static bool check_mode(Mapping *mapping, GError **error)
{
    const ModeRules *rules = target_rules(mapping->target);
    const Target *target = mapping->target;
    unsigned privileges = (rules->keyed || target->replace_by ? MAY_SELECT | MAY_STAGE : 0) |
                          (target->where ? MAY_STAGE : 0) | (rules->updates ? MAY_UPDATE : 0) |
                          (rules->deletes || target->delete_when ? MAY_DELETE : 0);
    return (!rules->keyed || bind_key(mapping, error)) && bind_replace_by(mapping, error) &&
           mapping_require(mapping, privileges, error);
}

Mapping *mapping_new(const Target *target, const Table *table, Zone *zone, GError **error)
{
    g_autoptr(Mapping) mapping = g_new0(Mapping, 1);
    mapping->target = target;
    mapping->table = table;
    mapping->bindings = g_new(Binding, table->column_count);
    for (size_t i = 0; i < table->column_count; i++)
        mapping->bindings[i] = (Binding){.column = &table->columns[i], .settings = &UNLISTED};
    mapping->read = (ReadOptions){
        .dialect = &target->dialect,
        .names = g_new(const char *, table->column_count),
        .paths = g_new(PathRequest, table->column_count),
        .from_lines = g_new(GRegex *, table->column_count),
        .spans = g_new(Span, table->column_count),
    };
    conventions_start(&mapping->conventions, target, zone);
    conventions_start(&mapping->typed_conventions, &TYPED_VALUES, zone);

    bool fits = attach_settings(mapping, error) && bind_columns(mapping, error) &&
                bind_totals(mapping, error) && check_mode(mapping, error);
    return fits ? g_steal_pointer(&mapping) : NULL;
}
