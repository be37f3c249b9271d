/* A target's settings bound to its table: all that can be planned before a file is seen. */
#pragma once

#include "db/catalog.h"
#include "format/format.h"
#include "value/types.h"

typedef enum {
    ORIGIN_NONE, /* the server fills the column, or its `sql` needs no value */
    ORIGIN_HEADER,
    ORIGIN_POSITION, /* a numbered field, or a fixed-width span */
    ORIGIN_LINE,     /* `from_line` */
    ORIGIN_META,
    ORIGIN_NAME,
} Origin;

/* Where one column of the table gets its value. */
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

typedef struct {
    const Target *target;
    const Table *table;
    Binding *bindings; /* one per column, in the table's order, and then per field */
    size_t key_count;
    const Binding *file_id; /* the column with meta = "file_id", or NULL */
    bool keeps_extra;       /* a column has meta = "extra" */
    ReadOptions read;
    Conventions conventions;       /* the encoders', for one file at a time */
    Conventions typed_conventions; /* the typed encoders', which never change */
} Mapping;

/* Borrows its arguments; `zone` may be NULL. Returns NULL with FAULT_SETUP if the settings and the
 * table do not fit together, or a privilege is missing. */
Mapping *mapping_new(const Target *target, const Table *table, Zone *zone, GError **error);
void mapping_free(Mapping *mapping);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Mapping, mapping_free)

/* The binding's encoder for a field that the format typed, whatever the file's conventions. */
Encoder *mapping_typed_encoder(Mapping *mapping, const Binding *binding);

/* Fails with FAULT_SETUP, giving the GRANT, unless the role has these privileges. */
MUST_CHECK bool mapping_require(const Mapping *mapping, unsigned privileges, GError **error);

/* Fails with FAULT_SETUP unless a column records each row's file. `purpose` needs it. */
MUST_CHECK bool mapping_require_file_id(const Mapping *mapping, const char *purpose,
                                        GError **error);
