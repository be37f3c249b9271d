/* Which encoder reads which SQL type. A new type is a file beside this one, its constructor in
 * constructors.h, and a case in types.c. */
#pragma once

#include "model/value_type.h"
#include "value/encoder.h"

/* The built-in types that are known here. PostgreSQL never changes these numbers. */
enum {
    OID_BOOLEAN = 16,
    OID_BYTEA = 17,
    OID_BIGINT = 20,
    OID_SMALLINT = 21,
    OID_INTEGER = 23,
    OID_TEXT = 25,
    OID_JSON = 114,
    OID_CIDR = 650,
    OID_REAL = 700,
    OID_DOUBLE = 701,
    OID_MACADDR8 = 774,
    OID_MONEY = 790,
    OID_MACADDR = 829,
    OID_INET = 869,
    OID_CHAR = 1042,
    OID_VARCHAR = 1043,
    OID_DATE = 1082,
    OID_TIME = 1083,
    OID_TIMESTAMP = 1114,
    OID_TIMESTAMPTZ = 1184,
    OID_INTERVAL = 1186,
    OID_TIMETZ = 1266,
    OID_NUMERIC = 1700,
    OID_UUID = 2950,
    OID_JSONB = 3802,
};

/* Works for every type. Borrows the conventions, which may be started afresh for each file, and the
 * strings of its other arguments. `settings` may be NULL. Returns NULL with FAULT_SETUP if they do
 * not fit the type. */
Encoder *encoder_new(const ValueType *type, const ColumnSettings *settings,
                     Conventions *conventions, GError **error);

static inline bool value_type_is_integer(const ValueType *type)
{
    return type->oid == OID_SMALLINT || type->oid == OID_INTEGER || type->oid == OID_BIGINT;
}
