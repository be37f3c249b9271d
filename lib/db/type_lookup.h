/* What the database says about a type, and about those that it is made of. */
#pragma once

#include "db/query.h"
#include "model/target.h"
#include "model/value_type.h"

/* Each fills a zeroed `type`, which the caller clears even after a failure. */
MUST_CHECK bool type_lookup(Db *db, uint32_t oid, int32_t typmod, ValueType *type, GError **error);

/* The type as which a group of `columns` reads its source: its `type`, or else the one type to
 * which its `sql` casts every mention of `value`. Without either, `type` has no oid, and its
 * parts are the casts of what value_mentions_find gives, zeroed where there is none. */
MUST_CHECK bool type_lookup_value(Db *db, const ColumnSettings *settings, ValueType *type,
                                  GError **error);
