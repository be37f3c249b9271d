/* What the database says about a type, and about those that it is made of. */
#pragma once

#include "db/query.h"
#include "model/target.h"
#include "model/value_type.h"

/* Each fills a zeroed `type`, which the caller clears even after a failure. */
MUST_CHECK bool type_lookup(Db *db, uint32_t oid, int32_t typmod, ValueType *type, GError **error);

/* The type as which a group of `columns` reads its source: its `type`, or else the one type to
 * which its `sql` casts every mention of `value`. Without either, `type` stays zeroed. */
MUST_CHECK bool type_lookup_value(Db *db, const ColumnSettings *settings, ValueType *type,
                                  GError **error);

/* `sql` without the calls around `value` that leave a value as it is written: trim, and nullif and
 * coalesce with a literal. Adds nullif's literals to `null_spellings`, which may be NULL. The
 * caller frees the result. */
char *type_lookup_unwrap_value(const char *sql, GStrvBuilder *null_spellings);
