/* An SQL type, as far as reading its values goes. lib/db describes it and lib/value reads it. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef enum {
    TYPE_SCALAR,
    TYPE_ARRAY,
    TYPE_RANGE,
    TYPE_MULTIRANGE,
    TYPE_COMPOSITE,
} TypeKind;

/* A domain is described by its base type. */
typedef struct ValueType ValueType;
struct ValueType {
    char *name; /* for a cast; NULL for a column's own type, which Column names */
    uint32_t oid;
    int32_t typmod; /* for money, the decimals that the server keeps; -1 if there is none */
    const char *const *labels; /* an enum's, ending with NULL; NULL for other types */
    bool is_string;            /* of pg_type's category S, as citext is: its blanks are data */
    bool has_infinity;         /* as interval has from PostgreSQL 17 */
    bool sign_leads; /* IntervalStyle is sql_standard: a lone sign is the whole interval's */
    TypeKind kind;
    ValueType *parts; /* the element's type, the bounds', the range's, or each attribute's */
    size_t part_count;
    uint32_t declared_oid; /* of a part: its own, even if it is a domain */
};

/* Frees the name, the labels and the parts. */
void value_type_clear(ValueType *type);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ValueType, value_type_clear)

/* Whether it is that type, or has it among its parts at any depth. */
bool value_type_contains(const ValueType *type, uint32_t oid);
