#include "mapping/extra.h"

#include "format/json/scanner.h"
#include "format/xml/fragment.h"

typedef struct {
    size_t field;
    Buffer key; /* as JSON, with its colon */
    bool is_named;
} ExtraField;

static void member_clear(void *member)
{
    buffer_clear(&((ExtraField *)member)->key);
}

/* jsonb keeps only the last value of a key, so no two fields may share one. */
static const char *take_key(GHashTable *taken, const char *header, size_t field)
{
    char *key = *header ? g_strdup(header) : g_strdup_printf("field %zu", field + 1);
    while (g_hash_table_contains(taken, key)) {
        g_autofree char *shared = key;
        key = g_strdup_printf("%s (field %zu)", shared, field + 1);
    }
    g_hash_table_add(taken, key);
    return key;
}

void extra_object_open(ExtraObject *object, const GArray *fields, const Layout *layout)
{
    g_autoptr(GHashTable) taken = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    *object = (ExtraObject){g_array_new(FALSE, FALSE, sizeof(ExtraField))};
    g_array_set_clear_func(object->members, member_clear);
    for (guint i = 0; i < fields->len; i++) {
        size_t field = g_array_index(fields, size_t, i);
        const char *header = layout->header ? layout->header[field] : "";
        ExtraField member = {field, .is_named = *header != '\0'};
        json_quote(text_of(take_key(taken, header, field)), &member.key);
        buffer_append_string(&member.key, ":");
        g_array_append_val(object->members, member);
    }
}

void extra_object_clear(ExtraObject *object)
{
    g_clear_pointer(&object->members, g_array_unref);
    buffer_clear(&object->json);
}

/* jsonb has no NaN or Infinity, and every other number ends in a digit. */
static bool is_json_already(const Field *field)
{
    if (field->kind == FIELD_NUMBER || field->kind == FIELD_ROUNDED)
        return g_ascii_isdigit(field->text.data[field->text.length - 1]);
    return field->kind == FIELD_BOOLEAN || field->kind == FIELD_NESTED;
}

static void write_value(const Field *field, Buffer *out)
{
    if (field->text.length == 0 && field->kind != FIELD_QUOTED)
        buffer_append_string(out, "null");
    else if (field->kind == FIELD_MARKUP)
        xml_fragment_write_json(field->text, out);
    else if (is_json_already(field))
        buffer_append(out, field->text.data, field->text.length);
    else
        json_quote(field->text, out);
}

char *extra_object_write(ExtraObject *object, const Record *record)
{
    Buffer *json = &object->json;
    json->length = 0;
    buffer_append_string(json, "{");
    for (guint i = 0; i < object->members->len; i++) {
        const ExtraField *member = &g_array_index(object->members, ExtraField, i);
        const Field *field = &record->fields[member->field];
        if (field->kind == FIELD_ERROR) {
            g_autofree char *key =
                text_escape((Text){member->key.data, member->key.length}, ESCAPE_CONTROLS);
            return g_strdup_printf("%s %.*s", key, (int)field->text.length, field->text.data);
        }
        if (field->kind == FIELD_ABSENT || (!member->is_named && field->text.length == 0))
            continue;
        if (json->length > 1)
            buffer_append_string(json, ",");
        buffer_append(json, member->key.data, member->key.length);
        write_value(field, json);
    }
    buffer_append_string(json, "}");
    buffer_reserve(json, TEXT_PADDING);
    return NULL;
}
