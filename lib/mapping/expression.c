#include "mapping/expression.h"

#include "db/value_mentions.h"
#include "value/readings.h"

/* In nullif(value, '-')::date, the dash must be NULL before the date is read. */
static void bind_typed_value(Binding *binding, const GArray *mentions)
{
    g_autoptr(GStrvBuilder) nulls = g_strv_builder_new();
    for (guint i = 0; i < mentions->len; i++) {
        const ValueMention *mention = &g_array_index(mentions, ValueMention, i);
        binding->value_is_respelled |= mention->path != PATH_DIRECT;
        for (guint j = 0; j < mention->null_spellings->len; j++)
            g_strv_builder_add(nulls, mention->null_spellings->pdata[j]);
    }
    if (!binding->value_is_respelled)
        return;
    if (binding->null_values)
        g_strv_builder_addv(nulls, (const char **)binding->null_values);
    binding->merged_null_values = g_strv_builder_end(nulls);
    binding->null_values = (const char *const *)binding->merged_null_values;
}

/* The text stands if it has no reading, or if a nullif awaits it as it is written. So does a
 * subquery's own column of the name `value`. */
static void append_reading(GString *sql, const ValueMention *mention, const ValueType *type,
                           guint element)
{
    g_string_append(sql, " coalesce(CASE WHEN value::text = \"value readings\"[1]");
    for (guint i = 0; i < mention->null_spellings->len; i++) {
        g_autoptr(GString) literal = g_string_new(mention->null_spellings->pdata[i]);
        g_string_replace(literal, "'", "''", 0);
        g_string_append_printf(sql, " AND trim(value::text) <> '%s'", literal->str);
    }
    g_string_append_printf(sql, " THEN \"value readings\"[%u]%s END, value::text)", element,
                           type->oid == OID_MONEY ? "::numeric::money::text" : "");
}

/* `value` is the field's text, but where it reaches a cast, the cast gets the text's reading. */
static char *bind_text_value(Binding *binding, const GArray *mentions, const ValueType *casts)
{
    const char *written = binding->settings->sql;
    GString *sql = g_string_new(NULL);
    size_t copied = 0;
    for (guint i = 0; i < mentions->len; i++) {
        const ValueMention *mention = &g_array_index(mentions, ValueMention, i);
        const ValueType *type = mention->is_result ? &binding->column->type : &casts[i];
        if (!type->oid || !readings_can_differ(type))
            continue;
        if (!binding->readings)
            binding->readings = g_ptr_array_new();
        g_ptr_array_add(binding->readings, (void *)type);
        g_string_append_len(sql, written + copied, (gssize)(mention->start - copied));
        append_reading(sql, mention, type, binding->readings->len + 1);
        copied = mention->end;
    }
    return g_string_free(g_string_append(sql, written + copied), FALSE);
}

/* An expression that reads some values by itself must not have others read in another way. */
static bool reworks_text(const GArray *mentions)
{
    for (guint i = 0; i < mentions->len; i++)
        if (g_array_index(mentions, ValueMention, i).is_reworked)
            return true;
    return false;
}

void expression_bind(Binding *binding, const ValueType *found)
{
    const ColumnSettings *settings = binding->settings;
    g_autoptr(GArray) mentions = value_mentions_find(settings->sql);
    if (found->oid && !settings->type)
        bind_typed_value(binding, mentions);
    binding->sql = found->oid || reworks_text(mentions)
                       ? g_strdup(settings->sql)
                       : bind_text_value(binding, mentions, found->parts);
}
