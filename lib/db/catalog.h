/* What the database says about a target table. */
#pragma once

#include "db/query.h"
#include "model/target.h"
#include "model/value_type.h"

typedef struct {
    const char *name;
    const char *quoted;
    ValueType type;
    uint32_t type_oid;
    char **labels;
    const char *type_name; /* as declared */
    const char *cast_type; /* the base type, less any length that a cast would cut a value to */
    const char *collation; /* quoted; NULL for the default */
    bool loose_equality;   /* its collation makes different text equal */
    bool not_null;
    bool has_default;
    const char *default_sql; /* or NULL, as for an identity */
    bool identity;
    bool identity_always;
    bool generated;
    int primary_key_place; /* from 1, or 0 */
} Column;

typedef enum {
    MAY_SELECT = 1,
    MAY_INSERT = 2,
    MAY_UPDATE = 4,
    MAY_DELETE = 8,
    MAY_STAGE = 16, /* TEMPORARY on the database */
} Privilege;

/* Strings live as long as the Table. */
typedef struct {
    const char *name; /* qualified and quoted */
    int64_t oid;
    bool is_plain;     /* neither partitioned nor a view */
    bool needs_insert; /* a view, or under row-level security: COPY cannot fill it */
    bool has_triggers;
    unsigned privileges;
    const char *role;      /* quoted */
    const char *database;  /* quoted */
    const char *time_zone; /* the session's */
    Column *columns;
    size_t column_count;
    GArray *value_types; /* what type_lookup_value gives for each of the target's `columns` */

    Rows *facts;
    Rows *column_facts;
} Table;

/* Locks the table that SQL would call `name` against changes of shape for the rest of the
 * transaction, and describes it. One whose rows would not commit and survive together with the
 * status rows is FAULT_SETUP. */
Table *catalog_open_table(Db *db, const char *name, GError **error);
/* Fills in `value_types`. */
MUST_CHECK bool catalog_read_value_types(Db *db, Table *table, const Target *target,
                                         GError **error);
void table_free(Table *table);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Table, table_free)

MUST_CHECK bool catalog_lacks_index(Db *db, const Table *table, const Column *column, bool *answer,
                                    GError **error);
MUST_CHECK bool catalog_skips_fsync(Db *db, bool *answer, GError **error);
