/* One column of a table, and where it gets its value. */
#pragma once

#include "db/catalog.h"
#include "value/types.h"

typedef enum {
    ORIGIN_NONE, /* the server fills the column, or its `sql` needs no value */
    ORIGIN_HEADER,
    ORIGIN_POSITION, /* a numbered field, or a fixed-width span */
    ORIGIN_LINE,     /* `from_line` */
    ORIGIN_META,
    ORIGIN_NAME,
} Origin;

typedef struct {
    const Column *column;
    const ColumnSettings *settings; /* empty for a column that `columns` does not list */
    Origin origin;
    const char *header; /* ORIGIN_HEADER: as written, and folded */
    char *folded;
    char *total_name; /* of the group in `footer` that states its sum, or NULL */
    size_t field;     /* ORIGIN_POSITION and ORIGIN_LINE: which, from 0 */
    size_t key_place; /* from 1, or 0 */
    bool in_replace_by;
    const ValueType *type; /* as which its source is read */
    Encoder *encoder;
    Encoder *typed_encoder;         /* for values that the format typed; made when first needed */
    const char *const *null_values; /* or NULL */
    char **merged_null_values;      /* the same, if `sql` adds some */
    char *sql;                      /* the settings', as the server is to run it; or NULL */
    GPtrArray *readings;            /* of ValueType: what `sql` gets beside the text; or NULL */
    bool value_is_respelled; /* `sql` gets its typed value as text, in the server's spelling */
    bool only_listed_nulls;  /* as text, it takes NULL and \N for text */
    bool spells_nested;      /* as text, it takes a nested value's JSON */
    bool required;           /* NULL makes a bad row, whatever the server would do with it */
} Binding;

/* Whether the server has to work the column's value out from what it is sent. */
static inline bool binding_is_computed(const Binding *binding)
{
    const ColumnSettings *settings = binding->settings;
    return settings->sql || (settings->type && !settings->is_field) || binding->encoder->staged_as;
}

/* It has no encoder of its own: the server reads it. */
#define OID_XML 142

static inline bool binding_takes_json(const Binding *binding)
{
    return binding->type->oid == OID_JSON || binding->type->oid == OID_JSONB;
}

static inline bool binding_takes_nested(const Binding *binding)
{
    return binding_takes_json(binding) || binding->type->oid == OID_XML ||
           binding->type->kind == TYPE_ARRAY;
}

/* Whether `text` is one of the column's `null_values`. */
static inline bool binding_is_null(const Binding *binding, Text text)
{
    for (const char *const *spelling = binding->null_values; spelling && *spelling; spelling++)
        if (text.length && **spelling == *text.data && text_equal(text_of(*spelling), text))
            return true;
    return false;
}
